//! Searches for many needles at once.

use crate::base::{Error, Index, Result};
use crate::executor::{Executor, with_temporaries};
use crate::generic::{Sink, Source, input, output};
use crate::request::{Input, Search, Wanted};
use crate::{Segments, Sort};

/// For each needle, the first position in `sorted` whose key does not go before it in `order`.
///
/// If `sorted` is not in that order, each position is still within `0..=sorted.len()`.
///
/// ```
/// use thrustle::{Host, Sort, lower_bound};
///
/// let (order, mut positions) = (Sort::ascending(), [0u32; 3]);
/// lower_bound(&mut Host::new(), &[10, 20, 20, 30], &[20, 5, 99], &mut positions, &order)?;
/// assert_eq!(positions, [1, 0, 4]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `positions` is shorter than `needles`, or its type cannot hold `sorted.len()`.
pub fn lower_bound<E: Executor, K: Copy>(
    executor: &mut E,
    sorted: &(impl Source<E, Value = K> + ?Sized),
    needles: &(impl Source<E, Value = K> + ?Sized),
    positions: &mut (impl Sink<E, Value: Index> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    bounds(executor, (sorted, needles, None), positions, order, Wanted::LowerBound)
}

/// For each needle, the first position in `sorted` whose key goes after it in `order`. All else is
/// as for [`lower_bound`].
///
/// ```
/// use thrustle::{Host, Sort, upper_bound};
///
/// let (order, mut positions) = (Sort::ascending(), [0u32; 3]);
/// upper_bound(&mut Host::new(), &[10, 20, 20, 30], &[20, 5, 99], &mut positions, &order)?;
/// assert_eq!(positions, [3, 0, 4]);
/// # thrustle::Result::Ok(())
/// ```
pub fn upper_bound<E: Executor, K: Copy>(
    executor: &mut E,
    sorted: &(impl Source<E, Value = K> + ?Sized),
    needles: &(impl Source<E, Value = K> + ?Sized),
    positions: &mut (impl Sink<E, Value: Index> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    bounds(executor, (sorted, needles, None), positions, order, Wanted::UpperBound)
}

/// For each needle, 1 if a key of `sorted` is equal to it in `order`, or else 0.
///
/// ```
/// use thrustle::{Host, Sort, binary_search};
///
/// let mut found = [0; 3];
/// binary_search(&mut Host::new(), &[10, 20, 30], &[20, 5, 30], &mut found, &Sort::ascending())?;
/// assert_eq!(found, [1, 0, 1]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `found` is shorter than `needles`.
pub fn binary_search<E: Executor, K: Copy>(
    executor: &mut E,
    sorted: &(impl Source<E, Value = K> + ?Sized),
    needles: &(impl Source<E, Value = K> + ?Sized),
    found: &mut (impl Sink<E, Value = u8> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    let (sorted, needles) = (input("sorted", sorted)?, input("needles", needles)?);
    let (order, answers) = (&order.unsegmented()?, output("found", found)?);
    Search {
        sorted,
        needles,
        segments: None,
        is_in_row: false,
        order,
        wanted: Wanted::Presence,
        answers,
    }
    .run(executor)
}

/// [`lower_bound`] and [`upper_bound`]: the keys that are equal to needle `i` are `starts[i]..ends[i]`.
///
/// ```
/// use thrustle::{Host, Sort, equal_range};
///
/// let (order, mut starts, mut ends) = (Sort::ascending(), [0u32; 2], [0; 2]);
/// equal_range(&mut Host::new(), &[10, 20, 20, 30], &[20, 5], &mut starts, &mut ends, &order)?;
/// assert_eq!((starts, ends), ([1, 0], [3, 0]));
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// As for [`lower_bound`].
pub fn equal_range<E: Executor, K: Copy, I: Index>(
    executor: &mut E,
    sorted: &(impl Source<E, Value = K> + ?Sized),
    needles: &(impl Source<E, Value = K> + ?Sized),
    starts: &mut (impl Sink<E, Value = I> + ?Sized),
    ends: &mut (impl Sink<E, Value = I> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    let (sorted, needles) = (searched::<I>(input("sorted", sorted)?)?, input("needles", needles)?);
    let (starts, ends) =
        (output("starts", starts)?.fit(needles.len)?, output("ends", ends)?.fit(needles.len)?);
    let mut arguments = order.arguments(&[&sorted, &needles, &starts, &ends])?;
    let order = &order.unsegmented()?;
    with_temporaries(executor, &mut arguments, &mut |executor, _| {
        [(Wanted::LowerBound, &starts), (Wanted::UpperBound, &ends)].into_iter().try_for_each(
            |(wanted, answers)| {
                let (sorted, needles, answers) = (sorted.clone(), needles.clone(), answers.clone());
                Search { sorted, needles, segments: None, is_in_row: false, order, wanted, answers }
                    .run(executor)
            },
        )
    })
}

/// [`lower_bound`], in which each segment of `needles` searches the segment of `order` that has its
/// number. Positions are in the whole of `sorted` or, with [`Sort::rows`], in their row. That of a needle
/// in a gap stays as it is.
///
/// ```
/// use thrustle::{Host, Segments, Sort, lower_bound_segments};
///
/// let (rows, in_rows) = ([10, 20, 30, 1, 2, 3], Sort::ascending().segments(Segments::uniform(3)));
/// let (one_each, mut positions) = (Segments::uniform(1), [0u32; 2]);
/// lower_bound_segments(&mut Host::new(), &rows, &[25, 2], &mut positions, one_each, &in_rows)?;
/// assert_eq!(positions, [2, 4]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// As for [`lower_bound`], and if `order` has no segments, or not as many as the needles.
pub fn lower_bound_segments<E: Executor, K: Copy>(
    executor: &mut E,
    sorted: &(impl Source<E, Value = K> + ?Sized),
    needles: &(impl Source<E, Value = K> + ?Sized),
    positions: &mut (impl Sink<E, Value: Index> + ?Sized),
    needle_segments: Segments<'_>,
    order: &Sort<'_, K>,
) -> Result<()> {
    bounds(executor, (sorted, needles, Some(needle_segments)), positions, order, Wanted::LowerBound)
}

/// [`upper_bound`] within segments, as in [`lower_bound_segments`].
pub fn upper_bound_segments<E: Executor, K: Copy>(
    executor: &mut E,
    sorted: &(impl Source<E, Value = K> + ?Sized),
    needles: &(impl Source<E, Value = K> + ?Sized),
    positions: &mut (impl Sink<E, Value: Index> + ?Sized),
    needle_segments: Segments<'_>,
    order: &Sort<'_, K>,
) -> Result<()> {
    bounds(executor, (sorted, needles, Some(needle_segments)), positions, order, Wanted::UpperBound)
}

/// Refuses keys whose bounds do not all fit an `I`.
fn searched<I: Index>(sorted: Input<'_>) -> Result<Input<'_>> {
    I::SCALAR.check_holds_positions(sorted.len.saturating_add(1)).map(|()| sorted)
}

fn bounds<E: Executor, K: Copy, I: Index>(
    executor: &mut E,
    (sorted, needles, of_needles): (
        &(impl Source<E, Value = K> + ?Sized),
        &(impl Source<E, Value = K> + ?Sized),
        Option<Segments<'_>>,
    ),
    positions: &mut (impl Sink<E, Value = I> + ?Sized),
    order: &Sort<'_, K>,
    wanted: Wanted,
) -> Result<()> {
    let (sorted, needles) = (searched::<I>(input("sorted", sorted)?)?, input("needles", needles)?);
    let is_in_row = order.row.is_some();
    let (order, segments) = match (order.segments, of_needles) {
        (_, None) => (&order.unsegmented()?, None),
        (Some(of_keys), Some(of_needles)) => {
            let both = [
                of_keys.checked(executor, sorted.len)?,
                of_needles.checked(executor, needles.len)?,
            ];
            (&order.comparable()?, Some(both))
        }
        (None, Some(_)) => {
            return Err(Error::invalid(
                "order",
                "it has no segments; add those of the sorted keys",
            ));
        }
    };
    Search {
        sorted,
        needles,
        segments,
        is_in_row,
        order,
        wanted,
        answers: output("positions", positions)?,
    }
    .run(executor)
}
