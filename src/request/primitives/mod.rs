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

use super::{
    Arguments, Backend, BoundOrder, Fold, Function, Input, Order, Output, Primitives, RawSegments,
};
use crate::base::{Error, Result};

/// Far more than any memory holds. Only a lazy input, or zero-sized items, can exceed it.
const MAX_ITEMS: usize = 1 << 44;

/// How many scalars of a key fit in a kernel's parameters. A 128-bit scalar counts twice.
pub(crate) const MOST_KEY_PARTS: usize = 32;

/// A part of a request that can add the memory that it reads and writes to [`Arguments`].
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

/// Collects the memory that `parts` read and write.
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

/// The public signatures guarantee equal item types. Memory safety depends on that, so assert it.
#[track_caller]
fn assert_fits(input: &Input<'_>, output: &Output<'_>) {
    assert_eq!(input.item, output.item);
}

/// How items are compared: `by` applies to the results of `key` if there is one, else to the items.
pub(crate) struct Ordering<'a> {
    pub(crate) key: Option<Function<'a>>,
    pub(crate) by: BoundOrder<'a>,
    /// Whether `by` is no order, but says of a key's predecessor and that key that they are in one
    /// run. Only `Test::StartsRun` takes such a one.
    pub(crate) continues_runs: bool,
}

impl<'a> Ordering<'a> {
    /// An order with no columns means that all items are equal.
    pub(crate) fn order(&self) -> Order<'_> {
        self.by.get().unwrap_or(Order::Columns(&[]))
    }

    /// The items, mapped by the key function if there is one.
    pub(crate) fn compared(&self, items: &Input<'a>) -> Input<'a> {
        self.key.into_iter().fold(items.clone(), Input::map)
    }
}

/// A condition that selects items.
#[derive(Clone, Copy)]
pub(crate) enum Test<'a> {
    Passes(Function<'a>),
    Fails(Function<'a>),
    /// The first of each run of equal items.
    StartsRun(&'a Ordering<'a>),
    /// Each item that sorts before the previous one in its segment.
    Descends(&'a Ordering<'a>, Option<RawSegments>),
}

/// Where a call reports how many items it produced.
pub(crate) enum Count<'a> {
    /// Returned to the host. The outputs have been checked to hold every item.
    Returned,
    /// Written to one integer in the executor's memory. Items that do not fit the outputs are
    /// dropped.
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

    /// Refuses outputs that are too short for the keys that `test` selects. With `Count::Into`, any
    /// length will do.
    fn check_room(
        &self,
        executor: &mut impl Primitives,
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

/// Refuses outputs that are too short for the results, of which there are at most `most`. `count`
/// takes a pass over the input, so it is called only if an output is shorter than `most`.
fn check_room<E: Primitives>(
    executor: &mut E,
    most: usize,
    outputs: &[&Output<'_>],
    count: impl FnOnce(&mut E) -> Result<usize>,
) -> Result<()> {
    let hold = |len| outputs.iter().try_for_each(|output| output.check_room(len));
    if hold(most).is_ok() || executor.is_measuring() { Ok(()) } else { hold(count(executor)?) }
}
