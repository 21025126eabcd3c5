//! Jobs: kernels whose C++ type and parameter are put together at run time. Those that nvcc has
//! compiled are found by their type, and NVRTC compiles any other, once for each process.

use super::{Code, Members, nvrtc, precompiled, source};
use super::{Grid, Kernel, MOST_BLOCKS};
use crate::base::{Error, Result};
use crate::ffi::cuda;
use crate::gpu::runtime::driver::driver;
use crate::gpu::runtime::queue::Queue;
use crate::program::Tree;
use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::CString;
use std::ptr::null_mut;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// The threads of a block. Each generated source asserts that it is `kThreads`.
pub(in crate::gpu) const THREADS: usize = 256;
const MOST_PARAMETER_BYTES: usize = 32_764;

/// A C++ struct whose `operator()` is a kernel.
#[derive(Debug)]
pub(in crate::gpu) struct Template {
    pub(in crate::gpu) name: &'static str,
    /// The file in `cpp` that defines it.
    pub(in crate::gpu) header: &'static str,
}

pub(in crate::gpu) struct Job<'a> {
    pub(super) template: &'static Template,
    pub(super) code: Code<'a>,
    /// It is only loaded if this is 0.
    blocks: usize,
    /// Definitions that its header needs. No text of a user's is ever in them.
    pub(in crate::gpu) settings: String,
    /// Inlining a longer function in each place takes seconds to compile, and saves nothing next to
    /// its own work.
    pub(in crate::gpu) most_inlined_steps: usize,
    /// Dynamic shared memory.
    pub(in crate::gpu) shared_bytes: usize,
    /// Whether its functions give up only after a failure of earlier kernels, and so give the same
    /// results throughout this one. Kernels are cached by type, so jobs of one type must agree on it.
    pub(in crate::gpu) ignores_own_failures: bool,
    /// Whether it also ignores the failures of the call's earlier passes over the same items.
    pub(in crate::gpu) is_later_pass: bool,
}

/// All that a kernel depends on besides its type.
struct Variant {
    settings: String,
    trees: Vec<Tree>,
    architecture: u32,
    /// It has a lock of its own, so that different kernels compile at the same time.
    compiled: Arc<Mutex<Compiled>>,
}

#[derive(Default)]
struct Compiled {
    /// Empty until the first use.
    image: Vec<u8>,
    by_context: HashMap<u64, Kernel>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl std::fmt::Debug for Job<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.code.cpp)
    }
}

impl<'a> Job<'a> {
    pub(in crate::gpu) fn new(
        template: &'static Template,
        blocks: usize,
        members: impl Members<'a>,
    ) -> Self {
        let mut code = Code::default();
        code.of(template.name, members);
        Self {
            template,
            code,
            blocks,
            settings: String::new(),
            most_inlined_steps: 300,
            shared_bytes: 0,
            ignores_own_failures: false,
            is_later_pass: false,
        }
    }

    pub(in crate::gpu) fn is_precompiled(&self) -> bool {
        precompiled::find(&self.code).is_some()
    }

    pub(in crate::gpu) fn has_functions(&self) -> bool {
        !self.code.programs.is_empty()
    }

    /// Loads each in the queue's context, which is current. Those that are new compile in parallel.
    pub(in crate::gpu) fn load_all(queue: &Queue, jobs: &[&Self]) -> Result<Vec<Kernel>> {
        let architecture = queue.limits.architecture;
        let is_new = |job: &&&Self| {
            !job.is_precompiled() && lock(&job.compiled(architecture)).image.is_empty()
        };
        if queue.may_load() && jobs.len() > 1 {
            // A failure, even to start a thread, leaves the job to `load`, which reports it.
            std::thread::scope(|scope| {
                for job in jobs.iter().filter(is_new) {
                    let compile = move || {
                        job.compile_into(&mut lock(&job.compiled(architecture)), architecture)
                    };
                    drop(std::thread::Builder::new().spawn_scoped(scope, compile));
                }
            });
        }
        jobs.iter().map(|job| job.load(queue)).collect()
    }

