//! Binary searches for many needles at once.

use super::keys::with_keys;
use crate::Sort;
use crate::base::algorithms::Search;
use crate::base::{Arguments, Backend, Element, Executor, Index, Result, Slice, SliceMut, room};

/// For each needle, the first position in `sorted` whose key does not go before it in `order`.
///
/// If `sorted` is not in that order, each position is still within `0..=sorted.len()`.
///
/// ```
/// use thrustle::{Host, Sort, lower_bound};
///
/// let (order, mut positions) = (Sort::ascending(), [0u32; 3]);
/// lower_bound(&mut Host::new(), &[10, 20, 20, 30], &[20, 5, 99], &mut positions, &order)?;
/// assert_eq!(positions, [1, 0, 4]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `positions` is shorter than `needles`, or its type cannot hold `sorted.len()`.
pub fn lower_bound<E: Executor, K: Element>(
    executor: &mut E,
    sorted: &(impl Slice<Executor = E, Item = K> + ?Sized),
    needles: &(impl Slice<Executor = E, Item = K> + ?Sized),
    positions: &mut (impl SliceMut<Executor = E, Item: Index> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    search(executor, sorted, needles, positions, order, false)
}

/// For each needle, the first position in `sorted` whose key goes after it in `order`. All else is
/// as for [`lower_bound`].
///
/// ```
/// use thrustle::{Host, Sort, upper_bound};
///
/// let (order, mut positions) = (Sort::ascending(), [0u32; 3]);
/// upper_bound(&mut Host::new(), &[10, 20, 20, 30], &[20, 5, 99], &mut positions, &order)?;
/// assert_eq!(positions, [3, 0, 4]);
/// # thrustle::Result::Ok(())
/// ```
pub fn upper_bound<E: Executor, K: Element>(
    executor: &mut E,
    sorted: &(impl Slice<Executor = E, Item = K> + ?Sized),
    needles: &(impl Slice<Executor = E, Item = K> + ?Sized),
    positions: &mut (impl SliceMut<Executor = E, Item: Index> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    search(executor, sorted, needles, positions, order, true)
}

fn search<K: Element, I: Index>(
    executor: &mut dyn Backend,
    sorted: &(impl Slice<Item = K> + ?Sized),
    needles: &(impl Slice<Item = K> + ?Sized),
    positions: &mut (impl SliceMut<Item = I> + ?Sized),
    order: &Sort<'_, K>,
    is_upper: bool,
) -> Result<()> {
    let needles = needles.erased();
    let positions = room("positions", positions.erased_mut().current, needles.len)?;
    I::SCALAR.check_holds_positions(sorted.len().saturating_add(1))?;
    with_keys(order, sorted.erased(), |sorted| {
        Arguments::default()
            .reads("sorted", sorted.span)
            .reads("needles", needles)
            .writes("positions", positions)
            .check(executor)?;
        if needles.len == 0 {
            return Ok(());
        }
        // SAFETY: the arrays are borrowed, and checked to be the executor's and apart.
        unsafe { executor.algorithms().search(&Search { sorted, needles, positions, is_upper }) }
    })
}
