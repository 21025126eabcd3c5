//! Requests that pick out items.

use super::{Count, Ordering, Pairs, Test, assert_fits, check_items, check_memory, check_room};
use crate::base::primitives::{Checked, Input, Output};
use crate::base::{Backend, Result};

/// Gives the host one number about an input, or `None` if there is no such item.
pub struct Survey<'a> {
    pub(crate) input: &'a Input<'a>,
    pub(crate) question: Question<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Question<'a> {
    HowMany(Test<'a>),
    First(Test<'a>),
    /// The first position at which the input and `other` differ, or at which they do not.
    FirstPair {
        other: &'a Input<'a>,
        order: &'a Ordering<'a>,
        differs: bool,
    },
}

/// Items of no size are all equal, and no memory bounds their number.
fn are_of_no_size(input: &Input<'_>) -> bool {
    input.plain().is_some_and(|span| span.bytes() == 0)
}

impl Survey<'_> {
    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<Option<usize>> {
        let input = self.input;
        match self.question {
            Question::HowMany(test) | Question::First(test) => {
                check_memory(executor, &[input, &test])
            }
            Question::FirstPair { other, order, .. } => {
                assert_eq!(input.item, other.item);
                other.check_len(input.len).and(check_memory(executor, &[input, other, order]))
            }
        }?;
        let needs_a_difference = matches!(self.question, Question::First(Test::Descends(..)));
        if input.len == 0 || needs_a_difference && are_of_no_size(input) {
            return Ok(None);
        }
        check_items(input)?;
        executor.primitives().survey(Checked(&self))
    }

    pub(crate) fn first(
        executor: &mut dyn Backend,
        input: &Input<'_>,
        test: Test<'_>,
    ) -> Result<Option<usize>> {
        Survey { input, question: Question::First(test) }.run(executor)
    }

    pub(crate) fn count(
        executor: &mut dyn Backend,
        input: &Input<'_>,
        test: Test<'_>,
    ) -> Result<usize> {
        Survey { input, question: Question::HowMany(test) }.run(executor).map(|it| it.unwrap_or(0))
    }
}

/// The position of the first of the least keys, and of the greatest, unless there are no keys.
pub struct Extremes<'a> {
    pub(crate) keys: Input<'a>,
    pub(crate) order: &'a Ordering<'a>,
    /// One that is not wanted may be any position.
    pub(crate) are_wanted: [bool; 2],
}

impl Extremes<'_> {
    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<Option<[usize; 2]>> {
        check_memory(executor, &[&self.keys, self.order])?;
        if self.keys.len == 0 || are_of_no_size(&self.keys) {
            return Ok((self.keys.len > 0).then_some([0; 2]));
        }
        check_items(&self.keys)?;
        executor.primitives().extremes(Checked(&self))
    }
}

/// Keeps the keys that a test picks, with their values.
pub struct Compact<'a> {
    pub(crate) inputs: Pairs<Input<'a>>,
    pub(crate) test: Test<'a>,
    pub(crate) outputs: Pairs<Output<'a>>,
    /// For the keys that fail a predicate.
    pub(crate) rest: Option<Output<'a>>,
    pub(crate) count: Count<'a>,
    /// Whether the inputs are the outputs' contents, which the back end has agreed to.
    pub(crate) is_in_place: bool,
}

impl Compact<'_> {
    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<usize> {
        let Self { inputs, test, outputs, rest, count, .. } = &self;
        inputs.check_against(outputs)?;
        rest.iter().for_each(|rest| assert_fits(&inputs.keys, rest));
        assert!(!self.is_in_place || executor.compacts_in_place(&self));
        check_memory(executor, &[inputs, test, outputs, rest, count])?;
        check_items(&inputs.keys)?;
        if inputs.keys.len == 0 && matches!(count, Count::Returned) {
            return Ok(0);
        }
        inputs.check_room(executor, *test, outputs, count)?;
        if let (Some(rest), &Test::Passes(predicate)) = (rest, test) {
            check_room(executor, inputs.keys.len, &[rest], |executor| {
                Survey::count(executor, &inputs.keys, Test::Fails(predicate))
            })?;
        }
        executor.primitives().compact(Checked(&self))
    }
}
