//! Keeps the first of each run of equal keys.

use super::select::{compact_in_place, compact_keys};
use crate::Sort;
use crate::base::{Element, Result};
use crate::executor::{Executor, SliceMut};
use crate::generic::{self, Sink, Source, input, output};
use crate::request::{Compact, Output, Pairs, Survey, Test};

/// Moves the first key of each run of consecutive keys that are equal in `order` to the front, and
/// returns how many there are. The keys behind them stay as they were.
///
/// ```
/// use thrustle::{Host, Sort, unique};
///
/// let mut keys = [1, 1, 2, 5, 5];
/// let count = unique(&mut Host::new(), &mut keys, &Sort::ascending())?;
/// assert_eq!(keys[..count], [1, 2, 5]);
/// # thrustle::Result::Ok(())
/// ```
pub fn unique<E: Executor, K: Element>(
    executor: &mut E,
    keys: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    let arrays = Pairs { keys: output("keys", keys)?, values: Output::nothing() };
    compact_in_place(executor, arrays, Test::StartsRun(&order.unsegmented()?))
}

/// [`unique`], which also moves the value of each key that it keeps.
///
/// ```
/// use thrustle::{Host, Sort, unique_by_key};
///
/// let (mut keys, mut values) = ([1, 1, 2, 5, 5], *b"abcde");
/// let count = unique_by_key(&mut Host::new(), &mut keys, &mut values, &Sort::ascending())?;
/// assert_eq!(&values[..count], b"acd");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `keys` and `values` differ in length.
pub fn unique_by_key<E: Executor, K: Element, V: Element>(
    executor: &mut E,
    keys: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
    values: &mut (impl SliceMut<Executor = E, Item = V> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    let arrays = Pairs { keys: output("keys", keys)?, values: output("values", values)? };
    compact_in_place(executor, arrays, Test::StartsRun(&order.unsegmented()?))
}

/// [`unique`], which writes the keys that it keeps to `output`.
///
/// ```
/// use thrustle::{Host, Sort, unique_copy};
///
/// let mut firsts = [0; 3];
/// assert_eq!(unique_copy(&mut Host::new(), b"aabaa", &mut firsts, &Sort::ascending())?, 3);
/// assert_eq!(&firsts, b"aba");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If they do not fit `output`. One as long as `keys` saves it from counting them first.
pub fn unique_copy<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    output: &mut (impl Sink<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    let (keys, output) = (input("keys", keys)?, generic::output("output", output)?);
    compact_keys(keys, Test::StartsRun(&order.unsegmented()?), output).run(executor)
}

/// [`unique_copy`], which also writes the value of each key that it keeps.
///
/// # Errors
/// If `keys` and `values` differ in length, or an output has fewer items than there are runs.
pub fn unique_by_key_copy<E: Executor, K: Copy, V>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    values: &(impl Source<E, Value = V> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    output_values: &mut (impl Sink<E, Value = V> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    let inputs = generic::inputs(keys, values)?;
    let outputs = generic::outputs(output_keys, output_values)?;
    Compact::new(inputs, Test::StartsRun(&order.unsegmented()?), outputs).run(executor)
}

/// The number of runs of consecutive keys that are equal in `order`.
///
/// ```
/// use thrustle::{Host, Sort, unique_count};
///
/// assert_eq!(unique_count(&mut Host::new(), b"aabaa", &Sort::ascending())?, 3);
/// # thrustle::Result::Ok(())
/// ```
pub fn unique_count<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    Survey::count(executor, &input("keys", keys)?, Test::StartsRun(&order.unsegmented()?))
}
