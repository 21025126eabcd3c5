//! Puts the items that satisfy a predicate apart from the others.

use super::select::compact_keys;
use super::{arguments, found_or_len};
use crate::DeviceFn;
use crate::base::{Element, Result};
use crate::executor::{Executor, SliceMut, with_temporaries};
use crate::generic::{self, Sink, Source};
use crate::request::{Compact, ForEach, Survey, Test};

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
    let len = items.len()?;
    with_temporaries(executor, &mut arguments(&[&items, &test]), &mut |executor, temporaries| {
        // The two groups fill one array from its two ends.
        let both = temporaries.array(len, items.item);
        let rest = Some(both.clone().reversed());
        let count = Compact { rest, ..compact_keys(items.contents()?, test, both.clone()) }
            .run(executor)?;
        // The reversed copy may need NVRTC, and so may fail. It goes first, so that a failure
        // leaves the items as they were.
        let rest = both.part(count..len).contents()?.reversed();
        ForEach { input: rest, output: items.part(count..len) }.run(executor)?;
        ForEach { input: both.part(0..count).contents()?, output: items.clone() }.run(executor)?;
        Ok(count)
    })
}

/// Copies the items that satisfy `predicate` to the start of `passed`, and the others to that of
/// `failed`, each in their order. Returns how many passed.
///
/// ```
/// use thrustle::{Host, device_fn, partition_copy};
///
/// let (is_odd, mut odd, mut even) = (device_fn!(|n: &u32| n % 2 == 1), [0; 2], [0; 2]);
/// assert_eq!(partition_copy(&mut Host::new(), &[4, 3, 2, 1], &mut odd, &mut even, &is_odd)?, 2);
/// assert_eq!((odd, even), ([3, 1], [4, 2]));
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If either group does not fit. Outputs as long as `input` save it from counting them first.
pub fn partition_copy<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    passed: &mut (impl Sink<E, Value = T> + ?Sized),
    failed: &mut (impl Sink<E, Value = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<usize> {
    let (input, test) = (generic::input("input", input)?, Test::Passes(predicate.unary()?));
    let (passed, rest) = (generic::output("passed", passed)?, generic::output("failed", failed)?);
    Compact { rest: Some(rest), ..compact_keys(input, test, passed) }.run(executor)
}

/// How many items from the start satisfy `predicate`: where the second group of a partition begins.
///
/// ```
/// use thrustle::{Host, device_fn, partition_point};
///
/// let is_odd = device_fn!(|n: &u32| n % 2 == 1);
/// assert_eq!(partition_point(&mut Host::new(), &[3, 1, 4, 2], &is_odd)?, 2);
/// # thrustle::Result::Ok(())
/// ```
pub fn partition_point<E: Executor, T>(
    executor: &mut E,
    input: &(impl Source<E, Value = T> + ?Sized),
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
) -> Result<usize> {
    let input = &generic::input("input", input)?;
    let failure = Survey::first(executor, input, Test::Fails(predicate.unary()?))?;
    found_or_len(executor, input, failure)
}
