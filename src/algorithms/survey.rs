//! Algorithms that give the host one answer about a whole input.

use crate::base::primitives::{Question, Survey, Test};
use crate::base::{Executor, Result};
use crate::generic::{self, Source};
use crate::{DeviceFn, Sort};

/// How many items satisfy `predicate`.
///
/// ```
/// use thrustle::{Host, count_if, device_fn};
///
/// let is_odd = device_fn!(|n: &u32| n % 2 == 1);
/// assert_eq!(count_if(&mut Host::new(), &[3, 4, 5], &is_odd)?, 2);
/// # thrustle::Result::Ok(())
/// ```
pub fn count_if<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<usize> {
    Survey::count(executor, &generic::input("input", input)?, Test::Passes(predicate.unary()?))
}

/// The position of the first key that no other goes before in `order`, unless there are no keys.
///
/// ```
/// use thrustle::{Host, Sort, min_element};
///
/// assert_eq!(min_element(&mut Host::new(), &[4, 1, 7, 1], &Sort::ascending())?, Some(1));
/// # thrustle::Result::Ok(())
/// ```
pub fn min_element<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<Option<usize>> {
    let question = Question::Extreme { order: &order.unsegmented()?, wants_greatest: false };
    Survey { input: &generic::input("keys", keys)?, question }.run(executor)
}

/// The position of the first key that goes before no other in `order`, unless there are no keys.
///
/// ```
/// use thrustle::{Host, Sort, max_element};
///
/// assert_eq!(max_element(&mut Host::new(), &[4, 7, 1, 7], &Sort::ascending())?, Some(1));
/// # thrustle::Result::Ok(())
/// ```
pub fn max_element<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<Option<usize>> {
    let question = Question::Extreme { order: &order.unsegmented()?, wants_greatest: true };
    Survey { input: &generic::input("keys", keys)?, question }.run(executor)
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
pub fn is_sorted<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<bool> {
    let input = &generic::input("keys", keys)?;
    let segments =
        order.segments.map(|segments| segments.checked(executor, input.len)).transpose()?;
    let question = Question::First(Test::Descends(&order.comparable()?, segments));
    Survey { input, question }.run(executor).map(|descent| descent.is_none())
}
