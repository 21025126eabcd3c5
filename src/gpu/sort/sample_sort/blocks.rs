//! Chooses the sizes of a sample sort's blocks and buckets, for one length on one device.

use super::items::{GRAIN, Items, LevelKernel as Kernel, USUAL_CAPACITY, size};
use crate::ffi::sample_sort::{LevelLimits, LevelSize};
use crate::gpu::kernel::LANES;
use crate::gpu::runtime::Limits;
use crate::request::{RawSegments, SortRequest};

/// A level has no more buckets than it can draw this many samples for.
const FEWEST_SAMPLES_EACH: usize = 12;
/// Buckets that fill a third of a block need the fewest samples.
const ROOM_IN_A_SHORT_SORT: usize = 3;
/// From this many buckets for each multiprocessor, one that overflows hardly delays the end.
const MANY_BUCKETS_EACH: usize = 20;
/// With more buckets than this, each level's runs are short.
const MOST_BUCKETS_WITH_LONG_RUNS: usize = 128 * 128;

#[derive(Clone, Copy)]
pub(super) struct Blocks {
    pub(super) items: Items,
    pub(super) limits: LevelLimits,
    pub(super) levels: usize,
    pub(super) bucket_kernel: Kernel,
}

/// The blocks that sort the last level's buckets.
struct Leaves {
    kernel: Kernel,
    capacity: usize,
    mean: usize,
    /// How many of these blocks to launch.
    blocks: usize,
}

impl Leaves {
    /// Bucket lengths vary with the sample, so blocks are planned partly empty. They get more slack
    /// if each bucket has few samples, or if one overflow would delay the whole sort.
    fn new(device: &Limits, items: Items, len: usize, is_lone: bool, most_buckets: usize) -> Self {
        let shared = items.sharing(device, Kernel::SortBuckets);
        let alone = items.alone(device, Kernel::SortBuckets);
        let filled = |kernel, capacity, tenths| Self {
            kernel,
            capacity,
            mean: capacity * tenths / 10,
            blocks: items.resident(device, kernel, capacity),
        };
        // One level takes less time than two, even in the largest blocks.
        if !is_lone || len > most_buckets * alone / 2 {
            let has_many = len > device.multiprocessors * MANY_BUCKETS_EACH * shared;
            return filled(Kernel::SortBuckets, shared, if has_many { 7 } else { 6 });
        }
        // With 8-byte words, `SortBuckets` itself holds only 8 items in each thread.
        let is_wide = items.footprint.word_bytes == 8;
        let small = if is_wide { Kernel::SortBuckets } else { Kernel::SortSmallBuckets };
        // A short array is done soonest with one bucket for each multiprocessor, and room to spare.
        let blocks = device.multiprocessors.min(most_buckets);
        let roomy = (len.div_ceil(blocks) * ROOM_IN_A_SHORT_SORT)
            .next_multiple_of(GRAIN)
            .max(shared.min(USUAL_CAPACITY))
            .min(items.alone(device, small));
        if len <= blocks * roomy / 2 {
            return Self { blocks, ..filled(small, roomy, 5) };
        }
        filled(Kernel::SortBuckets, alone, if len <= blocks * alone * 6 / 10 { 6 } else { 5 })
    }
}

impl Blocks {
    /// The items in a block that orders a tile, sorts a bucket, and sorts a sample.
    pub(super) fn capacities(&self) -> [usize; 3] {
        let LevelLimits { tile_capacity, bucket_capacity, sample_capacity, .. } = self.limits;
        [tile_capacity, bucket_capacity, sample_capacity].map(|capacity| capacity as usize)
    }

    pub(super) fn new(device: &Limits, request: &SortRequest<'_>) -> Self {
        let (items, len, longest) = (Items::of(request), request.len, request.longest());
        let is_lone =
            longest == len && !matches!(request.segments, Some(RawSegments::Listed { .. }));
        let largest_tile = items.sharing(device, Kernel::OrderTopTiles);
        let usual_tile = largest_tile.min(USUAL_CAPACITY);
        let largest_sample = items.alone(device, Kernel::ChooseSplitters);
        let most_cuts = size(LevelSize::TreeLeaves).min(usual_tile / size(LevelSize::ItemsPerCut));
        let most_buckets = (most_cuts - 1).min(largest_sample / FEWEST_SAMPLES_EACH);
        let usual_buckets = most_buckets * 3 / 4;
        let leaves = Leaves::new(device, items, len, is_lone, most_buckets);

        let reach = |levels: u32| {
            let mean = if levels == 1 { leaves.capacity / 2 } else { leaves.capacity * 7 / 10 };
            let top_buckets = most_buckets >> (2 * levels.saturating_sub(2));
            u32::try_from(top_buckets * usual_buckets.pow(levels - 1) * mean).unwrap_or(u32::MAX)
        };
        let reaches = [reach(1), reach(2), reach(3), u32::MAX];
        let levels = 1 + reaches.iter().filter(|&&reach| longest > reach as usize).count();

        // Larger tiles give a short array more threads, and wide keys longer runs.
        let leaf_count = longest.div_ceil(leaves.mean);
        let needs_longer_runs =
            items.footprint.word_bytes > 4 && leaf_count > MOST_BUCKETS_WITH_LONG_RUNS;
        let tile =
            if is_lone && levels == 1 || needs_longer_runs { largest_tile } else { usual_tile };

        // The kernels draw no more samples than there is room for, so an estimate will do.
        let buckets = match (is_lone, levels) {
            (false, 1) => leaf_count,
            // A shorter segment may take one level, with all the buckets that it can have.
            (false, _) => most_buckets,
            // With multiprocessors to spare, more threads finish sooner.
            (true, _) => len.div_ceil(size(LevelSize::SmallestBucket)),
        };
        let sample = (buckets * size(LevelSize::MostSamples))
            .next_multiple_of(size(LevelSize::SampledItems) * LANES);
        let limits = LevelLimits {
            tile_capacity: tile as u32,
            bucket_capacity: leaves.capacity as u32,
            sample_capacity: sample.min(largest_sample) as u32,
            mean_bucket: leaves.mean as u32,
            most_buckets: most_buckets as u32,
            usual_buckets: usual_buckets as u32,
            reaches,
            tile_blocks: items.resident(device, Kernel::OrderTopTiles, tile) as u32,
            bucket_blocks: leaves.blocks as u32,
        };
        Self { items, limits, levels, bucket_kernel: leaves.kernel }
    }
}
