//! The bridge to the sample sort, in cpp/sort/levels.

pub(crate) use bridge::*;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    /// An array that the sample sort moves.
    #[derive(Clone, Copy, Default)]
    struct MovedArray {
        /// The result, a spare buffer, and the input, which may be the same as the result.
        buffers: [usize; 3],
        item_bytes: u32,
        /// The widest power of two, up to 16, that divides an item's size and each address.
        unit_bytes: u32,
        /// `item_bytes` if the array is plain, and otherwise 0. A plain array is one of the first
        /// `PlainArrays`, and its items are single units of at least 4 bytes. It takes the quickest code.
        plain_bytes: u32,
        /// Where a block stages it in shared memory: a multiple of 16, with 16 bytes to spare.
        staged_offset: u32,
    }

    /// What blocks can hold, from which the kernels work out how to cut a range of any length.
    #[derive(Clone, Copy, Debug)]
    struct LevelLimits {
        /// The most items in a block that orders a tile, sorts a bucket, or sorts a sample.
        tile_capacity: u32,
        bucket_capacity: u32,
        sample_capacity: u32,
        /// The mean length of the last level's buckets.
        mean_bucket: u32,
        /// A level cuts a range into at most this many.
        most_buckets: u32,
        /// A bucket of the mean length is split into at most this many, which leaves room for
        /// longer ones.
        usual_buckets: u32,
        /// The longest segment that takes one level, two, and so on. The last is `u32::MAX`.
        reaches: [u32; 4],
        /// How many blocks fill the device, when they order tiles and when they sort buckets.
        tile_blocks: u32,
        bucket_blocks: u32,
    }

    /// The addresses of the pieces of scratch. cpp/sort/levels/tasks.cuh says what each holds.
    #[derive(Clone, Copy, Default)]
    struct LevelScratch {
        counters: usize,
        cuts: usize,
        splitter_words: usize,
        splitter_positions: usize,
        /// Lists of tasks: the tiles of one level at a time, and the buckets that each level splits further.
        tiles: usize,
        parents: [usize; 3],
        /// The buckets that are sorted on chip.
        leaves: usize,
    }

    /// A stable sort of each segment from some length on, in an array of under 2^32 items.
    #[derive(Clone, Copy)]
    struct SampleSort {
        segments: SegmentTable,
        shortest: u32,
        /// The level that this launch works on, from 0.
        level: u32,
        /// The offset in shared memory of a bucket's tile sort entries, or of a tile's list of
        /// runs. That list takes `run_stride` bytes for each slot, and may overlap a plain array.
        work_offset: u32,
        run_stride: u32,
        limits: LevelLimits,
        scratch: LevelScratch,
        /// Whether segments that are in order already are looked for, and left where they are.
        skips_sorted: bool,
        /// Whether the sorted keys are not wanted.
        discards_keys: bool,
        /// If positions are wanted, they are generated in the last array, as `u32`s. An output of
        /// 4-byte positions must be that array itself.
        positions: Positions,
        seed: u32,
        /// As in `OnChipSort`.
        trace: usize,
        array_count: u32,
        /// Whether any array is not plain.
        has_other_arrays: bool,
        /// The first holds the keys.
        arrays: [MovedArray; 9],
        key: KeyWords,
    }

    /// Sizes that both languages need.
    #[repr(u32)]
    enum LevelSize {
        TaskBytes = 64,
        CounterBytes = 128,
        PlainArrays = 2,
        /// The size of `LevelHeader`.
        HeaderBytes = 304,
        /// The splitters of a range form a binary tree with this many leaves at most.
        TreeLeaves = 512,
        /// A tile has at least this many items for each of its cuts.
        ItemsPerCut = 8,
        /// A bucket that is split further is sized for at least this many of the last level's.
        LeavesPerParent = 16,
        /// Cuts are stored in groups of this many buckets.
        CutsTogether = 4,
        /// Smaller pieces would save less than their fixed costs.
        SmallestTile = 1024,
        SmallestBucket = 512,
        /// The most samples that are drawn for each bucket.
        MostSamples = 40,
        /// The items of each thread, as it sorts a sample and as it orders a tile.
        SampledItems = 8,
        OrderedItems = 16,
        /// The limits on a thread's registers. Kernels that hold the most items get the higher.
        UsualRegisters = 64,
        MoreRegisters = 72,
    }

    unsafe extern "C++" {
        include!("thrustle/src/ffi/on_chip.rs.h");

        type KeyWords = crate::ffi::kernels::KeyWords;
        type Positions = crate::ffi::kernels::Positions;
        type SegmentTable = crate::ffi::SegmentTable;
    }
}
