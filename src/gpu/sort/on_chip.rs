//! The sorts of segments that fit a block: a network for those that fit a warp, and the tile sort for the
//! rest. They read the keys where those lie, write each output once, and take no scratch.

use super::buffers::{fill_gaps, positions};
use super::key_words::{key_bits, key_in_memory};
use super::on_chip_layout::{Footprint, WARP_SLOTS};
use super::sorter::{Route, Sorter};
use crate::base::{Buffer, Carver, Flips, Result};
use crate::ffi::SegmentTable;
use crate::ffi::on_chip::{OnChipSort, SortedArray};
use crate::gpu::kernel::{
    Grid, LANES, MOST_BLOCKS, MOST_THREADS, Module, compiled, seed, unit_bytes,
};
use crate::gpu::runtime::{Limits, Queue};
use crate::request::{Order, RawSegments, SortRequest};
use std::ops::RangeInclusive;

/// The kernels count items in 32 bits.
pub(in crate::gpu) const LONGEST: usize = u32::MAX as usize;
/// Wider items leave too few in a block, and are faster to gather once.
const MOST_ITEM_BYTES: usize = 32;
/// The kernels' parameters have room for this many parts of a key, and this many arrays.
const MOST_PARTS: usize = 16;
const MOST_ARRAYS: usize = 9;
/// Above either limit, many blocks sort an array without segments faster than one block does. Above
/// the first, CUB's single pass is also faster on segments of bytes without values.
const LONGEST_FOR_ONE_BLOCK: usize = 8192;
const MOST_WORD_BYTES_FOR_A_LONE_BLOCK: usize = 48 << 10;
/// Among listed segments, those up to this length get smaller blocks, of which several share a
/// multiprocessor.
const LONGEST_FOR_SMALL_BLOCKS: usize = 4096;

pub(super) struct OnChip;

/// Whether the key and the items are within the limits of all our radix sorts.
pub(super) fn takes_items(request: &SortRequest<'_>) -> bool {
    let parts: usize = request.columns().iter().map(|column| column.scalar.bytes.div_ceil(8)).sum();
    matches!(request.order, Order::Columns(_))
        && parts <= MOST_PARTS
        && request.moved().len() <= MOST_ARRAYS
        && request.item_bytes() <= MOST_ITEM_BYTES
}

/// Whether it sorts the request, if no segment is longer than `longest`.
pub(in crate::gpu) fn takes(limits: &Limits, request: &SortRequest<'_>, longest: usize) -> bool {
    let fits_block = || {
        let (footprint, is_alone) =
            (Footprint::of(request), RawSegments::is_single(request.segments));
        let has_rival = is_alone || request.item_bytes() == 1 && request.permutation().is_none();
        longest <= footprint.longest_tile(limits)
            && (!has_rival || longest <= LONGEST_FOR_ONE_BLOCK)
            && (!is_alone || longest * footprint.key_bytes() <= MOST_WORD_BYTES_FOR_A_LONE_BLOCK)
    };
    request.len <= LONGEST && takes_items(request) && (longest <= WARP_SLOTS || fits_block())
}

pub(in crate::gpu) static KERNELS: Module = compiled!("on_chip", usize::MAX);

/// The launches of one sort.
pub(in crate::gpu) struct Launches<'a> {
    queue: &'a Queue,
    footprint: Footprint,
    has_gaps: bool,
    job: OnChipSort,
}

impl<'a> Launches<'a> {
    pub(in crate::gpu) fn new(queue: &'a Queue, request: &SortRequest<'_>) -> Self {
        let segments = SegmentTable::new(request.segments, request.len);
        let key = key_in_memory(request.columns());
        let mut arrays = <[SortedArray; MOST_ARRAYS]>::default();
        for (array, buffer) in arrays.iter_mut().zip(request.moved()) {
            let (from, item_bytes) = (buffer.current.address(), buffer.current.item.size());
            let to = request.destination(buffer).address();
            let unit_bytes = unit_bytes(item_bytes, &[from, to]);
            *array = SortedArray { from, to, item_bytes: item_bytes as u32, unit_bytes, ..*array };
        }
        let holds_key = |Buffer { current, .. }: &Buffer| current.address() == key.parts[0].items;
        let job = OnChipSort {
            segments,
            len_reciprocal: ((1 << 31) / request.longest().max(1) + 1) as u32,
            positions: positions(request.permutation()),
            array_count: request.moved().len() as u32,
            stages_early: false,
            first_prefetched: request.moved().first().is_some_and(holds_key).into(),
            trace: queue.trace,
            is_overlapped: false,
            window: 0,
            team_bytes: 0,
            merged_lanes: 0,
            kept_each: 0,
            shortest: 0,
            longest: 0,
            capacity: 0,
            seed: 0,
            arrays,
            key,
        };
        Self { queue, footprint: Footprint::of(request), has_gaps: request.has_gaps(), job }
    }

