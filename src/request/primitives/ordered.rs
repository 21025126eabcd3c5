//! Requests on sorted keys, and for top-k.

use super::{Ordering, Pairs, check_items, check_memory, check_room, unless_measuring};
use crate::base::{Error, Result};
use crate::request::{Checked, Indices, Input, Output, Primitives, RawSegments};
#[cfg(feature = "algorithms")]
use {
    super::assert_fits,
    crate::{base::Span, request::Order},
};

/// A stable merge.
pub(crate) struct Merge<'a> {
    pub(crate) inputs: [Pairs<Input<'a>>; 2],
    pub(crate) order: &'a Ordering<'a>,
    pub(crate) outputs: Pairs<Output<'a>>,
}

impl Merge<'_> {
    pub(crate) fn len(&self) -> usize {
        self.inputs[0].keys.len.saturating_add(self.inputs[1].keys.len)
    }

    pub(crate) fn run(mut self, executor: &mut impl Primitives) -> Result<()> {
        self.inputs.iter().try_for_each(|input| input.check_against(&self.outputs))?;
        let (len, Pairs { keys, values }) = (self.len(), self.outputs);
        self.outputs = Pairs { keys: keys.fit(len)?, values: values.fit(len)? };
        let Self { inputs: [first, second], order, outputs } = &self;
        check_memory(executor, &[first, second, *order, outputs])?;
        if len == 0 || outputs.keys.is_idle() && outputs.values.is_idle() {
            return Ok(());
        }
        check_items(&first.keys).and(check_items(&second.keys))?;
        executor.merge(Checked(&self))
    }
}

/// Matches the n-th copy of a key in one input with the n-th in the other, and keeps some of the
/// merged items.
pub(crate) struct SetOperation<'a> {
    pub(crate) merge: Merge<'a>,
    pub(crate) keeps: Keeps,
}

/// Which items a set operation keeps: the unmatched ones of the `first` input, those of the
/// `second`, and the first input's item of each `matched` pair.
#[derive(Clone, Copy)]
pub(crate) struct Keeps {
    pub(crate) first: bool,
    pub(crate) second: bool,
    pub(crate) matched: bool,
}

impl SetOperation<'_> {
    /// Returns the number of items kept.
    pub(crate) fn run<E: Primitives>(self, executor: &mut E) -> Result<usize> {
        let Self { merge: Merge { inputs, order, outputs }, keeps } = &self;
        let [first, second] = inputs;
        inputs.iter().try_for_each(|input| input.check_against(outputs))?;
        check_memory(executor, &[first, second, *order, outputs])?;
        check_items(&first.keys).and(check_items(&second.keys))?;
        let most = match (keeps.first, keeps.second) {
            (false, false) => first.keys.len.min(second.keys.len),
            (true, false) => first.keys.len,
            _ => self.merge.len(),
        };
        if most == 0 {
            return Ok(0);
        }
        // Unsorted inputs can give a count above `most`, so clamp it.
        let count = |executor: &mut E, request: &SetOperation<'_>| {
            executor.set_operation(Checked(request)).map(|count| count.min(most))
        };
        check_room(executor, most, &[&outputs.keys, &outputs.values], |executor| {
            let outputs = Pairs {
                keys: outputs.keys.clone().fit(0)?,
                values: outputs.values.clone().fit(0)?,
            };
            let merge = Merge { inputs: inputs.clone(), order, outputs };
            count(executor, &SetOperation { merge, keeps: *keeps })
        })?;
        let kept = count(executor, &self)?;
        Ok(unless_measuring(executor, kept, most.min(outputs.room())))
    }
}

/// What a search writes for each needle. cpp/jobs/search.cuh has the same list.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    LowerBound,
    UpperBound,
    /// A byte, which is 1 or 0.
    Presence,
}

pub(crate) struct Search<'a> {
    pub(crate) sorted: Input<'a>,
    pub(crate) needles: Input<'a>,
    /// The segments of the keys, and of the needles. A needle in a gap gets no answer.
    pub(crate) segments: Option<[RawSegments; 2]>,
    /// Whether a bound counts from the start of its segment.
    pub(crate) is_in_row: bool,
    pub(crate) order: &'a Ordering<'a>,
    pub(crate) wanted: Wanted,
    /// For a bound, integers that can hold the length of `sorted`.
    pub(crate) answers: Output<'a>,
}

impl Search<'_> {
    pub(crate) fn run(mut self, executor: &mut impl Primitives) -> Result<()> {
        assert_eq!(self.sorted.item, self.needles.item);
        assert_eq!(self.wanted == Wanted::Presence, self.answers.item.size() == 1);
        self.answers = self.answers.fit(self.needles.len)?;
        let Self { sorted, needles, segments, order, answers, .. } = &self;
        if let Some([of_keys, of_needles]) = segments {
            let (count, expected) = (of_needles.count(needles.len), of_keys.count(sorted.len));
            Error::check_len("needle_segments", count, expected)?;
        }
        let [of_keys, of_needles] = segments.map_or([None; 2], |both| both.map(Some));
        check_memory(executor, &[sorted, needles, &of_keys, &of_needles, *order, answers])?;
        check_items(needles)?;
        if needles.len == 0 { Ok(()) } else { executor.search(Checked(&self)) }
    }
}

/// For each position below the last offset that fits the output, writes its segment's number and
/// its position within that segment. The offsets are unchecked, and may be invalid.
pub(crate) struct Expand<'a> {
    pub(crate) offsets: Indices<'a>,
    /// Pairs of the offsets' type.
    pub(crate) output: Output<'a>,
    /// The byte offsets, in a pair, of the segment's number and of the position within the segment.
    pub(crate) fields: [usize; 2],
}

impl Expand<'_> {
    pub(crate) fn run(self, executor: &mut impl Primitives) -> Result<()> {
        let (Indices { input: offsets, scalar }, len) = (&self.offsets, self.output.len()?);
        assert_eq!(self.output.item.size(), 2 * scalar.bytes);
        scalar.check_holds_positions(offsets.len.saturating_sub(1))?;
        check_memory(executor, &[offsets, &self.output])?;
        if len == 0 || offsets.len < 2 { Ok(()) } else { executor.expand(Checked(&self)) }
    }
}

/// The first `k` keys of each segment in stable sorted order, and their positions. The outputs have
/// a row of `k` items for each segment.
#[cfg(feature = "algorithms")]
pub(crate) struct TopK<'a> {
    pub(crate) keys: Span,
    pub(crate) order: Order<'a>,
    pub(crate) segments: Option<RawSegments>,
    /// The length of the segments, if they are uniform and positions count from their starts.
    pub(crate) row: Option<usize>,
    pub(crate) k: usize,
    pub(crate) output_keys: Span,
    pub(crate) positions: Span,
}

#[cfg(feature = "algorithms")]
impl<'a> TopK<'a> {
    /// `keys` are what `order` compares, and the outputs must be arrays with room for every row.
    pub(crate) fn run(
        executor: &mut impl Primitives,
        (keys, order): (&Input<'a>, &'a Ordering<'a>),
        (segments, row, k): (Option<RawSegments>, Option<usize>, usize),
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
        let order = Ordering { key: None, by: order.by.of(keys), continues_runs: false };
        let request = TopK { keys, order: order.order(), segments, row, k, output_keys, positions };
        executor.top_k(Checked(&request))
    }
}
