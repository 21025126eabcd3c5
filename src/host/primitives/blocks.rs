//! Blocks, which threads share out, and the chunks in which a thread goes through its block.

use crate::base::parallel::{self, GRAIN};
use crate::base::{Carver, Home, Span};
use crate::host::UNDER_MIRI;
use crate::request::CHUNK;
use std::alloc::Layout;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A power of two, so that a block is a whole subtree of a fold.
pub(super) const BLOCK: usize = if UNDER_MIRI { 2 * CHUNK } else { 4 * GRAIN };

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

/// Runs `run` on each chunk of `positions`, in parallel.
pub(super) fn for_each_chunk(positions: Range<usize>, run: &(dyn Fn(Range<usize>) + Sync)) {
    for_each_block(positions.len(), &|_, block| {
        chunks(positions.start + block.start..positions.start + block.end).for_each(run);
    });
}

/// Room for a chunk, which is on the stack unless the items are large.
pub(super) struct ChunkBuffer {
    inline: MaybeUninit<[u128; CHUNK]>,
    heap: Vec<MaybeUninit<u8>>,
}

impl ChunkBuffer {
    #[inline]
    pub(super) fn new() -> Self {
        // A struct literal would be compiled as a constant, and all its bytes copied.
        let mut buffer = MaybeUninit::<Self>::uninit();
        // SAFETY: `heap` is written, and `inline` may stay uninitialised.
        unsafe {
            (&raw mut (*buffer.as_mut_ptr()).heap).write(Vec::new());
            buffer.assume_init()
        }
    }

    /// Aligned room for `len` items. It is valid until the buffer is next used or moved.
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

/// Where the outputs of each block go, when blocks have different numbers of them.
#[derive(Clone, Copy)]
pub(super) struct BlockOffsets<'a> {
    /// The inclusive prefix sums of the blocks' counts.
    ends: &'a [AtomicUsize],
}

impl BlockOffsets<'_> {
    /// Takes the scratch for up to `len` items.
    pub(super) fn take(len: usize, scratch: &mut Carver) -> Span {
        scratch.take_like(Span::unplaced(block_count(len), Layout::new::<AtomicUsize>()))
    }

    /// Has `count` count the outputs of each block of `len` items, in parallel.
    ///
    /// # Safety
    /// `scratch` must be from [`take`](Self::take), and be used for nothing else meanwhile.
    pub(super) unsafe fn new(
        scratch: Span,
        len: usize,
        count: &(dyn Fn(Range<usize>) -> usize + Sync),
    ) -> Self {
        // SAFETY: `take` laid the span out for this type.
        let ends: &[AtomicUsize] = &unsafe { as_slice(scratch) }[..block_count(len)];
        for_each_block(len, &|block, positions| ends[block].store(count(positions), Relaxed));
        for [before, end] in ends.array_windows() {
            end.fetch_add(before.load(Relaxed), Relaxed);
        }
        Self { ends }
    }

    pub(super) fn of(self, block: usize) -> Range<usize> {
        Self { ends: &self.ends[..block] }.total()..self.ends[block].load(Relaxed)
    }

    pub(super) fn total(self) -> usize {
        self.ends.last().map_or(0, |end| end.load(Relaxed))
    }
}

/// # Safety
/// The span must be empty, or hold aligned items of `T` for as long as the slice lives.
pub(super) unsafe fn as_slice<'a, T>(span: Span) -> &'a [T] {
    if span.len == 0 {
        return &[];
    }
    // SAFETY: the span is not empty, so its address is not null, and it holds `T`s.
    unsafe { std::slice::from_raw_parts(span.pointer.cast(), span.len) }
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
pub(super) type ChunkVec<T> = smallvec::SmallVec<[T; CHUNK]>;
