//! [`Column`]: borrowed keys whose type is known only at run time.

use crate::base::{Error, RadixKey, Result, Scalar, Span};
use crate::executor::{Executor, Slice, scalar_of};
use crate::request::{self, Arguments, Nans};
use std::alloc::Layout;
use std::marker::PhantomData;

/// A column for [`lexsort`](crate::lexsort): borrowed keys, with a direction and a place for NaNs and
/// for nulls. Strings, booleans and validity have Arrow's layout, and need the feature `algorithms`.
///
/// With any of those three, and in `lexsort_top_k` and `lexsort_groups`, a table can have up to 2^32 - 2 rows. The
/// scratch is then up to about 60 bytes a row, however long the strings are. A GPU then also needs NVRTC, which
/// compiles about a dozen kernels at the first call.
pub struct Column<'a, E> {
    pub(super) erased: Erased,
    borrow: PhantomData<fn() -> &'a E>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "algorithms"), expect(dead_code))]
pub(super) struct Erased {
    pub(super) len: usize,
    pub(super) values: ColumnData,
    pub(super) descending: bool,
    pub(super) nans: Nans,
    pub(super) validity: Option<Bitmap>,
    pub(super) nulls_first: bool,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "algorithms"), expect(dead_code))]
pub(super) enum ColumnData {
    /// Every `pitch`-th of the items.
    Numbers {
        items: Span,
        scalar: Scalar,
        pitch: usize,
    },
    Bools(Bitmap),
    Strings {
        offsets: Span,
        scalar: Scalar,
        bytes: Span,
    },
}

/// Arrow's layout: bit 0 is the least significant of the first byte.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bitmap {
    pub(super) bytes: Span,
    pub(super) first_bit: usize,
}

impl<'a, E: Executor> Column<'a, E> {
    fn from_data(len: usize, values: ColumnData) -> Self {
        let erased = Erased {
            len,
            values,
            descending: false,
            nans: Nans::BySign,
            validity: None,
            nulls_first: false,
        };
        Self { erased, borrow: PhantomData }
    }

    /// Every item of `keys`, ascending.
    pub fn new(keys: &'a (impl Slice<Executor = E, Item: RadixKey> + ?Sized)) -> Self {
        let values =
            ColumnData::Numbers { items: keys.erased(), scalar: scalar_of(keys), pitch: 1 };
        Self::from_data(keys.len(), values)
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
        let (items, scalar) = (keys.erased(), scalar_of(keys));
        if row_of(items, pitch).is_none() || pitch == 0 {
            return Err(Error::invalid("pitch", format!("it is {pitch}; pass the items in a row")));
        }
        Ok(Self::from_data(items.len.div_ceil(pitch), ColumnData::Numbers { items, scalar, pitch }))
    }

    /// Largest first.
    #[must_use]
    pub fn descending(mut self) -> Self {
        self.erased.descending = true;
        self
    }

    /// Makes all NaNs equal, and last in either direction.
    #[must_use]
    pub fn nans_last(mut self) -> Self {
        self.erased.nans = Nans::Last;
        self
    }

    /// Makes all NaNs equal, and first in either direction.
    #[must_use]
    pub fn nans_first(mut self) -> Self {
        self.erased.nans = Nans::First;
        self
    }
}

#[cfg(feature = "algorithms")]
impl<'a, E: Executor> Column<'a, E> {
    /// Row `i` is `bytes[offsets[i]..offsets[i + 1]]`. They ascend by their bytes, with a prefix before
    /// what extends it; for UTF-8, that is the order of the code points.
    ///
    /// A call fails if an offset is negative, below the one before it, or past `bytes`.
    ///
    /// ```
    /// use thrustle::{Column, Host, lexsort};
    ///
    /// let (names, mut rows) = (Column::strings(&[0, 4, 4, 7], b"pearpea"), [0u32; 3]);
    /// lexsort(&mut Host::new(), &[names], &mut rows)?;
    /// assert_eq!(rows, [1, 2, 0]);
    /// # thrustle::Result::Ok(())
    /// ```
    pub fn strings(
        offsets: &'a (impl Slice<Executor = E, Item: crate::Index> + ?Sized),
        bytes: &'a (impl Slice<Executor = E, Item = u8> + ?Sized),
    ) -> Self {
        let values = ColumnData::Strings {
            offsets: offsets.erased(),
            scalar: scalar_of(offsets),
            bytes: bytes.erased(),
        };
        Self::from_data(offsets.len().saturating_sub(1), values)
    }

