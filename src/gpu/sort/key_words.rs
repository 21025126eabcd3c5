//! Packs the columns of a key into words that ascend as unsigned integers.

use crate::base::{Result, ScalarKind, Span};
use crate::ffi::kernels::{ColumnPart, IndexArray, KeyPart, KeyWords, PartRange, WordEncoding};
use crate::gpu::kernel::utilities;
use crate::gpu::runtime::Queue;
use crate::request::{Column, Nans, SortRequest};
use smallvec::SmallVec;

/// Up to 64 bits of a key.
#[derive(Clone, Debug, Default)]
pub(in crate::gpu) struct KeyWord {
    pub(in crate::gpu) parts: SmallVec<[ColumnPart; 2]>,
    pub(in crate::gpu) bits: u32,
}

impl KeyWord {
    /// The size of the narrowest word that kernels are compiled for.
    pub(super) fn bytes(&self) -> usize {
        if self.bits <= u32::BITS { 4 } else { 8 }
    }
}

/// Returns the words, most significant first. No part is split between words. A word has at most
/// eight parts, since a part has under 8 bits only if it is the whole key.
pub(in crate::gpu) fn key_words(columns: &[Column]) -> SmallVec<[KeyWord; 2]> {
    let mut words = SmallVec::<[KeyWord; 2]>::new();
    for column in columns.iter().flat_map(parts) {
        let bits = column.part.mask.count_ones();
        if words.last().is_none_or(|word| word.bits + bits > u64::BITS) {
            words.push(KeyWord::default());
        }
        let word = words.last_mut().expect("there is one now");
        word.parts.iter_mut().for_each(|earlier| earlier.part.position += bits as u8);
        word.parts.push(column);
        word.bits += bits;
    }
    words
}

/// The size of the words that kernels sort by. A 64-bit scalar gets a 64-bit word even if few of
/// its bits count, so that it is read in one load.
pub(in crate::gpu) fn word_bytes(words: &[KeyWord]) -> usize {
    let is_narrow =
        |word: &KeyWord| word.bytes() == 4 && word.parts.iter().all(|it| it.part.bytes < 8);
    if words.len() <= 1 && words.iter().all(is_narrow) { 4 } else { 8 }
}

pub(super) fn key_bits(request: &SortRequest<'_>) -> u32 {
    request.columns().iter().map(|column| column.bits.len() as u32).sum()
}

/// Whether the words are one aligned number, which kernels read in one load.
pub(super) fn is_scalar(words: &[KeyWord]) -> bool {
    let is_in_reach = |it: ColumnPart| it.part.is_aligned && u32::try_from(it.stride).is_ok();
    matches!(words, [word] if matches!(word.parts[..], [only] if is_in_reach(only)))
}

/// How kernels read a key of up to 16 parts from its columns.
pub(in crate::gpu) fn key_in_memory(columns: &[Column]) -> KeyWords {
    let (words, mut parts) = (key_words(columns), <[ColumnPart; 16]>::default());
    parts
        .iter_mut()
        .zip(words.iter().flat_map(|word| &word.parts))
        .for_each(|(slot, part)| *slot = *part);
    let (mut ranges, mut first) = <([PartRange; 16], u8)>::default();
    for (range, word) in ranges.iter_mut().zip(&words) {
        *range = PartRange { first, count: word.parts.len() as u8 };
        first += range.count;
    }
    let (is_scalar, ColumnPart { part, stride, .. }) = (is_scalar(&words), &mut parts[0]);
    if is_scalar {
        // `load_scalars` leaves the bits where they are, so `load_parts` must too: kernels compare both.
        part.low_bit = 0;
    }
    let is_plain = is_scalar && usize::from(part.bytes) == *stride;
    KeyWords { is_scalar, is_plain, word_count: words.len() as u32, words: ranges, parts }
}

/// Writes `word` of the key at each position in `order` to `words`.
///
/// # Safety
/// Those keys and `words` must be live until the work is done.
pub(super) unsafe fn encode(
    queue: &Queue,
    word: &KeyWord,
    order: IndexArray,
    words: Span,
) -> Result<()> {
    let encoding = WordEncoding {
        parts: std::array::from_fn(|part| word.parts.get(part).copied().unwrap_or_default()),
        part_count: word.parts.len(),
        order,
        count: words.len,
        words: words.address(),
        word_bytes: words.item.size(),
    };
    // SAFETY: the caller's promise.
    unsafe { utilities::launch(queue, "EncodeWords", words.len, &encoding) }
}

/// A 128-bit scalar is two parts, the high one first.
fn parts(column: &Column) -> impl Iterator<Item = ColumnPart> {
    let Column { scalar, bits, .. } = column;
    let below = |bit: u32| u128::MAX.checked_shr(u128::BITS - bit).unwrap_or(0);
    let mask = below(bits.end) & !below(bits.start);
    let sign = 1u128 << (scalar.bits() - 1);
    let flip = (if scalar.kind == ScalarKind::Signed { sign } else { 0 })
        ^ (if column.descending { mask } else { 0 });
    let bytes = scalar.bytes.min(8);
    (0..scalar.bytes / bytes).rev().filter_map(move |half| {
        let [mask, flip] = [mask, flip].map(|bits| (bits >> (64 * half)) as u64);
        let offset = column.offset + 8 * half;
        let part = KeyPart {
            sign: scalar.infinity().map_or(0, |_| sign as u64),
            greatest_number: column.greatest_number().unwrap_or(u64::MAX),
            // The NaN with the greatest magnitude, and the sign that takes it to its end.
            placed_nan: if (column.nans == Nans::First) == column.descending {
                mask >> 1
            } else {
                mask
            },
            flip,
            mask,
            offset,
            bytes: bytes as u8,
            is_aligned: (column.array.item.align() | offset).is_multiple_of(bytes),
            low_bit: mask.trailing_zeros() as u8,
            position: 0,
        };
        let (items, stride) = (column.array.address(), column.stride());
        (mask != 0).then_some(ColumnPart { part, items, stride })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::HasScalar;

    fn column<K: HasScalar>() -> Column {
        Column::new(Span::unplaced(2, K::SCALAR.layout()), 0, K::SCALAR)
    }

    fn positions(words: &[KeyWord]) -> Vec<Vec<u8>> {
        let of_word = |word: &KeyWord| word.parts.iter().map(|each| each.part.position).collect();
        words.iter().map(of_word).collect()
    }

    #[test]
    fn columns_fill_words_from_the_most_significant() {
        let words = key_words(&[column::<u8>(), column::<f32>(), column::<i16>(), column::<i32>()]);
        assert_eq!(positions(&words), [vec![48, 16, 0], vec![0]]);
        assert_eq!(words.iter().map(KeyWord::bytes).collect::<Vec<_>>(), [8, 4]);
    }

    #[test]
    fn a_bit_range_across_the_middle_of_a_wide_key_is_one_word() {
        let words = key_words(&[Column { bits: 60..70, ..column::<u128>() }]);
        assert_eq!((positions(&words), words[0].bits), (vec![vec![4, 0]], 10));
        assert_eq!(words[0].parts[1].part.low_bit, 60);
    }
}
