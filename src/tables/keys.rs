//! Turns columns into words that ascend as unsigned integers.

use super::column::{Bitmap, ColumnData, Erased, view_or_empty};
use super::strings::Strings;
use crate::base::{Result, ScalarKind, Span};
use crate::executor::Executor;
use crate::generic::Temporary;
use crate::request::Nans;
use crate::{Source, device_fn, fill, transform_binary_in_place};
use std::collections::HashSet;

/// What one stage of a table's sort orders by: a column of strings, or up to 64 bits of other
/// columns.
pub(super) enum Key<'a, E: Executor> {
    Packed(PackedKey),
    Strings(Strings<'a, E>),
}

/// All the keys or, while measuring, one of each kind and width. Keys that are alike in those need
/// the same scratch and kernels.
pub(super) fn keys_to_run<'k, 'a, E: Executor>(
    executor: &E,
    keys: &'k [Key<'a, E>],
) -> Vec<&'k Key<'a, E>> {
    let mut widths = HashSet::new();
    let width =
        |key: &Key<'_, E>| if let Key::Packed(word) = key { Some(word.bits()) } else { None };
    keys.iter().filter(|key| !executor.is_measuring() || widths.insert(width(key))).collect()
}

/// Turns columns into keys, the most significant first. Fails if a string column's offsets are
/// invalid.
///
/// # Safety
/// The columns' memory must be the executor's, and be borrowed for `'a`.
pub(super) unsafe fn keys_of<'a, E: Executor>(
    executor: &mut E,
    columns: impl Iterator<Item = &'a Erased>,
) -> Result<Vec<Key<'a, E>>> {
    let mut keys = Vec::new();
    for column in columns {
        if let ColumnData::Strings { offsets, scalar, bytes } = column.values {
            // SAFETY: this function's condition.
            keys.push(Key::Strings(unsafe {
                Strings::new(executor, column, offsets, scalar, bytes)
            }?));
        }
        for part in parts_of(column) {
            match keys.last_mut() {
                Some(Key::Packed(word)) if word.bits() + part.bits <= u64::BITS => {
                    word.0.push(part)
                }
                _ => keys.push(Key::Packed(PackedKey(vec![part]))),
            }
        }
    }
    Ok(keys)
}

/// Numbers and booleans packed into one word of up to 64 bits, the most significant first.
pub(super) struct PackedKey(Vec<Part>);

/// One field of a packed key. With `items` viewed as integers of `bits` bits, row `i` is at index
/// `first + i * pitch`.
#[derive(Clone, Copy)]
struct Part {
    items: Span,
    bits: u32,
    first: usize,
    pitch: usize,
    is_signed: bool,
    /// The bits of infinity, if this is a float.
    infinity: Option<u64>,
    descending: bool,
    nans: Nans,
    /// Null rows get the field 0, so that they tie.
    validity: Option<Bitmap>,
}

/// A column's fields: its validity bit if it has nulls, then its value, in two halves if that has
/// 128 bits. A column of strings has none.
fn parts_of(column: &Erased) -> impl Iterator<Item = Part> {
    let &Erased { descending, nans, validity, .. } = column;
    let of_bits = |Bitmap { bytes, first_bit }, descending, validity| Part {
        items: bytes,
        bits: 1,
        first: first_bit,
        pitch: 1,
        is_signed: false,
        infinity: None,
        descending,
        nans,
        validity,
    };
    let presence = validity.map(|bitmap| of_bits(bitmap, !column.nulls_first, None));
    let parts = match column.values {
        ColumnData::Strings { .. } => [None; 3],
        ColumnData::Bools(bitmap) => [presence, Some(of_bits(bitmap, descending, validity)), None],
        ColumnData::Numbers { items, scalar, pitch } => {
            let halves = scalar.bytes.div_ceil(size_of::<u64>());
            let high = Part {
                items,
                bits: scalar.bits().min(u64::BITS),
                first: halves - 1,
                pitch: pitch * halves,
                is_signed: scalar.kind != ScalarKind::Unsigned,
                infinity: scalar.infinity(),
                descending,
                nans,
                validity,
            };
            [
                presence,
                Some(high),
                (halves == 2).then_some(Part { first: 0, is_signed: false, ..high }),
            ]
        }
    };
    parts.into_iter().flatten()
}

impl PackedKey {
    pub(super) fn bits(&self) -> u32 {
        self.0.iter().map(|part| part.bits).sum()
    }

    /// Writes the word of each of `rows`.
    pub(super) fn write<E: Executor>(
        &self,
        executor: &mut E,
        rows: &impl Source<E, Value = u32>,
        mut words: Temporary<E, u64>,
    ) -> Result<()> {
        fill(executor, &mut words, 0)?;
        self.0.iter().try_for_each(|part| part.append(executor, rows, words))
    }
}

impl Part {
    /// Shifts each word left, and puts this field in its low bits. The type is run-time data, so
    /// that a GPU compiles one kernel for all types.
    fn append<E: Executor>(
        self,
        executor: &mut E,
        rows: &impl Source<E, Value = u32>,
        mut words: Temporary<E, u64>,
    ) -> Result<()> {
        let Self { items, bits, first, pitch, .. } = self;
        let of = |size| (bits.next_multiple_of(8) == size).then_some(items);
        // SAFETY: a key borrows its columns, and only the view of the items' own type is non-empty.
        let (bytes, shorts, ints, longs, validity) = unsafe {
            (
                view_or_empty::<E, u8>(of(8), items.home),
                view_or_empty::<E, u16>(of(16), items.home),
                view_or_empty::<E, u32>(of(32), items.home),
                view_or_empty::<E, u64>(of(64), items.home),
                view_or_empty::<E, u8>(self.validity.map(|it| it.bytes), items.home),
            )
        };
        let (all, sign) = (u64::MAX >> (u64::BITS - bits), u64::from(self.is_signed) << (bits - 1));
        let (is_float, flip) = (self.infinity.is_some(), if self.descending { all } else { 0 });
        let nan_threshold = self.infinity.filter(|_| self.nans != Nans::BySign).unwrap_or(u64::MAX);
        let placed_nan = if self.nans == Nans::First { 0 } else { all };
        let (has_nulls, first_bit) =
            (self.validity.is_some(), self.validity.map_or(0, |it| it.first_bit));
        let append = device_fn!([bytes, shorts, ints, longs, validity] |word: &u64, row: &u32| {
            let (at, bit) = (first + *row as usize * pitch, first_bit + *row as usize);
            let raw = match bits {
                1 => ((bytes[at / 8] >> (at % 8)) & 1) as u64,
                8 => bytes[at] as u64,
                16 => shorts[at] as u64,
                32 => ints[at] as u64,
                _ => longs[at],
            };
            // A negative float maps to `sign - magnitude`, so that -0.0 equals +0.0.
            let magnitude = raw & !sign;
            let ascending = if is_float && raw & sign != 0 { sign - magnitude } else { raw ^ sign };
            let ordered = if magnitude > nan_threshold { placed_nan } else { ascending ^ flip };
            let is_null = has_nulls && (validity[bit / 8] >> (bit % 8)) & 1 == 0;
            word << bits | if is_null { 0 } else { ordered }
        });
        transform_binary_in_place(executor, &mut words, rows, &append)
    }
}
