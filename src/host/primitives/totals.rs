//! The totals of ranges: of a whole input, of segments, or of runs.
//!
//! Values are combined pairwise, in one fixed binary tree over all positions, so the result does
//! not depend on the number of threads. Positions 3 to 8 give `(3 + ((4 + 5) + (6 + 7))) + 8`.

use super::blocks::{BLOCK, ChunkBuffer, for_each_block};
use super::marks::MarkScratch;
use super::reading::{At, live_len, pair_count, view};
use super::survey::Tester;
use super::writing::write_with;
use crate::base::parallel;
use crate::host::segments::Batch;
use crate::request::{
    CHUNK, Checked, Fold, Input, LARGEST_OPERAND, Output, Reduce, ReduceRuns, Test, Totals,
};
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ops::Range;

/// Where the tree splits a range of two or more: at the position with the most trailing zeros.
#[inline]
pub(super) fn cut(range: &Range<usize>) -> usize {
    let last = range.end - 1;
    last & usize::MAX << (range.start ^ last).ilog2()
}

/// Whether a range, which is not empty, lies within one aligned piece of `size`.
#[inline]
pub(super) fn is_within(range: &Range<usize>, size: usize) -> bool {
    range.start ^ (range.end - 1) < size
}

/// Room for one value of any fold, which one thread writes.
pub(super) struct Slot(UnsafeCell<MaybeUninit<[u8; LARGEST_OPERAND]>>);

// SAFETY: it is reached only through a raw pointer, whose users keep out of each other's way.
unsafe impl Sync for Slot {}

impl Slot {
    pub(super) fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    pub(super) fn pointer(&self) -> *mut u8 {
        self.0.get().cast()
    }
}

/// Groups ascending `ranges` as long as the range that covers a group `fit`s, and visits each group
/// with that cover. A range that does not fit by itself comes alone, with `None`. Nothing longer
/// than a chunk may fit.
pub(super) fn in_groups(
    ranges: impl Iterator<Item = Range<usize>>,
    fit: impl Fn(&Range<usize>) -> bool,
    mut visit: impl FnMut(&[Range<usize>], Option<Range<usize>>),
) {
    let (mut ranges, mut room) = (ranges.peekable(), [const { MaybeUninit::uninit() }; CHUNK]);
    while let Some(first) = ranges.next() {
        if !first.is_empty() && !fit(&first) {
            visit(&[first], None);
            continue;
        }
        let (mut covered, mut len) = (first.clone(), 1);
        room[0].write(first);
        let joins = |start, next: &Range<usize>| next.end == start || fit(&(start..next.end));
        while len < CHUNK
            && let Some(next) = ranges.next_if(|next| joins(covered.start, next))
        {
            covered.end = next.end;
            room[len].write(next);
            len += 1;
        }
        // SAFETY: the first `len` ranges were written above.
        visit(unsafe { room[..len].assume_init_ref() }, Some(covered));
    }
}

/// The values of a checked fold. The methods take positions that exist.
#[derive(Clone, Copy)]
pub(super) struct Folder<'a> {
    pub(super) values: &'a Input<'a>,
    pub(super) fold: &'a Fold<'a>,
}

