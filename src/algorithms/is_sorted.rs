//! Whether, and how far, keys are in order.

use super::found_or_len;
use crate::Sort;
use crate::base::Result;
use crate::executor::Executor;
use crate::generic::{Source, input};
use crate::request::{Input, Ordering, Primitives, Survey, Test};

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
pub fn is_sorted<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<bool> {
    Ok(first_descent(executor, &input("keys", keys)?, order)?.is_none())
}

/// The length of the longest prefix of `keys` that [`is_sorted`].
///
/// ```
/// use thrustle::{Host, Sort, is_sorted_until};
///
/// assert_eq!(is_sorted_until(&mut Host::new(), &[2, 5, 5, 3, 9], &Sort::ascending())?, 3);
/// # thrustle::Result::Ok(())
/// ```
pub fn is_sorted_until<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    let keys = &input("keys", keys)?;
    let descent = first_descent(executor, keys, order)?;
    found_or_len(executor, keys, descent)
}

fn first_descent<K: Copy>(
    executor: &mut impl Primitives,
    keys: &Input<'_>,
    order: &Sort<'_, K>,
) -> Result<Option<usize>> {
    let segments = order.segments.map(|it| it.checked(executor, keys.len)).transpose()?;
    let ordering = order.comparable()?;
    let compared = ordering.compared(keys).failing_only_in(segments);
    let ordering = Ordering { key: None, ..ordering };
    Survey::first(executor, &compared, Test::Descends(&ordering, segments))
}
