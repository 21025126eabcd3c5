//! Kernels of ours, as machine code that the driver loads. No constructor registers them with the
//! CUDA runtime, so the linker drops the modules that a program does not use.

use super::{Grid, Kernel};
use crate::base::Result;
use crate::ffi::cuda;
use crate::gpu::runtime::Queue;
use crate::gpu::runtime::driver::{driver, load_functions};
use crate::gpu::runtime::limits::device_attribute;
use std::borrow::Cow;
use std::fmt::Display;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

/// The module that build.rs has compiled from the source with this stem.
macro_rules! compiled {
    ($stem:expr, $shared_bytes:expr) => {{
        #[cfg(cuda)]
        static IMAGE: &$crate::gpu::kernel::Aligned<[u8]> = &$crate::gpu::kernel::Aligned(
            *include_bytes!(concat!(env!("OUT_DIR"), "/", $stem, ".fatbin")),
        );
        #[cfg(not(cuda))]
        static IMAGE: &$crate::gpu::kernel::Aligned<[u8]> = &$crate::gpu::kernel::Aligned([]);
        $crate::gpu::kernel::Module::new(std::borrow::Cow::Borrowed(&IMAGE.0), $shared_bytes)
    }};
}
pub(in crate::gpu) use compiled;

/// The driver needs an image to be aligned.
#[repr(align(16))]
pub(in crate::gpu) struct Aligned<T: ?Sized>(pub(in crate::gpu) T);

pub(in crate::gpu) struct Module {
    image: Cow<'static, [u8]>,
    /// The most dynamic shared memory that a block asks for. `usize::MAX` is all that it can have.
    shared_bytes: usize,
    /// The id of each context in which it is loaded, and the address of its `CUmodule` there.
    loaded: Mutex<Vec<(u64, usize)>>,
}

impl Module {
    pub(in crate::gpu) const fn new(image: Cow<'static, [u8]>, shared_bytes: usize) -> Self {
        Self { image, shared_bytes, loaded: Mutex::new(Vec::new()) }
    }

    /// Loads all its kernels in the queue's context, which is current, unless they are loaded.
    pub(in crate::gpu) fn load(&self, queue: &Queue) -> Result<()> {
        self.handle(queue).map(drop)
    }

    /// The kernel that `THRUSTLE_KERNEL` has given this name.
    pub(in crate::gpu) fn kernel(&self, queue: &Queue, name: impl Display) -> Result<Kernel> {
        let (module, name, mut function) =
            (self.handle(queue)?, format!("thrustle_{name}\0"), null_mut());
        // SAFETY: the module is loaded, the output is live, and the name ends in a zero.
        unsafe { driver!(module_function(&mut function, module, name.as_ptr().cast())) }?;
        Ok(Kernel(function))
    }

    /// # Safety
    /// As for [`Kernel::launch`].
    pub(in crate::gpu) unsafe fn launch<J>(
        &self,
        queue: &Queue,
        name: impl Display,
        grid: Grid,
        job: &J,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.kernel(queue, name)?.launch(queue, grid, job) }
    }

    fn handle(&self, queue: &Queue) -> Result<cuda::CUmodule> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, module)) = loaded.iter().find(|(context, _)| *context == queue.context.id)
        {
            return Ok(std::ptr::with_exposed_provenance_mut(module));
        }
        queue.check_room_to_load()?;
        let most =
            device_attribute(queue.context.device, cuda::cudaDevAttrMaxSharedMemoryPerBlockOptin)?;
        let (mut module, bytes) = (null_mut(), self.shared_bytes.min(most) as i32);
        let attribute = cuda::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the image is the whole output of nvcc or NVRTC, and the output is live.
        unsafe {
            driver!(load_module(&mut module, self.image.as_ptr().cast()))?;
            let allow = |function| driver!(set_function_attribute(function, attribute, bytes));
            load_functions(module)
                .and_then(|functions| functions.into_iter().try_for_each(allow))
                .inspect_err(|_| _ = driver!(unload_module(module)))?;
        }
        loaded.push((queue.context.id, module.expose_provenance()));
        Ok(module)
    }
}
