//! Stable merges of two sorted inputs.

use crate::Sort;
use crate::base::Result;
use crate::executor::Executor;
use crate::generic::{self, Sink, Source, input};
use crate::request::{Input, Merge, Output, Pairs};

/// Merges two arrays that are sorted by `order`. Of equal keys, those of `first` come first.
///
/// If an input is not in that order, each output is a copy of some input, and no more is promised.
///
/// ```
/// use thrustle::{Host, Sort, merge};
///
/// let mut merged = [0; 5];
/// merge(&mut Host::new(), &[1, 4, 9], &[2, 4], &mut merged, &Sort::ascending())?;
/// assert_eq!(merged, [1, 2, 4, 4, 9]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is shorter than the inputs together.
pub fn merge<E: Executor, K: Copy>(
    executor: &mut E,
    first: &(impl Source<E, Value = K> + ?Sized),
    second: &(impl Source<E, Value = K> + ?Sized),
    output: &mut (impl Sink<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    let inputs = [input("first", first)?, input("second", second)?].map(Pairs::of_keys);
    let outputs = Pairs { keys: generic::output("output", output)?, values: Output::nothing() };
    Merge { inputs, order: &order.unsegmented()?, outputs }.run(executor)
}

/// [`merge`], which also moves a value with each key. Each array of keys is followed by its values.
///
/// ```
/// use thrustle::{Host, Sort, merge_by_key};
///
/// let (mut host, order) = (Host::new(), Sort::ascending());
/// let (mut keys, mut values) = ([0; 4], [0; 4]);
/// merge_by_key(&mut host, &[1, 4], b"ab", &[2, 4], b"XY", &mut keys, &mut values, &order)?;
/// assert_eq!((keys, &values), ([1, 2, 4, 4], b"aXbY"));
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If keys and their values differ in length, or an output is shorter than the inputs together.
#[expect(clippy::too_many_arguments, reason = "six arrays, as in Thrust")]
pub fn merge_by_key<E: Executor, K: Copy, V>(
    executor: &mut E,
    first_keys: &(impl Source<E, Value = K> + ?Sized),
    first_values: &(impl Source<E, Value = V> + ?Sized),
    second_keys: &(impl Source<E, Value = K> + ?Sized),
    second_values: &(impl Source<E, Value = V> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    output_values: &mut (impl Sink<E, Value = V> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    let inputs = both_inputs((first_keys, first_values), (second_keys, second_values))?;
    let outputs = generic::outputs(output_keys, output_values)?;
    Merge { inputs, order: &order.unsegmented()?, outputs }.run(executor)
}

/// Erases the `(keys, values)` of both inputs.
pub(super) fn both_inputs<'a, E>(
    first: (&'a (impl Source<E> + ?Sized), &'a (impl Source<E> + ?Sized)),
    second: (&'a (impl Source<E> + ?Sized), &'a (impl Source<E> + ?Sized)),
) -> Result<[Pairs<Input<'a>>; 2]> {
    Ok([
        Pairs { keys: input("first_keys", first.0)?, values: input("first_values", first.1)? },
        Pairs { keys: input("second_keys", second.0)?, values: input("second_values", second.1)? },
    ])
}
