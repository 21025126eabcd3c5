//! `top_k`, which scans each segment with vector instructions for the keys before a bound.
//!
//! For a small `k` the bound is the root of a [`heap`] of the best keys so far. For a large one a
//! [`sample`] gives the bound, and the [`candidates`] before it are sorted.

mod candidates;
mod heap;
mod order;
mod sample;
mod scratch;

pub(super) use scratch::TopKScratch;

use super::blocks::BLOCK;
use crate::base::{Span, parallel};
use crate::host::key::{Encoder, IntegerEncoder, with_encoder};
use crate::host::segments::Batch;
use crate::request::{Checked, Order, TopK};
use candidates::{Candidates, copy_selected};
use heap::Heap;
use order::{Entry, StableOrder};
use scratch::WorkerScratch;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The scratch has room for this many threads, which are enough to saturate memory bandwidth.
const MOST_THREADS: usize = 64;
/// Up to this `k`, a heap beats a sort of even the shortest segment.
const ALWAYS_HEAPED: usize = 16;
/// For any larger `k`, a segment of up to this length is sorted whole.
const ALWAYS_SORTED: usize = 512;
/// A heap takes over after this many samples whose bound lets too few or too many keys through.
const MOST_SAMPLES: u64 = 4;
/// Each thread claims segments about this many times, which evens out their lengths.
const CLAIMS_PER_THREAD: usize = 16;

/// Past this `k`, a heap's upkeep costs more than a sample and a second scan of `len` keys.
fn most_heaped(len: usize) -> usize {
    (len.isqrt() / 2).max(32)
}

/// How many candidates the first `k` of `len` keys may have. It grows with both.
fn candidate_capacity(k: usize, len: usize) -> usize {
    if k <= ALWAYS_HEAPED {
        0
    } else {
        sample::most_before_bound(k, len).max(ALWAYS_SORTED).min(len)
    }
}

pub(super) fn run(request: &Checked<'_, TopK<'_>>, workspace: &TopKScratch<'_>) {
    let &TopK { keys, order, .. } = &**request;
    // SAFETY: the request is checked, and the workspace is its own.
    unsafe {
        if let Order::Columns([leading, ..]) = order {
            return with_encoder!(leading, |encoder| {
                let ranking = StableOrder::new(keys, order, Some((leading, encoder)));
                Selector { request, workspace, ranking }.write_rows();
            });
        }
        let ranking = StableOrder::<IntegerEncoder<u64>>::new(keys, order, None);
        Selector { request, workspace, ranking }.write_rows();
    }
}

/// A segment that is not empty, and the number of threads that share it.
struct Row {
    number: usize,
    keys: Range<usize>,
    shares: usize,
}

impl Row {
    fn share(&self, index: usize) -> Range<usize> {
        parallel::share(&self.keys, index, self.shares)
    }
}

/// # Safety
/// Its `unsafe` methods require a checked request. The caller must own the scratch that it passes
/// and the row's outputs, and for a row with several shares the workspace's heaps too.
struct Selector<'a, E> {
    request: &'a TopK<'a>,
    workspace: &'a TopKScratch<'a>,
    ranking: StableOrder<'a, E>,
}

