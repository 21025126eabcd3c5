//! CUB and Thrust, called directly from C++.

use super::workloads::{Event, Row, Uint2};
use std::ffi::c_void;
use std::marker::PhantomData;

/// Mirrors `Call` in `cpp/baseline.cuh`.
#[repr(C)]
pub(crate) struct Call {
    pub(crate) keys: [*mut c_void; 2],
    pub(crate) values: [*mut c_void; 2],
    pub(crate) temp: *mut c_void,
    pub(crate) temp_bytes: usize,
    pub(crate) offsets: *const i32,
    pub(crate) stream: *mut c_void,
    pub(crate) len: u32,
    pub(crate) segments: i32,
    pub(crate) selectors: [i32; 2],
}

/// A C++ function that sorts keys of type `K` with values of type `V`.
#[derive(Clone, Copy)]
pub(crate) struct Baseline<K, V> {
    pub(crate) name: &'static str,
    pub(crate) function: unsafe extern "C" fn(&mut Call) -> i32,
    sorts: PhantomData<(K, V)>,
}

macro_rules! baselines {
    ($($name:literal { $($constant:ident = $function:ident($key:ty, $value:ty);)+ })+) => {$($(
        pub(crate) const $constant: Baseline<$key, $value> = {
            unsafe extern "C" {
                fn $function(call: &mut Call) -> i32;
            }
            Baseline { name: $name, function: $function, sorts: PhantomData }
        };
    )+)+};
}

baselines! {
    "DeviceRadixSort" {
        RADIX_U32 = radix_u32(u32, ());
        RADIX_U64 = radix_u64(u64, ());
        RADIX_U32_U32 = radix_u32_u32(u32, u32);
        RADIX_U64_U32 = radix_u64_u32(u64, u32);
        RADIX_F32_U32 = radix_f32_u32(f32, u32);
        RADIX_F64_U32 = radix_f64_u32(f64, u32);
        RADIX_F32_FLOAT3 = radix_f32_float3(f32, [f32; 3]);
        RADIX_F32_BYTES64 = radix_f32_bytes64(f32, [u32; 16]);
        RADIX_UINT2_BY_X = radix_uint2_by_x(Uint2, ());
        RADIX_ROWS = radix_rows(Row, ());
        RADIX_ROWS_BY_FIRST = radix_rows_by_first(Row, ());
        RADIX_EVENTS = radix_events(Event, ());
    }
    "extract, DeviceRadixSort, gather" {
        GATHERED_ROWS_BY_FIRST = gathered_rows_by_first(Row, ());
        GATHERED_EVENTS = gathered_events(Event, ());
    }
    "3 x (gather, DeviceRadixSort)" {
        RADIX_THREE_COLUMNS = radix_three_columns([i32; 3], u32);
    }
    "DeviceMergeSort" {
        MERGE_U32 = merge_u32(u32, ());
        MERGE_U32_U32 = merge_u32_u32(u32, u32);
        MERGE_UINT2_BY_X = merge_uint2_by_x(Uint2, ());
        MERGE_ROWS = merge_rows(Row, ());
    }
    "DeviceSegmentedSort" {
        SEGMENTED_U32_U32 = segmented_u32_u32(u32, u32);
    }
    "DeviceSegmentedRadixSort" {
        SEGMENTED_RADIX_U32_U32 = segmented_radix_u32_u32(u32, u32);
    }
    "pack, DeviceSegmentedSort, gather" {
        SEGMENTED_MATRICES = segmented_matrices([f32; 4], [f32; 3]);
    }
    "thrust::sort_by_key" {
        THRUST_U32_U32 = thrust_u32_u32(u32, u32);
        THRUST_U64_U32 = thrust_u64_u32(u64, u32);
        THRUST_F32_FLOAT3 = thrust_f32_float3(f32, [f32; 3]);
    }
    "thrust::stable_sort" {
        THRUST_UINT2_BY_X = thrust_uint2_by_x(Uint2, ());
    }
}
