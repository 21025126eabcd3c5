//! Algorithms that give one item for each run of equal keys.

use super::count_into;
use super::operator::{Operator, Sum};
use super::run_rule::RunRule;
use crate::base::{Error, Index, Result, index_from};
use crate::executor::{Executor, SliceMut};
use crate::generic::{self, Sink, Source};
use crate::host::TypedFold;
use crate::request::{Count, Input, Pairs, ReduceRuns, Survey, Test};

/// For each run of consecutive keys that are equal in `order`, or that it [joins](crate::Runs), writes its first key and its
/// combined values. Returns the number of runs.
///
/// ```
/// use thrustle::{Host, Sort, Sum, reduce_by_key};
///
/// let (mut host, order) = (Host::new(), Sort::ascending());
/// let (mut keys, mut sums) = ([0; 2], [0; 2]);
/// let runs = reduce_by_key(&mut host, b"aab", &[3, 1, 7], &mut keys, &mut sums, &order, Sum)?;
/// assert_eq!((runs, &keys, sums), (2, b"ab", [4, 7]));
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `keys` and `values` differ in length, or an output has fewer items than there are runs.
/// Outputs as long as `keys` save it from counting the runs first.
pub fn reduce_by_key<E: Executor, K: Copy, T: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    values: &(impl Source<E, Value = T> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    output_values: &mut (impl Sink<E, Value = T> + ?Sized),
    order: &impl RunRule<K>,
    operator: impl Operator<T>,
) -> Result<usize> {
    let (inputs, outputs) =
        (generic::inputs(keys, values)?, generic::outputs(output_keys, output_values)?);
    let (order, operator) = (&order.erase()?, TypedFold::new(operator));
    ReduceRuns { inputs, order, fold: operator.erase(None)?, outputs, count: Count::Returned }
        .run(executor)
}

/// [`reduce_by_key`], which writes the number of runs to `count[0]`, and so can be queued. It counts
/// them all, but writes only those that both outputs have room for.
///
/// ```
/// use thrustle::{Host, Sort, Sum, reduce_by_key_into};
///
/// let (mut host, order) = (Host::new(), Sort::ascending());
/// let (mut keys, mut sums, mut runs) = ([0; 2], [0; 2], [0u32]);
/// reduce_by_key_into(&mut host, b"aabc", &[3, 1, 7, 2], &mut keys, &mut sums, &mut runs, &order, Sum)?;
/// assert_eq!((runs, &keys, sums), ([3], b"ab", [4, 7]));
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `keys` and `values` differ in length, `count` is empty, or its type cannot hold that length.
#[expect(clippy::too_many_arguments, reason = "five arrays, an order and an operator")]
pub fn reduce_by_key_into<E: Executor, K: Copy, T: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    values: &(impl Source<E, Value = T> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    output_values: &mut (impl Sink<E, Value = T> + ?Sized),
    count: &mut (impl SliceMut<Executor = E, Item: Index> + ?Sized),
    order: &impl RunRule<K>,
    operator: impl Operator<T>,
) -> Result<()> {
    let (inputs, outputs) =
        (generic::inputs(keys, values)?, generic::outputs(output_keys, output_values)?);
    let (order, operator) = (&order.erase()?, TypedFold::new(operator));
    let count = count_into(count, inputs.keys.len)?;
    ReduceRuns { inputs, order, fold: operator.erase(None)?, outputs, count }
        .run(executor)
        .map(drop)
}

/// For each run of consecutive keys that are equal in `order`, or that it [joins](crate::Runs), writes its first key and its
/// length. Returns the number of runs.
///
/// ```
/// use thrustle::{Host, Sort, run_length_encode};
///
/// let (mut host, mut keys, mut lengths) = (Host::new(), [0; 3], [0u32; 3]);
/// let runs = run_length_encode(&mut host, b"aaabaa", &mut keys, &mut lengths, &Sort::ascending())?;
/// assert_eq!((runs, &keys, lengths), (3, b"aba", [3, 1, 2]));
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// As for [`reduce_by_key`], and if the number of keys and of runs leave room for a run whose length
/// does not fit its type.
pub fn run_length_encode<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    lengths: &mut (impl Sink<E, Value: Index> + ?Sized),
    order: &impl RunRule<K>,
) -> Result<usize> {
    encode(executor, generic::input("keys", keys)?, output_keys, lengths, order)
}

fn encode<E: Executor, K: Copy, I: Index>(
    executor: &mut E,
    keys: Input<'_>,
    output_keys: &mut (impl Sink<E, Value = K> + ?Sized),
    lengths: &mut (impl Sink<E, Value = I> + ?Sized),
    order: &impl RunRule<K>,
) -> Result<usize> {
    let (order, one, sum) = (&order.erase()?, index_from::<I>(1), TypedFold::<I, _>::new(Sum));
    if keys.len > I::SCALAR.largest() && !executor.is_measuring() {
        let other_runs = Survey::count(executor, &keys, Test::StartsRun(order))?.saturating_sub(1);
        let (longest, remedy) =
            (keys.len - other_runs, "`lengths` needs a wider type, such as u64");
        Error::check_limit("the longest that a run can be", longest, I::SCALAR.largest(), remedy)?;
    }
    let inputs = Pairs { values: Input::constant("keys", &one, keys.len), keys };
    let outputs = Pairs {
        keys: generic::output("output_keys", output_keys)?,
        values: generic::output("lengths", lengths)?,
    };
    ReduceRuns { inputs, order, fold: sum.erase(None)?, outputs, count: Count::Returned }
        .run(executor)
}
