//! A bit for each item, and the moves that follow those bits.

use super::folds::Cub;
use super::launch::{THREADS, grid, take};
use crate::base::algorithms::{Fold, Operation};
use crate::base::{Carver, Result, Span};
use crate::ffi::algorithms::{self as kernels, ItemMove, MarkTable};
use crate::ffi::folds::FoldFunction;
use crate::ffi::{checked, linked};
use crate::gpu::Queue;
use crate::gpu::checks::read;
use crate::gpu::jit::Grid;

/// `kStretch` in cpp/algorithms/marking.cuh: the items of one warp.
const STRETCH: usize = 512;
const LANES: usize = 32;

pub(super) fn stretch_grid(len: usize) -> Grid {
    grid(len, THREADS / LANES * STRETCH)
}

/// A kernel sets the marks and their counts, then [`add_up`](Self::add_up) runs, then the rest may.
pub(super) struct Marks {
    table: MarkTable,
    totals: Span,
    scan: Cub,
}

impl Marks {
    pub(super) fn prepare(queue: &Queue) -> Result<()> {
        Cub::prepare(queue)?;
        queue.load(linked!(kernels::moves_module())?)
    }

    pub(super) fn new(len: usize, scratch: &mut Carver) -> Result<Self> {
        let mut marks = Self::counts_only(len, scratch)?;
        marks.table.words = take::<u32>(scratch, marks.totals.len * (STRETCH / LANES)).address();
        Ok(marks)
    }

    pub(super) fn counts_only(len: usize, scratch: &mut Carver) -> Result<Self> {
        let totals = take::<u64>(scratch, len.div_ceil(STRETCH));
        let sum = Fold { operation: Operation::IntegerSum, initial: None };
        let scan = Cub::new(FoldFunction::Scan, len.div_ceil(STRETCH), sum).values(totals, totals);
        let table = MarkTable { len, words: 0, totals: totals.address() };
        Ok(Self { table, totals, scan: scan.with_temp(scratch)? })
    }

    /// `MarkJob` in cpp/algorithms/marking.cuh.
    pub(super) fn job(&self) -> MarkTable {
        self.table
    }

    pub(super) unsafe fn add_up(&self, queue: &Queue) -> Result<()> {
        // SAFETY: the caller's promise. CUB can scan in place.
        unsafe { self.scan.launch(queue) }
    }

    /// Waits for the stream.
    pub(super) unsafe fn count(&self, queue: &Queue) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { read(queue, self.totals.slice(self.totals.len - 1..)) }
    }

    pub(super) unsafe fn move_marked(&self, queue: &Queue, from: Span, to: Span) -> Result<()> {
        let items = ItemMove::new(from, to);
        // SAFETY: the caller's promise.
        unsafe { checked!(kernels::move_marked(&self.table, &items, false, queue.stream())) }
    }

    pub(super) unsafe fn partition(&self, queue: &Queue, from: Span, to: Span) -> Result<()> {
        let items = ItemMove::new(from, to);
        // SAFETY: the caller's promise.
        unsafe { checked!(kernels::move_marked(&self.table, &items, true, queue.stream())) }
    }

    /// Writes a `u32` for each item, which changes at each mark.
    pub(super) unsafe fn number_runs(&self, queue: &Queue, numbers: Span) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { checked!(kernels::number_runs(&self.table, numbers.address(), queue.stream())) }
    }
}
