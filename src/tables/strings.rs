//! Reads a column of strings: as 64-bit sort keys called *words*, and to find where two differ.
//!
//! Words compare as their strings do. A word's top seven bytes are the string's bytes at some
//! depth, padded with zeros. Its low four bits are a *length code*: the number of bytes held plus
//! 1, or [`CONTINUES`]. So no string has the word 0 or `u64::MAX`, and nulls use those. A
//! descending column's words are inverted.

use super::column::{Erased, view_or_empty};
use crate::base::{Error, Result, Scalar, Span};
use crate::executor::Executor;
use crate::request::Offsets;
use crate::{Lazy, Source, device_fn, lazy};
use thrustle_macros::device;

/// The bytes of a string in one word.
pub(super) const WORD_BYTES: u64 = 7;
pub(super) const CODE_BITS: u32 = 4;
pub(super) const CODE_MASK: u64 = (1 << CODE_BITS) - 1;
/// The length code of a string that goes on past its word.
pub(super) const CONTINUES: u64 = WORD_BYTES + 2;

/// Whether the string of an ascending word goes on past it.
#[device(crate = crate)]
pub(super) fn continues(word: u64) -> bool {
    word & CODE_MASK == CONTINUES
}

/// The eight bytes from byte `at % 8` of two consecutive little-endian integers.
#[device(crate = crate)]
fn unaligned_load(low: u64, high: u64, at: usize) -> u64 {
    low >> (at % 8 * 8) | high << 1 << (63 - at % 8 * 8)
}

#[device(crate = crate)]
fn swap_bytes(bits: u64) -> u64 {
    let bits = (bits & 0x00ff_00ff_00ff_00ff) << 8 | bits >> 8 & 0x00ff_00ff_00ff_00ff;
    let bits = (bits & 0x0000_ffff_0000_ffff) << 16 | bits >> 16 & 0x0000_ffff_0000_ffff;
    bits.rotate_left(32)
}

pub(super) struct Strings<'a, E: Executor> {
    /// The offsets are in `narrow` or `wide`. The other is empty, so one kernel serves both widths.
    narrow: E::Slice<'a, u32>,
    wide: E::Slice<'a, u64>,
    is_wide: bool,
    bytes: E::Slice<'a, u8>,
    /// The aligned part of `bytes` as `u64`s, which starts at byte `lead`. From each of the next
    /// `aligned_starts` bytes, two of these give an eight-byte load. Nearer the ends of the array,
    /// bytes are read one at a time.
    longs: E::Slice<'a, u64>,
    lead: usize,
    aligned_starts: usize,
    validity: E::Slice<'a, u8>,
    column: &'a Erased,
    pub(super) longest: usize,
}

impl<'a, E: Executor> Strings<'a, E> {
    /// Fails if the offsets are invalid.
    ///
    /// # Safety
    /// The column's memory must be the executor's, and be borrowed for `'a`.
    pub(super) unsafe fn new(
        executor: &mut E,
        column: &'a Erased,
        offsets: Span,
        scalar: Scalar,
        bytes: Span,
    ) -> Result<Self> {
        // SAFETY: this function's condition.
        let summary = unsafe { executor.summarize_segments(Offsets::consecutive(offsets, scalar)) };
        let summary = summary.map_err(|error| match error {
            Error::InvalidArgument { argument: "segments", problem } => {
                Error::invalid("offsets", problem.replacen("segment", "row", 1))
            }
            other => other,
        })?;
        if summary.end > bytes.len {
            let (end, len) = (summary.end, bytes.len);
            let problem = format!("they end at {end}, past the {len} bytes; pass all the bytes");
            return Err(Error::invalid("offsets", problem));
        }
        let (is_wide, home) = (scalar.bytes == size_of::<u64>(), offsets.home);
        let lead = bytes.address().wrapping_neg() % size_of::<u64>();
        let long_count = bytes.len.saturating_sub(lead) / size_of::<u64>();
        // SAFETY: as above. The one table with offsets is of their size, and `lead` aligns the longs.
        unsafe {
            Ok(Self {
                narrow: view_or_empty::<E, _>((!is_wide).then_some(offsets), home),
                wide: view_or_empty::<E, _>(is_wide.then_some(offsets), home),
                is_wide,
                bytes: view_or_empty::<E, _>(Some(bytes), home),
                longs: view_or_empty::<E, _>((long_count > 0).then(|| bytes.slice(lead..)), home),
                lead,
                aligned_starts: long_count.saturating_sub(1) * size_of::<u64>(),
                validity: view_or_empty::<E, _>(column.validity.map(|it| it.bytes), home),
                column,
                longest: summary.longest,
            })
        }
    }

