//! The bridge to the kernels of `top_k`. Device addresses cross it as integers, and each launch
//! returns a `cudaError_t`.

pub(crate) use bridge::*;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    /// Writes `k` keys of each segment, and their positions, to row after row of the outputs.
    struct TopJob {
        segments: SegmentTable,
        k: usize,
        keys: usize,
        output_keys: usize,
        key_bytes: usize,
        positions: usize,
        position_bytes: usize,
        /// Unless 0, the length of the segments, from whose starts the positions then count.
        row: usize,
    }

    /// Finds the first `k` keys of each segment, by a word that ascends as an unsigned integer.
    struct RadixSelect {
        /// Only its parts are used.
        word: WordEncoding,
        bits: u32,
        /// Whether counts take 64 bits, and not 32.
        is_wide: bool,
        /// With more than one, they meet in `histograms`, which starts as zeros, and the next two.
        blocks_per_segment: u32,
        histograms: usize,
        /// For each warp, room for two `u64`s, and a `u64`.
        tallies: usize,
        leasts: usize,
        /// Unless 0, where the filled part of each row begins and ends, as `u32`s.
        row_begins: usize,
        row_ends: usize,
        /// For shortlists: `k` `u32`s each, for each block of a segment that has more than one.
        listed_words: usize,
        listed_positions: usize,
    }

    unsafe extern "C++" {
        include!("thrustle/src/ffi/kernels.rs.h");
        include!("select/top_k.h");

        type WordEncoding = crate::ffi::kernels::WordEncoding;
        type SegmentTable = crate::ffi::SegmentTable;

        /// A kernel in the module of the others.
        fn top_k_module() -> usize;

        /// Writes the rows in order. It takes words of up to 32 bits, fewer than 2^32 keys and
        /// 2^31 segments, and a `k` of up to 4,096. With no blocks for a segment a warp takes each, which
        /// must have up to 1,024 keys, and `k` must be at most 32.
        unsafe fn shortlist_top(job: &TopJob, select: &RadixSelect, stream: usize) -> u32;

        /// Equal keys come out in the order of their positions, and the rest in any.
        unsafe fn select_top(job: &TopJob, select: &RadixSelect, stream: usize) -> u32;

        /// Takes the start of each segment of `sorted`, which holds positions of `bytes` each.
        unsafe fn take_top(job: &TopJob, sorted: usize, bytes: usize, stream: usize) -> u32;
    }
}