    fn load(&self, queue: &Queue) -> Result<Kernel> {
        let (bytes, remedy) =
            (size_of_val(&self.code.words[..]), "write a part of it to an array first");
        Error::check_limit(
            "the size of a call's constants and captures",
            bytes,
            MOST_PARAMETER_BYTES,
            remedy,
        )?;
        Error::check_limit(
            "the number of blocks",
            self.blocks,
            MOST_BLOCKS,
            "pass fewer items at a time",
        )?;
        if let Some(precompiled) = precompiled::find(&self.code) {
            queue.load(precompiled.module)?;
            return Kernel::of_symbol(precompiled.symbol);
        }
        let entry = self.compiled(queue.limits.architecture);
        let mut compiled = lock(&entry);
        if let Some(&kernel) = compiled.by_context.get(&queue.context.id) {
            return Ok(kernel);
        }
        queue.check_may_load("compile or load a `device_fn!` or a lazy argument")?;
        self.compile_into(&mut compiled, queue.limits.architecture)?;
        let kernel = self.load_image(&compiled.image)?;
        compiled.by_context.insert(queue.context.id, kernel);
        Ok(kernel)
    }

    fn compiled(&self, architecture: u32) -> Arc<Mutex<Compiled>> {
        static BY_TYPE: LazyLock<Mutex<HashMap<String, Vec<Variant>>>> =
            LazyLock::new(Mutex::default);
        let trees = || self.code.programs.iter().map(|program| program.shape());
        let is_own = |it: &&Variant| {
            it.architecture == architecture
                && it.settings == self.settings
                && it.trees.iter().eq(trees())
        };
        let mut by_type = lock(&BY_TYPE);
        if let Some(variant) = by_type.get(&self.code.cpp).into_iter().flatten().find(is_own) {
            return variant.compiled.clone();
        }
        let (settings, trees, compiled) =
            (self.settings.clone(), trees().cloned().collect(), Arc::default());
        let variant = Variant { settings, trees, architecture, compiled: Arc::clone(&compiled) };
        by_type.entry(self.code.cpp.clone()).or_default().push(variant);
        compiled
    }

    fn compile_into(&self, compiled: &mut Compiled, architecture: u32) -> Result<()> {
        if compiled.image.is_empty() {
            compiled.image = self.compile(architecture)?;
        }
        Ok(())
    }

    /// Needs no GPU.
    pub(in crate::gpu) fn compile(&self, architecture: u32) -> Result<Vec<u8>> {
        nvrtc::compile(&source::of(self), source::HEADERS, architecture)
    }

    fn load_image(&self, image: &[u8]) -> Result<Kernel> {
        let (mut module, mut function) = (null_mut(), null_mut());
        let name = CString::new(source::kernel_name(self)).expect("a name has no zero byte");
        let attribute = cuda::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the image is NVRTC's whole output, and the outputs and the name are live.
        unsafe {
            driver!(load_module(&mut module, image.as_ptr().cast()))?;
            let shared_bytes = self.shared_bytes as i32;
            driver!(module_function(&mut function, module, name.as_ptr()))
                .and_then(|()| driver!(set_function_attribute(function, attribute, shared_bytes)))
                .inspect_err(|_| _ = driver!(unload_module(module)))?;
        }
        Ok(Kernel(function))
    }

    /// # Safety
    /// `kernel` must be loaded from a job of the same type and functions, and the memory that the
    /// members point to must be as the job's header says until the kernel is done.
    pub(in crate::gpu) unsafe fn launch(&self, queue: &Queue, kernel: Kernel) -> Result<()> {
        if self.blocks == 0 {
            return Ok(());
        }
        let mut words = Cow::from(&self.code.words);
        if self.code.can_fail() {
            let record = queue.watch_for_failure()?;
            for &slot in &self.code.record_slots {
                words.to_mut()[slot].write(record.address() as u64);
            }
            if self.ignores_own_failures && !self.is_later_pass && self.code.gives_up() {
                record.copy_claim_aside(queue)?;
            }
        }
        let Self { blocks, shared_bytes, .. } = *self;
        let grid = Grid { blocks, threads: THREADS, shared_bytes, overlaps: false };
        // SAFETY: the words are as many as the kernel's parameter has, which its source asserts.
        unsafe { kernel.launch(queue, grid, &words[..]) }
    }
}
