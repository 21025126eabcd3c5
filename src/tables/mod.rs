//! Sorting a table by its columns.

mod column;
#[cfg(feature = "algorithms")]
mod keys;
#[cfg(feature = "algorithms")]
mod orderings;
#[cfg(feature = "algorithms")]
mod pivots;
#[cfg(feature = "algorithms")]
mod shortlist;
#[cfg(feature = "algorithms")]
mod strings;
#[cfg(feature = "algorithms")]
mod ties;

pub use column::Column;
#[cfg(feature = "algorithms")]
pub use orderings::{lexsort_groups, lexsort_top_k};

use crate::base::{
    Arguments, BoundOrder, Engine, Error, Executor, Index, Result, SliceMut, scalar_of,
};
use crate::sort::{Job, check_column_count};

/// Writes to `permutation` the row numbers that sort a table by `columns`, the most significant
/// first (NumPy's `lexsort` takes them last first). Equal rows keep their order.
///
/// The columns stay as they are; reorder any of them with [`gather`](crate::gather).
///
/// ```
/// use thrustle::{Column, Host, lexsort};
///
/// let (city, price) = ([2u8, 1, 2, 1], [0.5f32, 0.25, 0.75, 1.0]);
/// let mut rows = [0u32; 4];
/// lexsort(&mut Host::new(), &[Column::new(&city), Column::new(&price).descending()], &mut rows)?;
/// assert_eq!(rows, [3, 1, 2, 0]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If a column's length is not that of `permutation`, or there are more than 4,096 columns. With strings
/// it must wait, so inside [`Gpu::enqueue`](crate::Gpu::enqueue) it is an error.
pub fn lexsort<E: Executor>(
    executor: &mut E,
    columns: &[Column<'_, E>],
    permutation: &mut (impl SliceMut<Executor = E, Item: Index> + ?Sized),
) -> Result<()> {
    let mut table = Table::checked(columns, permutation.len())?;
    let Some(plain) = columns.iter().map(|column| column.erased.plain()).collect() else {
        #[cfg(feature = "algorithms")]
        return orderings::sort_all(executor, table, permutation);
        #[cfg(not(feature = "algorithms"))]
        unreachable!("no other column can be made");
    };
    let job = Job {
        len: table.len,
        order: BoundOrder::Columns(plain),
        segments: None,
        row: None,
        engine: Engine::Auto,
    };
    let index = scalar_of(permutation);
    // SAFETY: the columns are borrowed, and `permutation` exclusively.
    unsafe { job.rank(executor, &mut table.arguments, permutation.erased_mut().current, index) }
}

/// Columns of one length, and their memory.
struct Table<'a, E> {
    #[cfg_attr(not(feature = "algorithms"), allow(dead_code))]
    columns: &'a [Column<'a, E>],
    len: usize,
    arguments: Arguments,
}

impl<'a, E> Table<'a, E> {
    fn checked(columns: &'a [Column<'a, E>], len_without_columns: usize) -> Result<Self> {
        check_column_count("the number of columns", columns.len())?;
        let len = columns.first().map_or(len_without_columns, |first| first.erased.len);
        let mut arguments = Arguments::default();
        for erased in columns.iter().map(|column| &column.erased) {
            Error::check_len("columns", erased.len, len)?;
            erased.list(&mut arguments)?;
        }
        Ok(Self { columns, len, arguments })
    }
}
