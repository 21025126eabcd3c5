//! Reductions over ranges that overlap or come in any order.
//!
//! The ranges are laid end to end, as a lazy gather, and so become ordinary segments. Their items
//! are shared out evenly, however much their lengths differ.

use super::operator::{Operator, Sum};
use super::reduce::total;
use crate::base::{Error, HasScalar, Index, Result, ScalarKind, Span};
use crate::executor::{Executor, Scratch, Slice, View, with_scratch, with_temporaries};
use crate::host::TypedFold;
use crate::request::{
    ForEach, Input, Offsets, Output, RawSegments, Reduce, Restarts, Scan, Totals, arguments,
};
use crate::sort::erase_ranges;
use crate::{Segments, device, device_fn};
use std::alloc::Layout;

/// A table lists the range of every position that is a multiple of this, which shortens the search
/// for those between.
const LISTED_EVERY: usize = 128;

/// The first bad range, the greatest end, and the sum of the lengths.
type Summary = [usize; 3];

impl<'a> Segments<'a> {
    /// Segment `i` is `begins[i]..ends[i]`, and they may overlap or come in any order, as windows or
    /// chosen rows do. Only [`reduce_segments`](crate::reduce_segments) takes such segments.
    ///
    /// ```
    /// use thrustle::{Host, Segments, Sum, reduce_segments};
    ///
    /// let (mut host, mut sums) = (Host::new(), [0; 3]);
    /// let windows = Segments::from_any_ranges(&mut host, &[2u32, 0, 1], &[5, 3, 4])?;
    /// reduce_segments(&mut host, &[3, 1, 4, 1, 5], &mut sums, windows, 0, Sum)?;
    /// assert_eq!(sums, [10, 8, 6]);
    /// # thrustle::Result::Ok(())
    /// ```
    ///
    /// # Errors
    /// If the lengths differ, or a range is negative or reversed.
    pub fn from_any_ranges<E: Executor, I: Index>(
        executor: &mut E,
        begins: &'a (impl Slice<Executor = E, Item = I> + ?Sized),
        ends: &'a (impl Slice<Executor = E, Item = I> + ?Sized),
    ) -> Result<Self> {
        let offsets = erase_ranges(begins, ends)?;
        let mut summary = summarize(executor, offsets)?;
        if executor.is_measuring() {
            // The scratch of later calls depends on the real lengths.
            summary = with_scratch(executor, Scratch::growing(), |it| summarize(it, offsets)).0?;
        }
        let [usize::MAX, end, total] = summary else {
            let problem = format!("segment {} is negative or reversed", summary[0]);
            return Err(Error::invalid("segments", problem));
        };
        Ok(Self::unordered(offsets, end, total))
    }
}

/// Calls `consume` with each range as a `[usize; 2]`. A negative bound becomes a huge one.
fn with_ranges<R>(offsets: Offsets, consume: impl FnOnce(Input<'_>) -> Result<R>) -> Result<R> {
    // SAFETY: the segments borrow the offsets.
    let [begins, ends] =
        [offsets.begins, offsets.ends].map(|it| unsafe { Input::items("segments", it) });
    macro_rules! widened {
        ($integer:ty) => {{
            let pair =
                device_fn!(|begin: &$integer, end: &$integer| [*begin as usize, *end as usize]);
            consume(begins.map_with(ends, pair.binary()?)?)
        }};
    }
    match (offsets.scalar.bytes, offsets.scalar.kind) {
        (4, ScalarKind::Signed) => widened!(i32),
        (4, _) => widened!(u32),
        _ => widened!(usize),
    }
}

fn summarize(executor: &mut impl Executor, offsets: Offsets) -> Result<Summary> {
    let of_one = device_fn!(|&[begin, end]: &[usize; 2], &number: &usize| {
        let is_valid = begin <= end && end as isize >= 0;
        [if is_valid { usize::MAX } else { number }, end, end - begin]
    });
    let of_both = device_fn!(|a: &Summary, b: &Summary| {
        [a[0].min(b[0]), a[1].max(b[1]), a[2].saturating_add(b[2])]
    });
    with_ranges(offsets, |ranges| {
        let numbers = counting(ranges.len);
        total(executor, ranges.map_with(numbers, of_one.binary()?)?, [usize::MAX, 0, 0], &of_both)
    })
}

fn counting(len: usize) -> Input<'static> {
    Input::counting::<usize>("segments", 0, len)
}

