//! The steps that radix and merge sorts share: extract keys, sort each segment, gather the rest.

use super::integers::Integers;
use super::lanes::Side;
use super::moves;
use super::route::{HostRoute, Keys, Payload, SortScratch};
use super::segments::Batch;
use crate::base::parallel;
use crate::base::{Buffer, Flips, Span};
use std::ops::Range;

/// The typed steps of a sort.
pub(super) trait LaneSorter: Sync {
    /// Fills `range` of the key lane. Called only if the route's keys are extracted.
    ///
    /// # Safety
    /// The caller must own that range of the lanes.
    unsafe fn extract(&self, range: Range<usize>);

    /// Sorts `range` of the lanes, stably, and leaves it on the side `finish`.
    ///
    /// # Safety
    /// The caller must own that range of the lanes, and have filled it.
    unsafe fn sort(&self, range: Range<usize>, finish: Side);
}

/// # Safety
/// As for [`Backend`](crate::request::Backend). The route must have laid `workspace` out on scratch
/// of the planned size, and `sorter` must work on its lanes.
pub(super) unsafe fn run(
    route: HostRoute<'_>,
    workspace: &SortScratch,
    sorter: &dyn LaneSorter,
) -> Flips {
    let driver = Driver {
        workspace,
        sorter,
        extracts: route.keys != Keys::InPlace,
        has_positions: route.payload == Payload::Positions,
        gathered: route.gathered(),
        finish: route.finish(),
    };
    // SAFETY: the request's segments are checked. Batches are disjoint, and each touches only its
    // own range of every array.
    unsafe {
        let whole = Batch::whole(route.request.segments, route.request.len);
        whole.split(&|batch| driver.run(batch));
    }
    route.flips()
}

/// # Safety
/// Its methods require that no other thread touches the range that they are given, in any array.
struct Driver<'a> {
    workspace: &'a SortScratch,
    sorter: &'a dyn LaneSorter,
    extracts: bool,
    has_positions: bool,
    gathered: &'a [Buffer],
    finish: Side,
}

impl Driver<'_> {
    unsafe fn run(&self, batch: &Batch) {
        // SAFETY: every range here is within the batch, and blocks are disjoint.
        unsafe {
            parallel::for_each_block(batch.items.clone(), &|block| self.fill(block, batch));
            let mut done = batch.items.start;
            for segment in batch.segments().filter(|segment| segment.len() > 1) {
                self.copy_unsorted(done..segment.start);
                done = segment.end;
                self.sorter.sort(segment, self.finish);
            }
            self.copy_unsorted(done..batch.items.end);
            for &array in self.gathered {
                self.gather(array, batch);
            }
        }
    }

    fn positions(&self, side: Side) -> Integers {
        Integers(self.workspace.lanes.payload.expect("positions are the payload")[side as usize])
    }

    unsafe fn fill(&self, block: Range<usize>, batch: &Batch) {
        // SAFETY: the caller owns the block in every lane.
        unsafe {
            if self.has_positions {
                self.positions(Side::Here).write_sequence(block.clone());
            }
            if self.extracts && !batch.is_gap() {
                self.sorter.extract(block);
            }
        }
    }

    /// Copies items that need no sorting to the side where the sorted ones end up.
    unsafe fn copy_unsorted(&self, range: Range<usize>) {
        if self.finish == Side::There && !range.is_empty() {
            let lanes = self.workspace.lanes;
            for [here, there] in std::iter::once(lanes.keys).chain(lanes.payload) {
                // SAFETY: the caller owns the range on both sides, which are apart.
                unsafe { copy(here.slice(range.clone()), there.slice(range.clone())) }
            }
        }
    }

    /// Reorders the batch's part of `array` by the sorted positions.
    unsafe fn gather(&self, array: Buffer, batch: &Batch) {
        if batch.is_gap() && array.alternate.is_none() {
            return;
        }
        let items = || batch.items.clone();
        let home = array.current.slice(items());
        let output =
            home.at(array.alternate.unwrap_or(self.workspace.staging).slice(items()).pointer);
        let positions = self.positions(self.finish);
        // SAFETY: the batch's positions are a permutation of its range, and the output is its own
        // part of an array whose items are at least as large.
        unsafe {
            parallel::for_each_block(items(), &|block| {
                moves::gather(array.current, positions, block, output, items().start);
            });
            if array.alternate.is_none() {
                copy(output, home);
            }
        }
    }
}

/// Copies in parallel.
///
/// # Safety
/// The spans must be live, apart and of one shape, and nothing else may touch `output`.
pub(crate) unsafe fn copy(input: Span, output: Span) {
    parallel::for_each_block(0..input.len, &|block| {
        let (input, output) = (input.slice(block.clone()), output.slice(block));
        // SAFETY: the spans are apart, and each block is a different part of them.
        unsafe { output.pointer.copy_from_nonoverlapping(input.pointer, input.bytes()) }
    });
}
