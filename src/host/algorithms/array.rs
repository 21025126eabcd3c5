//! Typed access to memory that several threads share, and the blocks in which they share it.

use crate::base::parallel::{self, GRAIN};
use crate::base::{Carver, Home, Span};
use std::marker::PhantomData;
use std::ops::Range;

/// Fixed, so that a float sum does not depend on the number of threads.
pub(super) const BLOCK: usize = 4 * GRAIN;

pub(super) fn block_count(len: usize) -> usize {
    len.div_ceil(BLOCK)
}

/// Runs `run` with the number and the positions of each block of `len` items.
pub(super) fn for_each_block(len: usize, run: &(dyn Fn(usize, Range<usize>) + Sync)) {
    parallel::for_each(0..block_count(len), &|block| {
        run(block, block * BLOCK..len.min((block + 1) * BLOCK));
    });
}

/// Aligned items of `T`.
///
/// The `unsafe` methods share one condition: the items that they name exist, are set if they are
/// read, and are not used by another thread while one writes them.
#[derive(Clone, Copy)]
pub(super) struct Array<T>(Span, PhantomData<fn(T) -> T>);

impl<T: Copy> Array<T> {
    pub(super) fn of(span: Span) -> Self {
        Self(span, PhantomData)
    }

    pub(super) fn take(len: usize, scratch: &mut Carver) -> Self {
        Self::of(Span::new(scratch.take::<T>(len), len, Home::Host))
    }

    #[inline]
    pub(super) unsafe fn get(self, index: usize) -> T {
        debug_assert!(index < self.0.len);
        // SAFETY: see the type.
        unsafe { self.0.pointer.cast::<T>().add(index).read() }
    }

    #[inline]
    pub(super) unsafe fn set(self, index: usize, value: T) {
        debug_assert!(index < self.0.len);
        // SAFETY: see the type.
        unsafe { self.0.pointer.cast::<T>().add(index).write(value) }
    }
}

/// The address of an item, which need not exist.
#[inline]
pub(super) fn item(span: Span, position: usize) -> *mut u8 {
    span.pointer.wrapping_add(position * span.item.size())
}
