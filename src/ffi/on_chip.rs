//! The bridge to the sorts on chip, in cpp/sort. Each struct is defined once, here, for both languages.

pub(crate) use bridge::*;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    /// An array that a sort moves. `from` and `to` are either equal or apart.
    #[derive(Clone, Copy, Default)]
    struct SortedArray {
        from: usize,
        to: usize,
        item_bytes: u32,
        /// The widest power of two, up to 16, that divides an item's size and both addresses.
        unit_bytes: u32,
        /// The offset in shared memory, from the order, at which a range of the array is staged. It
        /// is a multiple of 16, and the range has 16 bytes to spare.
        staged_offset: u32,
    }

    /// A stable sort of each segment within some range of lengths, in an array of under 2^32 items.
    #[derive(Clone, Copy)]
    struct OnChipSort {
        segments: SegmentTable,
        /// 2^31 / length + 1, to divide by the length of uniform segments.
        len_reciprocal: u32,
        positions: Positions,
        array_count: u32,
        /// Whether the arrays have shared memory of their own, and so are staged before the sort.
        stages_early: bool,
        /// Earlier arrays need no prefetch, since the keys are read from them.
        first_prefetched: u32,
        /// Unless 0, a `u32` in which the kernels set a bit for each `KernelStep` that they take.
        trace: usize,
        /// Whether it was launched to overlap an earlier kernel of the same sort.
        is_overlapped: bool,

        /// For warps: the work and the shared memory of each, and how many lanes a segment can
        /// span.
        window: u32,
        team_bytes: u32,
        merged_lanes: u32,
        /// Unless 0, the outputs have only the first this many items of each uniform segment. It is at
        /// most their length.
        kept_each: u32,

        /// For blocks: the lengths of the segments that they sort, and their number of slots.
        shortest: u32,
        longest: u32,
        capacity: u32,
        seed: u32,

        arrays: [SortedArray; 9],
        key: KeyWords,
    }

    /// The choices that the kernels make.
    #[derive(Debug)]
    enum KernelStep {
        SwappedTies,
        DigitRounds,
        SortedTile,
        DigitTile,
        TaggedTile,
        CrowdedTile,
        BinnedTile,
        LoweredCutoff,
        FinerHistogram,
        TiedSplitter,
        SkippedSegment,
        Overflow,
        /// Only tests set it, before a sort. The kernels then choose useless splitters.
        BlindSample,
    }

    /// Sizes that both languages need.
    #[repr(u32)]
    enum OnChipSize {
        BlockHeaderBytes = 1488,
        /// The tile sort reads this many entries at a time, and so past its last.
        SpareEntries = 4,
        /// The shared memory that the tile sort needs beyond its entries, if words may tie.
        TagPaddingBytes = 128,
    }

    unsafe extern "C++" {
        include!("common/segment_table.h");
        include!("thrustle/src/ffi/kernels.rs.h");

        type KeyWords = crate::ffi::kernels::KeyWords;
        type Positions = crate::ffi::kernels::Positions;
        type SegmentTable = crate::ffi::SegmentTable;
    }
}
