//! Running totals, of a whole input or within each segment or run of equal keys.

use super::operator::Operator;
use super::run_rule::RunRule;
use crate::Segments;
use crate::base::Result;
use crate::executor::Executor;
use crate::generic::{self, Sink, Source};
use crate::host::TypedFold;
use crate::request::{Input, Output, Pairs, Primitives, Restarts, Scan};

/// `output[i]` combines `input[..=i]`. [`Sum`](crate::Sum) says how sums overflow and round.
///
/// ```
/// use thrustle::{Host, Sum, inclusive_scan};
///
/// let mut totals = [0; 4];
/// inclusive_scan(&mut Host::new(), &[3, 1, 4, 1], &mut totals, Sum)?;
/// assert_eq!(totals, [3, 4, 8, 9]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is shorter than `input`.
pub fn inclusive_scan<E: Executor, T: Copy>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    operator: impl Operator<T>,
) -> Result<()> {
    let (values, output) = (generic::input("input", input)?, generic::output("output", output)?);
    scan(executor, Restarts::Never, values, output, None, operator)
}

/// `output[i]` combines `initial` and `input[..i]`.
///
/// ```
/// use thrustle::{Host, Sum, exclusive_scan};
///
/// let mut offsets = [0; 4];
/// exclusive_scan(&mut Host::new(), &[3, 1, 4, 1], &mut offsets, 0, Sum)?;
/// assert_eq!(offsets, [0, 3, 4, 8]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is shorter than `input`.
pub fn exclusive_scan<E: Executor, T: Copy>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    initial: T,
    operator: impl Operator<T>,
) -> Result<()> {
    let (values, output) = (generic::input("input", input)?, generic::output("output", output)?);
    scan(executor, Restarts::Never, values, output, Some(&initial), operator)
}

/// [`inclusive_scan`] of a mutable slice, or of a tuple of those, into itself.
///
/// ```
/// use thrustle::{Host, Sum, inclusive_scan_in_place};
///
/// let mut items = [3, 1, 4, 1];
/// inclusive_scan_in_place(&mut Host::new(), &mut items, Sum)?;
/// assert_eq!(items, [3, 4, 8, 9]);
/// # thrustle::Result::Ok(())
/// ```
pub fn inclusive_scan_in_place<E: Executor, T: Copy>(
    executor: &mut E,
    items: &mut (impl Source<E, Value = T> + Sink<E, Value = T> + ?Sized),
    operator: impl Operator<T>,
) -> Result<()> {
    let output = generic::output("items", items)?;
    scan(executor, Restarts::Never, output.contents()?, output, None, operator)
}

/// [`exclusive_scan`] of a mutable slice, or of a tuple of those, into itself.
///
/// ```
/// use thrustle::{Host, Sum, exclusive_scan_in_place};
///
/// let mut items = [3, 1, 4, 1];
/// exclusive_scan_in_place(&mut Host::new(), &mut items, 0, Sum)?;
/// assert_eq!(items, [0, 3, 4, 8]);
/// # thrustle::Result::Ok(())
/// ```
pub fn exclusive_scan_in_place<E: Executor, T: Copy>(
    executor: &mut E,
    items: &mut (impl Source<E, Value = T> + Sink<E, Value = T> + ?Sized),
    initial: T,
    operator: impl Operator<T>,
) -> Result<()> {
    let output = generic::output("items", items)?;
    scan(executor, Restarts::Never, output.contents()?, output, Some(&initial), operator)
}

/// [`inclusive_scan`] within each run of consecutive keys that are equal in `order`, or that it [joins](crate::Runs).
///
/// ```
/// use thrustle::{Host, Sort, Sum, inclusive_scan_by_key};
///
/// let (order, mut totals) = (Sort::ascending(), [0; 4]);
/// inclusive_scan_by_key(&mut Host::new(), b"aabb", &[3, 1, 4, 1], &mut totals, &order, Sum)?;
/// assert_eq!(totals, [3, 4, 4, 5]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `keys` and `values` differ in length, or `output` is shorter.
pub fn inclusive_scan_by_key<E: Executor, K: Copy, T: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    values: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    order: &impl RunRule<K>,
    operator: impl Operator<T>,
) -> Result<()> {
    let (Pairs { keys, values }, order) = (generic::inputs(keys, values)?, &order.erase()?);
    let output = generic::output("output", output)?;
    scan(executor, Restarts::AtRuns(keys, order), values, output, None, operator)
}

/// [`exclusive_scan`] within each run of consecutive keys that are equal in `order`, or that it [joins](crate::Runs).
///
/// ```
/// use thrustle::{Host, Sort, Sum, exclusive_scan_by_key};
///
/// let (order, mut ranks) = (Sort::ascending(), [9; 5]);
/// exclusive_scan_by_key(&mut Host::new(), b"aaabb", &[1; 5], &mut ranks, &order, 0, Sum)?;
/// assert_eq!(ranks, [0, 1, 2, 0, 1]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// As for [`inclusive_scan_by_key`].
pub fn exclusive_scan_by_key<E: Executor, K: Copy, T: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    values: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    order: &impl RunRule<K>,
    initial: T,
    operator: impl Operator<T>,
) -> Result<()> {
    let (Pairs { keys, values }, order) = (generic::inputs(keys, values)?, &order.erase()?);
    let output = generic::output("output", output)?;
    scan(executor, Restarts::AtRuns(keys, order), values, output, Some(&initial), operator)
}

/// [`inclusive_scan`] within each segment. The outputs in a gap stay as they are.
///
/// ```
/// use thrustle::{Host, Segments, Sum, inclusive_scan_segments};
///
/// let (rows, mut totals) = (Segments::uniform(2), [0; 4]);
/// inclusive_scan_segments(&mut Host::new(), &[3, 1, 4, 1], &mut totals, rows, Sum)?;
/// assert_eq!(totals, [3, 4, 4, 5]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If the segments end past `input`, or `output` is shorter than it.
pub fn inclusive_scan_segments<E: Executor, T: Copy>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    segments: Segments<'_>,
    operator: impl Operator<T>,
) -> Result<()> {
    let (values, output) = (generic::input("input", input)?, generic::output("output", output)?);
    let runs = Restarts::AtSegments(segments.checked(executor, values.len)?);
    scan(executor, runs, values, output, None, operator)
}

/// [`exclusive_scan`] within each segment. All else is as for [`inclusive_scan_segments`].
pub fn exclusive_scan_segments<E: Executor, T: Copy>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    segments: Segments<'_>,
    initial: T,
    operator: impl Operator<T>,
) -> Result<()> {
    let (values, output) = (generic::input("input", input)?, generic::output("output", output)?);
    let runs = Restarts::AtSegments(segments.checked(executor, values.len)?);
    scan(executor, runs, values, output, Some(&initial), operator)
}

/// The scan is exclusive if it has an `initial` value.
fn scan<T: Copy>(
    executor: &mut impl Primitives,
    runs: Restarts<'_>,
    values: Input<'_>,
    output: Output<'_>,
    initial: Option<&T>,
    operator: impl Operator<T>,
) -> Result<()> {
    Scan { runs, values, fold: TypedFold::new(operator).erase(initial)?, output }.run(executor)
}