impl Folder<'_> {
    pub(super) fn initial(self) -> Option<*const u8> {
        self.fold.initial.map(|initial| initial.0.pointer.cast_const())
    }

    /// Writes the total of `range`, which is not empty, without the initial value.
    pub(super) unsafe fn total(self, range: Range<usize>, total: *mut u8) {
        // SAFETY: each part writes a slot of its own, which is read once both are done.
        unsafe {
            if is_within(&range, CHUNK) {
                return self.totals(std::slice::from_ref(&range), range.clone(), None, total);
            }
            let (middle, [left, right]) = (cut(&range), [Slot::new(), Slot::new()]);
            parallel::join(
                if is_within(&range, BLOCK) { 0 } else { range.len() },
                || self.total(range.start..middle, left.pointer()),
                || self.total(middle..range.end, right.pointer()),
            );
            self.fold.on_host.join(left.pointer(), right.pointer(), total);
        }
    }

    /// Writes the totals of `ranges`, which `covered` covers within a chunk's length.
    // Not inlined, so that the recursion of `total` has no buffer in each frame.
    #[inline(never)]
    unsafe fn totals(
        self,
        ranges: &[Range<usize>],
        covered: Range<usize>,
        initial: Option<*const u8>,
        totals: *mut u8,
    ) {
        let mut buffer = ChunkBuffer::new();
        // SAFETY: the view covers the ranges, and has no more than a chunk of items.
        unsafe {
            let items = view(self.values, At::Range(covered.clone()), &mut buffer);
            self.fold.on_host.totals((items.pointer, covered.start), ranges, initial, totals);
        }
    }

    /// Writes the result for each of `ranges`, from position `first` of `output`.
    unsafe fn write_totals(
        self,
        ranges: impl Iterator<Item = Range<usize>>,
        output: &Output<'_>,
        mut first: usize,
    ) {
        let fits = |covered: &Range<usize>| covered.len() <= CHUNK;
        // SAFETY: there is room for each result, and a range that is alone is not empty.
        in_groups(ranges, fits, |ranges, covered| unsafe {
            write_with(output, first..first + ranges.len(), |totals| match covered {
                Some(covered) => self.totals(ranges, covered, self.initial(), totals),
                None => {
                    self.total(ranges[0].clone(), totals);
                    if let Some(initial) = self.initial() {
                        self.fold.on_host.join(initial, totals, totals);
                    }
                }
            });
            first += ranges.len();
        });
    }
}

pub(super) fn reduce(request: &Checked<'_, Reduce<'_>>) {
    let Reduce { values, fold, to } = &**request;
    let folder = Folder { values, fold };
    // SAFETY: segments are checked, and are cut to the values that exist. Each has its own result,
    // and a result for the host is borrowed exclusively.
    unsafe {
        let len = live_len(values);
        let all = || std::iter::once(0..len);
        match to {
            &Totals::Returned(total, _) => folder.write_totals(all(), &Output::items("", total), 0),
            Totals::Into(output, None) => folder.write_totals(all(), output, 0),
            Totals::Into(output, segments) => {
                let whole = Batch::whole(*segments, values.len);
                if whole.is_gap() {
                    // Only an empty prefix has a result and no segment.
                    return folder.write_totals(std::iter::once(0..0), output, 0);
                }
                whole.split(&|batch| {
                    let segments = batch.segments().map(|it| it.start.min(len)..it.end.min(len));
                    folder.write_totals(segments, output, batch.numbers.start);
                });
            }
        }
    }
}

pub(super) fn reduce_runs(
    request: &Checked<'_, ReduceRuns<'_>>,
    mut scratch: MarkScratch,
) -> usize {
    let ReduceRuns { inputs, order, fold, outputs, .. } = &**request;
    let (folder, room) = (Folder { values: &inputs.values, fold }, outputs.room());
    let can_fail = inputs.values.can_fail() || fold.operation.can_fail();
    // SAFETY: each block writes the runs that start in it, as far as there is room.
    unsafe {
        let len = pair_count(inputs);
        let heads = scratch.mark(&Tester::new(Test::StartsRun(order), &inputs.keys), len);
        heads.copy(true, &[(&inputs.keys, &outputs.keys)], room);
        for_each_block(len, &|block, positions| {
            let first = heads.offsets.of(block).start;
            let mut runs = heads.runs(positions);
            let fitting = runs.by_ref().take(room.saturating_sub(first));
            folder.write_totals(fitting, &outputs.values, first);
            // A GPU combines the runs that do not fit too, so they must fail here as they do there.
            if can_fail {
                folder.write_totals(runs, &Output::discard("", fold.item), 0);
            }
        });
        heads.offsets.total()
    }
}