    /// Each row is one of the `bits` of `bitmap`, false first. Bit 0 is the first byte's least significant.
    ///
    /// A call fails if `bitmap` is too short.
    pub fn bools(
        bitmap: &'a (impl Slice<Executor = E, Item = u8> + ?Sized),
        bits: std::ops::Range<usize>,
    ) -> Self {
        let bitmap = Bitmap { bytes: bitmap.erased(), first_bit: bits.start };
        Self::from_data(bits.len(), ColumnData::Bools(bitmap))
    }

    /// Makes row `i` null unless bit `first_bit + i` of `bitmap` is set. Nulls are equal whatever their
    /// values hold, and are last in either direction.
    ///
    /// A call fails if `bitmap` is too short.
    ///
    /// ```
    /// use thrustle::{Column, Host, lexsort};
    ///
    /// let (ages, mut rows) = (Column::new(&[40, 0, 30]).validity(&[0b101], 0), [0u32; 3]);
    /// lexsort(&mut Host::new(), &[ages], &mut rows)?;
    /// assert_eq!(rows, [2, 0, 1]);
    /// # thrustle::Result::Ok(())
    /// ```
    #[must_use]
    pub fn validity(
        mut self,
        bitmap: &'a (impl Slice<Executor = E, Item = u8> + ?Sized),
        first_bit: usize,
    ) -> Self {
        self.erased.validity = Some(Bitmap { bytes: bitmap.erased(), first_bit });
        self
    }

    /// Puts nulls first, in either direction.
    #[must_use]
    pub fn nulls_first(mut self) -> Self {
        self.erased.nulls_first = true;
        self
    }
}

/// Views `memory` as `T`s, for a `device_fn!` table. `None` gives an empty view.
///
/// # Safety
/// The memory must be borrowed for `'a`, and be aligned for a `T`.
#[cfg(feature = "algorithms")]
pub(super) unsafe fn view_or_empty<'a, E: Executor, T: crate::Element>(
    memory: Option<Span>,
    home: crate::base::Home,
) -> E::Slice<'a, T> {
    let (pointer, bytes) = memory
        .map_or((std::ptr::dangling(), 0), |it| (it.pointer.cast::<T>().cast_const(), it.bytes()));
    // SAFETY: this function's condition, and any bits are a `T`.
    unsafe { crate::executor::View::from_span(Span::new(pointer, bytes / size_of::<T>(), home)) }
}

fn row_of(items: Span, pitch: usize) -> Option<Layout> {
    Layout::from_size_align(items.item.size().saturating_mul(pitch), items.item.align()).ok()
}

impl Erased {
    /// The column in the form that the sorts read directly, if it holds numbers and has no nulls.
    pub(super) fn plain(&self) -> Option<request::Column> {
        let (ColumnData::Numbers { items, scalar, pitch }, None) = (self.values, self.validity)
        else {
            return None;
        };
        let array = Span { item: row_of(items, pitch)?, len: self.len, ..items };
        let column = request::Column::new(array, 0, scalar).with_nans(self.nans);
        Some(request::Column { descending: self.descending, ..column })
    }

    /// Lists its memory, and refuses a bitmap that is too short.
    pub(super) fn list(&self, arguments: &mut Arguments) -> Result<()> {
        match self.values {
            ColumnData::Numbers { items, .. } => _ = arguments.reads("columns", items),
            ColumnData::Bools(bitmap) => bitmap.list(self.len, arguments)?,
            ColumnData::Strings { offsets, bytes, .. } => {
                _ = arguments.reads("offsets", offsets).reads("bytes", bytes)
            }
        }
        self.validity.map_or(Ok(()), |bitmap| bitmap.list(self.len, arguments))
    }
}

impl Bitmap {
    fn list(self, len: usize, arguments: &mut Arguments) -> Result<()> {
        let needed = self.first_bit.saturating_add(len).div_ceil(8);
        arguments.reads("bitmap", self.bytes);
        Error::check_len("bitmap", self.bytes.len.min(needed), needed)
    }
}

impl<E> Clone for Column<'_, E> {
    fn clone(&self) -> Self {
        Self { erased: self.erased, borrow: PhantomData }
    }
}

impl<E> std::fmt::Debug for Column<'_, E> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.erased.fmt(formatter)
    }
}
