//! The primitives, on rayon.
//!
//! Threads share out blocks of positions, and go through each block in chunks. Every step of a lazy
//! input is a typed loop over one chunk, so intermediate results never leave the cache.
//!
//! # Safety
//! Inputs and outputs are untyped. Every `unsafe` function here requires that they belong to a
//! [`Checked`] request, and that the positions it is given exist.

mod bits;
mod blocks;
mod elementwise;
mod marks;
mod merge;
mod reading;
mod scan;
mod scatter_reduce;
mod scatter_sum;
mod search;
mod sets;
mod subtrees;
mod survey;
#[cfg(feature = "algorithms")]
mod top_k;
mod totals;
mod typed_fold;
mod writing;

pub(crate) use survey::precedes;
#[cfg(feature = "algorithms")]
pub(crate) use typed_fold::TypedFold;

use super::Host;
use crate::base::{Carver, Result};
use crate::request::*;
use blocks::BlockOffsets;
use marks::MarkScratch;

impl Primitives for Host {
    fn plan_for_each(&self, _: &ForEach<'_>) -> Result<()> {
        Ok(())
    }

    fn compacts_in_place(&self, _: &Compact<'_>) -> bool {
        false
    }

    fn for_each(&mut self, request: Checked<'_, ForEach<'_>>) -> Result<()> {
        self.without_scratch(|| elementwise::for_each(&request))
    }

    fn scatter(&mut self, request: Checked<'_, Scatter<'_>>) -> Result<()> {
        self.without_scratch(|| elementwise::scatter(&request))
    }

    fn scatter_reduce(&mut self, request: Checked<'_, ScatterReduce<'_>>) -> Result<()> {
        self.without_scratch(|| scatter_reduce::run(&request))
    }

    fn scatter_sum(&mut self, request: Checked<'_, ScatterSum<'_>>) -> Result<()> {
        let take = |scratch: &mut Carver| request.take_slots(scratch, crate::base::Home::Host);
        self.with_pieces(take, |slots| scatter_sum::run(&request, slots))
    }

    fn reverse(&mut self, request: Checked<'_, Reverse<'_>>) -> Result<()> {
        self.without_scratch(|| elementwise::reverse(&request))
    }

    fn survey(&mut self, request: Checked<'_, Survey<'_>>) -> Result<Option<usize>> {
        self.without_scratch(|| survey::run(&request))
    }

    fn extremes(&mut self, request: Checked<'_, Extremes<'_>>) -> Result<Option<[usize; 2]>> {
        self.without_scratch(|| survey::extremes(&request))
    }

    fn reduce(&mut self, request: Checked<'_, Reduce<'_>>) -> Result<()> {
        self.without_scratch(|| totals::reduce(&request))
    }

    fn scan(&mut self, request: Checked<'_, Scan<'_>>) -> Result<()> {
        let take = |scratch: &mut Carver| scan::ScanScratch::new(&request, scratch);
        self.with_pieces(take, |workspace| scan::run(&request, workspace))
    }

    fn reduce_runs(&mut self, request: Checked<'_, ReduceRuns<'_>>) -> Result<usize> {
        self.counting(&request.count, request.inputs.keys.len, |marks| {
            totals::reduce_runs(&request, marks)
        })
    }

    fn compact(&mut self, request: Checked<'_, Compact<'_>>) -> Result<usize> {
        self.counting(&request.count, request.inputs.keys.len, |marks| {
            marks::compact(&request, marks)
        })
    }

    fn merge(&mut self, request: Checked<'_, Merge<'_>>) -> Result<()> {
        self.without_scratch(|| merge::run(&request))
    }

    fn set_operation(&mut self, request: Checked<'_, SetOperation<'_>>) -> Result<usize> {
        let take = |scratch: &mut Carver| BlockOffsets::take(request.merge.len(), scratch);
        self.with_pieces(take, |counts| sets::run(&request, counts))
    }

    fn search(&mut self, request: Checked<'_, Search<'_>>) -> Result<()> {
        self.without_scratch(|| search::bounds(&request))
    }

    fn expand(&mut self, request: Checked<'_, Expand<'_>>) -> Result<()> {
        self.without_scratch(|| search::expand(&request))
    }

    #[cfg(feature = "algorithms")]
    fn top_k(&mut self, request: Checked<'_, TopK<'_>>) -> Result<()> {
        let take = |scratch: &mut Carver| top_k::TopKScratch::new(&request, scratch);
        self.with_pieces(take, |workspace| top_k::run(&request, &workspace))
    }
}

impl Host {
    /// Runs `work` with room to mark each of `len` items, and delivers the count that it returns.
    fn counting(
        &mut self,
        count: &Count<'_>,
        len: usize,
        work: impl FnOnce(MarkScratch) -> usize,
    ) -> Result<usize> {
        let take = |scratch: &mut Carver| MarkScratch::new(len, scratch);
        let Count::Into(output) = count else {
            return self.with_pieces(take, work);
        };
        // SAFETY: a checked count is one integer.
        let deliver = |marks| unsafe { writing::write_positions(output, 0, &[work(marks)]) };
        self.with_pieces(take, deliver).map(|()| 0)
    }
}
