//! Our own radix sort: partition by the leading bits that tell keys apart, until the pieces fit a
//! block, and finish each on chip. The result is in the current halves.

use super::Sorter;
use super::halves::Halves;
use super::job::{describe_job, word_bytes};
use super::key_words::key_words;
use super::partition_layout::Tiling;
use super::routing::key_bits;
use crate::base::{Carver, Flips, RawSegments, Result, SortRequest};
use crate::ffi::kernels::{self, PartitionJob, PartitionWorkspace};
use crate::ffi::{checked, linked};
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
    queue: &Queue,
    request: &SortRequest<'_>,
    tiling: &Tiling,
    scratch: &mut Carver,
) -> PartitionJob {
    let (halves, workspace) = lay_out(&queue.limits, request, scratch);
    let mut job = PartitionJob {
        capacity: tiling.capacity as u32,
        most_samples: tiling.most_samples as u32,
        workspace,
        ..describe_job(request, &halves, queue.trace)
    };
    let mut offset = tiling.first_offset();
    for array in &mut job.arrays[..halves.0.len()] {
        array.shared_offset = offset as u32;
        offset += tiling.staged_bytes(array.item_bytes as usize);
    }
    job
}

/// Whether any segment may fit a block.
fn has_short_segments(request: &SortRequest<'_>, capacity: usize) -> bool {
    match request.segments.unwrap_or(RawSegments::Uniform(request.len)) {
        RawSegments::Uniform(length) => (request.len - 1) % length < capacity,
        RawSegments::Listed { .. } | RawSegments::Prefix(_) => true,
    }
}

impl Sorter for Partition {
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let bits = key_bits(request);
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
        let word_bytes = word_bytes(&key_words(request.columns()));
        queue.load_and_configure(linked!(kernels::partition_module(word_bytes))?, || {
            checked!(kernels::configure_partition(word_bytes))
        })
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        let (limits, len, stream) = (&queue.limits, request.len, queue.stream());
        let tiling = tiling(limits, request);
        let job = job(queue, request, &tiling, &mut scratch);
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
                    &tiling.short_grid(limits, &job.segments),
                    stream
                ))?;
            }
        }
        Ok(Flips::default())
    }
}
