//! Launches the elementwise kernels of cpp/jobs/utilities.cu, which every `Gpu` has loaded.

use super::{Grid, MOST_BLOCKS, Module, THREADS, compiled};
use crate::base::Result;
use crate::ffi::kernels::UtilitySize;
use crate::gpu::runtime::Queue;
use std::fmt::Display;

pub(in crate::gpu) static KERNELS: Module = compiled!("utilities", 0);

/// # Safety
/// `job` must be the parameter of that kernel, for `count` steps, and its memory live until it is done.
pub(in crate::gpu) unsafe fn launch<J>(
    queue: &Queue,
    name: impl Display,
    count: usize,
    job: &J,
) -> Result<()> {
    let blocks =
        count.div_ceil(THREADS * UtilitySize::ItemsPerThread.repr as usize).min(MOST_BLOCKS);
    // SAFETY: the caller's promise.
    unsafe {
        KERNELS.launch(queue, name, Grid { blocks, threads: THREADS, ..Grid::default() }, job)
    }
}
