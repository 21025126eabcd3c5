//! Describes a request's arrays and keys to the kernels in cpp/radix.

use super::halves::Halves;
use super::key_words::{KeyWord, key_words};
use crate::base::SortRequest;
use crate::ffi::SegmentTable;
use crate::ffi::kernels::{KeyPart, MovedArray, PartRange, PartitionJob, Size};

pub(super) const FIXED_SHARED_BYTES: usize = Size::FixedSharedBytes.repr as usize;
/// A block sorts a tag for each item, with 13 bits for its position.
pub(super) const TAG_BYTES: usize = 4;
pub(super) const LARGEST_TILE: usize = 8192;
/// The widest load and store.
const WIDEST_UNIT: usize = 16;

/// It leaves out where things go in shared memory and in scratch.
pub(super) fn describe_job(
    request: &SortRequest<'_>,
    halves: &Halves,
    trace: usize,
) -> PartitionJob {
    let words = key_words(request.columns());
    let mut job = PartitionJob {
        arrays: Default::default(),
        array_count: halves.0.len() as u32,
        capacity: 0,
        most_samples: 0,
        parts: Default::default(),
        words: Default::default(),
        word_count: words.len() as u32,
        word_bytes: word_bytes(&words),
        has_bare_keys: has_bare_keys(request, &words),
        segments: SegmentTable::new(request.segments, request.len),
        workspace: Default::default(),
        trace,
    };
    for (array, [current, _]) in halves.0.iter().enumerate() {
        let (item_bytes, halves) = (current.item.size(), halves.addresses(array));
        job.arrays[array] = MovedArray {
            halves,
            item_bytes: item_bytes as u32,
            shared_offset: 0,
            unit_bytes: 1 << (WIDEST_UNIT | item_bytes | halves[0] | halves[1]).trailing_zeros(),
        };
    }
    let mut first = 0;
    for (range, word) in job.words.iter_mut().zip(&words) {
        let is_plain = word.is_plain(job.word_bytes as usize);
        *range = PartRange { first, count: word.parts.len() as u8, is_plain };
        first += range.count;
    }
    let parts = words.iter().flat_map(|word| &word.parts);
    job.parts.iter_mut().zip(parts).for_each(|(slot, column)| *slot = column.part);
    job
}

/// As wide as a lone scalar, even if few of its bits count, so that it is read in one load.
pub(super) fn word_bytes(words: &[KeyWord]) -> u32 {
    match words {
        [word] if word.parts.iter().all(|column| column.part.bytes < 8) => word.bytes() as u32,
        _ => 8,
    }
}

/// Whether each item is a 32-bit integer, all of which counts. Floats have two equal zeros.
fn has_bare_keys(request: &SortRequest<'_>, words: &[KeyWord]) -> bool {
    let is_whole =
        |part: KeyPart| part.is_aligned && part.sign == 0 && part.mask.count_ones() == 32;
    request.arrays().len() == 1
        && request.item_bytes() == 4
        && matches!(words, [word] if matches!(word.parts[..], [only] if is_whole(only.part)))
}
