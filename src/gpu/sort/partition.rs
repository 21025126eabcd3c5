//! Our own radix sort: partition by the leading bits that tell keys apart, until the pieces fit a
//! block, and finish each on chip. The result is in the current halves.

use super::Route;
use super::halves::Halves;
use super::key_words::{KeyWord, key_words};
use super::partition_layout::Tiling;
use crate::base::{Carver, Flips, RawSegments, Result, SortRequest};
use crate::ffi::kernels::{self, KeyPart, MovedArray, PartRange, PartitionJob, PartitionWorkspace};
use crate::ffi::{SegmentTable, checked, linked};
use crate::gpu::{Limits, Queue};

/// The kernels count items in 32 bits.
pub(super) const LONGEST: usize = u32::MAX as usize;
/// Wider items leave too few in a tile, and are faster to gather once.
const MOST_ITEM_BYTES: usize = 32;
/// The room in `PartitionJob`.
const MOST_PARTS: usize = 16;

pub(super) struct Partition;

/// Whether the kernels can move the request's own arrays.
pub(super) fn takes(request: &SortRequest<'_>) -> bool {
    let parts: usize = request.columns().iter().map(|key| key.scalar.bytes.div_ceil(8)).sum();
    (1..=MOST_ITEM_BYTES).contains(&request.item_bytes()) && parts <= MOST_PARTS
}

/// Whether one block sorts the whole of each segment, with no scratch.
pub(super) fn stays_on_chip(limits: &Limits, request: &SortRequest<'_>, longest: usize) -> bool {
    longest <= Tiling::new(limits, request, longest).capacity
}

fn tiling(limits: &Limits, request: &SortRequest<'_>) -> Tiling {
    Tiling::new(limits, request, request.longest())
}

fn lay_out(
    limits: &Limits,
    request: &SortRequest<'_>,
    scratch: &mut Carver,
) -> (Halves, PartitionWorkspace) {
    if stays_on_chip(limits, request, request.longest_possible()) {
        return (Halves::in_place(request), PartitionWorkspace::default());
    }
    let halves = Halves::new(request, scratch);
    (halves, Tiling::new(limits, request, usize::MAX).workspace(limits, request.len, scratch))
}

fn job(
    request: &SortRequest<'_>,
    tiling: &Tiling,
    (halves, workspace): (Halves, PartitionWorkspace),
) -> PartitionJob {
    let words = key_words(request.columns());
    let mut job = PartitionJob {
        arrays: Default::default(),
        array_count: halves.0.len() as u32,
        capacity: tiling.capacity as u32,
        parts: Default::default(),
        words: Default::default(),
        word_count: words.len() as u32,
        word_bytes: word_bytes(&words),
        has_bare_keys: has_bare_keys(request, &words),
        segments: SegmentTable::new(request.segments, request.len),
        workspace,
        trace: 0,
    };
    let mut offset = tiling.first_offset();
    for (array, [current, _]) in halves.0.iter().enumerate() {
        let (item_bytes, shared_offset) = (current.item.size() as u32, offset as u32);
        job.arrays[array] =
            MovedArray { halves: halves.addresses(array), item_bytes, shared_offset };
        offset += tiling.staged_bytes(current.item.size());
    }
    let mut first = 0;
    for (range, word) in job.words.iter_mut().zip(&words) {
        let is_plain = matches!(word.parts[..], [only]
            if only.part.is_aligned && u32::from(only.part.bytes) == job.word_bytes);
        *range = PartRange { first, count: word.parts.len() as u8, is_plain };
        first += range.count;
    }
    let parts = words.iter().flat_map(|word| &word.parts);
    job.parts.iter_mut().zip(parts).for_each(|(slot, column)| *slot = column.part);
    job
}

/// As wide as a lone scalar, even if few of its bits count, so that it is read in one load.
fn word_bytes(words: &[KeyWord]) -> u32 {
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

/// Whether any segment may fit a block.
fn has_short_segments(request: &SortRequest<'_>, capacity: usize) -> bool {
    match request.segments.unwrap_or(RawSegments::Uniform(request.len)) {
        RawSegments::Uniform(length) => (request.len - 1) % length < capacity,
        RawSegments::Listed { .. } | RawSegments::Prefix(_) => true,
    }
}

impl Route for Partition {
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let bits: u32 = key_words(request.columns()).iter().map(|word| word.bits).sum();
        let capacity = tiling(limits, request).capacity;
        if request.longest() <= capacity {
            return format!(
                "{bits}-bit keys sorted on chip in one launch, as a block holds {capacity}"
            );
        }
        format!(
            "{bits}-bit keys partitioned by sampled digits until {capacity} or fewer are left to \
             sort on chip, which takes fewer passes than one for each byte"
        )
    }

    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        lay_out(limits, request, scratch);
        Ok(())
    }

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        queue.load(linked!(kernels::partition_module(word_bytes(&key_words(request.columns()))))?)
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        let (limits, len, stream) = (&queue.limits, request.len, queue.stream());
        let tiling = tiling(limits, request);
        let job = job(request, &tiling, lay_out(limits, request, &mut scratch));
        let job = PartitionJob { trace: queue.trace, ..job };
        // SAFETY: the caller's promise. Long segments have the tiling that the workspace is for.
        unsafe {
            if request.longest() > tiling.capacity {
                checked!(kernels::sort_long_segments(
                    &job,
                    &tiling.long_grid(limits, len),
                    stream
                ))?;
            }
            if has_short_segments(request, tiling.capacity) {
                checked!(kernels::sort_short_segments(
                    &job,
                    &tiling.short_grid(limits, len),
                    stream
                ))?;
            }
        }
        Ok(Flips::default())
    }
}
