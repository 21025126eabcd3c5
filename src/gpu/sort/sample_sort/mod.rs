//! Our device-wide sort, for any keys, lengths and segments. cpp/sort/sample_sort.cu explains it. It reads
//! nothing back, and the result is in the current halves.

mod blocks;
mod items;
mod scratch;
#[cfg(test)]
mod tests;

use super::buffers::{Halves, positions};
use super::key_words::{key_bits, key_in_memory};
use super::on_chip;
use super::on_chip_layout::WARP_SLOTS;
use super::sorter::{Route, Sorter};
use crate::base::{Carver, Flips, Home, Result, Span};
use crate::ffi::SegmentTable;
use crate::ffi::sample_sort::{LevelSize, MovedArray, SampleSort};
use crate::gpu::kernel::{Grid, MOST_THREADS, Module, compiled, seed, unit_bytes};
use crate::gpu::runtime::{Limits, Queue};
use crate::request::{RawSegments, SortRequest};
use blocks::Blocks;
use items::{LevelKernel, SharedLayout, plain_bytes, size};
use scratch::Levels;

/// Among listed segments, the sorts on chip take those up to this length, if a block holds them.
const LONGEST_LISTED_ON_CHIP: usize = 8192;
/// From this many items for each multiprocessor, a launch that looks for sorted segments costs under 1%.
const CHECKED_FROM: usize = 1 << 16;

pub(super) struct SampleSorter;

/// Whether the kernels can move the request's own arrays.
pub(super) fn takes(request: &SortRequest<'_>) -> bool {
    !request.arrays().is_empty() && request.len <= on_chip::LONGEST && on_chip::takes_items(request)
}

pub(super) fn levels(limits: &Limits, request: &SortRequest<'_>) -> usize {
    Blocks::new(limits, request).levels
}

static KERNELS: Module = compiled!("sample_sort", usize::MAX);

/// A sort with its scratch.
struct LaidOutSort {
    blocks: Blocks,
    halves: Halves,
    levels: Levels,
    /// The sorts on chip take the segments that are shorter.
    shortest: usize,
}

impl LaidOutSort {
    fn new(limits: &Limits, request: &SortRequest<'_>, carver: &mut Carver) -> Self {
        let blocks = Blocks::new(limits, request);
        let (shortest, segments) = match request.segments {
            Some(RawSegments::Listed { .. }) => {
                let longest_tile = blocks.items.footprint.longest_tile(limits);
                let shortest = longest_tile.clamp(WARP_SLOTS, LONGEST_LISTED_ON_CHIP) + 1;
                (shortest, request.len.div_ceil(shortest))
            }
            other => (1, other.map_or(1, |segments| segments.count(request.len))),
        };
        let halves = Halves::new(request, carver);
        let levels = scratch::take(limits, &blocks, request.len, segments, carver);
        Self { blocks, halves, levels, shortest }
    }

    /// The first arrays are read from `inputs`, if there are any.
    fn job(&self, queue: &Queue, request: &SortRequest<'_>, inputs: &[Span]) -> SampleSort {
        let (mut arrays, array_count) = (<[MovedArray; 9]>::default(), self.halves.0.len());
        for (index, (array, [current, _])) in arrays.iter_mut().zip(&self.halves.0).enumerate() {
            let [result, spare] = self.halves.addresses(index);
            let buffers =
                [result, spare, inputs.get(index).map_or(result, |input| input.address())];
            let item_bytes = current.item.size();
            let unit_bytes = unit_bytes(item_bytes, &buffers);
            *array = MovedArray {
                buffers,
                item_bytes: item_bytes as u32,
                unit_bytes,
                plain_bytes: plain_bytes(index, item_bytes, unit_bytes as usize) as u32,
                staged_offset: 0,
            };
        }
        SampleSort {
            segments: SegmentTable::new(request.segments, request.len),
            shortest: self.shortest as u32,
            level: 0,
            work_offset: 0,
            run_stride: 0,
            limits: self.blocks.limits,
            scratch: self.levels.scratch,
            skips_sorted: inputs.is_empty()
                && request.len >= queue.limits.multiprocessors * CHECKED_FROM,
            discards_keys: false,
            positions: positions(None),
            seed: seed(),
            trace: queue.trace,
            array_count: array_count as u32,
            has_other_arrays: arrays[..array_count].iter().any(|array| array.plain_bytes == 0),
            arrays,
            key: key_in_memory(request.columns()),
        }
    }

