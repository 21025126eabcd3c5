//! Requests for reductions and scans.

use super::{
    Count, Ordering, Pairs, Test, assert_fits, check_items, check_memory, unless_measuring,
};
use crate::base::{Error, Home, Result, Span};
use crate::request::{Checked, Fold, Input, LARGEST_OPERAND, Output, Primitives, RawSegments};
use std::marker::PhantomData;

fn check_fold(values: &Input<'_>, fold: &Fold<'_>) -> Result<()> {
    assert_eq!(values.item, fold.item);
    let (size, remedy) = (fold.item.size(), "combine its parts in calls of their own");
    Error::check_limit("the size of an operator's value", size, LARGEST_OPERAND, remedy)?;
    check_items(values)
}

/// For each segment, combines the fold's initial value with the segment's values.
pub(crate) struct Reduce<'a> {
    pub(crate) values: Input<'a>,
    pub(crate) fold: Fold<'a>,
    pub(crate) to: Totals<'a>,
}

pub(crate) enum Totals<'a> {
    /// A single total, written to a host variable that already holds the initial value.
    Returned(Span, PhantomData<&'a mut ()>),
    Into(Output<'a>, Option<RawSegments>),
}

impl<'a> Totals<'a> {
    pub(crate) fn returned<T>(total: &'a mut T) -> Self {
        Self::Returned(Span::new(std::ptr::from_mut(total), 1, Home::Host), PhantomData)
    }
}

impl Reduce<'_> {
    pub(crate) fn run(mut self, executor: &mut impl Primitives) -> Result<()> {
        assert!(self.fold.initial.is_some());
        let count;
        if let Totals::Into(output, segments) = self.to {
            assert_fits(&self.values, &output);
            count = segments.map_or(1, |segments| segments.count(self.values.len));
            let output = output.fit(count)?;
            self.values = self.values.failing_only_in(segments);
            check_memory(executor, &[&self.values, &self.fold, &segments, &output])?;
            self.to = Totals::Into(output, segments);
        } else {
            check_memory(executor, &[&self.values, &self.fold])?;
            // With no values there is nothing to run: the result already holds the initial value.
            count = self.values.len.min(1);
        }
        check_fold(&self.values, &self.fold)?;
        if count == 0 { Ok(()) } else { executor.reduce(Checked(&self)) }
    }
}

/// Where a scan restarts.
pub(crate) enum Restarts<'a> {
    Never,
    AtRuns(Input<'a>, &'a Ordering<'a>),
    /// The outputs in a gap stay as they are.
    AtSegments(RawSegments),
}

/// Running totals within each run. For a scan in place, `values` is the output's `contents()`.
pub(crate) struct Scan<'a> {
    pub(crate) runs: Restarts<'a>,
    pub(crate) values: Input<'a>,
    pub(crate) fold: Fold<'a>,
    pub(crate) output: Output<'a>,
}

impl Scan<'_> {
    pub(crate) fn run(mut self, executor: &mut impl Primitives) -> Result<()> {
        assert_fits(&self.values, &self.output);
        if let Restarts::AtRuns(keys, _) = &self.runs {
            self.values.check_len(keys.len)?;
        }
        if let Restarts::AtSegments(segments) = self.runs {
            self.values = self.values.failing_only_in(Some(segments));
        }
        self.output = self.output.fit(self.values.len)?;
        let Self { values, fold, output, .. } = &self;
        match &self.runs {
            Restarts::Never => check_memory(executor, &[values, fold, output]),
            Restarts::AtRuns(keys, order) => {
                check_memory(executor, &[keys, *order, values, fold, output])
            }
            Restarts::AtSegments(segments) => {
                check_memory(executor, &[segments, values, fold, output])
            }
        }?;
        check_fold(values, fold)?;
        if values.len == 0 { Ok(()) } else { executor.scan(Checked(&self)) }
    }
}

/// Writes the first key and the total of each run.
pub(crate) struct ReduceRuns<'a> {
    pub(crate) inputs: Pairs<Input<'a>>,
    pub(crate) order: &'a Ordering<'a>,
    pub(crate) fold: Fold<'a>,
    pub(crate) outputs: Pairs<Output<'a>>,
    pub(crate) count: Count<'a>,
}

impl ReduceRuns<'_> {
    pub(crate) fn run(self, executor: &mut impl Primitives) -> Result<usize> {
        let Self { inputs, order, fold, outputs, count } = &self;
        inputs.check_against(outputs)?;
        check_memory(executor, &[inputs, *order, fold, outputs, count])?;
        check_fold(&inputs.values, fold)?;
        if inputs.keys.len == 0 && matches!(count, Count::Returned) {
            return Ok(0);
        }
        inputs.check_room(executor, Test::StartsRun(order), outputs, count)?;
        let runs = executor.reduce_runs(Checked(&self))?;
        Ok(unless_measuring(executor, runs, inputs.keys.len.min(outputs.room())))
    }
}
