//! Totals of a whole input, or of each segment.

use super::operator::{Operator, Sum};
use crate::base::{RadixKey, Result};
use crate::executor::Executor;
use crate::generic::{self, Sink, Source};
use crate::host::TypedFold;
use crate::primitive::Number;
use crate::request::{Input, Primitives, Reduce, Totals};
use crate::{DeviceFn, Segments, device_fn};

/// Combines `initial` and all of `input`. [`Sum`] says how sums overflow and round.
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
    total(executor, generic::input("input", input)?, initial, operator)
}

/// [`reduce`] of `function(&input[i])`, in one pass.
///
/// ```
/// use thrustle::{Host, Sum, device_fn, transform_reduce};
///
/// let square = device_fn!(|byte: &u8| *byte as u32 * *byte as u32);
/// assert_eq!(transform_reduce(&mut Host::new(), &[30, 40], &square, 0, Sum)?, 2500);
/// # thrustle::Result::Ok(())
/// ```
pub fn transform_reduce<E: Executor, T, R: Copy>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    function: &DeviceFn<impl Fn(&T) -> R + Sync>,
    initial: R,
    operator: impl Operator<R>,
) -> Result<R> {
    total(executor, generic::input("input", input)?.map(function.unary()?), initial, operator)
}

/// `initial` plus the [`Sum`] of `first[i] * second[i]`. For other operations, pass a tuple of the two to
/// [`transform_reduce`].
///
/// ```
/// use thrustle::{Host, inner_product};
///
/// assert_eq!(inner_product(&mut Host::new(), &[1.0, 2.0], &[3.0, 4.0], 0.0)?, 11.0);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If the two differ in length.
pub fn inner_product<E: Executor, T: Number + RadixKey>(
    executor: &mut E,
    first: &(impl Source<E, Value = T> + ?Sized),
    second: &(impl Source<E, Value = T> + ?Sized),
    initial: T,
) -> Result<T> {
    let (first, second) = (generic::input("first", first)?, generic::input("second", second)?);
    let times = device_fn!(|a: &T, b: &T| a * b);
    total(executor, first.map_with(second, times.binary()?)?, initial, Sum)
}

pub(super) fn total<T: Copy>(
    executor: &mut impl Primitives,
    values: Input<'_>,
    initial: T,
    operator: impl Operator<T>,
) -> Result<T> {
    let (operator, mut total) = (TypedFold::new(operator), initial);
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
/// empty one. Segments of any mix of lengths keep a whole GPU busy. They may
/// [overlap](Segments::from_any_ranges).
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
    let (values, output) = (generic::input("input", input)?, generic::output("output", output)?);
    if let Some(ranges) = segments.checked_unordered(executor, values.len)? {
        return super::ranges::reduce(executor, values, ranges, output, initial, operator);
    }
    let (segments, operator) = (segments.checked(executor, values.len)?, TypedFold::new(operator));
    let to = Totals::Into(output, Some(segments));
    Reduce { values, fold: operator.erase(Some(&initial))?, to }.run(executor)
}
