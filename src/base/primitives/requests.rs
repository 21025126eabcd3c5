//! One request for each primitive, and the checks that it must pass.

use super::{Checked, Fold, Function, Indices, Input, LARGEST_OPERAND, Output};
use crate::base::{
    Arguments, Backend, BoundOrder, Error, Home, Order, RawSegments, Result, Scalar, Span,
};
use std::marker::PhantomData;

/// Far more than any memory holds. Only computed items, or those of no size, can pass it.
const MOST_ITEMS: usize = 1 << 44;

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
        Test::Passes(predicate) => predicate.list(arguments),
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

/// Refuses memory of another executor, and an output that overlaps anything else.
pub(crate) fn check_memory(executor: &dyn Backend, parts: &[&dyn Listed]) -> Result<()> {
    let mut arguments = Arguments::default();
    parts.iter().for_each(|part| part.list(&mut arguments));
    arguments.check(executor)
}

fn check_items(input: &Input<'_>) -> Result<()> {
    Error::check_limit("the number of items", input.len, MOST_ITEMS, "pass fewer at a time")
}

fn check_fold(values: &Input<'_>, fold: &Fold<'_>) -> Result<()> {
    assert_eq!(values.item, fold.item);
    let remedy = "combine its parts in calls of their own";
    Error::check_limit(
        "the size of an operator's value",
        fold.item.size(),
        LARGEST_OPERAND,
        remedy,
    )?;
    check_items(values)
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

/// `output[i] = input[i]`. The input may be the output's contents.
pub struct ForEach<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) output: Output<'a>,
}

impl ForEach<'_> {
    pub(crate) fn run(mut self, executor: &mut dyn Backend) -> Result<()> {
        assert_fits(&self.input, &self.output);
        self.output = self.output.fit(self.input.len)?;
        check_memory(executor, &[&self.input, &self.output])?;
        if self.input.len == 0 || self.output.is_idle() {
            return Ok(());
        }
        check_items(&self.input)?;
        executor.primitives().for_each(Checked(&self))
    }
}

/// `destination[indices[i]] = input[i]`, unless that index is out of range.
pub struct Scatter<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) indices: Indices<'a>,
    /// An array.
    pub(crate) destination: Output<'a>,
}

impl Scatter<'_> {
    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<()> {
        assert_fits(&self.input, &self.destination);
        self.input.check_len(self.indices.input.len)?;
        check_memory(executor, &[&self.indices.input, &self.input, &self.destination])?;
        check_items(&self.input)?;
        executor.primitives().scatter(Checked(&self))
    }
}

/// Reverses an array.
pub struct Reverse<'a>(pub(crate) Output<'a>);

impl Reverse<'_> {
    pub(crate) fn items(&self) -> Span {
        self.0.plain().expect("only an array is reversed in place")
    }

    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<()> {
        check_memory(executor, &[&self.0])?;
        if self.items().bytes() == 0 {
            return Ok(());
        }
        executor.primitives().reverse(Checked(&self))
    }
}

/// Gives the host one number about an input, or `None` if there is no such item.
pub struct Survey<'a> {
    pub(crate) input: &'a Input<'a>,
    pub(crate) question: Question<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Question<'a> {
    HowMany(Test<'a>),
    First(Test<'a>),
    /// The position of the first of those that are least, or greatest.
    Extreme {
        order: &'a Ordering<'a>,
        wants_greatest: bool,
    },
}

impl Survey<'_> {
    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<Option<usize>> {
        let (asked, if_all_equal): (&dyn Listed, _) = match &self.question {
            Question::First(test @ Test::Descends(..)) => (test, Some(None)),
            Question::HowMany(test) | Question::First(test) => (test, None),
            Question::Extreme { order, .. } => (*order, Some(Some(0))),
        };
        check_memory(executor, &[self.input, asked])?;
        if self.input.len == 0 {
            return Ok(None);
        }
        // Items of no size are all equal, and no memory bounds their number.
        if let Some(answer) = if_all_equal
            && self.input.plain().is_some_and(|span| span.bytes() == 0)
        {
            return Ok(answer);
        }
        check_items(self.input)?;
        executor.primitives().survey(Checked(&self))
    }

    pub(crate) fn count(
        executor: &mut dyn Backend,
        input: &Input<'_>,
        test: Test<'_>,
    ) -> Result<usize> {
        Survey { input, question: Question::HowMany(test) }.run(executor).map(|it| it.unwrap_or(0))
    }
}

/// Writes the fold's initial value joined with the total of each segment.
pub struct Reduce<'a> {
    pub(crate) values: Input<'a>,
    pub(crate) fold: Fold<'a>,
    pub(crate) to: Totals<'a>,
}

