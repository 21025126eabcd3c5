//! The bridge to CUB's radix sorts. Device addresses cross it as integers.

pub(crate) use bridge::*;

#[allow(unreachable_pub, reason = "cxx makes every item public")]
#[cxx::bridge(namespace = "thrustle")]
mod bridge {
    /// The type of a key.
    #[derive(Debug)]
    enum KeyType {
        U8,
        I8,
        U16,
        I16,
        F16,
        BF16,
        U32,
        I32,
        F32,
        U64,
        I64,
        F64,
        U128,
        I128,
    }

    /// The arguments of one call to `DeviceRadixSort` or `DeviceSegmentedRadixSort`.
    #[derive(Clone, Copy)]
    struct CubCall {
        key_type: KeyType,
        /// 0 for keys alone, 4, or without segments 8.
        value_bytes: usize,
        /// The current half, then the alternate one.
        keys: [usize; 2],
        values: [usize; 2],
        len: usize,
        begin_bit: u32,
        end_bit: u32,
        descending: bool,
        segmented: bool,
        segments: SegmentTable,
        /// With 0, the call only sets `temp_bytes`.
        temp: usize,
        temp_bytes: usize,
        /// Set by the call: whether the result is in the alternate halves.
        flipped: bool,
    }

    unsafe extern "C++" {
        include!("common/segment_table.h");
        include!("cub/dispatch.h");

        type SegmentTable = crate::ffi::SegmentTable;

        /// Returns a `cudaError_t`.
        unsafe fn cub_sort(call: &mut CubCall, stream: usize) -> u32;

        /// A kernel in the module that sorts this type.
        fn cub_module(key_type: KeyType) -> usize;

        /// Fails as out of memory unless the current device has room for the largest module.
        fn check_room_for_kernels() -> u32;

        /// The virtual architecture of the kernels that the current device runs: 90 for sm_90.
        fn compiled_architecture(architecture: &mut u32) -> u32;
    }
}
