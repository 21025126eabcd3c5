//! The blocks in which threads share out positions, and the memory that they work in.

use crate::base::parallel::{self, GRAIN};
use crate::base::{Carver, Home, Span};
use crate::request::CHUNK;
use std::alloc::Layout;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

/// A power of two, so that a block is a whole subtree of a fold.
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

pub(super) fn chunks(positions: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    positions.clone().step_by(CHUNK).map(move |start| start..positions.end.min(start + CHUNK))
}

/// Runs `run` on each chunk of `len` items, in parallel.
pub(super) fn for_each_chunk(len: usize, run: &(dyn Fn(Range<usize>) + Sync)) {
    for_each_block(len, &|_, block| chunks(block).for_each(run));
}

/// Room for a chunk, which is on the stack unless the items are large.
pub(super) struct ChunkBuffer {
    inline: MaybeUninit<[u128; CHUNK]>,
    heap: Vec<MaybeUninit<u8>>,
}

impl ChunkBuffer {
    #[inline]
    pub(super) fn new() -> Self {
        // A literal would be a constant, whose every byte is copied.
        let mut buffer = MaybeUninit::<Self>::uninit();
        // SAFETY: the other field need not be set.
        unsafe {
            (&raw mut (*buffer.as_mut_ptr()).heap).write(Vec::new());
            buffer.assume_init()
        }
    }

    /// Valid until the buffer is next used or moved.
    #[inline]
    pub(super) fn room(&mut self, item: Layout, len: usize) -> *mut u8 {
        let bytes = item.size() * len;
        if bytes <= size_of_val(&self.inline) && item.align() <= align_of_val(&self.inline) {
            return self.inline.as_mut_ptr().cast();
        }
        self.heap.reserve(bytes + item.align());
        let start = self.heap.as_mut_ptr().cast::<u8>();
        start.wrapping_add(start.addr().wrapping_neg() % item.align())
    }
}

/// Aligned items of `T`.
///
/// The `unsafe` methods share one condition: the items that they name exist, are set if they are
/// read, and are not used by another thread while one writes them.
#[derive(Clone, Copy)]
pub(super) struct ScratchArray<T>(Span, PhantomData<fn(T) -> T>);

impl<T: Copy> ScratchArray<T> {
    pub(super) fn take(len: usize, scratch: &mut Carver) -> Self {
        Self(Span::new(scratch.take::<T>(len), len, Home::Host), PhantomData)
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

/// `len` items at `pointer`.
#[inline]
pub(super) fn span_at(pointer: *mut u8, len: usize, item: Layout) -> Span {
    Span { pointer, len, item, home: Home::Host }
}

/// Up to a chunk of values, on the stack.
pub(super) type Few<T> = smallvec::SmallVec<[T; CHUNK]>;
