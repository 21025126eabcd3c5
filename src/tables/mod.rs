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

use crate::base::{Error, Index, Result};
use crate::executor::{Executor, SliceMut, scalar_of};
use crate::request::{Arguments, BoundOrder, Engine};
use crate::sort::{ErasedSort, Segments, check_column_count};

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
    sort_rows(executor, columns, permutation, None, None)
}

/// [`lexsort`] within each segment of the table's rows, which takes less time than a sort by the number of
/// the segment. Positions are in the whole table, and those in a gap map to themselves.
///
/// ```
/// use thrustle::{Column, Host, Segments, lexsort_segments};
///
/// let (mut host, mut rows) = (Host::new(), [0u32; 5]);
/// let (rank, score) = ([2u8, 1, 1, 1, 1], [0.5f32, 0.25, 0.75, 0.1, 0.2]);
/// let (columns, queries) = ([Column::new(&rank), Column::new(&score).descending()], [0u32, 3, 5]);
/// let queries = Segments::from_offsets(&mut host, &queries)?;
/// lexsort_segments(&mut host, &columns, &mut rows, queries)?;
/// assert_eq!(rows, [2, 1, 0, 4, 3]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// As for [`lexsort`], and if a column holds strings.
pub fn lexsort_segments<E: Executor>(
    executor: &mut E,
    columns: &[Column<'_, E>],
    permutation: &mut (impl SliceMut<Executor = E, Item: Index> + ?Sized),
    segments: Segments<'_>,
) -> Result<()> {
    sort_rows(executor, columns, permutation, Some(segments), None)
}

/// [`lexsort_segments`] for tensors: each of `columns` holds rows of `length` numbers, and positions count
/// from the start of their row, as with [`Sort::rows`](crate::Sort::rows).
///
/// ```
/// use thrustle::{Column, Host, lexsort_rows};
///
/// let (major, minor, mut order) = ([1, 0, 1, 7, 7, 7], [9.0, 5.0, 2.0, 3.0, 1.0, 2.0], [0i64; 6]);
/// lexsort_rows(&mut Host::new(), &[Column::new(&major), Column::new(&minor)], &mut order, 3)?;
/// assert_eq!(order, [1, 2, 0, 1, 2, 0]);
/// # thrustle::Result::Ok(())
/// ```
pub fn lexsort_rows<E: Executor>(
    executor: &mut E,
    columns: &[Column<'_, E>],
    permutation: &mut (impl SliceMut<Executor = E, Item: Index> + ?Sized),
    length: usize,
) -> Result<()> {
    sort_rows(executor, columns, permutation, Some(Segments::uniform(length)), Some(length))
}

/// `segments` and `row` are as in [`ErasedSort`].
fn sort_rows<E: Executor>(
    executor: &mut E,
    columns: &[Column<'_, E>],
    permutation: &mut (impl SliceMut<Executor = E, Item: Index> + ?Sized),
    segments: Option<Segments<'_>>,
    row: Option<usize>,
) -> Result<()> {
    let mut table = CheckedColumns::new(columns, permutation.len())?;
    let Some(plain) = columns.iter().map(|column| column.erased.plain()).collect() else {
        #[cfg(feature = "algorithms")]
        return orderings::sort_all(executor, table, permutation, segments, row);
        #[cfg(not(feature = "algorithms"))]
        unreachable!("no other column can be made");
    };
    let order = BoundOrder::Columns(plain);
    let sort = ErasedSort { len: table.len, order, segments, row, engine: Engine::Auto };
    let permutation = (permutation.erased_mut().current, scalar_of(permutation));
    // SAFETY: the columns are borrowed, and `permutation` exclusively.
    unsafe { sort.write(executor, &mut table.arguments, &[], Some(permutation)) }
}

/// Columns that are known to have one length, and the list of their memory.
struct CheckedColumns<'a, E> {
    #[cfg_attr(not(feature = "algorithms"), allow(dead_code))]
    columns: &'a [Column<'a, E>],
    len: usize,
    arguments: Arguments,
}

impl<'a, E> CheckedColumns<'a, E> {
    fn new(columns: &'a [Column<'a, E>], len_without_columns: usize) -> Result<Self> {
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
