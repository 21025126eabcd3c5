//! Software write-combining: collects each bucket's items in cache, and writes them to memory a
//! block at a time. Writing single items to a thousand places misses the cache and the TLB on most.

use super::buckets::{Bucket, MAX_BUCKETS};
use super::digit::BATCH;
use crate::base::processor::{finish_streaming, stream};
use std::mem::MaybeUninit;

/// The room for a bucket, which its lanes share. All buckets together stay in the L2 cache.
const BUCKET_BYTES: usize = 256;

#[repr(align(64))]
pub(super) struct CombiningBuffers {
    _bytes: [[u8; BUCKET_BYTES]; MAX_BUCKETS],
}

/// Writes one lane, whose items have type `T`. With a `PAYLOAD`, two lanes share the buffers.
///
/// A bucket's block mirrors the aligned block of memory that holds the bucket's next place.
pub(super) struct Combiner<T, const PAYLOAD: usize> {
    blocks: *mut u8,
    /// This writer's first place in each bucket. Memory before it is another writer's.
    firsts: [*mut T; MAX_BUCKETS],
    /// Its next place in each bucket.
    nexts: [*mut T; MAX_BUCKETS],
}

impl<T: Copy, const PAYLOAD: usize> Combiner<T, PAYLOAD> {
    const BLOCK: usize = if PAYLOAD == 0 { BUCKET_BYTES } else { BUCKET_BYTES / 2 };

    /// Whether no item of an array at `output` lies across two blocks.
    pub(super) fn suits(output: *mut T) -> bool {
        output.addr().is_multiple_of(size_of::<T>())
    }

    /// Takes the blocks of `lane`, which is 0 for keys and 1 for a payload.
    ///
    /// # Safety
    /// It must have that lane of `blocks` to itself, and must [suit](Self::suits) `output`.
    pub(super) unsafe fn new(
        blocks: *mut CombiningBuffers,
        lane: usize,
        output: *mut T,
        places: &[usize; MAX_BUCKETS],
    ) -> Self {
        let firsts = places.map(|place| output.wrapping_add(place));
        let blocks = blocks.cast::<u8>().wrapping_add(lane * MAX_BUCKETS * Self::BLOCK);
        Self { blocks, firsts, nexts: firsts }
    }

    /// Appends items from `input` on, each to its bucket.
    ///
    /// # Safety
    /// There must be an item for each of `buckets`, and the caller must own the place of each.
    #[inline(never)]
    pub(super) unsafe fn push(&mut self, input: *const T, buckets: &[Bucket]) {
        let (batches, rest) = buckets.as_chunks::<BATCH>();
        // SAFETY: each call has items of its own, in order.
        unsafe {
            for (number, &batch) in batches.iter().enumerate() {
                self.push_few(input.add(number * BATCH), batch);
            }
            for (index, &bucket) in rest.iter().enumerate() {
                self.push_few(input.add(batches.len() * BATCH + index), [bucket]);
            }
        }
    }

    /// As [`push`](Self::push), and with its conditions.
    #[inline(always)]
    unsafe fn push_few<const LEN: usize>(&mut self, input: *const T, buckets: [Bucket; LEN]) {
        // SAFETY: the caller has that many items, which are copied as bytes.
        let items = unsafe { input.cast::<[MaybeUninit<T>; LEN]>().read_unaligned() };
        let (blocks, buckets) = (self.blocks, buckets.map(|each| usize::from(each) % MAX_BUCKETS));
        let places = buckets.map(|bucket| {
            let next = &mut self.nexts[bucket];
            std::mem::replace(next, next.wrapping_add(1))
        });
        for index in 0..LEN {
            let (bucket, offset) = (buckets[index], places[index].addr() % Self::BLOCK);
            // SAFETY: the item is aligned to its size, so it ends within the bucket's block. A
            // block that it fills holds all of the bucket's items in that block of memory.
            unsafe {
                let slot = blocks.add(bucket * Self::BLOCK + offset);
                slot.cast::<MaybeUninit<T>>().write_unaligned(items[index]);
                if offset + size_of::<T>() == Self::BLOCK {
                    self.write(bucket, places[index].add(1).cast(), Self::BLOCK);
                }
            }
        }
    }

    /// Writes what is left in the blocks.
    ///
    /// # Safety
    /// The caller must still own the places of all that it pushed.
    pub(super) unsafe fn finish(&self) {
        for (bucket, next) in self.nexts.iter().enumerate() {
            // SAFETY: the block is filled up to the offset of the bucket's next place.
            unsafe { self.write(bucket, next.cast(), next.addr() % Self::BLOCK) }
        }
        finish_streaming();
    }

    /// Copies the first `filled` bytes of a bucket's block to the memory that ends at `end`, but
    /// for any that lie before this writer's first place.
    #[inline(never)]
    unsafe fn write(&self, bucket: usize, end: *mut u8, filled: usize) {
        let bytes = filled.min(end.addr() - self.firsts[bucket].addr());
        // SAFETY: the last `bytes` before `end` were pushed, so they are in the block and
        // are the caller's. A whole block is aligned on both sides, and `finish` ends the stream.
        unsafe {
            let input = self.blocks.add(bucket * Self::BLOCK + filled - bytes);
            if bytes == Self::BLOCK {
                stream(input, end.sub(bytes), Self::BLOCK);
            } else {
                end.sub(bytes).copy_from_nonoverlapping(input, bytes);
            }
        }
    }
}
