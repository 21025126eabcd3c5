//! A group-by on small integers, with no sort.

mod fixed_point;

use super::operator::{Max, Min, Operator, Sum};
use crate::base::{Index, RadixKey, Result};
use crate::executor::{Executor, SliceMut};
use crate::generic::{self, Source};
use crate::request::{ScatterReduce, ScatterSum};

/// What [`scatter_reduce`] takes: [`Sum`], [`Min`] or [`Max`], of integers or floats of 4 or 8 bytes.
#[diagnostic::on_unimplemented(
    message = "`scatter_reduce` cannot combine values of type `{T}` with `{Self}`",
    note = "pass `Sum`, `Min` or `Max`, and numbers of 4 or 8 bytes",
    note = "for any other operator or value, sort by the indices and call `reduce_by_key`"
)]
pub trait AtomicOperator<T>: Operator<T> + sealed::Atomic<T> {}

mod sealed {
    pub trait Atomic<T> {}
}

macro_rules! atomic_operators {
    ($($number:ty),*) => {$(atomic_operators!($number: Sum, Min, Max);)*};
    ($number:ty: $($operator:ty),*) => {$(
        impl AtomicOperator<$number> for $operator {}
        impl sealed::Atomic<$number> for $operator {}
    )*};
}
atomic_operators!(u32, i32, f32, u64, i64, f64, usize, isize);

/// Combines each value into `destination[indices[i]]`, which takes part with what it holds. To leave
/// values out, give them a spare item.
///
/// An item's result depends only on what it held and on its own values. It has the same bits in each
/// run and on each executor, in whatever order the values come. An item with no value is not written.
///
/// Floats are added exactly, and rounded once, after each value is cut to the 72 bits (108 for `f64`) from
/// the top of its item's largest value. That cuts nothing from a value that is at least 2^-48 (2^-55) times
/// the largest, and less in all than `EPSILON` times the largest.
///
/// ```
/// use thrustle::{Host, Sum, scatter_reduce};
///
/// let (prices, shops, mut takings) = ([2.5, 1.0, 4.0, 9.0], [1, 0, 1, 2], [0.0f32; 3]);
/// scatter_reduce(&mut Host::new(), &prices, &shops, &mut takings, Sum)?;
/// assert_eq!(takings, [1.0, 6.5, 9.0]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `values` and `indices` differ in length. An index that is out of range gives
/// [`Error::Failed`](crate::Error::Failed), and the other values are still combined.
pub fn scatter_reduce<E: Executor, T: RadixKey, O: AtomicOperator<T>>(
    executor: &mut E,
    values: &(impl Source<E, Value = T> + ?Sized),
    indices: &(impl Source<E, Value: Index> + ?Sized),
    destination: &mut (impl SliceMut<Executor = E, Item = T> + ?Sized),
    operator: O,
) -> Result<()> {
    let (values, indices) =
        (generic::input("values", values)?, generic::indices("indices", indices)?);
    let (destination, operation) =
        (generic::output("destination", destination)?, O::operation(&operator)?);
    if O::IS_EXACT {
        return ScatterReduce { values, indices, operation, destination, skips_on_purpose: false }
            .run(executor);
    }
    fixed_point::with_arithmetic(size_of::<T>(), values.len, |arithmetic| {
        ScatterSum { values, indices, destination, arithmetic }.run(executor)
    })
}
