//! One request for each primitive, and the checks that it must pass.

mod elementwise;
mod folds;
mod ordered;
mod scatter_reduce;
mod selection;

pub(crate) use elementwise::*;
pub(crate) use folds::*;
pub(crate) use ordered::*;
pub(crate) use scatter_reduce::*;
pub(crate) use selection::*;

use super::{Arguments, Backend, BoundOrder, Fold, Function, Input, Order, Output, RawSegments};
use crate::base::{Error, Result};

/// Far more than any memory holds. Only computed items, or those of no size, can pass it.
const MAX_ITEMS: usize = 1 << 44;

/// The room in a kernel's parameters for the scalars of a key. One of 128 bits counts twice.
pub(crate) const MOST_KEY_PARTS: usize = 32;

/// Something whose memory must be checked.
pub(crate) trait Listed {
    fn list(&self, arguments: &mut Arguments);
}

macro_rules! listed {
    ($($type:ty: |$it:ident, $arguments:ident| $list:expr;)*) => {$(
        impl Listed for $type {
            fn list(&self, $arguments: &mut Arguments) {
                let $it = self;
                $list
            }
        }
    )*};
}
listed! {
    Input<'_>: |input, arguments| Input::list(input, arguments);
    Output<'_>: |output, arguments| Output::list(output, arguments);
    Fold<'_>: |fold, arguments| fold.operation.list(arguments);
    RawSegments: |segments, arguments| segments.add_to(arguments);
    Ordering<'_>: |order, arguments| {
        order.key.iter().for_each(|key| key.list(arguments));
        order.by.add_to(arguments);
    };
    Test<'_>: |test, arguments| match test {
        Test::Passes(predicate) | Test::Fails(predicate) => predicate.list(arguments),
        Test::StartsRun(order) => order.list(arguments),
        Test::Descends(order, segments) => {
            order.list(arguments);
            segments.list(arguments);
        }
    };
    Count<'_>: |count, arguments| if let Count::Into(output) = count {
        Output::list(output, arguments);
    };
}

impl<T: Listed> Listed for Option<T> {
    fn list(&self, arguments: &mut Arguments) {
        self.iter().for_each(|part| part.list(arguments));
    }
}

/// The memory of a call.
pub(crate) fn arguments(parts: &[&dyn Listed]) -> Arguments {
    let mut arguments = Arguments::default();
    parts.iter().for_each(|part| part.list(&mut arguments));
    arguments
}

/// Refuses memory of another executor, and an output that overlaps anything else.
pub(crate) fn check_memory(executor: &dyn Backend, parts: &[&dyn Listed]) -> Result<()> {
    arguments(parts).check(executor)
}

/// Whether some function or index among `parts` can make an item fail.
pub(crate) fn can_fail(parts: &[&dyn Listed]) -> bool {
    arguments(parts).can_fail
}

/// Returns `answer`. Under `scratch_bytes` no work runs and `answer` is meaningless, so it returns
/// `stand_in`, which should be the result that makes the later calls need the most scratch.
pub(crate) fn unless_measuring<R>(executor: &dyn Backend, answer: R, stand_in: R) -> R {
    if executor.is_measuring() { stand_in } else { answer }
}

fn check_items(input: &Input<'_>) -> Result<()> {
    Error::check_limit("the number of items", input.len, MAX_ITEMS, "pass fewer at a time")
}

/// The public signatures make these agree, and memory is safe only because they do.
#[track_caller]
fn assert_fits(input: &Input<'_>, output: &Output<'_>) {
    assert_eq!(input.item, output.item);
}

/// The order of some items: `by` applies to the results of `key`, or else to the items.
pub(crate) struct Ordering<'a> {
    pub(crate) key: Option<Function<'a>>,
    pub(crate) by: BoundOrder<'a>,
}

impl<'a> Ordering<'a> {
    /// It has no columns if all items are equal.
    pub(crate) fn order(&self) -> Order<'_> {
        self.by.get().unwrap_or(Order::Columns(&[]))
    }

    /// What `order` applies to.
    pub(crate) fn compared(&self, items: &Input<'a>) -> Input<'a> {
        self.key.into_iter().fold(items.clone(), Input::map)
    }
}

/// Picks out items.
#[derive(Clone, Copy)]
pub(crate) enum Test<'a> {
    Passes(Function<'a>),
    Fails(Function<'a>),
    /// The first of each run of equal items.
    StartsRun(&'a Ordering<'a>),
    /// Each that goes before the previous one of its segment.
    Descends(&'a Ordering<'a>, Option<RawSegments>),
}

/// Where the number of items that a call yields goes.
pub(crate) enum Count<'a> {
    /// To the host, which has made sure that the outputs hold them all.
    Returned,
    /// To one integer. The outputs get as many items as they hold.
    Into(Output<'a>),
}

/// Keys and their values, or the outputs for those.
#[derive(Clone)]
pub(crate) struct Pairs<T> {
    pub(crate) keys: T,
    pub(crate) values: T,
}

impl<T: Listed> Listed for Pairs<T> {
    fn list(&self, arguments: &mut Arguments) {
        self.keys.list(arguments);
        self.values.list(arguments);
    }
}

impl Pairs<Output<'_>> {
    /// How many pairs fit.
    pub(crate) fn room(&self) -> usize {
        self.keys.room().into_iter().chain(self.values.room()).min().unwrap_or(usize::MAX)
    }
}

impl<'a> Pairs<Input<'a>> {
    pub(crate) fn of_keys(keys: Input<'a>) -> Self {
        Self { values: Input::nothing(keys.len), keys }
    }

    fn check_against(&self, outputs: &Pairs<Output<'_>>) -> Result<()> {
        assert_fits(&self.keys, &outputs.keys);
        assert_fits(&self.values, &outputs.values);
        self.values.check_len(self.keys.len)
    }

    /// Refuses outputs that are too short for the keys that `test` picks, unless they are to take
    /// what fits.
    fn check_room(
        &self,
        executor: &mut dyn Backend,
        test: Test<'_>,
        outputs: &Pairs<Output<'_>>,
        count: &Count<'_>,
    ) -> Result<()> {
        if matches!(count, Count::Into(_)) {
            return Ok(());
        }
        let keys = self.keys.clone().cut_to(&self.values)?;
        check_room(executor, keys.len, &[&outputs.keys, &outputs.values], |executor| {
            Survey::count(executor, &keys, test)
        })
    }
}

/// Refuses outputs that are too short for up to `most` results. It calls `count` only if it must.
fn check_room(
    executor: &mut dyn Backend,
    most: usize,
    outputs: &[&Output<'_>],
    count: impl FnOnce(&mut dyn Backend) -> Result<usize>,
) -> Result<()> {
    let hold = |len| outputs.iter().try_for_each(|output| output.check_room(len));
    if hold(most).is_ok() || executor.is_measuring() { Ok(()) } else { hold(count(executor)?) }
}
