//! The one function that launches a kernel of ours, and the compilers' output that it launches.

mod code;
mod job;
mod module;
mod nvrtc;
mod precompiled;
mod print;
mod source;
pub(super) mod utilities;

pub(super) use code::{BASE, Code, Members, record, unsigned};
pub(super) use job::{Job, THREADS, Template};
pub(super) use module::{Aligned, Module, compiled};
#[cfg(all(test, feature = "algorithms"))]
pub(super) use precompiled::Listed;
pub(super) use precompiled::{Family, family};

use super::runtime::Queue;
use super::runtime::driver::driver;
use crate::base::Result;
use crate::ffi::cuda;
use std::hash::{BuildHasher, RandomState};
use std::ptr::null_mut;

/// The most blocks in a launch.
pub(super) const MOST_BLOCKS: usize = i32::MAX as usize;
/// The threads of a warp, and the most of a block.
pub(super) const LANES: usize = 32;
pub(super) const MOST_THREADS: usize = 1024;

/// A seed for a kernel's random sample. It differs on each call, so no input is always slow.
pub(super) fn seed() -> u32 {
    RandomState::new().hash_one(()) as u32
}

/// The widest load, of up to 16 bytes, that suits items of this size at each of these addresses.
pub(super) fn unit_bytes(item_bytes: usize, addresses: &[usize]) -> u32 {
    1 << addresses.iter().fold(16 | item_bytes, |all, address| all | address).trailing_zeros()
}

/// A kernel that is loaded in some context.
#[derive(Clone, Copy)]
pub(super) struct Kernel(pub(super) cuda::CUfunction);

// SAFETY: any thread may launch a function, and its module is never unloaded.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grid {
    pub(super) blocks: usize,
    pub(super) threads: usize,
    /// Dynamic shared memory, for each block.
    pub(super) shared_bytes: usize,
    /// Lets it start before the kernel ahead of it ends, where the device can. It must then wait for
    /// that one itself, as in cpp/common/overlap.cuh.
    pub(super) overlaps: bool,
}

impl Kernel {
    /// Queues the kernel, unless the grid has no blocks.
    ///
    /// # Safety
    /// The kernel must be of the queue's context, and `job` must be its only parameter. The memory that
    /// `job` points to must be as the kernel needs it until it is done.
    pub(super) unsafe fn launch<J: ?Sized>(self, queue: &Queue, grid: Grid, job: &J) -> Result<()> {
        if grid.blocks == 0 {
            return Ok(());
        }
        assert!(grid.blocks <= MOST_BLOCKS, "the planner must keep to CUDA's limit");
        let mut overlap = cuda::CUlaunchAttribute {
            id: cuda::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
            pad: [0; 4],
            value: cuda::CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
        };
        let config = cuda::CUlaunchConfig {
            gridDimX: grid.blocks as u32,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: grid.threads as u32,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: grid.shared_bytes as u32,
            hStream: queue.stream,
            attrs: &raw mut overlap,
            numAttrs: (grid.overlaps && queue.limits.overlaps_kernels).into(),
        };
        let mut parameters = [std::ptr::from_ref(job).cast_mut().cast()];
        // SAFETY: the caller's promise. CUDA has copied the parameter when this returns.
        unsafe { driver!(launch(&config, self.0, parameters.as_mut_ptr(), null_mut())) }
    }
}
