//! [`Sort`]: an order, described once and run many times.

use super::field::Place;
use super::key::{ComputedKey, TypedKey};
use super::{Field, Segments, SortKey};
use crate::base::{Element, Error, RadixKey, Result, Scalar, Span, Unsigned};
use crate::device_fn::DeviceFn;
use crate::host::TypedComparator;
use crate::request::{BoundOrder, Column, Comparator, Engine, Function, Nans, Ordering};
use std::alloc::Layout;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

/// More than the widest table of any common database.
const MAX_COLUMNS: usize = 4096;

pub(crate) fn check_column_count(argument: &'static str, count: usize) -> Result<()> {
    let remedy = "sort by the less significant ones first, in calls of their own";
    Error::check_limit(argument, count, MAX_COLUMNS, remedy)
}

/// A reusable description of a sort of keys of type `K`.
///
/// Every sort is stable, descending ones too, and gives the same bits on every executor. Floats
/// ascend as in CUB: -0.0 equals +0.0, negative NaNs come first and positive NaNs last.
///
/// ```
/// use thrustle::{Host, Segments, Sort};
///
/// let order = Sort::descending().segments(Segments::uniform(3));
/// let mut keys = [1u32, 3, 2, 5, 6];
/// order.keys(&mut Host::new(), &mut keys)?;
/// assert_eq!(keys, [3, 2, 1, 6, 5]);
/// # thrustle::Result::Ok(())
/// ```
#[derive(Clone)]
#[must_use = "a `Sort` does nothing until `keys`, `pairs` or `indices` runs it"]
pub struct Sort<'a, K> {
    rule: Rule<'a>,
    bits: Option<Range<u32>>,
    nans: Nans,
    pub(crate) segments: Option<Segments<'a>>,
    /// The length of the segments, if they are [`rows`](Self::rows).
    pub(crate) row: Option<usize>,
    pub(crate) engine: Engine,
    key: PhantomData<fn(&K)>,
}

