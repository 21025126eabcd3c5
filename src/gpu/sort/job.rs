//! Describes a request's arrays and keys to the kernels in cpp/radix.

use super::halves::Halves;
use super::key_words::{KeyWord, key_words, part_ranges, word_bytes};
use crate::base::{SortRequest, Span};
use crate::ffi::SegmentTable;
use crate::ffi::kernels::{KeyPart, MovedArray, PartitionJob, Size};
use crate::gpu::kernel::unit_bytes;

pub(super) const FIXED_SHARED_BYTES: usize = Size::FixedSharedBytes.repr as usize;
/// A block sorts a tag for each item, with 13 bits for its position.
pub(super) const TAG_BYTES: usize = 4;
pub(super) const LARGEST_TILE: usize = 8192;

/// It leaves out where things go in shared memory and in scratch. The first arrays start as
/// `inputs`, if there are any.
pub(super) fn describe_job(
    request: &SortRequest<'_>,
    halves: &Halves,
    inputs: &[Span],
    trace: usize,
) -> PartitionJob {
    let words = key_words(request.columns());
    let mut job = PartitionJob {
        arrays: Default::default(),
        array_count: halves.0.len() as u32,
        capacity: 0,
        shortest: 0,
        most_samples: 0,
        parts: Default::default(),
        words: part_ranges(&words),
        word_count: words.len() as u32,
        word_bytes: word_bytes(&words) as u32,
        has_bare_keys: has_bare_keys(request, &words),
        positions: Default::default(),
        discards_keys: false,
        segments: SegmentTable::new(request.segments, request.len),
        workspace: Default::default(),
        trace,
    };
    for (array, [current, _]) in halves.0.iter().enumerate() {
        let (item_bytes, [first, second]) = (current.item.size(), halves.addresses(array));
        let input = inputs.get(array).map_or(first, |input| input.address());
        job.arrays[array] = MovedArray {
            halves: [first, second, input],
            item_bytes: item_bytes as u32,
            shared_offset: 0,
            unit_bytes: unit_bytes(item_bytes, &[first, second, input]),
        };
    }
    let parts = words.iter().flat_map(|word| &word.parts);
    job.parts.iter_mut().zip(parts).for_each(|(slot, column)| *slot = column.part);
    job
}

/// Whether each item is a 32-bit integer, all of which counts. Floats have two equal zeros.
fn has_bare_keys(request: &SortRequest<'_>, words: &[KeyWord]) -> bool {
    let is_whole =
        |part: KeyPart| part.is_aligned && part.sign == 0 && part.mask.count_ones() == 32;
    request.arrays().len() == 1
        && request.item_bytes() == 4
        && matches!(words, [word] if matches!(word.parts[..], [only] if is_whole(only.part)))
}
