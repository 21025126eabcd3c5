//! Bounds on what the kernels of a sample sort take from scratch, whatever the keys and the offsets. They
//! follow from `Shape`, in cpp/sort/levels/shape.cuh, and their sum never shrinks as an array grows.

use super::blocks::Blocks;
use super::items::{MOST_BLOCKS_EACH, size};
use crate::base::Carver;
use crate::ffi::sample_sort::{LevelScratch, LevelSize};
use crate::gpu::runtime::Limits;

/// The most ranges that each level splits, and the scratch for them.
pub(super) struct Levels {
    pub(super) ranges: [usize; 4],
    pub(super) scratch: LevelScratch,
}

/// For an array of `len` items, in which up to `segments` are sorted.
pub(super) fn take(
    limits: &Limits,
    blocks: &Blocks,
    len: usize,
    segments: usize,
    carver: &mut Carver,
) -> Levels {
    let (least_tile, least_mean) = blocks.items.least_pieces(limits, blocks.levels);
    // A short array is cut finer than usual, to fill the device.
    let to_fill = |smallest| (len / size(smallest)).min(limits.multiprocessors * MOST_BLOCKS_EACH);
    // Each range may round its tiles, buckets and cuts up.
    let mut ranges = [segments, 0, 0, 0];
    for level in 1..blocks.levels {
        let above = ranges[level - 1];
        ranges[level] = above + (len / least_mean + above) / size(LevelSize::LeavesPerParent);
    }
    let (all_ranges, last_ranges) = (ranges.iter().sum::<usize>(), ranges[blocks.levels - 1]);
    let leaves = len / least_mean + to_fill(LevelSize::SmallestBucket) + all_ranges;
    let buckets = leaves + all_ranges;
    let tiles = len / least_tile + to_fill(LevelSize::SmallestTile) + last_ranges;
    let reserved_tiles =
        if blocks.levels > 1 { len / least_tile * 9 / 8 + 2 * last_ranges } else { 0 };
    // The last two levels have up to `len / ItemsPerCut` cuts each, and those before a quarter and a sixteenth
    // of that.
    let shares: usize = [16, 16, 4, 1][..blocks.levels].iter().sum();
    let padding = blocks.levels * tiles * size(LevelSize::CutsTogether) + buckets + all_ranges;
    let cuts = (len / size(LevelSize::ItemsPerCut) * shares).div_ceil(16) + padding;

    let mut take = |count: usize, each: usize| carver.take_bytes(count * each).addr();
    let task_bytes = size(LevelSize::TaskBytes);
    let scratch = LevelScratch {
        counters: take(1, size(LevelSize::CounterBytes)),
        cuts: take(cuts, size_of::<u16>()),
        splitter_words: take(buckets, blocks.items.footprint.key_bytes()),
        splitter_positions: take(buckets, size_of::<u32>()),
        tiles: take(tiles + reserved_tiles, task_bytes),
        parents: std::array::from_fn(|level| take(ranges[level + 1], task_bytes)),
        leaves: take(leaves, task_bytes),
    };
    Levels { ranges, scratch }
}
