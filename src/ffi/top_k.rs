//! The bridge to the kernels of `top_k`, in cpp/jobs/top_k. Each struct is defined once, here, for both
//! languages.

pub(crate) use bridge::*;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    /// The least word of each group of 2^`group_bits` keys.
    #[derive(Clone, Copy, Default)]
    struct MinimaLevel {
        address: usize,
        group_bits: u32,
    }

    /// Writes levels of minima, the finest first. Each segment gets room for `chunks_each` of the
    /// largest groups, and its groups count from its start.
    struct FindMinima {
        segments: SegmentTable,
        chunks_each: usize,
        levels: [MinimaLevel; 2],
        level_count: u32,
        key: KeyWords,
    }

    /// The outputs have a row of `k` items for each segment.
    #[derive(Clone, Copy)]
    struct TopOutput {
        k: usize,
        keys: usize,
        top_keys: usize,
        key_bytes: usize,
        positions: Positions,
    }

    /// Fills the outputs, with a block for each segment. The minima cover the whole array, and a
    /// group holds at least four groups or keys of the level below.
    struct SelectTop {
        segments: SegmentTable,
        output: TopOutput,
        levels: [MinimaLevel; 2],
        level_count: u32,
        /// The most groups or keys that a block chooses on a level. It is at least `k + 11`.
        most_chosen: u32,
        /// The slots of the tile sort.
        capacity: u32,
        /// Offsets in shared memory. The spare part fits `k` words, and 16 bytes for each thread.
        tile_bins_offset: u32,
        spare_offset: u32,
        /// If the only level has no address, each block keeps the minima of its segment here.
        minima_offset: u32,
        /// The segment that block 0 takes.
        first_segment: usize,
        seed: u32,
        /// As in `OnChipSort`.
        trace: usize,
        key: KeyWords,
    }

    /// Writes the entries of the keys in the first `k` groups of each segment.
    struct GatherGroups {
        segments: SegmentTable,
        k: usize,
        /// For each segment, the numbers of its `groups_each` groups, best first, as `u32`s.
        order: usize,
        groups_each: usize,
        group_bits: u32,
        entries: usize,
        key: KeyWords,
    }

    /// Fills the outputs from sorted items, each of which starts with the position of a key.
    struct TakeSorted {
        segments: SegmentTable,
        output: TopOutput,
        sorted: usize,
        item_bytes: usize,
        position_bytes: usize,
        /// How many items each segment has. If 0, they have the same range as the segment's keys.
        items_each: usize,
    }

    /// Sizes that both languages need.
    #[repr(u32)]
    enum TopSize {
        LargestGroup = 1024,
    }

    unsafe extern "C++" {
        include!("common/segment_table.h");
        include!("thrustle/src/ffi/kernels.rs.h");

        type KeyWords = crate::ffi::kernels::KeyWords;
        type Positions = crate::ffi::kernels::Positions;
        type SegmentTable = crate::ffi::SegmentTable;
    }
}
