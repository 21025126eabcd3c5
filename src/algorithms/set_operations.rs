//! Set operations on sorted keys. The n-th copy of a key in one input matches the n-th in the other.

use super::merge::both_inputs;
use crate::Sort;
use crate::base::Result;
use crate::executor::Executor;
use crate::generic::{self, Sink, Source, input};
use crate::request::{Input, Keeps, Merge, Output, Pairs, Primitives, SetOperation};

const UNION: Keeps = Keeps { first: true, second: true, matched: true };
const INTERSECTION: Keeps = Keeps { first: false, second: false, matched: true };
const DIFFERENCE: Keeps = Keeps { first: true, second: false, matched: false };
const SYMMETRIC_DIFFERENCE: Keeps = Keeps { first: true, second: true, matched: false };

/// Writes the keys of either input, in order, and returns how many. Of a key that `first` has `m` times
/// and `second` `n` times, it writes those `m` and the last `n - m` of `second`.
///
/// Both inputs must be sorted by `order`. If not, each output is a copy of some input, and no more is
/// promised.
///
/// ```
/// use thrustle::{Host, Sort, set_union};
///
/// let mut keys = [0; 7];
/// let count = set_union(&mut Host::new(), b"aabd", b"abc", &mut keys, &Sort::ascending())?;
/// assert_eq!(&keys[..count], b"aabcd");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If they do not fit `output`. One as long as both inputs together saves it from counting them first.
pub fn set_union<E: Executor, K: Copy>(
    executor: &mut E,
    first: &(impl Source<E, Value = K> + ?Sized),
    second: &(impl Source<E, Value = K> + ?Sized),
    output: &mut (impl Sink<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    of_keys(executor, first, second, output, order, UNION)
}

/// Writes the keys of `first` that are in `second`, and returns how many. Of a key that `first` has `m`
/// times and `second` `n` times, it writes the first `min(m, n)` of `first`.
///
/// Both inputs must be sorted by `order`. If not, each output is a copy of some input, and no more is
/// promised.
///
/// ```
/// use thrustle::{Host, Sort, set_intersection};
///
/// let mut keys = [0; 7];
/// let count = set_intersection(&mut Host::new(), b"aabd", b"abc", &mut keys, &Sort::ascending())?;
/// assert_eq!(&keys[..count], b"ab");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If they do not fit `output`. One as long as the shorter input saves it from counting them first.
pub fn set_intersection<E: Executor, K: Copy>(
    executor: &mut E,
    first: &(impl Source<E, Value = K> + ?Sized),
    second: &(impl Source<E, Value = K> + ?Sized),
    output: &mut (impl Sink<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    of_keys(executor, first, second, output, order, INTERSECTION)
}

/// Writes the keys of `first` that are not in `second`, and returns how many. Of a key that `first` has
/// `m` times and `second` `n` times, it writes the last `m - n` of `first`.
///
/// Both inputs must be sorted by `order`. If not, each output is a copy of some input, and no more is
/// promised.
///
/// ```
/// use thrustle::{Host, Sort, set_difference};
///
/// let mut keys = [0; 7];
/// let count = set_difference(&mut Host::new(), b"aabd", b"abc", &mut keys, &Sort::ascending())?;
/// assert_eq!(&keys[..count], b"ad");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If they do not fit `output`. One as long as `first` saves it from counting them first.
pub fn set_difference<E: Executor, K: Copy>(
    executor: &mut E,
    first: &(impl Source<E, Value = K> + ?Sized),
    second: &(impl Source<E, Value = K> + ?Sized),
    output: &mut (impl Sink<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    of_keys(executor, first, second, output, order, DIFFERENCE)
}

/// Writes the keys of just one input, in order, and returns how many. Of a key that `first` has `m`
/// times and `second` `n` times, it writes the last `m - n` of `first`, or the last `n - m` of `second`.
///
/// Both inputs must be sorted by `order`. If not, each output is a copy of some input, and no more is
/// promised.
///
/// ```
/// use thrustle::{Host, Sort, set_symmetric_difference};
///
/// let mut keys = [0; 7];
/// let count = set_symmetric_difference(&mut Host::new(), b"aabd", b"abc", &mut keys, &Sort::ascending())?;
/// assert_eq!(&keys[..count], b"acd");
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If they do not fit `output`. One as long as both inputs together saves it from counting them first.
pub fn set_symmetric_difference<E: Executor, K: Copy>(
    executor: &mut E,
    first: &(impl Source<E, Value = K> + ?Sized),
    second: &(impl Source<E, Value = K> + ?Sized),
    output: &mut (impl Sink<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    of_keys(executor, first, second, output, order, SYMMETRIC_DIFFERENCE)
}

/// [`set_union`], which also writes the value of each key. Each array of keys is followed by its values.
///
/// ```
/// use thrustle::{Host, Sort, set_union_by_key};
///
/// let (mut host, order) = (Host::new(), Sort::ascending());
/// let (mut keys, mut values) = ([0; 3], [0; 3]);
/// set_union_by_key(&mut host, &[1, 4], b"ab", &[2, 4], b"XY", &mut keys, &mut values, &order)?;
/// assert_eq!((keys, &values), ([1, 2, 4], b"aXb"));
/// # thrustle::Result::Ok(())
/// ```
#[expect(clippy::too_many_arguments, reason = "six arrays, as in Thrust")]
pub fn set_union_by_key<E: Executor, K: Copy, V>(
    executor: &mut E,
    first_keys: &(impl Source<E, Value = K> + ?Sized),
    first_values: &(impl Source<E, Value = V> + ?Sized),
    second_keys: &(impl Source<E, Value = K> + ?Sized),
    second_values: &(impl Source<E, Value = V> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    output_values: &mut (impl Sink<E, Value = V> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    let inputs = both_inputs((first_keys, first_values), (second_keys, second_values))?;
    of_pairs(executor, inputs, generic::outputs(output_keys, output_values)?, order, UNION)
}

/// [`set_difference`], which also writes the value of each key. Each array of keys is followed by its values.
#[expect(clippy::too_many_arguments, reason = "six arrays, as in Thrust")]
pub fn set_difference_by_key<E: Executor, K: Copy, V>(
    executor: &mut E,
    first_keys: &(impl Source<E, Value = K> + ?Sized),
    first_values: &(impl Source<E, Value = V> + ?Sized),
    second_keys: &(impl Source<E, Value = K> + ?Sized),
    second_values: &(impl Source<E, Value = V> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    output_values: &mut (impl Sink<E, Value = V> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    let inputs = both_inputs((first_keys, first_values), (second_keys, second_values))?;
    of_pairs(executor, inputs, generic::outputs(output_keys, output_values)?, order, DIFFERENCE)
}

/// [`set_symmetric_difference`], which also writes the value of each key. Each array of keys is followed by its values.
#[expect(clippy::too_many_arguments, reason = "six arrays, as in Thrust")]
pub fn set_symmetric_difference_by_key<E: Executor, K: Copy, V>(
    executor: &mut E,
    first_keys: &(impl Source<E, Value = K> + ?Sized),
    first_values: &(impl Source<E, Value = V> + ?Sized),
    second_keys: &(impl Source<E, Value = K> + ?Sized),
    second_values: &(impl Source<E, Value = V> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    output_values: &mut (impl Sink<E, Value = V> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    let inputs = both_inputs((first_keys, first_values), (second_keys, second_values))?;
    let outputs = generic::outputs(output_keys, output_values)?;
    of_pairs(executor, inputs, outputs, order, SYMMETRIC_DIFFERENCE)
}

/// [`set_intersection`], which also writes the value of each key. All are from the first input, so the
/// second has none.
pub fn set_intersection_by_key<E: Executor, K: Copy, V>(
    executor: &mut E,
    first_keys: &(impl Source<E, Value = K> + ?Sized),
    first_values: &(impl Source<E, Value = V> + ?Sized),
    second_keys: &(impl Source<E, Value = K> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    output_values: &mut (impl Sink<E, Value = V> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<usize> {
    let first = Pairs {
        keys: input("first_keys", first_keys)?,
        values: input("first_values", first_values)?,
    };
    let keys = input("second_keys", second_keys)?;
    // The second input's values are never written. A gather that is out of range supplies zeros.
    let nowhere = Input::constant("second_keys", &usize::MAX, keys.len).into_indices::<usize>();
    let second = Pairs { keys, values: first.values.clone().gathered_by(nowhere) };
    let outputs = generic::outputs(output_keys, output_values)?;
    of_pairs(executor, [first, second], outputs, order, INTERSECTION)
}

fn of_keys<E: Executor, K: Copy>(
    executor: &mut E,
    first: &(impl Source<E> + ?Sized),
    second: &(impl Source<E> + ?Sized),
    output: &mut (impl Sink<E> + ?Sized),
    order: &Sort<'_, K>,
    keeps: Keeps,
) -> Result<usize> {
    let inputs = [input("first", first)?, input("second", second)?].map(Pairs::of_keys);
    let outputs = Pairs { keys: generic::output("output", output)?, values: Output::nothing() };
    of_pairs(executor, inputs, outputs, order, keeps)
}

fn of_pairs<K: Copy>(
    executor: &mut impl Primitives,
    inputs: [Pairs<Input<'_>>; 2],
    outputs: Pairs<Output<'_>>,
    order: &Sort<'_, K>,
    keeps: Keeps,
) -> Result<usize> {
    SetOperation { merge: Merge { inputs, order: &order.unsegmented()?, outputs }, keeps }
        .run(executor)
}
