//! Arrays of positions or offsets, whose integer type is known only at run time.

use crate::base::{Scalar, ScalarKind, Span};
use std::ops::Range;

/// Aligned integers of 4 or 8 bytes.
///
/// # Safety
/// For every `unsafe` method, the span must be live and have the items that are named. No other
/// thread may write them meanwhile, or read those that are written.
#[derive(Clone, Copy)]
pub(super) struct Integers(pub(super) Span);

impl Integers {
    fn is_narrow(self) -> bool {
        self.0.item.size() == size_of::<u32>()
    }

    /// An integer that is known not to be negative.
    #[inline]
    pub(super) unsafe fn get(self, index: usize) -> usize {
        // SAFETY: the caller has this item.
        unsafe { self.bits(index) as usize }
    }

    /// An integer of type `scalar`, whatever its value.
    #[inline]
    pub(super) unsafe fn value(self, index: usize, scalar: Scalar) -> i128 {
        // SAFETY: the caller has this item.
        let bits = unsafe { self.bits(index) };
        match scalar.kind {
            ScalarKind::Signed if self.is_narrow() => (bits as i32).into(),
            ScalarKind::Signed => (bits as i64).into(),
            _ => bits.into(),
        }
    }

    #[inline]
    unsafe fn bits(self, index: usize) -> u64 {
        // SAFETY: the item exists, and is aligned and of the size that is read.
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
        // SAFETY: the caller owns the item, which is aligned and of the size that is written.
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
        // SAFETY: the caller owns every item in the range.
        range.for_each(|position| unsafe { self.set(position, position) });
    }

    /// Makes the positions in `range` count from the start of their row, if rows have a length.
    pub(super) unsafe fn wrap(self, range: Range<usize>, row: Option<usize>) {
        let Some(row) = row else { return };
        // SAFETY: the caller owns every item in the range.
        range.for_each(|index| unsafe { self.set(index, self.get(index) % row) });
    }
}
