//! The shared memory and the scratch of a partition sort. cpp/radix/block.cuh and
//! cpp/radix/workspace.cuh define what goes there.

use super::job::{FIXED_SHARED_BYTES, LARGEST_TILE, TAG_BYTES};
use crate::base::{Carver, SortRequest};
use crate::ffi::kernels::{PartitionGrid, PartitionWorkspace};
use crate::gpu::Limits;
use crate::gpu::kernel::LANES;

/// The largest sample of keys, which takes the place of a tile. Half as many let two blocks share a
/// multiprocessor of sm_86.
const MOST_SAMPLES: usize = 4096;
const SAMPLE_BYTES: usize = 8;
/// A staged array keeps its alignment in global memory, up to this.
const CHUNK_BYTES: usize = 16;

const DIGITS: usize = 256;
const BUCKET_BYTES: usize = 48;
const TILE_TASK_BYTES: usize = 48;
const PIECE_BYTES: usize = 8;
const STRETCHES_PER_BLOCK: usize = 4;
const MOST_CHILDREN_PER_TILE: usize = 16;

/// A level has a few leaves for each tile, and each can have a block.
const BLOCKS_PER_TILE: usize = 4;

/// How many items a block holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    pub(super) capacity: usize,
    pub(super) most_samples: usize,
    item_bytes: usize,
    arrays: usize,
}

impl Tiling {
    pub(super) fn new(limits: &Limits, request: &SortRequest<'_>) -> Self {
        let item_bytes = request.item_bytes();
        let empty = Self {
            capacity: 0,
            most_samples: MOST_SAMPLES,
            item_bytes,
            arrays: request.arrays().len(),
        };
        let within = |shared_bytes: usize| {
            let items = (shared_bytes - empty.shared_bytes()) / (item_bytes + TAG_BYTES);
            items.min(LARGEST_TILE) / LANES * LANES
        };
        let (shared, alone) =
            (within(limits.shared_for_two_blocks), within(limits.shared_for_one_block));
        let shares = shared >= limits.tuning.smallest_shared_tile;
        let samples = (limits.shared_for_two_blocks - FIXED_SHARED_BYTES) / SAMPLE_BYTES;
        if shares && samples >= MOST_SAMPLES / 2 {
            Self { capacity: shared, most_samples: MOST_SAMPLES.min(1 << samples.ilog2()), ..empty }
        } else {
            Self { capacity: alone, ..empty }
        }
    }

    /// With children as full as cpp/radix/sampling.cuh lets them be.
    pub(super) fn longest_in_two_levels(&self) -> usize {
        DIGITS * DIGITS * self.capacity / 20 * 19
    }

    /// Where the first array is staged.
    pub(super) fn first_offset(&self) -> usize {
        FIXED_SHARED_BYTES + self.capacity * TAG_BYTES
    }

    pub(super) fn staged_bytes(&self, item_bytes: usize) -> usize {
        self.capacity * item_bytes + CHUNK_BYTES
    }

    fn shared_bytes(&self) -> usize {
        self.first_offset() + self.capacity * self.item_bytes + self.arrays * CHUNK_BYTES
    }

    fn grid(&self, blocks: usize) -> PartitionGrid {
        let for_sample = FIXED_SHARED_BYTES + self.most_samples * SAMPLE_BYTES;
        let shared_bytes = self.shared_bytes().max(for_sample);
        PartitionGrid { blocks: blocks as u32, shared_bytes: shared_bytes as u32 }
    }

    pub(super) fn long_grid(&self, limits: &Limits, len: usize) -> PartitionGrid {
        self.grid((len.div_ceil(self.capacity) * BLOCKS_PER_TILE).min(most_blocks(limits)))
    }

    /// Enough for any keys and any segments.
    pub(super) fn workspace(
        &self,
        limits: &Limits,
        len: usize,
        scratch: &mut Carver,
    ) -> PartitionWorkspace {
        // A bucket is longer than a tile, and only its last tile is part full.
        let buckets = len.div_ceil(self.capacity);
        let (tiles, children) = (2 * buckets, MOST_CHILDREN_PER_TILE * buckets);
        PartitionWorkspace {
            header: scratch.take::<[u64; 4]>(1).addr(),
            buckets: [(); 2].map(|()| scratch.take::<[u8; BUCKET_BYTES]>(buckets).addr()),
            lookups: scratch.take::<u64>(children).addr(),
            origins: scratch.take::<u32>(children).addr(),
            owners: scratch.take::<u32>(tiles).addr(),
            tiles: scratch.take::<[u8; TILE_TASK_BYTES]>(tiles).addr(),
            tile_counts: scratch.take::<[u32; DIGITS]>(tiles + 1).addr(),
            carries: scratch
                .take::<[u32; DIGITS]>(tiles.min(most_blocks(limits) * STRETCHES_PER_BLOCK))
                .addr(),
            leaves: scratch.take::<[u8; PIECE_BYTES]>(children).addr(),
        }
    }
}

fn most_blocks(limits: &Limits) -> usize {
    2 * limits.multiprocessors
}