    /// # Safety
    /// The job must be this layout's, with memory as for [`Sorter::launch`].
    unsafe fn run(&self, queue: &Queue, mut job: SampleSort) -> Result<()> {
        use LevelKernel as Kernel;
        const CHECKING_THREADS: usize = 256;
        const MOST_SAMPLING_BLOCKS: usize = 128;
        let Blocks { items, limits, bucket_kernel, .. } = self.blocks;
        let (SegmentTable { count, len, .. }, arrays) = (job.segments, job.array_count as usize);
        let [tile, bucket, sample] = self.blocks.capacities();
        // Blocks take their tasks in turn, so it is enough to fill the device.
        let blocks_for = |resident: u32, smallest: LevelSize| {
            (resident as usize).min(len / size(smallest) + count)
        };
        let (word_bytes, mut is_first) = (items.footprint.word_bytes, true);
        let mut launch = |job: &SampleSort, kernel: Kernel, blocks, threads, shared_bytes| {
            let overlaps = !std::mem::take(&mut is_first);
            let grid = Grid { blocks, threads, shared_bytes, overlaps };
            // SAFETY: the caller's promise, and each block is sized by `Blocks`.
            unsafe { KERNELS.launch(queue, format_args!("{kernel:?}_{word_bytes}"), grid, job) }
        };
        let place = |job: &mut SampleSort, layout: SharedLayout| {
            (job.work_offset, job.run_stride) =
                (layout.work_offset as u32, layout.run_stride as u32);
            layout.bytes
        };
        if count > 1 {
            let (counters, bytes) = (job.scratch.counters, size(LevelSize::CounterBytes));
            // SAFETY: the counters are a piece of the scratch.
            unsafe { queue.zero(Span::new(counters as *const u8, bytes, Home::AnyDevice)) }?;
        }
        let layout = items.lay_out_tile(&mut job.arrays[..arrays], tile);
        let tile_bytes = place(&mut job, layout);
        for level in 0..self.blocks.levels {
            job.level = level as u32;
            let ranges = if level == 0 { count } else { self.levels.ranges[level] };
            let (kernel, blocks, threads) = if level == 0 && count == 1 && job.key.word_count == 1 {
                let blocks = queue.limits.multiprocessors.clamp(3, MOST_SAMPLING_BLOCKS);
                (Kernel::ChooseLoneSplitters, blocks, sample.min(MOST_THREADS))
            } else {
                let kernel = Kernel::ChooseSplitters;
                let resident = items.resident(&queue.limits, kernel, sample);
                (kernel, ranges.min(resident), items.threads(kernel, sample))
            };
            launch(&job, kernel, blocks, threads, items.bytes(kernel, sample))?;
            if level == 0 && job.skips_sorted {
                let blocks = 4 * queue.limits.multiprocessors;
                launch(&job, Kernel::CheckOrder, blocks, CHECKING_THREADS, 0)?;
            }
            let kernel =
                if level == 0 { Kernel::OrderTopTiles } else { Kernel::OrderGatheredTiles };
            let blocks = blocks_for(limits.tile_blocks, LevelSize::SmallestTile);
            launch(&job, kernel, blocks, items.threads(kernel, tile), tile_bytes)?;
        }
        let layout = items.lay_out_bucket(&mut job.arrays[..arrays], bucket);
        let bytes = place(&mut job, layout);
        let blocks = blocks_for(limits.bucket_blocks, LevelSize::SmallestBucket);
        launch(&job, bucket_kernel, blocks, items.threads(bucket_kernel, bucket), bytes)
    }
}

/// `whole` is the caller's request. `request` is the same or, for a sort into outputs, the one that
/// reorders the outputs.
///
/// # Safety
/// As for [`Sorter::launch`], for both. The first arrays of `request` start as `inputs`, if there are any.
pub(super) unsafe fn launch(
    queue: &Queue,
    whole: &SortRequest<'_>,
    request: &SortRequest<'_>,
    inputs: &[Span],
    mut scratch: Carver,
) -> Result<()> {
    let layout = LaidOutSort::new(&queue.limits, request, &mut scratch);
    let job = SampleSort {
        positions: positions(whole.permutation()),
        discards_keys: whole.moved().is_empty(),
        ..layout.job(queue, request, inputs)
    };
    // SAFETY: the caller's promise, and the two sorts take different segments.
    unsafe {
        if job.segments.count > 0 {
            layout.run(queue, job)?;
        }
        if layout.shortest > 1 {
            on_chip::Launches::new(queue, whole).overlapping().run(layout.shortest - 1)?;
        }
    }
    Ok(())
}

impl Sorter for SampleSorter {
    fn route(&self) -> Route {
        Route::SampleSort
    }

    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let (Blocks { levels, limits, .. }, bits) =
            (Blocks::new(limits, request), key_bits(request));
        let levels = if levels == 1 { "one level".to_owned() } else { format!("{levels} levels") };
        format!(
            "{bits}-bit keys by a sample sort of {levels}, which orders tiles of {} by sampled splitters, and \
             gathers buckets of up to {} to sort on chip",
            limits.tile_capacity, limits.bucket_capacity
        )
    }

    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        LaidOutSort::new(limits, request, scratch);
        Ok(())
    }

    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        if matches!(request.segments, Some(RawSegments::Listed { .. })) {
            on_chip::KERNELS.load(queue)?;
        }
        KERNELS.load(queue)
    }

    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        scratch: Carver,
    ) -> Result<Flips> {
        // SAFETY: the conditions are the same.
        unsafe { launch(queue, request, request, &[], scratch) }.map(|()| Flips::default())
    }
}
