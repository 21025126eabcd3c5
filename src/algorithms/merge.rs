//! Stable merges of two sorted arrays.

use super::keys::with_keys;
use crate::Sort;
use crate::base::algorithms::{Merge, Merged};
use crate::base::{Arguments, Backend, Element, Error, Executor, Result, Slice, SliceMut, room};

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
pub fn merge<E: Executor, K: Element>(
    executor: &mut E,
    first: &(impl Slice<Executor = E, Item = K> + ?Sized),
    second: &(impl Slice<Executor = E, Item = K> + ?Sized),
    output: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    let mut arguments = Arguments::default();
    let keys = erase(&mut arguments, ["first", "second", "output"], first, second, output)?;
    // SAFETY: the arrays are borrowed, and `arguments` has them all.
    unsafe { run(executor, &mut arguments, &[keys], order) }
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
pub fn merge_by_key<E: Executor, K: Element, V: Element>(
    executor: &mut E,
    first_keys: &(impl Slice<Executor = E, Item = K> + ?Sized),
    first_values: &(impl Slice<Executor = E, Item = V> + ?Sized),
    second_keys: &(impl Slice<Executor = E, Item = K> + ?Sized),
    second_values: &(impl Slice<Executor = E, Item = V> + ?Sized),
    output_keys: &mut (impl SliceMut<Executor = E, Item = K> + ?Sized),
    output_values: &mut (impl SliceMut<Executor = E, Item = V> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    Error::check_len("first_values", first_values.len(), first_keys.len())?;
    Error::check_len("second_values", second_values.len(), second_keys.len())?;
    let mut arguments = Arguments::default();
    let names = ["first_keys", "second_keys", "output_keys"];
    let keys = erase(&mut arguments, names, first_keys, second_keys, output_keys)?;
    let names = ["first_values", "second_values", "output_values"];
    let values = erase(&mut arguments, names, first_values, second_values, output_values)?;
    // SAFETY: the arrays are borrowed, and `arguments` has them all.
    unsafe { run(executor, &mut arguments, &[keys, values], order) }
}

fn erase<T: Element>(
    arguments: &mut Arguments,
    names: [&'static str; 3],
    first: &(impl Slice<Item = T> + ?Sized),
    second: &(impl Slice<Item = T> + ?Sized),
    output: &mut (impl SliceMut<Item = T> + ?Sized),
) -> Result<Merged> {
    let inputs = [first.erased(), second.erased()];
    let total = first.len().saturating_add(second.len());
    let output = room(names[2], output.erased_mut().current, total)?;
    arguments.reads(names[0], inputs[0]).reads(names[1], inputs[1]).writes(names[2], output);
    Ok(Merged { inputs, output })
}

/// # Safety
/// The arrays must be borrowed and in `arguments`, and the first must hold items of `K`.
unsafe fn run<K: Element>(
    executor: &mut dyn Backend,
    arguments: &mut Arguments,
    arrays: &[Merged],
    order: &Sort<'_, K>,
) -> Result<()> {
    with_keys(order, arrays[0].output, |keys| {
        arguments.check(executor)?;
        if arrays.iter().all(|array| array.output.bytes() == 0) {
            return Ok(());
        }
        // SAFETY: the caller's promise, and the arrays are checked to be the executor's and apart.
        unsafe { executor.algorithms().merge(&Merge { order: keys.order, arrays }) }
    })
}
