//! Extremes, `is_sorted`, searches and merges. Each job mirrors the one of its name in
//! cpp/algorithms/ordered.cuh or merging.cuh.

use super::Call;
use super::launch::{THREADS, grid, take, units};
use super::marks::stretch_grid;
use super::order::{Ordered, Step};
use crate::base::algorithms::{Keys, Merge, Merged, Search};
use crate::base::{Carver, RawSegments, Result};
use crate::ffi::SegmentTable;
use crate::gpu::checks::read;

/// `kMergeTile`.
const MERGE_TILE: usize = THREADS * 15;
/// The blocks that fill a multiprocessor, and the keys that one of them loads at a time.
const EXTREME_BLOCKS: usize = 8;
const EXTREME_TILE: usize = THREADS * 8;

#[repr(C)]
struct ExtremeJob {
    keys: usize,
    len: usize,
    candidates: usize,
    winners: usize,
    wants_greatest: bool,
}

#[repr(C)]
struct DisorderJob {
    keys: usize,
    segments: SegmentTable,
    found: usize,
}

#[repr(C)]
struct SearchJob {
    sorted: usize,
    len: usize,
    needles: usize,
    needle_count: usize,
    positions: usize,
    position_bytes: usize,
    is_upper: bool,
}

#[derive(Default)]
#[repr(C)]
struct MergedArray {
    inputs: [usize; 2],
    output: usize,
    unit_bytes: usize,
    units: usize,
}

impl MergedArray {
    fn new(&Merged { inputs: [first, second], output }: &Merged) -> Self {
        let (unit_bytes, units) = units(&[first, second, output]);
        let inputs = [first.address(), second.address()];
        Self { inputs, output: output.address(), unit_bytes, units }
    }
}

#[repr(C)]
struct MergeJob {
    lens: [usize; 2],
    arrays: [MergedArray; 2],
    splits: usize,
}

impl Call<'_> {
    pub(super) unsafe fn find_extreme(
        &mut self,
        keys: Keys<'_>,
        wants_greatest: bool,
    ) -> Result<usize> {
        let (queue, len) = (self.queue, keys.span.len);
        let order = Ordered::load(queue, keys)?;
        let blocks = len.div_ceil(EXTREME_TILE).min(queue.limits.multiprocessors * EXTREME_BLOCKS);
        let take = |scratch: &mut Carver| Ok([blocks, 1].map(|len| take::<usize>(scratch, len)));
        self.with_pieces(take, |[winners, winner]| {
            let (keys, winners) = (keys.span.address(), winners.address());
            let of_blocks = ExtremeJob { keys, len, candidates: 0, winners, wants_greatest };
            let of_all = ExtremeJob {
                len: blocks,
                candidates: winners,
                winners: winner.address(),
                ..of_blocks
            };
            // SAFETY: the caller's promise, and there is a winner's place for each block.
            unsafe {
                order.launch(queue, Step::FindExtreme, grid(blocks, 1), &of_blocks)?;
                order.launch(queue, Step::FindExtreme, grid(1, 1), &of_all)?;
                read(queue, winner)
            }
        })
    }

    pub(super) unsafe fn is_sorted(
        &mut self,
        keys: Keys<'_>,
        segments: Option<RawSegments>,
    ) -> Result<bool> {
        let (queue, len) = (self.queue, keys.span.len);
        let order = Ordered::load(queue, keys)?;
        let segments = SegmentTable::new(segments, len);
        let take = |scratch: &mut Carver| Ok(take::<usize>(scratch, 1));
        // SAFETY: the caller's promise.
        self.with_pieces(take, |found| unsafe {
            let job = DisorderJob { keys: keys.span.address(), segments, found: found.address() };
            queue.zero(found)?;
            order.launch(queue, Step::FindDisorder, stretch_grid(len), &job)?;
            Ok(read::<usize>(queue, found)? == 0)
        })
    }

    pub(super) unsafe fn search(&mut self, request: &Search<'_>) -> Result<()> {
        let (queue, &Search { sorted, needles, positions, is_upper }) = (self.queue, request);
        let order = Ordered::load(queue, sorted)?;
        let job = SearchJob {
            sorted: sorted.span.address(),
            len: sorted.span.len,
            needles: needles.address(),
            needle_count: needles.len,
            positions: positions.address(),
            position_bytes: positions.item.size(),
            is_upper,
        };
        let grid = grid(needles.len, THREADS);
        // SAFETY: the caller's promise.
        self.without_scratch(|| unsafe { order.launch(queue, Step::Search, grid, &job) })
    }

    pub(super) unsafe fn merge(&mut self, &Merge { order, arrays }: &Merge<'_>) -> Result<()> {
        let (queue, keys) = (self.queue, arrays[0]);
        let order = Ordered::load(queue, Keys { span: keys.output, order })?;
        let tiles = grid(keys.output.len, MERGE_TILE);
        let take = |scratch: &mut Carver| Ok(take::<usize>(scratch, tiles.blocks + 1));
        // SAFETY: the caller's promise, and there is a split for each tile and for the end.
        self.with_pieces(take, |splits| unsafe {
            let job = MergeJob {
                lens: keys.inputs.map(|input| input.len),
                arrays: [0, 1].map(|at| arrays.get(at).map(MergedArray::new).unwrap_or_default()),
                splits: splits.address(),
            };
            order.launch(queue, Step::SplitMerge, grid(splits.len, THREADS), &job)?;
            order.launch(queue, Step::MergeTile, tiles, &job)
        })
    }
}
