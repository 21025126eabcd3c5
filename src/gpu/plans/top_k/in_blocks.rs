//! Sizes the groups and the blocks of a `top_k` in which one block takes each segment.

use super::{
    KERNELS, LARGEST_GROUP, Pass, Selection, is_listed, longest, output, padded, segment_table,
};
use crate::base::{Carver, Result};
use crate::ffi::SegmentTable;
use crate::ffi::top_k::{MinimaLevel, SelectTop};
use crate::gpu::kernel::{Grid, LANES, MOST_BLOCKS, MOST_THREADS, seed};
use crate::gpu::runtime::{Limits, Queue};
use crate::gpu::sort::key_words::key_in_memory;
use crate::gpu::sort::{Coverage, Footprint};
use crate::request::RawSegments;
use smallvec::{SmallVec, smallvec};

/// Keys are read four at a time.
const SMALLEST_GROUP_BITS: u32 = 2;
/// A block that finds its own minima reduces a group within a warp, four keys to a lane.
const LARGEST_OWN_GROUP_BITS: u32 = 7;
/// Past this many keys in the chosen groups, a level of smaller groups saves more than it costs.
const MOST_READ_IN_ONE_LEVEL_BITS: u32 = 15;
/// A segment this short takes its block less time to read than a kernel takes to launch.
const LONGEST_READ_ALONE: usize = 1 << 15;
/// The most minima in shared memory for each thread. More would lower the occupancy.
const MOST_OWN_MINIMA_EACH: usize = 16;
/// `Candidates::kMostAtEdges`: the most that a level chooses at a segment's edges, besides its `k`.
const MOST_AT_EDGES: usize = 8;

/// For each level, the finest first, the logarithm of the size of its groups.
type GroupBits = SmallVec<[u32; 2]>;
type Levels = SmallVec<[MinimaLevel; 2]>;

/// Smaller groups leave more minima to choose from, and larger ones more keys to read again. This
/// balances the two.
fn group_bits(longest: usize, k: usize) -> GroupBits {
    let k_bits = k.max(2 * MOST_AT_EDGES).next_power_of_two().ilog2();
    let ratio_bits = longest.next_power_of_two().ilog2().saturating_sub(k_bits);
    let (single, largest) = (ratio_bits / 2 + 1, LARGEST_GROUP.ilog2());
    // A level needs about four groups for each that is chosen.
    if ratio_bits < SMALLEST_GROUP_BITS + 2 {
        smallvec![]
    } else if single + k_bits <= MOST_READ_IN_ONE_LEVEL_BITS || ratio_bits < 8 {
        smallvec![single.min(ratio_bits - 2).min(largest)]
    } else {
        let coarse = (2 * ratio_bits).div_ceil(3).min(largest);
        smallvec![coarse.div_ceil(2), coarse]
    }
}

/// A block, and where things are in its shared memory.
#[derive(Clone, Copy)]
struct SelectingBlock {
    threads: usize,
    items: usize,
    most_chosen: usize,
    capacity: usize,
    tile_bins_offset: usize,
    spare_offset: usize,
    minima_offset: usize,
}

impl SelectingBlock {
    /// A cutoff keeps a few more than `k`. With more room for those, it is less often lowered.
    fn threads_for(k: usize, items: usize) -> usize {
        (k + k * 3 / 8 + 48).div_ceil(items).next_power_of_two()
    }

    /// The block of at least `threads` threads that can choose the most keys within `room` bytes.
    fn within(
        room: usize,
        k: usize,
        word_bytes: usize,
        items: usize,
        threads: usize,
    ) -> Option<Self> {
        let threads = Self::threads_for(k, items).max(threads).clamp(LANES, MOST_THREADS);
        let (needed, wanted) =
            (k + k / 8 + 12 + MOST_AT_EDGES, (k + k / 2 + 48).min(threads * items));
        let sizes = (needed..=wanted)
            .rev()
            .step_by(items * LANES)
            .chain((needed <= wanted).then_some(needed));
        sizes
            .map(|most| Self::new(threads, items, most, k, word_bytes))
            .find(|block| block.minima_offset <= room)
    }

    fn new(threads: usize, items: usize, most_chosen: usize, k: usize, word_bytes: usize) -> Self {
        let capacity = most_chosen.next_multiple_of(items * LANES);
        let tile_bins_offset = Footprint::entry_bytes(capacity, 2 * word_bytes);
        // Before the sort, the chosen positions take the entries' last 4 bytes and the bins.
        let spare_offset = tile_bins_offset + capacity * size_of::<u16>().max(word_bytes - 4);
        let minima_offset = spare_offset + (k * word_bytes).next_multiple_of(16).max(16 * threads);
        Self {
            threads,
            items,
            most_chosen,
            capacity,
            tile_bins_offset,
            spare_offset,
            minima_offset,
        }
    }
}

pub(super) struct InBlocks<'a> {
    selection: Selection<'a>,
    /// The request's `k`, cut to the length of the longest segment.
    k: usize,
    groups: GroupBits,
    /// Unless 0, each block finds the minima of its own segment, and has room for this many.
    own_minima: usize,
    block: SelectingBlock,
}

