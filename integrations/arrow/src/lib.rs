//! Sorts [Arrow](https://docs.rs/arrow) arrays and record batches with [`thrustle`], on a GPU or on all
//! cores. The calls are those of `arrow_ord::sort`, with an executor first, and are also stable.
//!
//! ```
//! use arrow_array::StringArray;
//! use thrustle::Host; // or `Gpu`
//!
//! let names = StringArray::from(vec![Some("pear"), None, Some("fig")]);
//! let rows = thrustle_arrow::sort_to_indices(&mut Host::new(), &names, None, None)?;
//! assert_eq!(rows.values(), &[1, 2, 0]);
//! # Ok::<(), arrow_schema::ArrowError>(())
//! ```
//!
//! They take every type, nested to any depth, in the order of `arrow_ord::ord::make_comparator`. For floats
//! that is [`f64::total_cmp`]. A [`thrustle::Error`] comes inside [`ArrowError::ExternalError`].
//!
//! The options hold at every depth, so `nulls_first` also places a null inside a list or a struct.
//!
//! # What it costs
//!
//! On a `Gpu`, each call copies its sort columns there, and the row numbers back. To keep a table on a GPU between calls, use
//! [`thrustle::Column`], whose limit on rows holds here too.
//!
//! | Types | How they get to the executor |
//! |---|---|
//! | Integers, decimals of up to 128 bits, times, strings and binaries | `Host` reads them in place |
//! | Floats, booleans, binaries of fixed size | They are copied |
//! | String and binary views, 256-bit decimals, intervals of several fields | One core repacks them first |
//! | Structs | Each field is a sort column |
//! | Dictionaries, run-end encoding, unions | The values are sorted once, and rows go by their ranks |
//! | Lists of every kind, maps | The items are sorted once, and each row becomes a string of their ranks |
//!
//! All the values of a dictionary, a list or a union are sorted, even under a limit, and there can be up to 2^32 - 2 of them.
//! List views take up to 8 bytes for each item of each view, also where views overlap.

mod key;
mod nested;
mod part;

pub use arrow_ord::sort::SortColumn;
pub use arrow_schema::SortOptions;

use arrow_array::{Array, RecordBatch, UInt32Array};
use arrow_schema::ArrowError;
use key::Keys;
use thrustle::{Executor, lexsort, lexsort_top_k};

/// The positions of the values of `array` in sorted order, or the first `limit` of those.
///
/// # Errors
/// If the executor fails.
pub fn sort_to_indices(
    executor: &mut impl Executor,
    array: &dyn Array,
    options: Option<SortOptions>,
    limit: Option<usize>,
) -> Result<UInt32Array, ArrowError> {
    sort_rows(executor, &[(array, options.unwrap_or_default())], limit)
}

/// The row numbers that sort a table by `columns`, the most significant first, or the first `limit` of
/// those.
///
/// # Errors
/// As for [`sort_to_indices`], and if there are no columns, or they differ in length.
pub fn lexsort_to_indices(
    executor: &mut impl Executor,
    columns: &[SortColumn],
    limit: Option<usize>,
) -> Result<UInt32Array, ArrowError> {
    let columns =
        columns.iter().map(|column| (column.values.as_ref(), column.options.unwrap_or_default()));
    sort_rows(executor, &Vec::from_iter(columns), limit)
}

/// The rows of `batch`, or the first `limit`, sorted by the columns that `by` names. Only those go to the
/// executor.
///
/// ```
/// use arrow_array::record_batch;
/// use thrustle_arrow::{SortOptions, sort_batch};
///
/// let sales = record_batch!(("city", Utf8, ["Oslo", "Lima", "Oslo"]), ("cents", Int64, [5, 7, 9]))?;
/// let by = [("city", SortOptions::default()), ("cents", SortOptions::default().desc())];
/// let first = sort_batch(&mut thrustle::Host::new(), &sales, &by, Some(2))?;
/// assert_eq!(first, record_batch!(("city", Utf8, ["Lima", "Oslo"]), ("cents", Int64, [7, 9]))?);
/// # Ok::<(), arrow_schema::ArrowError>(())
/// ```
///
/// # Errors
/// As for [`lexsort_to_indices`], and if the batch has no column of such a name.
pub fn sort_batch(
    executor: &mut impl Executor,
    batch: &RecordBatch,
    by: &[(&str, SortOptions)],
    limit: Option<usize>,
) -> Result<RecordBatch, ArrowError> {
    let column =
        |&(name, options)| Ok((batch.column(batch.schema_ref().index_of(name)?).as_ref(), options));
    let columns: Vec<_> = by.iter().map(column).collect::<Result<_, ArrowError>>()?;
    arrow_select::take::take_record_batch(batch, &sort_rows(executor, &columns, limit)?)
}

fn sort_rows<E: Executor>(
    executor: &mut E,
    columns: &[(&dyn Array, SortOptions)],
    limit: Option<usize>,
) -> Result<UInt32Array, ArrowError> {
    let Some(len) = columns.first().map(|(array, _)| array.len()) else {
        return Err(ArrowError::InvalidArgumentError("there is no column to sort by".into()));
    };
    for (number, (array, _)) in columns.iter().enumerate() {
        if array.len() != len {
            let problem =
                format!("sort column {number} has {} rows, and the first has {len}", array.len());
            return Err(ArrowError::ComputeError(problem));
        }
    }
    let wanted = limit.map_or(len, |limit| limit.min(len));
    let mut sort = || {
        let mut keys = Keys::new(len);
        columns.iter().try_for_each(|&(array, options)| keys.add(executor, array, options))?;
        let mut rows = executor.zeros::<u32>(wanted)?;
        let columns = keys.columns();
        if wanted == len {
            lexsort(executor, &columns, &mut rows)?;
        } else {
            lexsort_top_k(executor, &columns, &mut rows, wanted)?;
        }
        executor.download(&rows)
    };
    sort().map(UInt32Array::from).map_err(|error| ArrowError::ExternalError(Box::new(error)))
}
