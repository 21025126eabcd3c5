//! Keeps the items that a predicate picks.

use super::{arguments, count_into};
use crate::DeviceFn;
use crate::base::{Element, Index, Result};
use crate::executor::{Executor, SliceMut, with_temporaries};
use crate::generic::{self, Sink, Source};
use crate::request::{Compact, ForEach, Input, Output, Pairs, Test};

/// Copies the items that satisfy `predicate` to the start of `output`, in their order, and returns
/// how many there are.
///
/// ```
/// use thrustle::{Host, copy_if, device_fn};
///
/// let (is_odd, mut odd) = (device_fn!(|n: &u32| n % 2 == 1), [0; 3]);
/// let count = copy_if(&mut Host::new(), &[3, 4, 5], &mut odd, &is_odd)?;
/// assert_eq!(odd[..count], [3, 5]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If they do not fit `output`. One as long as `input` saves it from counting them first.
pub fn copy_if<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<usize> {
    let (input, output) = (generic::input("input", input)?, generic::output("output", output)?);
    compact_keys(input, Test::Passes(predicate.unary()?), output).run(executor)
}

/// [`copy_if`], which writes the number to `count[0]`, and so can be queued. It counts all the items
/// that pass, but writes only those that `output` has room for.
///
/// ```
/// use thrustle::{Host, copy_if_into, device_fn};
///
/// let (is_odd, mut odd, mut count) = (device_fn!(|n: &u32| n % 2 == 1), [0; 2], [0u32]);
/// copy_if_into(&mut Host::new(), &[3, 4, 5, 7], &mut odd, &mut count, &is_odd)?;
/// assert_eq!((odd, count), ([3, 5], [3]));
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `count` is empty, or its type cannot hold the length of `input`.
pub fn copy_if_into<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    output: &mut (impl Sink<E, Value = T> + ?Sized),
    count: &mut (impl SliceMut<Executor = E, Item: Index> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<()> {
    let (input, output) = (generic::input("input", input)?, generic::output("output", output)?);
    let count = count_into(count, input.len)?;
    let test = Test::Passes(predicate.unary()?);
    Compact { count, ..compact_keys(input, test, output) }.run(executor).map(drop)
}

/// Moves the items that do not satisfy `predicate` to the front, in their order, and returns how many
/// they are. The items behind them stay as they were.
///
/// ```
/// use thrustle::{Host, device_fn, remove_if};
///
/// let (is_odd, mut numbers) = (device_fn!(|n: &u32| n % 2 == 1), [3, 4, 5, 2]);
/// let count = remove_if(&mut Host::new(), &mut numbers, &is_odd)?;
/// assert_eq!(numbers[..count], [4, 2]);
/// # thrustle::Result::Ok(())
/// ```
pub fn remove_if<E: Executor, T: Element>(
    executor: &mut E,
    items: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<usize> {
    let arrays = Pairs { keys: generic::output("items", items)?, values: Output::nothing() };
    compact_in_place(executor, arrays, Test::Fails(predicate.unary()?))
}

pub(super) fn compact_keys<'a>(
    input: Input<'a>,
    test: Test<'a>,
    output: Output<'a>,
) -> Compact<'a> {
    Compact::new(Pairs::of_keys(input), test, Pairs { keys: output, values: Output::nothing() })
}

/// The keys must be an array. The values must be an array or `Output::nothing()`.
pub(super) fn compact_in_place<E: Executor>(
    executor: &mut E,
    arrays: Pairs<Output<'_>>,
    test: Test<'_>,
) -> Result<usize> {
    let keys = arrays.keys.contents()?;
    let values = match arrays.values.room() {
        Some(_) => arrays.values.contents()?,
        None => Input::nothing(keys.len),
    };
    let inputs = Pairs { keys, values };
    let in_place =
        Compact { is_in_place: true, ..Compact::new(inputs.clone(), test, arrays.clone()) };
    if executor.compacts_in_place(&in_place) {
        return in_place.run(executor);
    }
    with_temporaries(executor, &mut arguments(&[&arrays, &test]), &mut |executor, temporaries| {
        let [keys, values] = [&arrays.keys, &arrays.values].map(|array| match array.room() {
            Some(len) => temporaries.array(len, array.item),
            None => array.clone(),
        });
        let kept = Pairs { keys, values };
        let count = Compact::new(inputs.clone(), test, kept.clone()).run(executor)?;
        for (kept, array) in [(kept.keys, &arrays.keys), (kept.values, &arrays.values)] {
            if !array.is_idle() {
                ForEach { input: kept.fit(count)?.contents()?, output: array.clone() }
                    .run(executor)?;
            }
        }
        Ok(count)
    })
}
