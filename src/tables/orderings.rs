//! The table sorts that are composed of other algorithms: top-k, groups, and strings or nulls.

use super::column::ColumnData;
use super::keys::{Key, keys_of};
use super::ties::{NO_POSITION, Ties, copy_positions};
use super::{CheckedColumns, Column};
use crate::base::{Error, HasScalar, Index, Result, Span};
use crate::executor::{Executor, SliceMut, Temporaries, with_temporaries};
use crate::generic::Temporary;
use crate::request::{self, BoundOrder, Engine, room, unless_measuring};
use crate::sort::{ErasedSort, Segments};
use crate::{copy, fill, lazy};

/// Writes the first `k` row numbers of [`lexsort`](crate::lexsort), or all if there are fewer, without sorting the rest:
/// `ORDER BY .. LIMIT k`.
///
/// ```
/// use thrustle::{Column, Host, lexsort_top_k};
///
/// let (points, names) = ([7, 9, 3, 9], Column::strings(&[0, 2, 5, 7, 9], b"AlZoeCyBo"));
/// let mut winners = [0u32; 2];
/// lexsort_top_k(&mut Host::new(), &[Column::new(&points).descending(), names], &mut winners, 2)?;
/// assert_eq!(winners, [3, 1]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// If `rows` is too short, or the columns differ in length. It must wait, so inside
/// [`Gpu::enqueue`](crate::Gpu::enqueue) it is an error.
pub fn lexsort_top_k<E: Executor, I: Index>(
    executor: &mut E,
    columns: &[Column<'_, E>],
    rows: &mut (impl SliceMut<Executor = E, Item = I> + ?Sized),
    k: usize,
) -> Result<()> {
    let table = CheckedColumns::new(columns, k)?;
    let len = table.len;
    let (k, outputs) = (k.min(len), [("rows", room("rows", rows.erased(), k.min(len))?)]);
    with_keys::<E, I, _>(executor, table, &outputs, &mut |executor, temporaries, keys| {
        if k == 0 {
            return Ok(());
        }
        let ties = Ties::sorted(executor, temporaries, keys, len, k)?;
        copy(executor, &lazy::as_indices(ties.order.part(..k)), rows)
    })
}

/// [`lexsort`](crate::lexsort), which also finds the groups of equal rows: `GROUP BY`. It returns their number, and group
/// `i` is `permutation[offsets[i]..offsets[i + 1]]`. Nulls are equal to each other.
///
/// ```
/// use thrustle::{Column, Host, Segments, Slice, Sum, lazy, lexsort_groups, reduce_segments};
///
/// let (mut host, mut rows, mut offsets) = (Host::new(), [0u32; 3], [0; 4]);
/// let (fruit, sold, mut totals) = (Column::strings(&[0, 3, 7, 10], b"figplumfig"), [5, 2, 1], [0; 2]);
/// let count = lexsort_groups(&mut host, &[fruit], &mut rows, &mut offsets)?;
/// let used = offsets.slice(..=count);
/// let groups = Segments::from_offsets(&mut host, &used)?;
/// reduce_segments(&mut host, &lazy::gather(&rows, &sold), &mut totals, groups, 0, Sum)?;
/// assert_eq!(totals, [6, 2]);
/// # thrustle::Result::Ok(())
/// ```
///
/// # Errors
/// As for [`lexsort`](crate::lexsort), and if `offsets` has no room for one more than the groups.
pub fn lexsort_groups<E: Executor, I: Index>(
    executor: &mut E,
    columns: &[Column<'_, E>],
    permutation: &mut (impl SliceMut<Executor = E, Item = I> + ?Sized),
    offsets: &mut (impl SliceMut<Executor = E, Item = I> + ?Sized),
) -> Result<usize> {
    let table = CheckedColumns::new(columns, permutation.len())?;
    let len = table.len;
    Error::check_len("permutation", permutation.len(), len)?;
    I::SCALAR.check_holds_positions(len.saturating_add(1))?;
    room("offsets", offsets.erased(), 1)?;
    let outputs = [("permutation", permutation.erased()), ("offsets", offsets.erased())];
    with_keys::<E, I, _>(executor, table, &outputs, &mut |executor, temporaries, keys| {
        if len == 0 {
            return fill(executor, &mut offsets.slice_mut(..1), I::zeroed()).map(|()| 0);
        }
        let ties = Ties::sorted(executor, temporaries, keys, len, len)?;
        let mut found = Temporary::new(temporaries, len + 1);
        let count = copy_positions(executor, &ties.group_offsets(), &mut found)?;
        let count = unless_measuring(executor, count, offsets.len().min(len + 1));
        room("offsets", offsets.erased(), count)?;
        copy(executor, &lazy::as_indices(found.part(..count)), offsets)?;
        copy(executor, &lazy::as_indices(ties.order), permutation).map(|()| count - 1)
    })
}

/// [`lexsort`](crate::lexsort) where some column has strings, booleans or nulls.
pub(super) fn sort_all<E: Executor, I: Index>(
    executor: &mut E,
    mut table: CheckedColumns<'_, E>,
    permutation: &mut (impl SliceMut<Executor = E, Item = I> + ?Sized),
    segments: Option<Segments<'_>>,
    row: Option<usize>,
) -> Result<()> {
    if let Some(segments) = segments {
        let mut data = table.columns.iter().map(|column| column.erased.values);
        if data.any(|values| matches!(values, ColumnData::Strings { .. })) {
            let problem = "strings cannot be sorted in segments; pass `lexsort` the segments' numbers as \
                           a first column";
            return Err(Error::invalid("columns", problem));
        }
        segments.checked(executor, table.len)?.add_to(&mut table.arguments);
    }
    let (len, outputs) = (table.len, [("permutation", permutation.erased())]);
    Error::check_len("permutation", permutation.len(), len)?;
    with_keys::<E, I, _>(executor, table, &outputs, &mut |executor, temporaries, keys| {
        if len == 0 {
            return Ok(());
        }
        let packed =
            keys.iter().map(|key| if let Key::Packed(word) = key { Some(word) } else { None });
        let Some(words) = packed.collect::<Option<Vec<_>>>() else {
            let ties = Ties::sorted(executor, temporaries, keys, len, len)?;
            return copy(executor, &lazy::as_indices(ties.order), permutation);
        };
        // Without strings no step depends on the data, so the call can be queued.
        let written = words.into_iter().map(|word| {
            let array = Temporary::new(temporaries, len);
            word.write(executor, &lazy::counting(0..len as u32), array)?;
            let column = request::Column::new(array.span(), 0, u64::SCALAR);
            Ok(request::Column { bits: 0..word.bits(), ..column })
        });
        let order = BoundOrder::Columns(written.collect::<Result<_>>()?);
        let sort = ErasedSort { len, order, segments, row, engine: Engine::Auto };
        let permutation = Some((permutation.erased_mut().current, I::SCALAR));
        // SAFETY: the words are temporaries, and the permutation is borrowed exclusively.
        unsafe { sort.write(executor, &mut Default::default(), &[], permutation) }
    })
}

type Calls<'c, E, R> = &'c mut dyn FnMut(&mut E, &mut Temporaries, &[Key<'_, E>]) -> Result<R>;

/// Checks the outputs, and that `I` can number the rows. Then runs `calls` in `with_temporaries`,
/// on the columns' keys.
fn with_keys<E: Executor, I: Index, R>(
    executor: &mut E,
    CheckedColumns { columns, len, mut arguments }: CheckedColumns<'_, E>,
    outputs: &[(&'static str, Span)],
    calls: Calls<'_, E, R>,
) -> Result<R> {
    Error::check_limit(
        "the number of rows",
        len,
        NO_POSITION as usize - 1,
        "sort fewer at a time",
    )?;
    I::SCALAR.check_holds_positions(len)?;
    outputs.iter().for_each(|&(name, output)| _ = arguments.writes(name, output));
    arguments.check(executor)?;
    // SAFETY: the columns are borrowed, and checked to be the executor's.
    let keys = unsafe { keys_of(executor, columns.iter().map(|column| &column.erased)) }?;
    with_temporaries(executor, &mut arguments, &mut |executor, temporaries| {
        calls(executor, temporaries, &keys)
    })
}
