//! Totals of a whole input, or of each segment.

use super::Operator;
use crate::Segments;
use crate::base::primitives::{Reduce, Totals};
use crate::base::{Executor, Result};
use crate::generic::{self, Sink, Source};
use crate::host::TypedFold;

/// Combines `initial` and all of `input`. [`Sum`](crate::Sum) says how sums overflow and round.
///
/// ```
/// use thrustle::{Host, Max, Sum, reduce};
///
/// let mut host = Host::new();
/// assert_eq!(reduce(&mut host, &[3, 9, 4], 0, Sum)?, 16);
/// assert_eq!(reduce(&mut host, &[3, 9, 4], i32::MIN, Max)?, 9);
/// # thrustle::Result::Ok(())
/// ```
pub fn reduce<E: Executor, T: Copy>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    initial: T,
    operator: impl Operator<T>,
) -> Result<T> {
    let (values, operator, mut total) =
        (generic::input("input", input)?, TypedFold::new(operator), initial);
    let (fold, to) = (operator.erase(Some(&initial))?, Totals::returned(&mut total));
    Reduce { values, fold, to }.run(executor).map(|()| total)
}

/// [`reduce`], which writes the result to `output[0]`, and so can be queued.
///
/// ```
/// use thrustle::{Host, Sum, reduce_into};
///
/// let mut total = [0];
/// reduce_into(&mut Host::new(), &[3, 9, 4], &mut total, 0, Sum)?;
/// assert_eq!(total, [16]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is empty.
pub fn reduce_into<E: Executor, T: Copy>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    initial: T,
    operator: impl Operator<T>,
) -> Result<()> {
    let (values, operator) = (generic::input("input", input)?, TypedFold::new(operator));
    let to = Totals::Into(generic::output("output", output)?, None);
    Reduce { values, fold: operator.erase(Some(&initial))?, to }.run(executor)
}

/// Writes one result for each segment: `initial` combined with its items, and so `initial` for an
/// empty one. Segments of any mix of lengths keep a whole GPU busy.
///
/// ```
/// use thrustle::{Host, Segments, Sum, reduce_segments};
///
/// let (mut host, mut sums) = (Host::new(), [9; 3]);
/// let rows = Segments::from_offsets(&mut host, &[0u32, 2, 2, 5])?;
/// reduce_segments(&mut host, &[3, 1, 4, 1, 5], &mut sums, rows, 0, Sum)?;
/// assert_eq!(sums, [4, 0, 10]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If the segments end past `input`, or `output` has fewer items than there are segments.
pub fn reduce_segments<E: Executor, T: Copy>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    segments: Segments<'_>,
    initial: T,
    operator: impl Operator<T>,
) -> Result<()> {
    let (values, operator) = (generic::input("input", input)?, TypedFold::new(operator));
    let segments = segments.checked(executor, values.len)?;
    let to = Totals::Into(generic::output("output", output)?, Some(segments));
    Reduce { values, fold: operator.erase(Some(&initial))?, to }.run(executor)
}