pub(crate) enum Totals<'a> {
    /// The one total goes to this value on the host, which starts as the initial value.
    Returned(Span, PhantomData<&'a mut ()>),
    Into(Output<'a>, Option<RawSegments>),
}

impl<'a> Totals<'a> {
    pub(crate) fn returned<T>(total: &'a mut T) -> Self {
        Self::Returned(Span::new(std::ptr::from_mut(total), 1, Home::Host), PhantomData)
    }
}

impl Reduce<'_> {
    pub(crate) fn run(mut self, executor: &mut dyn Backend) -> Result<()> {
        assert!(self.fold.initial.is_some());
        let count;
        if let Totals::Into(output, segments) = self.to {
            assert_fits(&self.values, &output);
            count = segments.map_or(1, |segments| segments.count(self.values.len));
            let output = output.fit(count)?;
            check_memory(executor, &[&self.values, &self.fold, &segments, &output])?;
            self.to = Totals::Into(output, segments);
        } else {
            check_memory(executor, &[&self.values, &self.fold])?;
            // The total starts as the initial value.
            count = self.values.len.min(1);
        }
        check_fold(&self.values, &self.fold)?;
        if count == 0 { Ok(()) } else { executor.primitives().reduce(Checked(&self)) }
    }
}

/// Running totals, which start again at each run of the keys. The values may be the output's
/// contents.
pub struct Scan<'a> {
    pub(crate) keys: Option<(Input<'a>, &'a Ordering<'a>)>,
    pub(crate) values: Input<'a>,
    pub(crate) fold: Fold<'a>,
    pub(crate) output: Output<'a>,
}

impl Scan<'_> {
    pub(crate) fn run(mut self, executor: &mut dyn Backend) -> Result<()> {
        assert_fits(&self.values, &self.output);
        self.values.check_len(self.keys.as_ref().map_or(self.values.len, |keys| keys.0.len))?;
        self.output = self.output.fit(self.values.len)?;
        let Self { values, fold, output, .. } = &self;
        match &self.keys {
            Some((keys, order)) => check_memory(executor, &[keys, *order, values, fold, output]),
            None => check_memory(executor, &[values, fold, output]),
        }?;
        check_fold(values, fold)?;
        if values.len == 0 { Ok(()) } else { executor.primitives().scan(Checked(&self)) }
    }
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
    /// what fits. It counts those only if it must.
    fn check_room(
        &self,
        executor: &mut dyn Backend,
        test: Test<'_>,
        outputs: &Pairs<Output<'_>>,
        count: &Count<'_>,
    ) -> Result<()> {
        let hold = |len| outputs.keys.check_room(len).and_then(|()| outputs.values.check_room(len));
        if matches!(count, Count::Into(_)) || hold(self.keys.len).is_ok() || executor.is_measuring()
        {
            return Ok(());
        }
        hold(Survey::count(executor, &self.keys.clone().cut_to(&self.values)?, test)?)
    }
}

impl<'a> Count<'a> {
    /// The first item of `output`, which must be able to count `most`.
    pub(crate) fn into_first(output: Output<'a>, scalar: Scalar, most: usize) -> Result<Self> {
        scalar.check_counts(output.len()?, most)?;
        output.fit(1).map(Self::Into)
    }
}

/// Writes the first key and the total of each run.
pub struct ReduceRuns<'a> {
    pub(crate) inputs: Pairs<Input<'a>>,
    pub(crate) order: &'a Ordering<'a>,
    pub(crate) fold: Fold<'a>,
    pub(crate) outputs: Pairs<Output<'a>>,
    pub(crate) count: Count<'a>,
}

impl ReduceRuns<'_> {
    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<usize> {
        let Self { inputs, order, fold, outputs, count } = &self;
        inputs.check_against(outputs)?;
        check_memory(executor, &[inputs, *order, fold, outputs, count])?;
        check_fold(&inputs.values, fold)?;
        if inputs.keys.len == 0 && matches!(count, Count::Returned) {
            return Ok(0);
        }
        inputs.check_room(executor, Test::StartsRun(order), outputs, count)?;
        executor.primitives().reduce_runs(Checked(&self))
    }
}

/// Keeps the keys that a test picks, with their values.
pub struct Compact<'a> {
    pub(crate) inputs: Pairs<Input<'a>>,
    pub(crate) test: Test<'a>,
    pub(crate) outputs: Pairs<Output<'a>>,
    /// For the other keys, as many as it holds.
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
        executor.primitives().compact(Checked(&self))
    }
}

