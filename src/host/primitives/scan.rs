//! Scans each run by itself. A run that spans several blocks takes two passes: the first finds each
//! block's carry, and the second scans the blocks in parallel.

use super::blocks::{BLOCK, ChunkBuffer, block_count, for_each_block, item, span_at};
use super::marks::MarkScratch;
use super::reading::{At, live_len, view};
use super::survey::Tester;
use super::totals::{Folder, Slot, cut, in_groups, is_within};
use super::writing::write_with;
use crate::base::{Carver, Span, parallel};
use crate::host::segments::Batch;
use crate::request::{CHUNK, Carry, Checked, Output, Restarts, Scan, Test};
use std::ops::Range;

pub(super) struct ScanScratch {
    heads: MarkScratch,
    /// For each block, the total of the left subtree whose right sibling starts at that block.
    carries: Span,
}

impl ScanScratch {
    pub(super) fn new(request: &Scan<'_>, scratch: &mut Carver) -> Self {
        let (len, item) = (request.values.len, request.fold.item);
        let carries = scratch.take_like(Span::unplaced(block_count(len), item));
        let marked = if matches!(request.runs, Restarts::AtRuns(..)) { len } else { 0 };
        Self { heads: MarkScratch::new(marked, scratch), carries }
    }
}

pub(super) fn run(
    request: &Checked<'_, Scan<'_>>,
    ScanScratch { mut heads, carries }: ScanScratch,
) {
    let Scan { runs, values, fold, output } = &**request;
    let scanner = Scanner { folder: Folder { values, fold }, output, carries };
    // SAFETY: the runs are apart, and lie within both the values and the output.
    unsafe {
        let len = live_len(values);
        match runs {
            Restarts::Never => scanner.scan_runs(std::iter::once(0..len)),
            Restarts::AtRuns(keys, order) => {
                let len = len.min(live_len(keys));
                let heads = heads.mark(&Tester::new(Test::StartsRun(order), keys), len);
                for_each_block(len, &|_, block| scanner.scan_runs(heads.runs(block)));
            }
            Restarts::AtSegments(segments) => {
                Batch::whole(Some(*segments), values.len).split(&|batch| {
                    scanner.scan_runs(batch.segments().map(|it| it.start..it.end.min(len)));
                })
            }
        }
    }
}

/// # Safety
/// Its methods take ranges that no other thread touches. Only `scan_runs` takes empty ones.
struct Scanner<'a> {
    folder: Folder<'a>,
    output: &'a Output<'a>,
    carries: Span,
}

impl Scanner<'_> {
    unsafe fn scan_runs(&self, runs: impl Iterator<Item = Range<usize>>) {
        let runs = runs.filter(|run| !run.is_empty());
        let fits = |covered: &Range<usize>| is_within(covered, CHUNK);
        // SAFETY: the caller owns the runs. A group lies within a chunk, or else is one long run.
        in_groups(runs, fits, |runs, covered| unsafe {
            if covered.is_some() {
                let adjacent = runs.chunk_by(|run, next| run.end == next.start);
                return adjacent
                    .for_each(|runs| self.scan_chunk(runs, None, Slot::new().pointer()));
            }
            self.find_carries(runs[0].clone(), None);
            self.scan_blocks(runs[0].clone(), None);
        });
    }

    /// Sets the carry of each block that starts inside `range`, and `total` if it is wanted.
    unsafe fn find_carries(&self, range: Range<usize>, total: Option<&Slot>) {
        // SAFETY: each cut is at the start of a different block, whose carry one thread writes.
        unsafe {
            if is_within(&range, BLOCK) {
                total.inspect(|total| self.folder.total(range, total.pointer()));
                return;
            }
            let (middle, [left, right]) = (cut(&range), [Slot::new(), Slot::new()]);
            parallel::join(
                range.len(),
                || self.find_carries(range.start..middle, Some(&left)),
                || self.find_carries(middle..range.end, total.and(Some(&right))),
            );
            item(self.carries, middle / BLOCK).copy_from(left.pointer(), self.carries.item.size());
            let fold = self.folder.fold.on_host;
            total.inspect(|total| fold.join(left.pointer(), right.pointer(), total.pointer()));
        }
    }

    /// Scans the blocks of `range` in parallel, once `find_carries` has run on it.
    unsafe fn scan_blocks(&self, range: Range<usize>, earlier: Option<&Carry<'_>>) {
        // SAFETY: `find_carries` has cut the range at the same places.
        unsafe {
            if is_within(&range, BLOCK) {
                return self.scan_in_block(range, earlier, Slot::new().pointer());
            }
            let middle = cut(&range);
            let carry = Carry { total: item(self.carries, middle / BLOCK), earlier };
            parallel::join(
                range.len(),
                || self.scan_blocks(range.start..middle, earlier),
                || self.scan_blocks(middle..range.end, Some(&carry)),
            );
        }
    }

    /// Scans a range within one block, and writes its total.
    unsafe fn scan_in_block(
        &self,
        range: Range<usize>,
        earlier: Option<&Carry<'_>>,
        total: *mut u8,
    ) {
        // SAFETY: the left part's total is written before it is carried.
        unsafe {
            if is_within(&range, CHUNK) {
                return self.scan_chunk(std::slice::from_ref(&range), earlier, total);
            }
            let (middle, left) = (cut(&range), Slot::new());
            self.scan_in_block(range.start..middle, earlier, left.pointer());
            let carry = Carry { total: left.pointer(), earlier };
            self.scan_in_block(middle..range.end, Some(&carry), total);
            self.folder.fold.on_host.join(left.pointer(), total, total);
        }
    }

    /// Scans adjacent `runs` within one chunk. `carries` and `total` are for a single run only.
    #[inline(never)]
    unsafe fn scan_chunk(
        &self,
        runs: &[Range<usize>],
        carries: Option<&Carry<'_>>,
        total: *mut u8,
    ) {
        let covered = runs[0].start..runs[runs.len() - 1].end;
        let (Folder { values, fold }, mut buffer) = (self.folder, ChunkBuffer::new());
        // SAFETY: each run is scanned between its own parts of the view and of the room.
        unsafe {
            let items = view(values, At::Range(covered.clone()), &mut buffer);
            write_with(self.output, covered.clone(), |outputs| {
                let outputs = span_at(outputs, items.len, items.item);
                for run in runs {
                    let skipped = run.start - covered.start;
                    let own = (item(items, skipped).cast_const(), item(outputs, skipped));
                    fold.on_host.scan(own, run.clone(), carries, self.folder.initial(), total);
                }
            });
        }
    }
}