    /// The bits to invert in each word.
    pub(super) fn flip(&self) -> u64 {
        if self.column.descending { u64::MAX } else { 0 }
    }

    /// Each row's word at byte `depth + skipped[i]`, which must not be past the end of its string.
    pub(super) fn words<'s>(
        &'s self,
        rows: impl Source<E, Value = u32> + 's,
        depth: u64,
        skipped: impl Source<E, Value = u64> + 's,
    ) -> Lazy<'s, E, u64> {
        let Self { narrow, wide, bytes, longs, validity, column, .. } = self;
        let &Self { is_wide, lead, aligned_starts, .. } = self;
        let (flip, null) = (self.flip(), if column.nulls_first { 0 } else { u64::MAX });
        // The first round resolves every null, so later rounds skip the bitmap.
        let bitmap = column.validity.filter(|_| depth == 0);
        let (has_nulls, first_bit) = (bitmap.is_some(), bitmap.map_or(0, |it| it.first_bit));
        let word_of = device_fn!([narrow, wide, bytes, longs, validity] |&(row, skipped): &(u32, u64)| {
            let (row, bit) = (row as usize, first_bit + row as usize);
            let (start, end) = if is_wide {
                (wide[row], wide[row + 1])
            } else {
                (narrow[row] as u64, narrow[row + 1] as u64)
            };
            let start = start + depth + skipped;
            let (left, aligned) = ((end - start).min(WORD_BYTES + 1), (start as usize).wrapping_sub(lead));
            let mut next = 0u64;
            if aligned < aligned_starts {
                next = unaligned_load(longs[aligned / 8], longs[aligned / 8 + 1], aligned);
            } else {
                for at in 0..7 {
                    if at < left {
                        next |= (bytes[(start + at) as usize] as u64) << (8 * at);
                    }
                }
            }
            let word = swap_bytes(next) & !(u64::MAX >> (8 * left.min(WORD_BYTES))) | (left + 1);
            if has_nulls && (validity[bit / 8] >> (bit % 8)) & 1 == 0 { null } else { word ^ flip }
        });
        lazy::map((rows, skipped), word_of)
    }

    /// Compares pieces of strings with their pivots. An item is `(((row, pivot), skipped), from)`:
    /// the strings are compared from byte `depth + skipped`, and the piece starts `from` bytes
    /// after that.
    ///
    /// The result is twice the distance to the piece's first difference, plus 1 if the row is the greater
    /// there, or `u32::MAX` if the piece has none. The end of either string counts as a difference.
    pub(super) fn differences<'s>(
        &'s self,
        pieces: impl Source<E, Value = (((u32, u32), u64), u64)> + 's,
        depth: u64,
        piece_bytes: usize,
    ) -> Lazy<'s, E, u32> {
        let Self { narrow, wide, bytes, longs, .. } = self;
        let &Self { is_wide, lead, aligned_starts, .. } = self;
        let compare = device_fn!([narrow, wide, bytes, longs] |piece: &(((u32, u32), u64), u64)| {
            let (((row, pivot), skipped), from) = *piece;
            let (row, pivot, from) = (row as usize, pivot as usize, from as usize);
            let [own, own_end, other, other_end] = if is_wide {
                [wide[row], wide[row + 1], wide[pivot], wide[pivot + 1]]
            } else {
                [narrow[row] as u64, narrow[row + 1] as u64, narrow[pivot] as u64, narrow[pivot + 1] as u64]
            };
            let (own, other) = ((own + depth + skipped) as usize, (other + depth + skipped) as usize);
            let (own_left, other_left) = (own_end as usize - own, other_end as usize - other);
            let stop = own_left.min(other_left).min(from + piece_bytes);
            let mut at = if row == pivot { stop } else { from };
            while at < stop {
                let (a, b) = ((own + at).wrapping_sub(lead), (other + at).wrapping_sub(lead));
                if a.max(b) < aligned_starts {
                    let unequal = unaligned_load(longs[a / 8], longs[a / 8 + 1], a)
                        ^ unaligned_load(longs[b / 8], longs[b / 8 + 1], b);
                    if unequal != 0 {
                        at += unequal.trailing_zeros() as usize / 8;
                        break;
                    }
                    at += 8;
                } else if bytes[own + at] == bytes[other + at] {
                    at += 1;
                } else {
                    break;
                }
            }
            let at = at.min(stop);
            if at < from || at == from + piece_bytes {
                return u32::MAX;
            }
            let is_greater = at < own_left && (at == other_left || bytes[own + at] > bytes[other + at]);
            2 * at as u32 + is_greater as u32
        });
        lazy::map(pieces, compare)
    }
}