/// A stable merge.
pub struct Merge<'a> {
    pub(crate) inputs: [Pairs<Input<'a>>; 2],
    pub(crate) order: &'a Ordering<'a>,
    pub(crate) outputs: Pairs<Output<'a>>,
}

impl Merge<'_> {
    pub(crate) fn len(&self) -> usize {
        self.inputs[0].keys.len.saturating_add(self.inputs[1].keys.len)
    }

    pub(crate) fn run(mut self, executor: &mut dyn Backend) -> Result<()> {
        self.inputs.iter().try_for_each(|input| input.check_against(&self.outputs))?;
        let (len, Pairs { keys, values }) = (self.len(), self.outputs);
        self.outputs = Pairs { keys: keys.fit(len)?, values: values.fit(len)? };
        let Self { inputs: [first, second], order, outputs } = &self;
        check_memory(executor, &[first, second, *order, outputs])?;
        if len == 0 || outputs.keys.is_idle() && outputs.values.is_idle() {
            return Ok(());
        }
        check_items(&first.keys).and(check_items(&second.keys))?;
        executor.primitives().merge(Checked(&self))
    }
}

/// The lower or the upper bound of each needle.
pub struct Search<'a> {
    pub(crate) sorted: Input<'a>,
    pub(crate) needles: Input<'a>,
    pub(crate) order: &'a Ordering<'a>,
    pub(crate) is_upper: bool,
    /// Integers that can hold the length of `sorted`.
    pub(crate) positions: Output<'a>,
}

impl Search<'_> {
    pub(crate) fn run(mut self, executor: &mut dyn Backend) -> Result<()> {
        assert_eq!(self.sorted.item, self.needles.item);
        self.positions = self.positions.fit(self.needles.len)?;
        check_memory(executor, &[&self.sorted, &self.needles, self.order, &self.positions])?;
        check_items(&self.needles)?;
        if self.needles.len == 0 { Ok(()) } else { executor.primitives().search(Checked(&self)) }
    }
}

/// For each position below the last offset that fits the output, its segment and its place there.
/// The offsets may hold anything.
pub struct Expand<'a> {
    pub(crate) offsets: Indices<'a>,
    /// Pairs of the offsets' type.
    pub(crate) output: Output<'a>,
    /// Where in a pair the segment is, and the place.
    pub(crate) fields: [usize; 2],
}

impl Expand<'_> {
    pub(crate) fn run(self, executor: &mut dyn Backend) -> Result<()> {
        let (Indices { input: offsets, scalar }, len) = (&self.offsets, self.output.len()?);
        assert_eq!(self.output.item.size(), 2 * scalar.bytes);
        scalar.check_holds_positions(offsets.len.saturating_sub(1))?;
        check_memory(executor, &[offsets, &self.output])?;
        if len == 0 || offsets.len < 2 {
            Ok(())
        } else {
            executor.primitives().expand(Checked(&self))
        }
    }
}

/// The first `k` keys of each segment in the stable order, and their positions. All are arrays, and
/// the outputs have a row of `k` items for each segment.
#[cfg(feature = "algorithms")]
pub struct TopK<'a> {
    pub(crate) keys: Span,
    pub(crate) order: Order<'a>,
    pub(crate) segments: Option<RawSegments>,
    pub(crate) k: usize,
    pub(crate) output_keys: Span,
    pub(crate) positions: Span,
}

#[cfg(feature = "algorithms")]
impl<'a> TopK<'a> {
    /// `keys` are what `order` compares, and the outputs must be arrays with room for every row.
    pub(crate) fn run(
        executor: &mut dyn Backend,
        (keys, order): (&Input<'a>, &'a Ordering<'a>),
        (segments, k): (Option<RawSegments>, usize),
        outputs: &Pairs<Output<'a>>,
    ) -> Result<()> {
        assert_fits(keys, &outputs.keys);
        check_memory(executor, &[&segments, keys, order, outputs])?;
        check_items(keys)?;
        let arrays = [keys.plain(), outputs.keys.plain(), outputs.values.plain()];
        let [keys, output_keys, positions] = arrays.map(|array| array.expect("it is written out"));
        let kept = segments.map_or(1, |segments| segments.count(keys.len)) * k;
        assert!([output_keys.len, positions.len] == [kept; 2]);
        if keys.len == 0 || kept == 0 {
            return Ok(());
        }
        let order = Ordering { key: None, by: order.by.of(keys) };
        let request = TopK { keys, order: order.order(), segments, k, output_keys, positions };
        executor.primitives().top_k(Checked(&request))
    }
}
