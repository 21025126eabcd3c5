//! The bridge to CUB's reductions, scans and calls on runs of equal keys.

pub(crate) use bridge::*;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    /// A function of CUB's. The first four take no keys.
    enum FoldFunction {
        Reduce,
        ReduceByOffsets,
        /// Of uniform segments, which are all whole.
        ReduceByLength,
        Scan,
        ScanByKey,
        ReduceByKey,
        RunLengthEncode,
    }

    /// A call, with device addresses as integers. Keys and values have 4 or 8 bytes, and keys are
    /// equal when their bits are. With keys or segments, `len` is below 2^31.
    #[derive(Clone, Copy)]
    struct FoldCall {
        function: FoldFunction,
        /// Of integers. Otherwise it keeps the value of the lower rank.
        is_sum: bool,
        /// A value's rank is its bits XOR `flip`, and also XOR `flip_negative` if the top one is set.
        flip: u64,
        flip_negative: u64,
        /// Makes a scan exclusive. A reduction always has one.
        has_initial: bool,
        initial: u64,
        len: usize,
        segments: SegmentTable,
        keys: usize,
        key_bytes: usize,
        values: usize,
        value_bytes: usize,
        output_keys: usize,
        output_values: usize,
        /// Where the number of runs goes, as a `u64`.
        run_count: usize,
        /// With 0, the call only sets `temp_bytes`.
        temp: usize,
        temp_bytes: usize,
    }

    unsafe extern "C++" {
        include!("cub/folds.h");

        type SegmentTable = crate::ffi::SegmentTable;

        fn fold_values_module() -> usize;
        /// Whether this toolkit has `ReduceByLength`.
        fn reduces_by_length() -> bool;
        unsafe fn fold_values(call: &mut FoldCall, stream: usize) -> u32;

        fn fold_runs_module() -> usize;
        unsafe fn fold_runs(call: &mut FoldCall, stream: usize) -> u32;
    }
}
