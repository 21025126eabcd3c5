//! Counts items, or finds the first. Finding stops early.

use crate::base::Result;
use crate::executor::Executor;
use crate::generic::{self, Source};
use crate::request::{Input, Question, Survey, Test};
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

/// The position of the first item that satisfies `predicate`. It reads little past that one.
///
/// ```
/// use thrustle::{Host, device_fn, find_if};
///
/// let is_odd = device_fn!(|n: &u32| n % 2 == 1);
/// assert_eq!(find_if(&mut Host::new(), &[4, 3, 5], &is_odd)?, Some(1));
/// # thrustle::Result::Ok(())
/// ```
pub fn find_if<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<Option<usize>> {
    Survey::first(executor, &generic::input("input", input)?, Test::Passes(predicate.unary()?))
}

/// [`find_if`], for the first item that does not satisfy `predicate`.
pub fn find_if_not<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<Option<usize>> {
    Survey::first(executor, &generic::input("input", input)?, Test::Fails(predicate.unary()?))
}

/// Whether every item satisfies `predicate`. It stops early, as [`find_if`] does.
///
/// ```
/// use thrustle::{Host, all_of, any_of, device_fn, none_of};
///
/// let (mut host, is_odd) = (Host::new(), device_fn!(|n: &u32| n % 2 == 1));
/// assert!(all_of(&mut host, &[3, 5], &is_odd)?);
/// assert!(any_of(&mut host, &[3, 4], &is_odd)?);
/// assert!(none_of(&mut host, &[2, 4], &is_odd)?);
/// # thrustle::Result::Ok(())
/// ```
pub fn all_of<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<bool> {
    Ok(find_if_not(executor, input, predicate)?.is_none())
}

/// Whether some item satisfies `predicate`. It stops early, as [`find_if`] does.
pub fn any_of<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<bool> {
    Ok(find_if(executor, input, predicate)?.is_some())
}

/// Whether no item satisfies `predicate`. It stops early, as [`find_if`] does.
pub fn none_of<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<bool> {
    Ok(find_if(executor, input, predicate)?.is_none())
}

/// The position of the first key that is equal to `wanted` in `order`. The keys need not be sorted.
///
/// ```
/// use thrustle::{Host, Sort, find};
///
/// assert_eq!(find(&mut Host::new(), &[4, 3, 5, 3], &Sort::ascending(), 3)?, Some(1));
/// # thrustle::Result::Ok(())
/// ```
pub fn find<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
    wanted: K,
) -> Result<Option<usize>> {
    let input = &generic::input("keys", keys)?;
    let (other, order) = (&Input::constant("wanted", &wanted, input.len), &order.unsegmented()?);
    Survey { input, question: Question::FirstPair { other, order, differs: false } }.run(executor)
}

/// The first position at which the two keys are not equal in `order`. It reads little past that one.
///
/// ```
/// use thrustle::{Host, Sort, mismatch};
///
/// assert_eq!(mismatch(&mut Host::new(), b"sort", b"soft", &Sort::ascending())?, Some(2));
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If the two differ in length.
pub fn mismatch<E: Executor, K: Copy>(
    executor: &mut E,
    first: &(impl Source<E, Value = K> + ?Sized),
    second: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<Option<usize>> {
    let (input, other) = (&generic::input("first", first)?, &generic::input("second", second)?);
    let question = Question::FirstPair { other, order: &order.unsegmented()?, differs: true };
    Survey { input, question }.run(executor)
}

/// Whether there is no [`mismatch`].
///
/// ```
/// use thrustle::{Host, Sort, equal};
///
/// assert!(equal(&mut Host::new(), &[0.0, f32::NAN], &[-0.0, f32::NAN], &Sort::ascending())?);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If the two differ in length.
pub fn equal<E: Executor, K: Copy>(
    executor: &mut E,
    first: &(impl Source<E, Value = K> + ?Sized),
    second: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<bool> {
    Ok(mismatch(executor, first, second, order)?.is_none())
}
