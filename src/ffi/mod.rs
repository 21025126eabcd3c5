//! The bridges to the C++ shim, and bindings to CUDA and NVRTC.

pub(crate) mod cub;
pub(crate) mod kernels;
pub(crate) mod on_chip;
mod profiler;
pub(crate) mod sample_sort;
mod segment_table;
#[cfg(feature = "algorithms")]
pub(crate) mod top_k;

pub(crate) use generated::{cuda, nvrtc};
pub(crate) use profiler::ProfilerRange;
pub(crate) use segment_table::SegmentTable;

#[rustfmt::skip]
#[allow(nonstandard_style, unused, unreachable_pub, clippy::all)]
#[allow(clippy::undocumented_unsafe_blocks)]
mod generated {
    pub(crate) mod cuda;
    pub(crate) mod nvrtc;
}

use crate::base::{Error, Result};
use std::ffi::CStr;

/// Makes a call into the shim or the CUDA runtime. Without a toolkit the call is still
/// type-checked, but leaves nothing to link.
macro_rules! linked {
    ($call:expr) => {
        if cfg!(cuda) { Ok($call) } else { Err($crate::base::Error::NoToolkit) }
    };
}

/// Makes a call that returns a `cudaError_t`, and checks it.
macro_rules! checked {
    ($module:ident::$function:ident($($argument:expr),* $(,)?)) => {
        $crate::ffi::linked!($module::$function($($argument),*))
            .and_then(|status| $crate::ffi::check(stringify!($function), status))
    };
}
pub(crate) use {checked, linked};

/// The driver's codes and the runtime's have the same numbers.
pub(crate) fn check(call: &'static str, status: cuda::cudaError_t) -> Result<()> {
    if status == cuda::cudaSuccess {
        return Ok(());
    }
    clear_last_error()?;
    Err(match status {
        cuda::cudaErrorMemoryAllocation => Error::OutOfMemory { bytes: 0 },
        _ => failure(call, status),
    })
}

pub(crate) fn failure(call: &'static str, status: cuda::cudaError_t) -> Error {
    let remedy = match status {
        cuda::cudaErrorNoKernelImageForDevice | cuda::cudaErrorUnsupportedPtxVersion => {
            "; build with this GPU's architecture in CUDAARCHS"
        }
        _ => "",
    };
    // SAFETY: the runtime returns a static string for any code.
    let text = unsafe { linked!(CStr::from_ptr(cuda::cudaGetErrorString(status))) };
    let message = format!("{}{remedy}", text.unwrap_or_default().to_string_lossy());
    Error::Cuda { call, code: status as i32, message }
}

/// The runtime keeps a thread's last error until it is read, and would blame it on the next launch.
pub(crate) fn clear_last_error() -> Result<()> {
    // SAFETY: it takes no arguments.
    unsafe { linked!(cuda::cudaGetLastError()) }.map(drop)
}