#[derive(Clone)]
enum Rule<'a> {
    Whole { scalar: Scalar, descending: bool },
    Fields(Arc<[Place]>),
    Key { key: Arc<dyn ComputedKey + 'a>, descending: bool },
    Comparator(Arc<dyn Comparator + 'a>),
}

impl<'a, K: Copy> Sort<'a, K> {
    fn new(rule: Rule<'a>) -> Self {
        Self {
            rule,
            bits: None,
            nans: Nans::BySign,
            segments: None,
            row: None,
            engine: Engine::Auto,
            key: PhantomData,
        }
    }

    /// Smallest first, by radix sort.
    pub fn ascending() -> Self
    where
        K: RadixKey,
    {
        Self::new(Rule::Whole { scalar: K::SCALAR, descending: false })
    }

    /// Largest first, by radix sort. Equal keys still keep their order.
    pub fn descending() -> Self
    where
        K: RadixKey,
    {
        Self::new(Rule::Whole { scalar: K::SCALAR, descending: true })
    }

    /// By fields of a record, the most significant first, by radix sort. The list is run-time
    /// data, of up to 4,096 fields; with none, all records are equal.
    ///
    /// ```
    /// use thrustle::{Host, Sort, field};
    ///
    /// let mut rows = [[2, 10], [1, 10], [2, 30]];
    /// let order = Sort::by_fields([field!([i32; 2], [0]), field!([i32; 2], [1]).descending()]);
    /// order.keys(&mut Host::new(), &mut rows)?;
    /// assert_eq!(rows, [[1, 10], [2, 30], [2, 10]]);
    /// # thrustle::Result::Ok(())
    /// ```
    pub fn by_fields(fields: impl IntoIterator<Item = Field<K>>) -> Self
    where
        K: Element,
    {
        Self::new(Rule::Fields(fields.into_iter().map(|field| field.place).collect()))
    }

    /// By a number, or a tuple of numbers, that a function computes from each key. It is computed
    /// once, and sorted by radix.
    ///
    /// On a GPU, the first use compiles a kernel with NVRTC.
    ///
    /// ```
    /// use thrustle::{Host, Sort, device_fn};
    ///
    /// let mut keys = [19u32, 21, 11];
    /// Sort::by_key(device_fn!(|key: &u32| (key % 10, key / 10))).keys(&mut Host::new(), &mut keys)?;
    /// assert_eq!(keys, [11, 21, 19]);
    /// # thrustle::Result::Ok(())
    /// ```
    pub fn by_key<R: SortKey + 'a>(key: DeviceFn<impl Fn(&K) -> R + Send + Sync + 'a>) -> Self
    where
        K: 'a,
    {
        Self::new(Rule::Key { key: Arc::new(TypedKey::new(key)), descending: false })
    }

    /// [`by_key`](Self::by_key), with the largest first. Equal keys still keep their order.
    pub fn by_key_descending<R: SortKey + 'a>(
        key: DeviceFn<impl Fn(&K) -> R + Send + Sync + 'a>,
    ) -> Self
    where
        K: 'a,
    {
        Self::new(Rule::Key { key: Arc::new(TypedKey::new(key)), descending: true })
    }

    /// By a comparator, which says whether its first argument goes before its second.
    ///
    /// **A comparator is always a merge sort**, even `a < b`, and takes two to three times as long as
    /// a radix sort. Where the order is that of a key or of some fields, say so instead:
    /// [`ascending`](Self::ascending), [`descending`](Self::descending),
    /// [`by_fields`](Self::by_fields) or [`by_key`](Self::by_key).
    ///
    /// On a GPU, the first use compiles a kernel with NVRTC. A comparator that is no strict weak
    /// order gives some permutation, with each pair intact.
    ///
    /// ```
    /// use thrustle::{Host, Sort, device_fn};
    ///
    /// let mut keys = [19u32, 21, 11];
    /// let by_last_digit = Sort::by(device_fn!(|a: &u32, b: &u32| a % 10 < b % 10));
    /// by_last_digit.keys(&mut Host::new(), &mut keys)?;
    /// assert_eq!(keys, [21, 11, 19]);
    /// # thrustle::Result::Ok(())
    /// ```
    pub fn by(less: DeviceFn<impl Fn(&K, &K) -> bool + Send + Sync + 'a>) -> Self
    where
        K: 'a,
    {
        Self::new(Rule::Comparator(Arc::new(TypedComparator::new(less))))
    }

    /// Looks only at these bits of each key, bit 0 being the least significant. In a search, the
    /// needles are masked too.
    ///
    /// A call fails if the range is reversed or ends past the key, or if the order is not
    /// [`ascending`](Self::ascending) or [`descending`](Self::descending).
    pub fn bits(self, range: Range<u32>) -> Self
    where
        K: Unsigned,
    {
        Self { bits: Some(range), ..self }
    }

    /// Makes all NaNs equal, and last in either direction, as NumPy does. With a comparator, a
    /// call fails.
    pub fn nans_last(self) -> Self {
        Self { nans: Nans::Last, ..self }
    }

    /// Makes all NaNs equal, and first in either direction. PyTorch takes a NaN for the greatest number:
    /// its ascending sort is [`nans_last`](Self::nans_last), and its descending one is this. Of the two,
    /// the later call counts. With a comparator, a call fails.
    ///
    /// ```
    /// use thrustle::{Host, Sort};
    ///
    /// let (keys, mut order) = ([1.0, -f32::NAN, 2.0, f32::NAN], [0u32; 4]);
    /// Sort::descending().nans_first().indices(&mut Host::new(), &keys, &mut order)?;
    /// assert_eq!(order, [1, 3, 2, 0]);
    /// # thrustle::Result::Ok(())
    /// ```
    pub fn nans_first(self) -> Self {
        Self { nans: Nans::First, ..self }
    }

    /// Sorts each segment by itself. Items in no segment stay where they are.
    pub fn segments(self, segments: Segments<'a>) -> Self {
        Self { segments: Some(segments), row: None, ..self }
    }

    /// Like [`segments`](Self::segments) with [`Segments::uniform`], but the positions that
    /// [`indices`](Self::indices), `top_k` and the searches in segments write count from the start of
    /// their row, as a tensor's do.
    ///
    /// ```
    /// use thrustle::{Host, Sort};
    ///
    /// let mut columns = [0u32; 6];
    /// Sort::ascending().rows(3).indices(&mut Host::new(), &[5, 4, 6, 3, 2, 1], &mut columns)?;
    /// assert_eq!(columns, [1, 0, 2, 2, 1, 0]);
    /// # thrustle::Result::Ok(())
    /// ```
    pub fn rows(self, length: usize) -> Self {
        Self { row: Some(length), ..self.segments(Segments::uniform(length)) }
    }

    /// Not part of the API: `thrustle-mpi`, which pins this version, refuses segments with it.
    #[doc(hidden)]
    pub fn has_segments(&self) -> bool {
        self.segments.is_some()
    }

    /// Not part of the API: `thrustle-mpi` refuses tables with it.
    #[doc(hidden)]
    pub fn has_tables(&self) -> bool {
        let program = match &self.rule {
            Rule::Whole { .. } | Rule::Fields(_) => return false,
            Rule::Key { key, .. } => key.function().map(|function| function.program),
            Rule::Comparator(less) => less.program(),
        };
        program.is_ok_and(|program| !program.tables().is_empty())
    }

    /// Chooses whose kernels run. The default is [`Engine::Auto`].
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The function whose results are sorted, if there is one.
    pub(super) fn key(&self) -> Result<Option<Function<'_>>> {
        if let Rule::Key { key, .. } = &self.rule { key.function().map(Some) } else { Ok(None) }
    }

    /// The order alone, with no particular keys and no segments.
    pub(crate) fn ordering(&self) -> Result<Ordering<'_>> {
        let key = self.key()?;
        let compared = key.map_or(Layout::new::<K>(), |key| key.result);
        Ok(Ordering { key, by: self.bind(Span::unplaced(0, compared))?, continues_runs: false })
    }

    /// Checks that the options are compatible, and binds the order to `keys`. With a key function,
    /// `keys` holds its results.
    pub(super) fn bind(&self, keys: Span) -> Result<BoundOrder<'_>> {
        match &self.rule {
            &Rule::Whole { scalar, descending } => {
                let bits = self.checked_bits(scalar)?;
                let column = self.column(keys, 0, scalar, descending);
                nan_option(column.nans).map_or(Ok(()), |option| self.refuse_cub(option))?;
                let counted = (!bits.is_empty()).then_some(Column { bits, ..column });
                Ok(BoundOrder::Columns(counted.into_iter().collect()))
            }
            Rule::Fields(places) => {
                self.refuse_bits_and_cub("fields")?;
                check_column_count("the number of fields", places.len())?;
                let column = |place: &Place| {
                    Ok(self.column(keys, place.offset()?, place.scalar, place.descending))
                };
                places.iter().map(column).collect::<Result<_>>().map(BoundOrder::Columns)
            }
            Rule::Key { key, descending } => {
                self.refuse_bits_and_cub("a computed key")?;
                let column = |&(offset, scalar)| self.column(keys, offset, scalar, *descending);
                Ok(BoundOrder::Columns(key.scalars().iter().map(column).collect()))
            }
            Rule::Comparator(less) => {
                self.refuse_bits_and_cub("a comparator")?;
                if let Some(option) = nan_option(self.nans) {
                    let problem = "a comparator places NaNs itself; test `is_nan()` in it instead";
                    return Err(Error::invalid(option, problem));
                }
                less.program()?;
                Ok(BoundOrder::Comparator(&**less, keys))
            }
        }
    }

    fn column(&self, array: Span, offset: usize, scalar: Scalar, descending: bool) -> Column {
        Column { descending, ..Column::new(array, offset, scalar) }.with_nans(self.nans)
    }

    fn checked_bits(&self, scalar: Scalar) -> Result<Range<u32>> {
        let width = scalar.bits();
        let bits = self.bits.clone().unwrap_or(0..width);
        if bits.start > bits.end || bits.end > width {
            let problem = format!("{bits:?} on {scalar} keys; pass a range within 0..{width}");
            return Err(Error::invalid("bits", problem));
        }
        Ok(bits)
    }

    fn refuse_bits_and_cub(&self, order: &str) -> Result<()> {
        if let Some(bits) = &self.bits {
            let problem = format!("{bits:?} with {order}; use `Sort::ascending` or `descending`");
            return Err(Error::invalid("bits", problem));
        }
        self.refuse_cub(order)
    }

    fn refuse_cub(&self, feature: &str) -> Result<()> {
        if self.engine == Engine::Cub {
            let problem = format!("`Engine::Cub` has no call for {feature}; use `Engine::Auto`");
            return Err(Error::invalid("engine", problem));
        }
        Ok(())
    }
}

/// The name of the method that selects `nans`, for errors.
fn nan_option(nans: Nans) -> Option<&'static str> {
    match nans {
        Nans::BySign => None,
        Nans::First => Some("nans_first"),
        Nans::Last => Some("nans_last"),
    }
}

impl<K> std::fmt::Debug for Sort<'_, K> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let order = match self.rule {
            Rule::Whole { descending: false, .. } => "ascending",
            Rule::Whole { descending: true, .. } => "descending",
            Rule::Fields(_) => "fields",
            Rule::Key { .. } => "computed key",
            Rule::Comparator(_) => "comparator",
        };
        formatter
            .debug_struct("Sort")
            .field("order", &order)
            .field("bits", &self.bits)
            .field("nans", &self.nans)
            .field("segments", &self.segments)
            .field("row", &self.row)
            .field("engine", &self.engine)
            .finish()
    }
}
