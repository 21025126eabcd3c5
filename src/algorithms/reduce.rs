//! Algorithms that give one answer for a whole array.

use super::keys::{segments_of, with_keys, with_segmented_keys};
use super::operator::{Operator, from_bits};
use crate::Sort;
use crate::base::{Arguments, Backend, Element, Executor, Result, Slice};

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
pub fn reduce<E: Executor, T: Element>(
    executor: &mut E,
    input: &(impl Slice<Executor = E, Item = T> + ?Sized),
    initial: T,
    operator: impl Operator<T>,
) -> Result<T> {
    let input = input.erased();
    Arguments::default().reads("input", input).check(executor)?;
    if input.len == 0 {
        return Ok(initial);
    }
    // SAFETY: `input` is borrowed, and checked to be the executor's.
    unsafe { executor.algorithms().reduce(input, operator.fold_from(Some(initial))) }.map(from_bits)
}

/// The position of the first key that no other goes before in `order`, unless there are no keys.
///
/// ```
/// use thrustle::{Host, Sort, min_element};
///
/// assert_eq!(min_element(&mut Host::new(), &[4, 1, 7, 1], &Sort::ascending())?, Some(1));
/// # thrustle::Result::Ok(())
/// ```
pub fn min_element<E: Executor, K: Element>(
    executor: &mut E,
    keys: &(impl Slice<Executor = E, Item = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<Option<usize>> {
    find_extreme(executor, keys, order, false)
}

/// The position of the first key that goes before no other in `order`, unless there are no keys.
///
/// ```
/// use thrustle::{Host, Sort, max_element};
///
/// assert_eq!(max_element(&mut Host::new(), &[4, 7, 1, 7], &Sort::ascending())?, Some(1));
/// # thrustle::Result::Ok(())
/// ```
pub fn max_element<E: Executor, K: Element>(
    executor: &mut E,
    keys: &(impl Slice<Executor = E, Item = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<Option<usize>> {
    find_extreme(executor, keys, order, true)
}

fn find_extreme<K: Element>(
    executor: &mut dyn Backend,
    keys: &(impl Slice<Item = K> + ?Sized),
    order: &Sort<'_, K>,
    wants_greatest: bool,
) -> Result<Option<usize>> {
    with_keys(order, keys.erased(), |keys| {
        Arguments::default().reads("keys", keys.span).check(executor)?;
        // Keys of no size are all equal, and no memory bounds their number.
        if keys.span.bytes() == 0 {
            return Ok((keys.span.len > 0).then_some(0));
        }
        // SAFETY: the keys are borrowed, and checked to be the executor's.
        unsafe { executor.algorithms().find_extreme(keys, wants_greatest) }.map(Some)
    })
}

/// Whether sorting by `order` would leave `keys` as they are. With segments, it looks inside each.
///
/// ```
/// use thrustle::{Host, Segments, Sort, is_sorted};
///
/// let (mut host, keys) = (Host::new(), [2, 5, 1, 3]);
/// assert!(!is_sorted(&mut host, &keys, &Sort::ascending())?);
/// assert!(is_sorted(&mut host, &keys, &Sort::ascending().segments(Segments::uniform(2)))?);
/// # thrustle::Result::Ok(())
/// ```
pub fn is_sorted<E: Executor, K: Element>(
    executor: &mut E,
    keys: &(impl Slice<Executor = E, Item = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<bool> {
    with_segmented_keys(order, keys.erased(), |keys| {
        let mut arguments = Arguments::default();
        let segments = segments_of(order, executor, keys.span.len, &mut arguments)?;
        arguments.reads("keys", keys.span).check(executor)?;
        if keys.span.bytes() == 0 || segments.is_some_and(|each| each.count(keys.span.len) == 0) {
            return Ok(true);
        }
        // SAFETY: the keys and the offsets are borrowed, and checked to be the executor's.
        unsafe { executor.algorithms().is_sorted(keys, segments) }
    })
}
