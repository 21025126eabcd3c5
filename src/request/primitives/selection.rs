//! Requests that pick out items.

use super::{
    Count, Ordering, Pairs, Test, arguments, assert_fits, check_items, check_memory, check_room,
    unless_measuring,
};
use crate::base::{Error, Result};
use crate::request::{Checked, Input, Output, Primitives};

/// A count or a search, whose result is returned to the host. `None` means that no item was found.
pub(crate) struct Survey<'a> {
    pub(crate) input: &'a Input<'a>,
    pub(crate) question: Question<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Question<'a> {
    HowMany(Test<'a>),
    First(Test<'a>),
    /// The first position at which the input and `other` differ or, without `differs`, are equal.
    FirstPair {
        other: &'a Input<'a>,
        order: &'a Ordering<'a>,
        differs: bool,
    },
}

/// Zero-sized items are all equal, and there can be too many of them to loop over.
fn is_zero_sized(input: &Input<'_>) -> bool {
    input.plain().is_some_and(|span| span.bytes() == 0)
}

impl Survey<'_> {
    pub(crate) fn run(self, executor: &mut impl Primitives) -> Result<Option<usize>> {
        let input = self.input;
        let arguments = match self.question {
            Question::HowMany(test) | Question::First(test) => arguments(&[input, &test]),
            Question::FirstPair { other, order, .. } => {
                assert_eq!(input.item, other.item);
                other.check_len(input.len)?;
                arguments(&[input, other, order])
            }
        };
        arguments.check(executor)?;
        let seeks_descent = matches!(self.question, Question::First(Test::Descends(..)));
        if input.len == 0 || seeks_descent && is_zero_sized(input) {
            return Ok(None);
        }
        check_items(input)?;
        let stops_early = !matches!(self.question, Question::HowMany(_));
        match executor.survey(Checked(&self)) {
            Err(failure @ Error::Failed { is_earlier: false, .. })
                if stops_early && arguments.can_fail =>
            {
                self.answer_before_failure(executor, failure)
            }
            answer => {
                Ok(unless_measuring(executor, answer?, Some(input.len - usize::from(stops_early))))
            }
        }
    }

    /// A sequential search would stop at its answer, but threads read past it, and a failure there
    /// must not count. So this bisects for a prefix of the input that holds the answer and no
    /// failure.
    fn answer_before_failure(
        &self,
        executor: &mut impl Primitives,
        mut failure: Error,
    ) -> Result<Option<usize>> {
        // The first `clean` items hold no answer and no failure. The first `failing` hold a
        // failure.
        let (mut clean, mut failing) = (0, self.input.len);
        while failing - clean > 1 {
            let len = clean.midpoint(failing);
            let count = Input::constant("len", &len, 1).into_indices::<usize>();
            let start = Survey { input: &self.input.clone().take(count)?, ..*self };
            match executor.survey(Checked(&start)) {
                Ok(None) => clean = len,
                Err(nearer @ Error::Failed { .. }) => (failing, failure) = (len, nearer),
                answer => return answer,
            }
        }
        Err(failure)
    }

    pub(crate) fn first(
        executor: &mut impl Primitives,
        input: &Input<'_>,
        test: Test<'_>,
    ) -> Result<Option<usize>> {
        Survey { input, question: Question::First(test) }.run(executor)
    }

    pub(crate) fn count(
        executor: &mut impl Primitives,
        input: &Input<'_>,
        test: Test<'_>,
    ) -> Result<usize> {
        Survey { input, question: Question::HowMany(test) }.run(executor).map(|it| it.unwrap_or(0))
    }
}

/// Finds the positions of the first minimum and of the first maximum. `None` if there are no keys.
pub(crate) struct Extremes<'a> {
    pub(crate) keys: Input<'a>,
    pub(crate) order: &'a Ordering<'a>,
    /// Whether the minimum and the maximum are needed. The position of the other is unspecified.
    pub(crate) are_wanted: [bool; 2],
}

impl Extremes<'_> {
    pub(crate) fn run(self, executor: &mut impl Primitives) -> Result<Option<[usize; 2]>> {
        check_memory(executor, &[&self.keys, self.order])?;
        if self.keys.len == 0 || is_zero_sized(&self.keys) {
            return Ok((self.keys.len > 0).then_some([0; 2]));
        }
        check_items(&self.keys)?;
        let positions = executor.extremes(Checked(&self))?;
        Ok(unless_measuring(executor, positions, Some([self.keys.len - 1; 2])))
    }
}

/// Keeps the keys that a test picks, with their values.
pub(crate) struct Compact<'a> {
    pub(crate) inputs: Pairs<Input<'a>>,
    pub(crate) test: Test<'a>,
    pub(crate) outputs: Pairs<Output<'a>>,
    /// Receives the keys that are not selected, for a partition.
    pub(crate) rest: Option<Output<'a>>,
    pub(crate) count: Count<'a>,
    /// Whether the outputs overwrite the inputs. Set it only if `Backend::compacts_in_place`
    /// allows.
    pub(crate) is_in_place: bool,
}

impl<'a> Compact<'a> {
    /// A plain `copy_if` of pairs, which returns its count to the host.
    pub(crate) fn new(
        inputs: Pairs<Input<'a>>,
        test: Test<'a>,
        outputs: Pairs<Output<'a>>,
    ) -> Self {
        Self { inputs, test, outputs, rest: None, count: Count::Returned, is_in_place: false }
    }

    pub(crate) fn run(self, executor: &mut impl Primitives) -> Result<usize> {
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
        let kept = executor.compact(Checked(&self))?;
        Ok(unless_measuring(executor, kept, inputs.keys.len.min(outputs.room())))
    }
}
