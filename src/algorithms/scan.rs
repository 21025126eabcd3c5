//! Running totals, of a whole array or within each run of equal keys.

use super::keys::with_runs;
use super::operator::Operator;
use crate::Sort;
use crate::base::algorithms::{Fold, Keys, Scan};
use crate::base::{Arguments, Backend, Element, Error, Executor, Result, Slice, SliceMut, room};

/// `output[i]` combines `input[..=i]`. [`Sum`](crate::Sum) says how sums overflow and round.
///
/// ```
/// use thrustle::{Host, Sum, inclusive_scan};
///
/// let mut totals = [0; 4];
/// inclusive_scan(&mut Host::new(), &[3, 1, 4, 1], &mut totals, Sum)?;
/// assert_eq!(totals, [3, 4, 8, 9]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is shorter than `input`.
pub fn inclusive_scan<E: Executor, T: Element>(
    executor: &mut E,
    input: &(impl Slice<Executor = E, Item = T> + ?Sized),
    output: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    operator: impl Operator<T>,
) -> Result<()> {
    scan(executor, None, input, output, operator.fold_from(None))
}

/// `output[i]` combines `initial` and `input[..i]`.
///
/// ```
/// use thrustle::{Host, Sum, exclusive_scan};
///
/// let mut offsets = [0; 4];
/// exclusive_scan(&mut Host::new(), &[3, 1, 4, 1], &mut offsets, 0, Sum)?;
/// assert_eq!(offsets, [0, 3, 4, 8]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `output` is shorter than `input`.
pub fn exclusive_scan<E: Executor, T: Element>(
    executor: &mut E,
    input: &(impl Slice<Executor = E, Item = T> + ?Sized),
    output: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    initial: T,
    operator: impl Operator<T>,
) -> Result<()> {
    scan(executor, None, input, output, operator.fold_from(Some(initial)))
}

/// [`inclusive_scan`] within each run of consecutive keys that are equal in `order`.
///
/// ```
/// use thrustle::{Host, Sort, Sum, inclusive_scan_by_key};
///
/// let (order, mut totals) = (Sort::ascending(), [0; 4]);
/// inclusive_scan_by_key(&mut Host::new(), b"aabb", &[3, 1, 4, 1], &mut totals, &order, Sum)?;
/// assert_eq!(totals, [3, 4, 4, 5]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `keys` and `values` differ in length, `output` is shorter, or there are 2^31 keys or more.
pub fn inclusive_scan_by_key<E: Executor, K: Element, T: Element>(
    executor: &mut E,
    keys: &(impl Slice<Executor = E, Item = K> + ?Sized),
    values: &(impl Slice<Executor = E, Item = T> + ?Sized),
    output: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    order: &Sort<'_, K>,
    operator: impl Operator<T>,
) -> Result<()> {
    let fold = operator.fold_from(None);
    with_runs(order, keys.erased(), |keys| scan(executor, Some(keys), values, output, fold))
}

/// [`exclusive_scan`] within each run of consecutive keys that are equal in `order`.
///
/// ```
/// use thrustle::{Host, Sort, Sum, exclusive_scan_by_key};
///
/// let (order, mut ranks) = (Sort::ascending(), [9; 5]);
/// exclusive_scan_by_key(&mut Host::new(), b"aaabb", &[1; 5], &mut ranks, &order, 0, Sum)?;
/// assert_eq!(ranks, [0, 1, 2, 0, 1]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// As for [`inclusive_scan_by_key`].
pub fn exclusive_scan_by_key<E: Executor, K: Element, T: Element>(
    executor: &mut E,
    keys: &(impl Slice<Executor = E, Item = K> + ?Sized),
    values: &(impl Slice<Executor = E, Item = T> + ?Sized),
    output: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    order: &Sort<'_, K>,
    initial: T,
    operator: impl Operator<T>,
) -> Result<()> {
    let fold = operator.fold_from(Some(initial));
    with_runs(order, keys.erased(), |keys| scan(executor, Some(keys), values, output, fold))
}

fn scan<T: Element>(
    executor: &mut dyn Backend,
    keys: Option<Keys<'_>>,
    values: &(impl Slice<Item = T> + ?Sized),
    output: &mut (impl SliceMut<Item = T> + ?Sized),
    fold: Fold,
) -> Result<()> {
    let (values, mut arguments) = (values.erased(), Arguments::default());
    if let Some(keys) = keys {
        Error::check_len("values", values.len, keys.span.len)?;
        arguments.reads("keys", keys.span).reads("values", values);
    } else {
        arguments.reads("input", values);
    }
    let output = room("output", output.erased_mut().current, values.len)?;
    arguments.writes("output", output).check(executor)?;
    if values.len == 0 {
        return Ok(());
    }
    // SAFETY: the arrays are borrowed, and checked to be the executor's and apart.
    unsafe { executor.algorithms().scan(&Scan { keys, values, output, fold }) }
}