impl<'a> InBlocks<'a> {
    /// `None` if a block cannot hold `k` keys.
    pub(super) fn new(limits: &Limits, selection: Selection<'a>) -> Option<Self> {
        let Selection { request, word_bytes, .. } = selection;
        let (SegmentTable { count, len, .. }, longest) = (segment_table(request), longest(request));
        let has_gaps = request.segments.is_some_and(RawSegments::has_gaps);
        let k = request.k.min(if has_gaps { len } else { longest });
        let mut groups = group_bits(longest, k);
        let (resident, room) = (
            limits.multiprocessors * MOST_THREADS,
            limits.shared_for_one_block - Footprint::HEADER_BYTES,
        );

        // If the device has threads to spare, a block takes so many that each reads few words.
        let in_top_level = longest >> groups.last().unwrap_or(&0);
        let read = groups.first().map_or(0, |&bits| (k + MOST_AT_EDGES) << bits).max(in_top_level);
        let wanted = (read / 8).next_power_of_two().min(if k < 256 { 512 } else { MOST_THREADS });
        let spare = wanted.min(1 << (resident / count).max(1).ilog2());
        // With very many blocks, it wastes less to have fewer threads with more items each.
        let mut choices = [4, if word_bytes == 4 { 12 } else { 8 }];
        let fewest = SelectingBlock::threads_for(k, choices[0]);
        if fewest > MOST_THREADS || fewest > 512 && count * fewest > 2 * resident {
            choices.reverse();
        }
        // The last two tries add no spare threads, so whether any block fits depends on `k` alone.
        let mut blocks = [(choices[0], spare), (choices[0], 0), (choices[1], 0)].into_iter();
        let block = blocks
            .find_map(|(items, spare)| SelectingBlock::within(room, k, word_bytes, items, spare))?;

        let is_balanced = count * block.threads >= resident / 2 && longest <= 2 * (len / count);
        let mut own_minima = 0;
        if let ([bits], true) = (&mut groups[..], is_balanced || longest <= LONGEST_READ_ALONE) {
            // The block's groups start up to four groups before its segment.
            let minima = |bits: u32| (longest >> bits) + 8;
            let fits = |&bits: &u32| {
                longest >> bits <= MOST_OWN_MINIMA_EACH * block.threads
                    && block.minima_offset + minima(bits) * word_bytes <= room
            };
            // Minima cost less in shared memory, so smaller groups pay.
            let sizes = [*bits - 1, *bits]
                .map(|bits| bits.clamp(SMALLEST_GROUP_BITS, LARGEST_OWN_GROUP_BITS));
            if let Some(own_bits) = sizes.into_iter().find(fits) {
                (*bits, own_minima) = (own_bits, minima(own_bits));
            }
        }
        Some(Self { selection, k, groups, own_minima, block })
    }

    /// Takes scratch for the minima of `len` keys on each level.
    fn take_minima(&self, len: usize, groups: &GroupBits, scratch: &mut Carver) -> Levels {
        let level = |&group_bits: &u32| {
            let minima = len.next_multiple_of(LARGEST_GROUP) >> group_bits;
            let address = scratch.take_bytes(minima * self.selection.word_bytes).addr();
            MinimaLevel { address, group_bits }
        };
        groups.iter().map(level).collect()
    }

    /// Takes the scratch for any shorter segments, which have smaller groups and so more minima.
    /// Listed segments may be shorter while the array stays as long.
    fn cover_shorter(&self, scratch: &mut Carver) {
        let request = self.selection.request;
        let (len, is_listed) = (request.keys.len, is_listed(request));
        let (start, longest) = (scratch.clone(), if is_listed { len } else { longest(request) });
        for shorter in (0..=longest.next_power_of_two().ilog2()).map(|power| 1 << power) {
            let keys = if is_listed || shorter >= longest { len } else { shorter };
            let mut other = start.clone();
            self.take_minima(keys, &group_bits(shorter, self.k), &mut other);
            scratch.cover(&other);
        }
    }

    /// # Safety
    /// To launch, the request must be checked, the kernels loaded, and the scratch as measured.
    pub(super) unsafe fn run(&self, queue: &Queue, pass: Pass, scratch: &mut Carver) -> Result<()> {
        if pass == Pass::Measure(Coverage::Shorter) {
            self.cover_shorter(scratch);
            return Ok(());
        }
        let (Selection { request, columns, word_bytes }, block) = (self.selection, self.block);
        let levels = match self.own_minima {
            0 => self.take_minima(request.keys.len, &self.groups, scratch),
            _ => smallvec![MinimaLevel { address: 0, group_bits: self.groups[0] }],
        };
        if pass != Pass::Launch {
            return Ok(());
        }
        let segments = segment_table(request);
        let has_first_step = !levels.is_empty() && self.own_minima == 0;
        if has_first_step {
            // If the length is a count on the device, the keys past it need not be read.
            let prefix =
                request.segments.filter(|segments| matches!(segments, RawSegments::Prefix(_)));
            let (whole, chunks) =
                (SegmentTable::new(prefix, segments.len), segments.len.div_ceil(LARGEST_GROUP));
            // SAFETY: the levels have room for the whole array.
            unsafe { self.selection.find_minima(queue, whole, chunks, &levels) }?;
        }
        let mut job = SelectTop {
            segments,
            output: output(request),
            levels: padded(&levels),
            level_count: levels.len() as u32,
            most_chosen: block.most_chosen as u32,
            capacity: block.capacity as u32,
            tile_bins_offset: block.tile_bins_offset as u32,
            spare_offset: block.spare_offset as u32,
            minima_offset: block.minima_offset as u32,
            first_segment: 0,
            seed: seed(),
            trace: queue.trace,
            key: key_in_memory(columns),
        };
        let shared_bytes =
            Footprint::HEADER_BYTES + block.minima_offset + self.own_minima * word_bytes;
        while job.first_segment < segments.count {
            let blocks = (segments.count - job.first_segment).min(MOST_BLOCKS);
            let grid =
                Grid { blocks, threads: block.threads, shared_bytes, overlaps: has_first_step };
            let name = format_args!("SelectTop_{word_bytes}_{}", block.items);
            // SAFETY: the caller's promise, and the block is laid out for `k`.
            unsafe { KERNELS.launch(queue, name, grid, &job) }?;
            job.first_segment += blocks;
        }
        Ok(())
    }
}
