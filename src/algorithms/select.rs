//! Algorithms that move the items that satisfy a predicate.

use super::count_into;
use crate::DeviceFn;
use crate::base::primitives::{Compact, Count, ForEach, Input, Listed, Output, Pairs, Test};
use crate::base::{Arguments, Element, Executor, Index, Result, SliceMut, with_temporaries};
use crate::generic::{self, Sink, Source};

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
    selection(input, Test::Passes(predicate.unary()?), output).run(executor)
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
    Compact { count, ..selection(input, Test::Passes(predicate.unary()?), output) }
        .run(executor)
        .map(drop)
}

/// Moves the items that satisfy `predicate` before the others, and returns how many they are. Both
/// groups keep their order.
///
/// ```
/// use thrustle::{Host, device_fn, stable_partition};
///
/// let (is_odd, mut numbers) = (device_fn!(|n: &u32| n % 2 == 1), [4, 3, 2, 1]);
/// assert_eq!(stable_partition(&mut Host::new(), &mut numbers, &is_odd)?, 2);
/// assert_eq!(numbers, [3, 1, 4, 2]);
/// # thrustle::Result::Ok(())
/// ```
pub fn stable_partition<E: Executor, T: Element>(
    executor: &mut E,
    items: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<usize> {
    let (items, test) = (generic::output("items", items)?, Test::Passes(predicate.unary()?));
    let (len, mut arguments) = (items.len()?, Arguments::default());
    items.list(&mut arguments);
    test.list(&mut arguments);
    with_temporaries(executor, &mut arguments, &mut |executor, temporaries| {
        // The two groups fill one array from its two ends.
        let both = temporaries.array(len, items.item);
        let rest = Some(both.clone().reversed());
        let count =
            Compact { rest, ..selection(items.contents()?, test, both.clone()) }.run(executor)?;
        // This one may have to be compiled, so it goes before any other write to the items.
        let rest = both.part(count..len).contents()?.reversed();
        ForEach { input: rest, output: items.part(count..len) }.run(executor)?;
        ForEach { input: both.part(0..count).contents()?, output: items.clone() }.run(executor)?;
        Ok(count)
    })
}

fn selection<'a>(input: Input<'a>, test: Test<'a>, output: Output<'a>) -> Compact<'a> {
    let (inputs, outputs) =
        (Pairs::of_keys(input), Pairs { keys: output, values: Output::nothing() });
    Compact { inputs, test, outputs, rest: None, count: Count::Returned, is_in_place: false }
}