impl<E: Encoder> Selector<'_, E> {
    /// Threads claim whole segments. A segment with more than a thread's share of all the keys
    /// is left until the end, when all threads work on it together.
    unsafe fn write_rows(&self) {
        let (workspace, len) = (self.workspace, self.request.keys.len);
        let threads = if len <= parallel::GRAIN { 1 } else { parallel::threads() };
        // SAFETY: the segments are checked.
        let all = unsafe { Batch::whole(self.request.segments, len) };
        let (count, workers) = (all.numbers.len(), threads.min(workspace.room_count));
        let (next, claimed) = (AtomicUsize::new(0), count.div_ceil(workers * CLAIMS_PER_THREAD));
        let long_rows = std::sync::Mutex::new(smallvec::SmallVec::<[Row; 4]>::new());
        parallel::for_each(0..workers, &|worker| {
            let room = workspace.room(worker);
            let claims = std::iter::repeat_with(|| next.fetch_add(claimed, Relaxed));
            let claims = claims.take_while(|&first| first < count);
            for number in claims.flat_map(|first| first..count.min(first + claimed)) {
                let keys = all.segment(number);
                if keys.len() >= 2 * BLOCK && keys.len() > len / threads {
                    let shares = threads.min(keys.len() / BLOCK).min(workspace.heap_count);
                    long_rows.lock().expect("no push panics").push(Row { number, keys, shares });
                } else if !keys.is_empty() {
                    // SAFETY: each worker has its own room, and each segment is claimed once.
                    unsafe { self.write_row(&Row { number, keys, shares: 1 }, &room) }
                }
            }
        });
        for row in long_rows.into_inner().expect("no push panics") {
            // SAFETY: the workers are done.
            unsafe { self.write_row(&row, &workspace.room(0)) }
        }
    }

    unsafe fn write_row(&self, row: &Row, room: &WorkerScratch<'_>) {
        let (len, k) = (row.keys.len(), self.request.k.min(row.keys.len()));
        // SAFETY: the caller owns the room and the row. A bound is found before the candidates
        // overwrite its heap.
        unsafe {
            if let Some(sorted) = self.ranking.sort_few(row.keys.clone()) {
                return self.write_winners(row, sorted.take(k));
            }
            if k <= ALWAYS_HEAPED {
                return self.write_from_heaps(row, room.heap, row.shares);
            }
            if len <= candidate_capacity(k, len) {
                parallel::for_each_block(row.keys.clone(), &|block| {
                    room.candidates.store(block.start - row.keys.start, block, self.origin(row));
                });
                return room.candidates.write_row(len, row.number);
            }
            if k <= most_heaped(len) {
                return self.write_from_heaps(row, room.heap, row.shares);
            }
            for seed in 0..MOST_SAMPLES {
                let entries = Self::entries(room.heap, 0..k);
                let bound = sample::bound(&self.ranking, entries, &row.keys, seed);
                if let Some(count) = self.collect(row, bound, &room.candidates).filter(|&n| n >= k)
                {
                    return room.candidates.write_row(count, row.number);
                }
            }
            self.write_from_heaps(row, room.heap, 1);
        }
    }

    /// What the row's positions count from.
    fn origin(&self, row: &Row) -> usize {
        if self.request.row.is_some() { row.keys.start } else { 0 }
    }

    unsafe fn entries<'a>(heaps: Span, range: Range<usize>) -> &'a mut [Entry<E::Word>] {
        assert!(range.end * size_of::<Entry<E::Word>>() <= heaps.bytes());
        // SAFETY: the caller owns these entries, which are plain integers.
        unsafe {
            let start = heaps.pointer.cast::<Entry<E::Word>>().add(range.start);
            std::slice::from_raw_parts_mut(start, range.len())
        }
    }

    /// Selects with a heap for each share, and merges the heaps. A single share uses `own_heap`.
    unsafe fn write_from_heaps(&self, row: &Row, own_heap: Span, shares: usize) {
        let (ranking, kept) = (&self.ranking, self.request.k.min(row.keys.len()));
        // SAFETY: the caller owns the heaps. Each share has entries of its own, and at least as
        // many keys.
        unsafe {
            let heap = if shares == 1 {
                Heap::of_range(ranking, Self::entries(own_heap, 0..kept), row.keys.clone())
            } else {
                let entries = |of: Range<usize>| {
                    Self::entries(self.workspace.heaps, of.start * kept..of.end * kept)
                };
                parallel::for_each(0..shares, &|share| {
                    Heap::of_range(ranking, entries(share..share + 1), row.share(share));
                });
                let mut heap = Heap::new(ranking, entries(0..1));
                entries(1..shares).iter().for_each(|&entry| heap.offer(entry));
                heap
            };
            self.write_winners(row, heap.into_sorted().iter().map(|entry| entry.position));
        }
    }

    /// `winners` are the positions of up to `k` keys, in order.
    unsafe fn write_winners(&self, row: &Row, winners: impl Iterator<Item = usize>) {
        let &TopK { keys, k, output_keys, positions, .. } = self.request;
        let moves = winners.zip(row.number * k..);
        // SAFETY: the caller owns the row's `k` outputs.
        unsafe { copy_selected(keys, moves, self.origin(row), [output_keys, positions]) }
    }

    /// Stores the row's keys that precede `bound`, in the order that they have, and counts them.
    /// `None` if they do not fit.
    unsafe fn collect(
        &self,
        row: &Row,
        bound: Entry<E::Word>,
        into: &Candidates<'_>,
    ) -> Option<usize> {
        let strips = |share| {
            let mut rest = row.share(share);
            std::iter::from_fn(move || self.ranking.next_before(bound, &mut rest))
        };
        let store = |share, slots: Range<usize>| {
            strips(share).try_fold(slots.start, |slot, marks| {
                let end = Some(slot + marks.len()).filter(|&end| end <= slots.end)?;
                // SAFETY: these slots are the share's own.
                unsafe { into.store(slot, marks, self.origin(row)) };
                Some(end)
            })
        };
        if row.shares == 1 {
            return store(0, 0..into.capacity());
        }
        let counts = [const { AtomicUsize::new(0) }; MOST_THREADS];
        parallel::for_each(0..row.shares, &|share| {
            counts[share].store(strips(share).map(|marks| marks.len()).sum(), Relaxed);
        });
        let start = |share: usize| counts[..share].iter().map(|count| count.load(Relaxed)).sum();
        let total = Some(start(row.shares)).filter(|&total| total <= into.capacity())?;
        // Once a comparator has failed, its answers change, and slots may be left unwritten.
        let is_filled = AtomicBool::new(true);
        parallel::for_each(0..row.shares, &|share| {
            let end = start(share + 1);
            is_filled.fetch_and(store(share, start(share)..end) == Some(end), Relaxed);
        });
        is_filled.into_inner().then_some(total)
    }
}
