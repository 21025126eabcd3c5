//! The one error type.

use super::Cause;
use std::panic::Location;

const NO_TOOLKIT: &str = if cfg!(target_os = "linux") {
    "thrustle was built without CUDA: install the CUDA toolkit (12.8 or later), set CUDA_HOME to \
     its folder and rebuild, or use `Host`"
} else {
    "thrustle supports GPUs only on Linux, not on Windows or macOS: use `Host`"
};

/// The result of any call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Except after [`Error::Failed`] and [`Error::Cuda`], the data and the executor
/// are as they were.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The crate was built without CUDA.
    #[error("{NO_TOOLKIT}")]
    NoToolkit,

    /// The NVIDIA driver is missing, or older than the toolkit needs.
    #[error("{}: install or update the driver, or use `Host`", missing_driver(*cuda_major, *found))]
    #[non_exhaustive]
    NoDriver {
        /// The major version of the toolkit that the crate was built with.
        cuda_major: u32,
        /// The major and minor version of CUDA that the driver supports, if there is a driver.
        found: Option<(u32, u32)>,
    },

    /// There is no such GPU.
    #[error(
        "there is no GPU {device}, as {count} are visible: check `nvidia-smi` and \
         CUDA_VISIBLE_DEVICES, or use `Host`"
    )]
    #[non_exhaustive]
    NoDevice {
        /// The device asked for.
        device: usize,
        /// How many devices there are.
        count: usize,
    },

    /// NVRTC, which compiles a `device_fn!` for the GPU, could not be loaded.
    #[error(
        "a `device_fn!` needs NVRTC, which did not load ({reason}): install it and add its folder \
         to LD_LIBRARY_PATH"
    )]
    #[non_exhaustive]
    NoNvrtc {
        /// What the loader said.
        reason: String,
    },

    /// NVRTC rejected a generated kernel.
    #[error("NVRTC could not compile a kernel; please report this, with the log:\n{log}")]
    #[non_exhaustive]
    Compile {
        /// The compiler's messages.
        log: String,
    },

    /// An allocation failed.
    #[error("out of memory while {}: free some memory, or pass less at a time", allocating(*bytes))]
    #[non_exhaustive]
    OutOfMemory {
        /// The size asked for; `usize::MAX` if it overflows, and 0 if CUDA needed the memory for
        /// itself, as for a context or for kernels.
        bytes: usize,
    },

    /// The caller's scratch is too small.
    #[error(
        "`scratch` has {available} bytes and this call needs {needed}: size it with \
         `scratch_bytes` or `Plan::scratch_bytes`"
    )]
    #[non_exhaustive]
    ScratchTooSmall {
        /// The bytes that the call needs.
        needed: usize,
        /// The bytes that the scratch has.
        available: usize,
    },

    /// An argument has the wrong number of items.
    #[error("`{argument}` has {len} items: pass {expected}")]
    #[non_exhaustive]
    LengthMismatch {
        /// The argument's name.
        argument: &'static str,
        /// Its length.
        len: usize,
        /// The length that the other arguments call for.
        expected: usize,
    },

    /// A size is past a limit.
    #[error("`{argument}` is {value}, past the limit of {limit}: {remedy}")]
    #[non_exhaustive]
    TooLarge {
        /// What is too large.
        argument: &'static str,
        /// Its size.
        value: usize,
        /// The largest size accepted.
        limit: usize,
        /// What to do about it.
        remedy: &'static str,
    },

    /// An item failed while the work ran: in a `device_fn!`, or by an index that could not be checked
    /// beforehand.
    ///
    /// The inputs are untouched, and the executor stays usable. A sort or `stable_partition` leaves a
    /// permutation with each pair intact, `transform_in_place` leaves a failed item as it was, and
    /// `scatter_reduce` combines the values whose index is in range, if no function has failed. Other
    /// outputs are unspecified.
    #[error("{}", failure(cause, *function, *is_earlier))]
    #[non_exhaustive]
    Failed {
        /// What went wrong. If several items fail, any one of them may be reported.
        cause: Cause,
        /// Where the `device_fn!` or the helper that failed is written. `None` for an index of a
        /// gather or a scatter.
        function: Option<&'static Location<'static>>,
        /// Whether the failure is from earlier queued or captured work. This call then did nothing.
        is_earlier: bool,
    },

    /// An index points outside its array.
    #[error("`indices[{position}]` is {index}: pass indices in 0..{len}")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// Where the first bad index is.
        position: usize,
        /// Its value.
        index: i128,
        /// The length of the array that it points into.
        len: usize,
    },

    /// Two arguments share memory, and the call writes to one of them.
    #[error("`{first}` and `{second}` overlap: give each memory of its own")]
    #[non_exhaustive]
    Overlap {
        /// One argument's name.
        first: &'static str,
        /// The other's.
        second: &'static str,
    },

    /// An argument has a value, or a combination, that has no meaning.
    #[error("invalid `{argument}`: {problem}")]
    #[non_exhaustive]
    InvalidArgument {
        /// The argument's name.
        argument: &'static str,
        /// The value, and what to pass instead.
        problem: String,
    },

    /// A call inside `Gpu::enqueue` would have to wait, allocate, compile or load.
    #[error("inside `Gpu::enqueue`, {problem}")]
    #[non_exhaustive]
    CannotEnqueue {
        /// What the call would have to do, and how to do it beforehand.
        problem: String,
    },

    /// CUDA reported a failure. Data that the call was writing is unspecified.
    #[error("{call} failed with CUDA error {code}: {message}")]
    #[non_exhaustive]
    Cuda {
        /// The call that failed.
        call: &'static str,
        /// Its `cudaError_t`.
        code: i32,
        /// CUDA's description.
        message: String,
    },
}

/// The oldest CUDA version that the driver may support. Any driver of the toolkit's major version
/// will do, except that src/gpu/runtime/driver.rs uses entry points that are new in 12.4.
pub(crate) fn oldest_driver(cuda_major: u32) -> (u32, u32) {
    (cuda_major, 0).max((12, 4))
}

fn missing_driver(cuda_major: u32, found: Option<(u32, u32)>) -> String {
    let (major, minor) = oldest_driver(cuda_major);
    let other = found.map(|(major, minor)| format!(", but one for {major}.{minor}"));
    let other = other.unwrap_or_default();
    format!("no NVIDIA driver for CUDA {major}.{minor} or later was found{other}")
}

fn failure(cause: &Cause, function: Option<&Location<'_>>, is_earlier: bool) -> String {
    let place = match function {
        Some(location) => format!("the function at {}:{}", location.file(), location.line()),
        None => "a gather or a scatter".into(),
    };
    let whose =
        if is_earlier { "this call did nothing, as an earlier, queued one failed: " } else { "" };
    format!("{whose}in {place}, {cause}")
}

fn allocating(bytes: usize) -> String {
    if bytes == 0 { "CUDA was setting up".into() } else { format!("allocating {bytes} bytes") }
}

impl Error {
    pub(crate) fn invalid(argument: &'static str, problem: impl Into<String>) -> Self {
        Self::InvalidArgument { argument, problem: problem.into() }
    }

    pub(crate) fn check_len(argument: &'static str, len: usize, expected: usize) -> Result<()> {
        if len == expected { Ok(()) } else { Err(Self::LengthMismatch { argument, len, expected }) }
    }

    pub(crate) fn check_limit(
        argument: &'static str,
        value: usize,
        limit: usize,
        remedy: &'static str,
    ) -> Result<()> {
        if value <= limit { Ok(()) } else { Err(Self::TooLarge { argument, value, limit, remedy }) }
    }
}
