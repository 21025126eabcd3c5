//! Kernels that are compiled at run time around a `device_fn!`, once for each process.

mod nvrtc;
mod print;

use super::driver::driver;
use super::queue::Queue;
use crate::base::Result;
use crate::base::program::Tree;
use crate::ffi::cuda;
use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

/// A header of ours that NVRTC can include, from `cpp`.
macro_rules! header {
    ($folder:literal, $name:literal) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/cpp/", $folder, $name)))
    };
}
pub(super) use header;

/// Kernels that call a function that is yet to be generated.
#[derive(Debug)]
pub(super) struct Template {
    /// Names and texts. The first has the kernels.
    pub(super) headers: &'static [(&'static str, &'static str)],
    /// What the kernels call the generated function.
    pub(super) function: &'static str,
    pub(super) kernels: &'static [&'static CStr],
}

/// A template with everything that it leaves open.
pub(super) struct Instance<'a> {
    pub(super) template: &'static Template,
    /// Definitions of types and constants. No text of a user's is ever in it.
    pub(super) settings: String,
    pub(super) tree: &'a Tree,
    /// The most dynamic shared memory that a launch asks for.
    pub(super) shared_bytes: usize,
}

/// The size of a launch.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub(super) blocks: usize,
    pub(super) threads: usize,
    pub(super) shared_bytes: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Kernel(cuda::CUfunction);

// SAFETY: any thread may launch a function, and modules are never unloaded.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}

#[derive(Default)]
struct Compiled {
    /// Empty until the first use.
    image: Vec<u8>,
    by_context: HashMap<u64, Arc<[Kernel]>>,
}

/// The template's name, the settings, the function and the architecture.
type CacheKey = (&'static str, String, Tree, u32);

impl Instance<'_> {
    /// The template's kernels, in its order, loaded in the queue's context, which is current.
    pub(super) fn load(&self, queue: &Queue) -> Result<Arc<[Kernel]>> {
        // Each entry has a lock of its own, so that different kernels compile at the same time.
        static CACHE: LazyLock<Mutex<HashMap<CacheKey, Arc<Mutex<Compiled>>>>> =
            LazyLock::new(Mutex::default);
        let architecture = queue.limits.architecture;
        let name = self.template.headers[0].0;
        let key = (name, self.settings.clone(), self.tree.clone(), architecture);
        let entry =
            CACHE.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let mut compiled = entry.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernels) = compiled.by_context.get(&queue.context.id) {
            return Ok(kernels.clone());
        }
        queue.check_may_load("compile or load a `device_fn!`")?;
        if compiled.image.is_empty() {
            compiled.image = self.compile(architecture)?;
        }
        let kernels = self.load_image(&compiled.image)?;
        compiled.by_context.insert(queue.context.id, kernels.clone());
        Ok(kernels)
    }

    /// Needs no GPU.
    pub(super) fn compile(&self, architecture: u32) -> Result<Vec<u8>> {
        // Kernels call the function in dozens of places. Inlining a longer one than this takes
        // seconds to compile, and saves nothing next to its own work.
        const LONGEST_INLINED: usize = 2000;
        let Template { headers, function, .. } = self.template;
        let function = print::function(self.tree, function);
        let inlining = if function.len() > LONGEST_INLINED { "noinline" } else { "forceinline" };
        let (settings, kernels) = (&self.settings, headers[0].0);
        let headers = [
            headers,
            &[
                header!("jit/", "scalar_ops.cuh"),
                header!("jit/", "places.cuh"),
                header!("", "record.cuh"),
            ][..],
        ];
        let source = format!(
            "#include \"scalar_ops.cuh\"\n{function}\n{settings}\n#define THRUSTLE_INLINING __{inlining}__\n\
             #include \"{kernels}\"\n"
        );
        nvrtc::compile(&source, &headers.concat(), architecture)
    }

    fn load_image(&self, image: &[u8]) -> Result<Arc<[Kernel]>> {
        let mut module = null_mut();
        // SAFETY: the image is NVRTC's whole output, and the output is live.
        unsafe { driver!(load_module(&mut module, image.as_ptr().cast())) }?;
        let find = |name: &&CStr| {
            let mut function = null_mut();
            let attribute = cuda::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the module and the output are live, and the name ends in a zero.
            unsafe {
                driver!(module_function(&mut function, module, name.as_ptr()))?;
                driver!(set_function_attribute(function, attribute, self.shared_bytes as i32))?;
            }
            Ok(Kernel(function))
        };
        self.template.kernels.iter().map(find).collect()
    }
}

impl Kernel {
    /// One that nvcc compiled, from its address on the host. Its context must be current.
    #[cfg(feature = "algorithms")]
    pub(super) fn of_symbol(symbol: usize) -> Result<Self> {
        let mut function = null_mut();
        // SAFETY: the output is live, and the runtime only looks the symbol up.
        unsafe {
            crate::ffi::checked!(cuda::cudaGetFuncBySymbol(&mut function, symbol as *const _))
        }?;
        Ok(Self(function))
    }

    /// # Safety
    /// `arguments` must point to values of the kernel's parameter types, with which it is sound.
    pub(super) unsafe fn launch(
        self,
        queue: &Queue,
        grid: Grid,
        arguments: &mut [*const c_void],
    ) -> Result<()> {
        let blocks = u32::try_from(grid.blocks).unwrap_or(u32::MAX);
        let (threads, shared) = (grid.threads as u32, grid.shared_bytes as u32);
        let (stream, arguments) = (queue.stream, arguments.as_mut_ptr().cast());
        // SAFETY: the caller's promise. CUDA refuses a grid that is too large.
        unsafe {
            driver!(launch(
                self.0,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                shared,
                stream,
                arguments,
                null_mut()
            ))
        }
    }
}

/// The C++ type of an unsigned integer of 1, 2, 4 or 8 bytes.
pub(super) fn unit_type(bytes: usize) -> String {
    format!("scalar::u{}", bytes * 8)
}
