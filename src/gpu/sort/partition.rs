//! Our own radix sort: partition by the leading bits that tell keys apart, until the pieces fit a
//! block, and finish each on chip. The result is in the current halves.

use super::halves::Halves;
use super::job::{LARGEST_TILE, describe_job};
use super::key_words::{key_bits, key_words, word_bytes};
use super::on_chip_layout::Footprint;
use super::partition_layout::Tiling;
use super::{Sorter, on_chip};
use crate::base::{Carver, Flips, RawSegments, Result, SortRequest};
use crate::ffi::kernels::{self, PartitionJob, PartitionWorkspace};
use crate::ffi::{checked, linked};
use crate::gpu::{Limits, Queue};

pub(super) struct Partition;

/// Whether the kernels can move the request's own arrays.
pub(super) fn takes(request: &SortRequest<'_>) -> bool {
    !request.arrays().is_empty() && on_chip::takes_items(request)
}

fn lay_out(
    limits: &Limits,
    request: &SortRequest<'_>,
    scratch: &mut Carver,
) -> (Halves, PartitionWorkspace) {
    (
        Halves::new(request, scratch),
        Tiling::new(limits, request).workspace(limits, request.len, scratch),
    )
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
        ..describe_job(request, &halves, &[], queue.trace)
    };
    let mut offset = tiling.first_offset();
    for array in &mut job.arrays[..halves.0.len()] {
        array.shared_offset = offset as u32;
        offset += tiling.staged_bytes(array.item_bytes as usize);
    }
    job
}

impl Sorter for Partition {
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let bits = key_bits(request);
        let capacity = Tiling::new(limits, request).capacity;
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
        let word_bytes = word_bytes(&key_words(request.columns())) as u32;
        on_chip::load(queue)?;
        queue.load_and_configure(linked!(kernels::partition_module(word_bytes))?, |_| {
            checked!(kernels::configure_partition(word_bytes))
        })
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        mut scratch: Carver,
    ) -> Result<Flips> {
        let (limits, tiling) = (&queue.limits, Tiling::new(&queue.limits, request));
        // Among listed segments, the sorts on chip take the short ones. Of uniform ones only the last
        // can be short, and it is sorted as a bucket that fits a block is.
        let is_listed = matches!(request.segments, Some(RawSegments::Listed { .. }));
        let longest_on_chip = Footprint::of(request).longest_tile(limits).min(LARGEST_TILE);
        let shortest = if is_listed { longest_on_chip as u32 + 1 } else { 2 };
        let job = PartitionJob { shortest, ..job(queue, request, &tiling, &mut scratch) };
        // SAFETY: the caller's promise. The workspace is for this tiling.
        unsafe {
            checked!(kernels::sort_long_segments(
                &job,
                &tiling.long_grid(limits, request.len),
                queue.stream()
            ))?;
            if is_listed {
                on_chip::Launches::new(queue, request).overlapping().run(longest_on_chip)?;
            }
        }
        Ok(Flips::default())
    }
}