    /// Lets its first kernel run beside the one ahead of it, which must take other segments.
    pub(super) fn overlapping(mut self) -> Self {
        self.job.is_overlapped = true;
        self
    }

    /// Writes only the first `k` items of each segment, with no gaps between segments. The segments
    /// must be uniform, with a length from `k` to [`WARP_SLOTS`].
    #[cfg(feature = "algorithms")]
    pub(in crate::gpu) fn keeping(mut self, k: usize) -> Self {
        self.job.kept_each = k as u32;
        self
    }

    /// Sorts the segments of up to `longest` items, which must fit a block.
    ///
    /// # Safety
    /// The request's memory must be as for `Backend::run_sort`, and the kernels loaded.
    pub(in crate::gpu) unsafe fn run(mut self, longest: usize) -> Result<()> {
        let SegmentTable { count, len, .. } = self.job.segments;
        let fills_device = len > self.queue.limits.multiprocessors * LONGEST_FOR_SMALL_BLOCKS;
        // SAFETY: the caller's promise. The ranges of lengths are apart, and each is sized for.
        unsafe {
            if count == 0 || longest <= WARP_SLOTS {
                return self.sort_in_warps(longest);
            }
            if !self.has_gaps || count == 1 {
                return self.sort_in_blocks(1..=longest);
            }
            // The longest go first, so that the others fill the device around them.
            let split = if fills_device { LONGEST_FOR_SMALL_BLOCKS.min(longest) } else { longest };
            if split < longest {
                self.sort_in_blocks(split + 1..=longest)?;
            }
            self.sort_in_blocks(WARP_SLOTS + 1..=split)?;
            self.sort_in_warps(WARP_SLOTS)
        }
    }

    unsafe fn sort_in_warps(&mut self, longest: usize) -> Result<()> {
        /// Enough warps for each multiprocessor to hide their latency.
        const WARPS_TO_FILL: usize = 32;
        const MOST_WARPS_IN_BLOCK: usize = 4;
        /// Long windows amortize a warp's search for its first segment, and its part-full last
        /// range.
        const MOST_RANGES_IN_WINDOW: usize = 8;
        let (limits, SegmentTable { count, len, .. }) = (&self.queue.limits, self.job.segments);
        if count == 0 || longest == 0 {
            return Ok(());
        }
        let work = if self.has_gaps { len + count } else { len };
        let work_each = work / (limits.multiprocessors * WARPS_TO_FILL);
        // If so, no segment straddles two groups of lanes, and the last merges can be left out.
        let is_aligned = !self.has_gaps && longest.is_power_of_two();
        let items = self.footprint.items_for_warps(longest, work_each, is_aligned);
        let slots = items * LANES;
        let window = if self.has_gaps {
            work_each.clamp(slots / 2, slots * MOST_RANGES_IN_WINDOW)
        } else {
            slots / longest * longest
        };
        self.job.merged_lanes = if is_aligned { longest.div_ceil(items) } else { LANES } as u32;
        self.job.window = window as u32;

        let warps = work.div_ceil(window);
        let is_idle = warps <= MOST_WARPS_IN_BLOCK * limits.multiprocessors;
        let own_bytes = self.footprint.warp_bytes(slots, self.has_gaps);
        let team_bytes =
            self.stage(slots, own_bytes, is_idle.then_some(limits.shared_for_two_blocks));
        self.job.team_bytes = team_bytes as u32;
        let in_block = (limits.shared_for_two_blocks / team_bytes)
            .min(warps / limits.multiprocessors)
            .clamp(1, MOST_WARPS_IN_BLOCK);
        let variant = ("ShortSegments", items);
        // SAFETY: the caller's promise, and each warp has its `team_bytes`.
        unsafe {
            self.launch(variant, warps.div_ceil(in_block), in_block * LANES, in_block * team_bytes)
        }
    }

