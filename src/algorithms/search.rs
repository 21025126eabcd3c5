//! Binary searches for many needles at once.

use crate::Sort;
use crate::base::primitives::Search;
use crate::base::{Executor, Index, Result};
use crate::generic::{Sink, Source, input, output};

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
pub fn lower_bound<E: Executor, K: Copy>(
    executor: &mut E,
    sorted: &(impl Source<E, Value = K> + ?Sized),
    needles: &(impl Source<E, Value = K> + ?Sized),
    positions: &mut (impl Sink<E, Value: Index> + ?Sized),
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
pub fn upper_bound<E: Executor, K: Copy>(
    executor: &mut E,
    sorted: &(impl Source<E, Value = K> + ?Sized),
    needles: &(impl Source<E, Value = K> + ?Sized),
    positions: &mut (impl Sink<E, Value: Index> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<()> {
    search(executor, sorted, needles, positions, order, true)
}

fn search<E: Executor, K: Copy, I: Index>(
    executor: &mut E,
    sorted: &(impl Source<E, Value = K> + ?Sized),
    needles: &(impl Source<E, Value = K> + ?Sized),
    positions: &mut (impl Sink<E, Value = I> + ?Sized),
    order: &Sort<'_, K>,
    is_upper: bool,
) -> Result<()> {
    let (sorted, needles) = (input("sorted", sorted)?, input("needles", needles)?);
    I::SCALAR.check_holds_positions(sorted.len.saturating_add(1))?;
    let (order, positions) = (&order.unsegmented()?, output("positions", positions)?);
    Search { sorted, needles, order, is_upper, positions }.run(executor)
}
