//! Requests that move each item by itself.

use super::{assert_fits, can_fail, check_items, check_memory};
use crate::base::{Result, Span};
use crate::request::{Checked, Indices, Input, Output, Primitives};
use std::alloc::Layout;

/// `output[i] = input[i]`. The input may map the output's contents; an item that fails then stays as
/// it is.
pub(crate) struct ForEach<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) output: Output<'a>,
}

impl ForEach<'_> {
    pub(crate) fn run(mut self, executor: &mut impl Primitives) -> Result<()> {
        assert_fits(&self.input, &self.output);
        self.output = self.output.fit(self.input.len)?;
        check_memory(executor, &[&self.input, &self.output])?;
        if self.input.len == 0 || self.output.is_idle() && !can_fail(&[&self.input, &self.output]) {
            return Ok(());
        }
        check_items(&self.input)?;
        executor.for_each(Checked(&self))
    }
}

/// `destination[indices[i]] = input[i]`. An index that is out of range fails its item.
pub(crate) struct Scatter<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) indices: Indices<'a>,
    /// A `bool` for each item, which says whether it moves. No other item or index can fail.
    pub(crate) flags: Option<Input<'a>>,
    /// An array.
    pub(crate) destination: Output<'a>,
    /// Whether no index repeats. The host's threads then share out the items, so a false claim is a race.
    pub(crate) are_distinct: bool,
}

impl Scatter<'_> {
    pub(crate) fn run(self, executor: &mut impl Primitives) -> Result<()> {
        assert_fits(&self.input, &self.destination);
        let Self { input, indices, flags, destination, .. } = &self;
        flags.iter().chain([input]).try_for_each(|it| it.check_len(indices.input.len))?;
        assert!(flags.as_ref().is_none_or(|flags| flags.item == Layout::new::<bool>()));
        check_memory(executor, &[&indices.input, input, flags, destination])?;
        check_items(&self.input)?;
        executor.scatter(Checked(&self))
    }
}

/// Reverses an array.
pub(crate) struct Reverse<'a>(pub(crate) Output<'a>);

impl Reverse<'_> {
    pub(crate) fn items(&self) -> Span {
        self.0.plain().expect("only an array is reversed in place")
    }

    pub(crate) fn run(self, executor: &mut impl Primitives) -> Result<()> {
        check_memory(executor, &[&self.0])?;
        if self.items().bytes() == 0 {
            return Ok(());
        }
        executor.reverse(Checked(&self))
    }
}