    unsafe fn sort_in_blocks(&mut self, lengths: RangeInclusive<usize>) -> Result<()> {
        /// Blocks scan a list for their segments, and this limit lets each block find several.
        const MOST_WAVES_IN_LIST: usize = 16;
        let (limits, SegmentTable { count, len, .. }) = (&self.queue.limits, self.job.segments);
        let tiles = if self.has_gaps { count.min(len / lengths.start()).max(1) } else { count };
        let is_idle = tiles <= limits.multiprocessors;
        let items = self.footprint.items_for_tiles(*lengths.end(), is_idle);
        let capacity = lengths.end().next_multiple_of(items * LANES);
        let threads = capacity / items;
        let wave = limits.multiprocessors * (MOST_THREADS / threads);
        // An odd number, so that long segments at even strides do not all meet in a few blocks.
        let for_list = tiles.max(count / threads).min(wave * MOST_WAVES_IN_LIST) | 1;
        let blocks = if tiles == count { count } else { for_list };

        let own_bytes = self.footprint.tile_bytes(capacity);
        (self.job.shortest, self.job.longest) = (*lengths.start() as u32, *lengths.end() as u32);
        self.job.capacity = capacity as u32;
        self.job.seed = seed();
        let room = limits.shared_for_one_block - Footprint::HEADER_BYTES;
        let bytes =
            Footprint::HEADER_BYTES + self.stage(capacity, own_bytes, is_idle.then_some(room));
        let variant = ("MediumSegments", items);
        // SAFETY: the caller's promise, and the block has threads and memory for `capacity`.
        unsafe { self.launch(variant, blocks.min(MOST_BLOCKS), threads, bytes) }
    }

    /// Lays out `slots` items of each array in the shared memory of a warp or block, and returns
    /// the total size. The arrays follow the sort's `own_bytes` if all fits in `spare_room`.
    /// Otherwise they overwrite those bytes once the order is found.
    fn stage(&mut self, slots: usize, own_bytes: usize, spare_room: Option<usize>) -> usize {
        let staged_bytes = self.footprint.staged_bytes(slots);
        self.job.stages_early = spare_room.is_some_and(|room| own_bytes + staged_bytes <= room);
        let mut offset =
            if self.job.stages_early { own_bytes } else { Footprint::order_bytes(slots) };
        for array in &mut self.job.arrays[..self.job.array_count as usize] {
            array.staged_offset = offset as u32;
            offset += Footprint::array_bytes(slots, array.item_bytes as usize);
        }
        offset.max(own_bytes)
    }

    unsafe fn launch(
        &mut self,
        (kernel, items): (&str, usize),
        blocks: usize,
        threads: usize,
        shared_bytes: usize,
    ) -> Result<()> {
        let grid = Grid { blocks, threads, shared_bytes, overlaps: self.job.is_overlapped };
        let name = format_args!("{kernel}_{}_{items}", self.footprint.word_bytes);
        // SAFETY: the caller's promise.
        unsafe { KERNELS.launch(self.queue, name, grid, &self.job) }?;
        self.job.is_overlapped = true;
        Ok(())
    }
}

impl Sorter for OnChip {
    fn route(&self) -> Route {
        Route::OnChip
    }

    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String {
        let (bits, tile) = (key_bits(request), Footprint::of(request).longest_tile(limits));
        format!(
            "{bits}-bit keys sorted on chip, as a warp holds {WARP_SLOTS} and a block holds {tile}"
        )
    }

    fn measure(&self, _: &Limits, _: &SortRequest<'_>, _: &mut Carver) -> Result<()> {
        Ok(())
    }

    fn prepare(&self, queue: &Queue, _: &SortRequest<'_>) -> Result<()> {
        KERNELS.load(queue)
    }

    unsafe fn launch(&self, queue: &Queue, request: &SortRequest<'_>, _: Carver) -> Result<Flips> {
        // SAFETY: the caller's promise.
        unsafe {
            fill_gaps(queue, request)?;
            Launches::new(queue, request).run(request.longest())?;
        }
        Ok(Flips::default())
    }
}