/// The last range in `low..=high` that starts at or before `position`, once they are laid end to end.
#[device(crate = crate)]
fn range_of(starts: &[usize], position: usize, mut low: usize, mut high: usize) -> usize {
    while low < high {
        let middle = high - (high - low) / 2;
        if starts[middle] <= position { low = middle } else { high = middle - 1 }
    }
    low
}

/// `total_len` is the sum of the ranges' lengths, none of which ends past `values`.
pub(super) fn reduce<E: Executor, T: Copy>(
    executor: &mut E,
    values: Input<'_>,
    (offsets, total_len): (Offsets, usize),
    output: Output<'_>,
    initial: T,
    operator: impl Operator<T>,
) -> Result<()> {
    if values.is_counted() {
        let problem =
            "it has a `take`, which ranges in any order do not; shorten the ranges instead";
        return Err(Error::invalid("input", problem));
    }
    let (count, operator) = (offsets.begins.len, TypedFold::new(operator));
    let (output, fold) = (output.fit(count)?, operator.erase(Some(&initial))?);
    let listed = RawSegments::Listed { offsets, summary: None };
    let arguments = &mut arguments(&[&values, &listed, &fold, &output]);
    with_temporaries(executor, arguments, &mut |executor, temporaries| {
        let lens = [count + 1, count, total_len / LISTED_EVERY + 2];
        let arrays = lens.map(|len| temporaries.array(len, Layout::new::<usize>()));
        let [starts, shifts, listed] =
            arrays.each_ref().map(|it| it.plain().expect("it is an array"));
        let [to_starts, to_shifts, to_listed] = arrays;
        let end_to_end = Offsets::consecutive(starts, usize::SCALAR);
        // While the calls are measured, the temporaries have no memory.
        let is_measuring = executor.is_measuring();
        let table = |span: Span| -> E::Slice<'_, usize> {
            // SAFETY: each array is viewed only once it has been written, and no later call writes it.
            unsafe { View::from_span(if is_measuring { span.slice(..0) } else { span }) }
        };

        with_ranges(offsets, |ranges| {
            let (length, sum) =
                (device_fn!(|&[begin, end]: &[usize; 2]| end - begin), TypedFold::new(Sum));
            // The one index past the ranges yields a length of 0.
            let numbers = counting(count + 1).into_indices::<usize>();
            let values = ranges.clone().map(length.unary()?).gathered_by(numbers);
            let (fold, output) = (sum.erase(Some(&0usize))?, to_starts.clone());
            Scan { runs: Restarts::Never, values, fold, output }.run(executor)?;

            let shift = device_fn!(|range: &[usize; 2], start: &usize| range[0] - start);
            let input = ranges.map_with(to_starts.part(0..count).contents()?, shift.binary()?)?;
            ForEach { input, output: to_shifts }.run(executor)
        })?;
        let (starts, last) = (table(starts), count.saturating_sub(1));
        let list = device_fn!([starts] |at: &usize| range_of(starts, at * LISTED_EVERY, 0, last));
        ForEach { input: counting(lens[2]).map(list.unary()?), output: to_listed }.run(executor)?;

        let (shifts, listed) = (table(shifts), table(listed));
        let index = device_fn!([starts, shifts, listed] |&at: &usize| {
            at + shifts[range_of(starts, at, listed[at / LISTED_EVERY], listed[at / LISTED_EVERY + 1])]
        });
        let indices = counting(total_len).map(index.unary()?).into_indices::<usize>();
        let segments = RawSegments::Listed { offsets: end_to_end, summary: None };
        let (values, fold) = (values.clone().indexed_by(indices), operator.erase(Some(&initial))?);
        Reduce { values, fold, to: Totals::Into(output.clone(), Some(segments)) }.run(executor)
    })
}
