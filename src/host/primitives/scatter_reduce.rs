//! Combines each value into the item that its index names. Threads update the items atomically, and
//! each first combines repeated indices in a direct-mapped cache of its own.

use super::blocks::{BLOCK, ChunkBuffer, ChunkVec, chunks, item};
use super::reading::{At, live_len, positions, view};
use crate::base::{Failure, Span, parallel};
use crate::host::integers::Integers;
use crate::request::{Checked, Indices, Operation, ScatterReduce, flips};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// At 16 bytes each, the slots about fill an L1 cache.
const CACHE_SLOTS: usize = 4096;

/// Stands for an index that is out of range.
pub(super) const NO_ITEM: usize = usize::MAX;

/// Lists the item of each position of a chunk, or [`NO_ITEM`], and returns the words to combine
/// into them. Those may be in the buffer.
type ReadChunk<'a> =
    &'a (dyn Fn(Range<usize>, &mut ChunkVec<usize>, &mut ChunkBuffer) -> Span + Sync);

/// The first index out of range. It is recorded only at the end, since a recorded failure would
/// stop the functions that compute the remaining values.
pub(super) type BadIndex = OnceLock<Failure>;

pub(super) fn run(request: &Checked<'_, ScatterReduce<'_>>) {
    let (ScatterReduce { values, indices, .. }, items) = (&**request, request.items());
    let bad_index = BadIndex::new();
    // SAFETY: both inputs have `len` items, the values are words, and listed indices are in range.
    unsafe {
        let len = live_len(values).min(live_len(&indices.input));
        let read: ReadChunk<'_> = &|chunk, listed, buffer| {
            list_indices(indices, items.len, &bad_index, chunk.clone(), listed);
            view(values, At::Range(chunk), buffer)
        };
        match request.operation {
            Operation::Extreme { scalar, is_max } => {
                let [flip, flip_negative] = flips(scalar, is_max).map(|bits| bits as u64);
                let (sign, all) =
                    (1 << (scalar.bits() - 1), u64::MAX >> (u64::BITS - scalar.bits()));
                let rank =
                    |bits| (bits ^ flip ^ if bits & sign == 0 { 0 } else { flip_negative }) & all;
                combine_all(items, len, read, |a, b| if rank(b) < rank(a) { b } else { a });
            }
            _ => combine_all(items, len, read, u64::wrapping_add),
        }
    }
    bad_index.get().filter(|_| !request.skips_on_purpose).inspect(|failure| failure.record());
}

/// Lists a chunk of `indices`, with [`NO_ITEM`] for each that is not below `limit`.
pub(super) unsafe fn list_indices(
    indices: &Indices<'_>,
    limit: usize,
    bad_index: &BadIndex,
    chunk: Range<usize>,
    listed: &mut ChunkVec<usize>,
) {
    // SAFETY: the indices have this chunk, and a view of it has as many bytes as it says.
    unsafe {
        if indices.scalar.bytes == 1 {
            let mut buffer = ChunkBuffer::new();
            let bytes = view(&indices.input, At::Range(chunk), &mut buffer);
            listed.clear();
            listed.extend((0..bytes.len).map(|at| usize::from(*item(bytes, at))));
        } else {
            positions(indices, At::Range(chunk), listed);
        }
    }
    if listed.iter().fold(true, |all, &index| all & (index < limit)) {
        return;
    }
    if let Some(&index) = listed.iter().find(|&&index| index >= limit) {
        bad_index.get_or_init(|| Failure::of_index(indices.scalar.value_of_position(index), limit));
    }
    listed.iter_mut().for_each(|index| *index = if *index < limit { *index } else { NO_ITEM });
}

/// Combines the word of each of `len` positions into its item.
///
/// # Safety
/// `items` must be aligned words that nothing else uses. For each chunk of `len` positions, `read`
/// must list only those items, and return a word for each position.
pub(super) unsafe fn combine_all(
    items: Span,
    len: usize,
    read: ReadChunk<'_>,
    combine: impl Fn(u64, u64) -> u64 + Sync,
) {
    // SAFETY: `read` lists only indices of the items, and several threads use only atomics.
    unsafe {
        if len <= BLOCK || parallel::threads() == 1 {
            let items = Integers(items);
            return for_each_word(0..len, read, |index, word| {
                items.set(index, combine(items.get(index) as u64, word) as usize);
            });
        }
        let shares = len.div_ceil(BLOCK).min(2 * parallel::threads());
        parallel::for_each(0..shares, &|share| {
            combine_share(items, parallel::share(&(0..len), share, shares), read, &combine);
        });
    }
}

/// One thread's part of [`combine_all`], with the same conditions.
// Not inlined, so that a short call has no cache on its stack.
#[inline(never)]
unsafe fn combine_share(
    items: Span,
    share: Range<usize>,
    read: ReadChunk<'_>,
    combine: &impl Fn(u64, u64) -> u64,
) {
    let mut cache = [(NO_ITEM, 0); CACHE_SLOTS];
    // SAFETY: only listed indices enter the cache, and all threads update the items atomically.
    unsafe {
        let evict = |(index, total)| {
            if index != NO_ITEM {
                update(items, index, |old| combine(old, total));
            }
        };
        for_each_word(share, read, |index, word| {
            let slot = &mut cache[(index ^ (index / CACHE_SLOTS)) % CACHE_SLOTS];
            if slot.0 == index {
                slot.1 = combine(slot.1, word);
            } else {
                evict(std::mem::replace(slot, (index, word)));
            }
        });
        cache.iter().copied().for_each(evict);
    }
}

/// Visits each of `positions` that has an item, with that item and its word.
#[inline(always)]
unsafe fn for_each_word(
    positions: Range<usize>,
    read: ReadChunk<'_>,
    mut visit: impl FnMut(usize, u64),
) {
    let (mut listed, mut buffer) = (ChunkVec::new(), ChunkBuffer::new());
    for chunk in chunks(positions) {
        let words = Integers(read(chunk, &mut listed, &mut buffer));
        for (number, &index) in listed.iter().enumerate().filter(|(_, it)| **it != NO_ITEM) {
            // SAFETY: there is a word for each listed item.
            visit(index, unsafe { words.get(number) } as u64);
        }
    }
}

/// # Safety
/// `index` must be one of `items`, which are aligned words that all threads change only here.
unsafe fn update(items: Span, index: usize, change: impl Fn(u64) -> u64) {
    let word = item(items, index);
    // SAFETY: the word is an aligned item, which threads access only atomically.
    unsafe {
        if items.item.size() == size_of::<u32>() {
            AtomicU32::from_ptr(word.cast())
                .update(Relaxed, Relaxed, |old| change(old.into()) as u32);
        } else {
            AtomicU64::from_ptr(word.cast()).update(Relaxed, Relaxed, change);
        }
    }
}
