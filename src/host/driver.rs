//! The steps that radix and merge sorts share: extract keys, sort each segment, gather the rest.

use super::integers::Integers;
use super::lanes::{Piece, Side};
use super::moves;
use super::route::{HostRoute, Keys, Payload, SortScratch};
use super::segments::Batch;
use crate::base::{Buffer, Flips, Span, parallel};
use std::ops::Range;

/// Runs a sort. If the route's keys are extracted, `extract` first fills in the keys of each piece.
/// `sort` must be stable, and leave its piece on the side that it is given.
///
/// # Safety
/// As for [`Backend`](crate::request::Backend). The route must have carved `workspace` from scratch
/// of the planned size, and its lanes must hold keys of type `K` and payloads of `PAYLOAD` bytes.
pub(super) unsafe fn run<K: Copy, const PAYLOAD: usize>(
    route: HostRoute<'_>,
    workspace: &SortScratch,
    extract: impl Fn(&mut Piece<'_, K, PAYLOAD>) + Sync,
    sort: impl Fn(&mut Piece<'_, K, PAYLOAD>, Side) + Sync,
) -> Flips {
    // SAFETY: the driver passes only ranges that the calling thread has to itself.
    let piece = |range| unsafe { workspace.lanes.piece(range) };
    let extract = |range| extract(&mut piece(range));
    // SAFETY: the caller vouches for the route and the workspace.
    unsafe { run_untyped(route, workspace, &extract, &|range, side| sort(&mut piece(range), side)) }
}

/// The part of [`run`] that is compiled only once. It has the same conditions.
#[inline(never)]
unsafe fn run_untyped(
    route: HostRoute<'_>,
    workspace: &SortScratch,
    extract: &(dyn Fn(Range<usize>) + Sync),
    sort: &(dyn Fn(Range<usize>, Side) + Sync),
) -> Flips {
    let driver = Driver {
        workspace,
        extract,
        sort,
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
    extract: &'a (dyn Fn(Range<usize>) + Sync),
    sort: &'a (dyn Fn(Range<usize>, Side) + Sync),
    extracts: bool,
    has_positions: bool,
    gathered: &'a [Buffer],
    finish: Side,
}

impl Driver<'_> {
    unsafe fn run(&self, batch: &Batch) {
        // SAFETY: every range here is within the batch, and blocks are disjoint.
        unsafe {
            parallel::for_each_block(batch.items.clone(), &|block| {
                if self.has_positions {
                    self.positions(Side::Here).write_sequence(block.clone());
                }
                if self.extracts && !batch.is_gap() {
                    (self.extract)(block);
                }
            });
            let mut done = batch.items.start;
            for segment in batch.segments().filter(|segment| segment.len() > 1) {
                self.copy_unsorted(done..segment.start);
                done = segment.end;
                (self.sort)(segment, self.finish);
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
