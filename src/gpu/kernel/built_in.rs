//! Kernels whose parameter is a struct of a cxx bridge. Both languages take its members from that one
//! definition, so they cannot disagree on a name or an offset.

use super::{Grid, Kernel};
use crate::base::Result;
use crate::ffi::cuda;
use crate::gpu::runtime::Queue;
use crate::gpu::runtime::driver::driver;
use crate::gpu::runtime::limits::device_attribute;

/// The parameter of a family of kernels.
pub(in crate::gpu) trait BuiltIn: Sized {
    /// What tells the kernels of the family apart.
    type Variant;

    /// The address on the host of one of them.
    fn symbol(variant: Self::Variant) -> Result<usize>;

    /// # Safety
    /// Its module must be loaded, and the grid and the memory must be as the struct's docs say.
    unsafe fn launch(&self, queue: &Queue, variant: Self::Variant, grid: Grid) -> Result<()> {
        // SAFETY: the caller's promise, and the kernel takes a `Self`.
        unsafe { Kernel::of_symbol(Self::symbol(variant)?)?.launch(queue, grid, self) }
    }
}

/// Loads the module of `kernel`, and lets each kernel in it have all the shared memory of a block.
pub(in crate::gpu) fn load_module(queue: &Queue, kernel: usize) -> Result<()> {
    queue.load_and_configure(kernel, |functions| {
        let most = cuda::cudaDevAttrMaxSharedMemoryPerBlockOptin;
        let bytes = device_attribute(queue.context.device, most)? as i32;
        let attribute = cuda::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the functions are loaded in the current context.
        functions.iter().try_for_each(|&function| unsafe {
            driver!(set_function_attribute(function, attribute, bytes))
        })
    })
}
