//! The sorting API and its argument checks.

mod description;
mod erased;
mod field;
mod into;
mod key;
mod run;
mod segments;
mod shape;

pub use description::Sort;
pub use field::Field;
pub use key::SortKey;
pub use segments::Segments;
#[cfg(feature = "algorithms")]
pub(crate) use segments::erase_ranges;
pub use shape::Shape;

pub(crate) use description::check_column_count;
pub(crate) use erased::ErasedSort;

use crate::base::{RadixKey, Result};
use crate::executor::{Executor, SliceMut, Values};

/// Sorts `keys` in ascending order, by radix. [`Sort`] describes every other order.
///
/// ```
/// use thrustle::{Host, sort};
///
/// let mut keys = [2.5f32, -1.0, 0.0];
/// sort(&mut Host::new(), &mut keys)?;
/// assert_eq!(keys, [-1.0, 0.0, 2.5]);
/// # thrustle::Result::Ok(())
/// ```
pub fn sort<E: Executor>(
    executor: &mut E,
    keys: &mut (impl SliceMut<Executor = E, Item: RadixKey> + ?Sized),
) -> Result<()> {
    Sort::ascending().keys(executor, keys)
}

/// Sorts `keys` in ascending order, by radix, and moves `values` with them. Equal keys keep their
/// order.
///
/// ```
/// use thrustle::{Host, sort_by_key};
///
/// let (mut keys, mut values) = ([1u32, 4, 2], *b"abc");
/// sort_by_key(&mut Host::new(), &mut keys, &mut values)?;
/// assert_eq!((keys, &values), ([1, 2, 4], b"acb"));
/// # thrustle::Result::Ok(())
/// ```
pub fn sort_by_key<E: Executor>(
    executor: &mut E,
    keys: &mut (impl SliceMut<Executor = E, Item: RadixKey> + ?Sized),
    values: &mut (impl Values<E> + ?Sized),
) -> Result<()> {
    Sort::ascending().pairs(executor, keys, values)
}
