//! Where the least and the greatest keys are.

use crate::Sort;
use crate::base::Result;
use crate::executor::Executor;
use crate::generic::{Source, input};
use crate::request::{Extremes, Input, Primitives};

/// The position of the first key that no other goes before in `order`, unless there are no keys.
///
/// ```
/// use thrustle::{Host, Sort, min_element};
///
/// assert_eq!(min_element(&mut Host::new(), &[4, 1, 7, 1], &Sort::ascending())?, Some(1));
/// # thrustle::Result::Ok(())
/// ```
pub fn min_element<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<Option<usize>> {
    Ok(extremes(executor, input("keys", keys)?, order, [true, false])?.map(|[least, _]| least))
}

/// The position of the first key that goes before no other in `order`, unless there are no keys.
///
/// ```
/// use thrustle::{Host, Sort, max_element};
///
/// assert_eq!(max_element(&mut Host::new(), &[4, 7, 1, 7], &Sort::ascending())?, Some(1));
/// # thrustle::Result::Ok(())
/// ```
pub fn max_element<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<Option<usize>> {
    Ok(extremes(executor, input("keys", keys)?, order, [false, true])?
        .map(|[_, greatest]| greatest))
}

/// [`min_element`] and [`max_element`], which a GPU finds in one pass.
///
/// ```
/// use thrustle::{Host, Sort, minmax_element};
///
/// assert_eq!(minmax_element(&mut Host::new(), &[4, 7, 1, 7], &Sort::ascending())?, Some((2, 1)));
/// # thrustle::Result::Ok(())
/// ```
pub fn minmax_element<E: Executor, K: Copy>(
    executor: &mut E,
    keys: &(impl Source<E, Value = K> + ?Sized),
    order: &Sort<'_, K>,
) -> Result<Option<(usize, usize)>> {
    Ok(extremes(executor, input("keys", keys)?, order, [true; 2])?.map(Into::into))
}

fn extremes<K: Copy>(
    executor: &mut impl Primitives,
    keys: Input<'_>,
    order: &Sort<'_, K>,
    are_wanted: [bool; 2],
) -> Result<Option<[usize; 2]>> {
    Extremes { keys, order: &order.unsegmented()?, are_wanted }.run(executor)
}
