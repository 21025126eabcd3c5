//! Keeps the first of each run of equal keys, in place.

use crate::Sort;
use crate::base::primitives::{Compact, Count, ForEach, Input, Output, Pairs, Test};
use crate::base::{Element, Executor, Result, SliceMut, with_temporaries};
use crate::generic::output;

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
    let keys = output("keys", keys)?;
    let inputs = Pairs::of_keys(keys.contents()?);
    keep_firsts(executor, inputs, Pairs { keys, values: Output::nothing() }, order)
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
    let inputs = Pairs { keys: arrays.keys.contents()?, values: arrays.values.contents()? };
    keep_firsts(executor, inputs, arrays, order)
}

/// `inputs` are the contents of `arrays`.
fn keep_firsts<E: Executor, K: Copy>(
    executor: &mut E,
    inputs: Pairs<Input<'_>>,
    arrays: Pairs<Output<'_>>,
    order: &Sort<'_, K>,
) -> Result<usize> {
    let test = Test::StartsRun(&order.unsegmented()?);
    let compact = |outputs, is_in_place| Compact {
        inputs: inputs.clone(),
        test,
        outputs,
        rest: None,
        count: Count::Returned,
        is_in_place,
    };
    let in_place = compact(arrays.clone(), true);
    if executor.compacts_in_place(&in_place) {
        return in_place.run(executor);
    }
    with_temporaries(executor, &mut order.arguments(&[&arrays])?, &mut |executor, temporaries| {
        let [keys, values] = [&arrays.keys, &arrays.values].map(|array| match array.room() {
            Some(len) => temporaries.array(len, array.item),
            None => array.clone(),
        });
        let kept = Pairs { keys, values };
        let count = compact(kept.clone(), false).run(executor)?;
        for (kept, array) in [(kept.keys, &arrays.keys), (kept.values, &arrays.values)] {
            if !array.is_idle() {
                ForEach { input: kept.fit(count)?.contents()?, output: array.clone() }
                    .run(executor)?;
            }
        }
        Ok(count)
    })
}
