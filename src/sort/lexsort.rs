//! Sorting by columns whose types are known only at run time.

use super::description::check_column_count;
use super::job::Job;
use crate::base::{
    self, Arguments, BoundOrder, Engine, Error, Executor, Index, RadixKey, Result, Scalar, Slice,
    SliceMut, Span,
};
use std::alloc::Layout;
use std::marker::PhantomData;

/// A column for [`lexsort`]: borrowed keys of any [`RadixKey`] type, with a direction and a place
/// for NaNs.
pub struct Column<'a, E> {
    column: base::Column,
    /// All the memory that the column steps over.
    memory: Span,
    borrow: PhantomData<fn() -> &'a E>,
}

impl<'a, E: Executor> Column<'a, E> {
    /// Every item of `keys`, ascending.
    pub fn new(keys: &'a (impl Slice<Executor = E, Item: RadixKey> + ?Sized)) -> Self {
        let memory = keys.erased();
        let column = base::Column::new(memory, 0, scalar_of(keys));
        Self { column, memory, borrow: PhantomData }
    }

    /// Items 0, `pitch`, 2 × `pitch` and so on of `keys`, ascending. For column `c` of a 2D array,
    /// pass its items from `c` on, and the items in a row, padding included.
    ///
    /// # Errors
    /// If `pitch` is 0, or longer than any array.
    pub fn pitched(
        keys: &'a (impl Slice<Executor = E, Item: RadixKey> + ?Sized),
        pitch: usize,
    ) -> Result<Self> {
        let mut pitched = Self::new(keys);
        let Span { item, len, .. } = pitched.memory;
        let row = Layout::from_size_align(item.size().saturating_mul(pitch), item.align());
        let Some(row) = row.ok().filter(|_| pitch > 0) else {
            return Err(Error::invalid("pitch", format!("it is {pitch}; pass the items in a row")));
        };
        pitched.column.array = Span { item: row, len: len.div_ceil(pitch), ..pitched.memory };
        Ok(pitched)
    }

    /// Largest first.
    #[must_use]
    pub fn descending(mut self) -> Self {
        self.column.descending = true;
        self
    }

    /// Makes all NaNs equal, and last in either direction.
    #[must_use]
    pub fn nans_last(self) -> Self {
        Self { column: self.column.with_nans_last(true), ..self }
    }
}

fn scalar_of<K: RadixKey>(_: &(impl Slice<Item = K> + ?Sized)) -> Scalar {
    K::SCALAR
}

impl<E> Clone for Column<'_, E> {
    fn clone(&self) -> Self {
        Self { column: self.column.clone(), ..*self }
    }
}

impl<E> std::fmt::Debug for Column<'_, E> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.column.fmt(formatter)
    }
}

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
/// If a column's length is not that of `permutation`, or there are more than 4,096 columns.
pub fn lexsort<E: Executor>(
    executor: &mut E,
    columns: &[Column<'_, E>],
    permutation: &mut (impl SliceMut<Executor = E, Item: Index> + ?Sized),
) -> Result<()> {
    check_column_count("the number of columns", columns.len())?;
    let len = columns.first().map_or(permutation.len(), |first| first.column.array.len);
    let mut arguments = Arguments::default();
    for Column { column, memory, .. } in columns {
        Error::check_len("columns", column.array.len, len)?;
        arguments.reads("columns", *memory);
    }
    let order = BoundOrder::Columns(columns.iter().map(|each| each.column.clone()).collect());
    let job = Job { len, order, segments: None, engine: Engine::Auto };
    let index = super::run::index_of::<E, _>(permutation);
    // SAFETY: the columns are borrowed, and `permutation` exclusively.
    unsafe { job.rank(executor, &mut arguments, permutation.erased_mut().current, index) }
}
