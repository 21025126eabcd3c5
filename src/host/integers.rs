//! Arrays of positions or offsets, whose integer type is known only at run time.

use crate::base::{Scalar, ScalarKind, Span};
use std::ops::Range;

/// Aligned integers of 4 or 8 bytes.
///
/// The methods share one safety condition: the items that they name are inside the span, which is
/// live, and no other thread writes them meanwhile, nor reads those that are written.
#[derive(Clone, Copy)]
pub(super) struct Integers(pub(super) Span);

impl Integers {
    fn is_narrow(self) -> bool {
        self.0.item.size() == size_of::<u32>()
    }

    /// An integer that is known not to be negative.
    #[inline]
    pub(super) unsafe fn get(self, index: usize) -> usize {
        // SAFETY: see the type.
        unsafe { self.bits(index) as usize }
    }

    /// An integer of type `scalar`, whatever its value.
    #[inline]
    pub(super) unsafe fn value(self, index: usize, scalar: Scalar) -> i128 {
        // SAFETY: see the type.
        let bits = unsafe { self.bits(index) };
        match scalar.kind {
            ScalarKind::Signed if self.is_narrow() => (bits as i32).into(),
            ScalarKind::Signed => (bits as i64).into(),
            _ => bits.into(),
        }
    }

    #[inline]
    unsafe fn bits(self, index: usize) -> u64 {
        // SAFETY: see the type.
        unsafe {
            if self.is_narrow() {
                self.0.pointer.cast::<u32>().add(index).read().into()
            } else {
                self.0.pointer.cast::<u64>().add(index).read()
            }
        }
    }

    #[inline]
    pub(super) unsafe fn set(self, index: usize, value: usize) {
        // SAFETY: see the type.
        unsafe {
            if self.is_narrow() {
                self.0.pointer.cast::<u32>().add(index).write(value as u32);
            } else {
                self.0.pointer.cast::<u64>().add(index).write(value as u64);
            }
        }
    }

    /// Sets each integer in `range` to its own position.
    pub(super) unsafe fn write_sequence(self, range: Range<usize>) {
        // SAFETY: see the type.
        range.for_each(|position| unsafe { self.set(position, position) });
    }

    /// Turns the positions in `range` into those within rows of this length.
    pub(super) unsafe fn wrap(self, range: Range<usize>, row: Option<usize>) {
        let Some(row) = row else { return };
        // SAFETY: see the type.
        range.for_each(|index| unsafe { self.set(index, self.get(index) % row) });
    }
}
