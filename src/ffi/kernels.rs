//! The bridge to our own kernels. Device addresses cross it as integers, and each launch returns
//! a `cudaError_t`.

pub(crate) use bridge::*;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    /// An array of positions: integers of 4 or 8 bytes.
    #[derive(Clone, Copy, Default)]
    struct Indices {
        /// With 0, item `i` is `i`.
        address: usize,
        bytes: usize,
        is_signed: bool,
    }

    /// A gather or a scatter. A row whose index is not below `bound` is skipped.
    struct RowMove {
        is_scatter: bool,
        indices: Indices,
        count: usize,
        bound: usize,
        source: usize,
        destination: usize,
        row_bytes: usize,
        /// Where an index that is not below `bound` is reported, unless it is 0.
        failure_record: usize,
    }

    /// How up to 64 bits of a key become part of a word that ascends as an unsigned integer.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    struct KeyPart {
        /// A float's sign bit, or 0 for an integer.
        sign: u64,
        /// A float whose magnitude is above `greatest_number` is read as `placed_nan`.
        greatest_number: u64,
        placed_nan: u64,
        /// The bits to invert, for a signed integer or a descending order.
        flip: u64,
        /// The bits that count.
        mask: u64,
        /// Where the part is in an item, in bytes.
        offset: usize,
        bytes: u8,
        is_aligned: bool,
        /// The lowest bit of `mask`, and where that bit goes in the word.
        low_bit: u8,
        position: u8,
    }

    /// A key part, and the array that it is in.
    #[derive(Clone, Copy, Debug, Default)]
    struct ColumnPart {
        part: KeyPart,
        items: usize,
        stride: usize,
    }

    /// Writes one word of each key, in the order of `order`.
    struct WordEncoding {
        parts: [ColumnPart; 8],
        part_count: usize,
        order: Indices,
        len: usize,
        words: usize,
        word_bytes: usize,
    }

    /// An array that a partition sort moves.
    #[derive(Clone, Copy, Debug, Default)]
    struct MovedArray {
        /// The sort ends in the first. A two-pass sort starts from the third, which may be the first.
        halves: [usize; 3],
        item_bytes: u32,
        /// Where a tile of it is staged in shared memory: a multiple of 16, with 16 bytes to spare.
        shared_offset: u32,
        /// The widest power of two, up to 16, that divides an item's size and address in each half.
        unit_bytes: u32,
    }

    /// The parts that make one word of a key.
    #[derive(Clone, Copy, Debug, Default)]
    struct PartRange {
        first: u8,
        count: u8,
        /// It is one aligned part as wide as the word.
        is_plain: bool,
    }

    /// A key in global memory, as words of up to 64 bits.
    #[derive(Clone, Copy)]
    struct KeyWords {
        /// Whether it is one aligned array of numbers, of up to 8 bytes each.
        is_plain: bool,
        word_count: u32,
        /// Most significant first.
        words: [PartRange; 16],
        parts: [ColumnPart; 16],
    }

    /// Where the positions of sorted keys go.
    #[derive(Clone, Copy, Default)]
    struct Positions {
        address: usize,
        /// 4 or 8, or 0 if they are not wanted.
        bytes: u32,
        /// Whether they count from the start of their segment, which is then uniform.
        are_in_rows: bool,
    }

    /// The scratch of a partition sort. cpp/radix/workspace.cuh says what each piece holds.
    #[derive(Clone, Copy, Debug, Default)]
    struct PartitionWorkspace {
        header: usize,
        buckets: [usize; 2],
        lookups: usize,
        origins: usize,
        owners: usize,
        tiles: usize,
        tile_counts: usize,
        carries: usize,
        leaves: usize,
    }

    /// A stable sort of fewer than 2^32 items, whose keys are in the first array.
    #[derive(Clone, Copy)]
    struct PartitionJob {
        arrays: [MovedArray; 9],
        array_count: u32,
        /// The most items that a block holds: a multiple of 32.
        capacity: u32,
        /// A partition sort leaves shorter segments as they are.
        shortest: u32,
        /// A power of two, of which as many 64-bit words fit in place of a tile.
        most_samples: u32,
        parts: [KeyPart; 16],
        /// Most significant first.
        words: [PartRange; 16],
        word_count: u32,
        /// 4 or 8.
        word_bytes: u32,
        /// Whether each item is a 32-bit integer key, so that equal items are identical.
        has_bare_keys: bool,
        /// If a two-pass sort is to write positions, it makes them in its last array, as `u32`s. Those
        /// of 8 bytes are widened on the way out.
        positions: Positions,
        /// Whether a two-pass sort may leave the first half of the keys unwritten.
        discards_keys: bool,
        segments: SegmentTable,
        workspace: PartitionWorkspace,
        /// Unless 0, a `u32` in which the kernels set a bit for each `Step` that they take.
        trace: usize,
    }

    /// The choices that the partition kernels make.
    #[derive(Debug)]
    enum Step {
        LinearDigits,
        TableDigits,
        SplitterDigits,
        LaterWord,
        SortedBucket,
        BareScatter,
        BareFinish,
        AtomicRanking,
        LeaderRanking,
        MatchRanking,
        RepeatedRanking,
        EqualKeys,
        Interpolation,
        TieRepair,
        LeadingDigits,
        AllDigits,
        Overflow,
        MendedRanking,
        /// Only ever set beforehand, by a test.
        BackwardLanes,
        BlindSample,
    }

    /// Sizes that both languages need.
    #[repr(u32)]
    enum Size {
        /// Of `Shared`, in cpp/radix/block.cuh.
        FixedSharedBytes = 18944,
        /// A block that gathers a bucket has room to list a run from each of this many tiles.
        MostTiles = 3072,
        /// Before the sample that a block ranks.
        RankingHeaderBytes = 256,
        /// For each bucket.
        FewestSamples = 8,
        MostSamples = 80,
    }

    /// The most that the blocks of one level of a two-pass sort can handle.
    #[derive(Clone, Copy, Debug)]
    struct LevelPlan {
        /// Items in a block of the first pass, and of the second.
        tile_capacity: u32,
        bucket_capacity: u32,
        /// A block of the first pass has room for one more word than this.
        most_buckets: u32,
        /// A longer sample is sorted by the next level.
        ranked_capacity: u32,
        /// Whether the second pass writes the keys' words to shared memory, after the arrays.
        encodes: bool,
    }

    /// What a two-pass sort needs besides its job.
    #[derive(Clone, Copy, Debug)]
    struct TwoPassPlan {
        /// For the items, and for their sample.
        levels: [LevelPlan; 2],
        segments: u32,
        longest: u32,
        /// Whether the last segment may be shorter.
        lengths_vary: bool,
        word_bytes: u32,
        tile_shared_bytes: u32,
        multiprocessors: u32,
        /// Each segment's share of them.
        multiprocessors_each: u32,
        overlaps_kernels: bool,
        seed: u32,
        scratch: usize,
    }

    /// The size of a launch of a partition kernel.
    struct PartitionGrid {
        blocks: u32,
        shared_bytes: u32,
    }

    unsafe extern "C++" {
        include!("common/segment_table.h");
        include!("kernels.h");

        type SegmentTable = crate::ffi::SegmentTable;

        /// Fails as out of memory unless the current device has room for the largest module.
        fn check_room_for_kernels() -> u32;

        /// A kernel in the module of the next seven.
        fn utilities_module() -> usize;

        /// The virtual architecture of the kernels that the current device runs: 90 for sm_90.
        fn compiled_architecture(architecture: &mut u32) -> u32;

        unsafe fn move_rows(request: &RowMove, stream: usize) -> u32;

        /// Copies `len` positions to integers of another width, modulo `row` unless that is 0.
        unsafe fn copy_indices(
            from: &Indices,
            to: &Indices,
            len: usize,
            row: usize,
            stream: usize,
        ) -> u32;

        unsafe fn encode_words(request: &WordEncoding, stream: usize) -> u32;

        /// ORs into the `u64` at `found` each bit in which a key of 4 or 8 bytes differs from the first.
        unsafe fn find_varying_bits(
            keys: usize,
            key_bytes: usize,
            len: usize,
            found: usize,
            stream: usize,
        ) -> u32;

        /// Raises `findings[0]` to the complement of each position whose index is not below
        /// `bound`, so that the first one wins.
        unsafe fn check_indices(
            indices: &Indices,
            count: usize,
            bound: usize,
            findings: usize,
            stream: usize,
        ) -> u32;

        /// Raises `findings[0]` to the complement of each bad segment's number, `findings[1]`
        /// to each segment's length, and `findings[2]` to 1 if a segment has a gap before it.
        unsafe fn check_offsets(
            begins: &Indices,
            ends: &Indices,
            count: usize,
            findings: usize,
            stream: usize,
        ) -> u32;

        /// A kernel in the module of the next two.
        fn partition_module(word_bytes: u32) -> usize;

        /// Lets the kernels have all the shared memory of the current device.
        fn configure_partition(word_bytes: u32) -> u32;

        /// It launches fewer blocks if not all fit at once.
        unsafe fn sort_long_segments(
            job: &PartitionJob,
            grid: &PartitionGrid,
            stream: usize,
        ) -> u32;

        /// As for the partition sort.
        fn two_pass_module(word_bytes: u32) -> usize;
        fn configure_two_pass(word_bytes: u32) -> u32;

        fn two_pass_scratch_bytes(plan: &TwoPassPlan) -> usize;

        /// The job's key must be one word, and its segments uniform or a prefix.
        unsafe fn sort_in_two_passes(job: &PartitionJob, plan: &TwoPassPlan, stream: usize) -> u32;
    }
}
