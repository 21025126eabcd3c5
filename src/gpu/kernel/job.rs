//! Jobs: kernels whose C++ type and parameter are put together at run time. Those that nvcc has
//! compiled are found by their type, and NVRTC compiles any other, once for each process.

use super::{BASE, Code, Family, Members, Module, nvrtc, source};
use super::{Grid, Kernel, MOST_BLOCKS};
use crate::base::{Error, Result};
use crate::gpu::runtime::queue::Queue;
use crate::program::Tree;
use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// The threads of a block. Each generated source asserts that it is `kThreads`.
pub(in crate::gpu) const THREADS: usize = 256;
const MOST_PARAMETER_BYTES: usize = 32_764;
/// A folder that gets each generated source, for a debugger or a profiler to show.
const PRINT_VARIABLE: &str = "THRUSTLE_PRINT_KERNELS";

/// A C++ template of a struct whose `operator()` is the body of a kernel.
pub(in crate::gpu) struct Template {
    pub(in crate::gpu) name: &'static str,
    /// The file in `cpp` that defines it.
    pub(in crate::gpu) header: &'static str,
    /// Where its precompiled jobs are, if it has any.
    pub(in crate::gpu) family: Option<&'static Family>,
}

impl Template {
    pub(in crate::gpu) const fn new(
        name: &'static str,
        header: &'static str,
        family: Option<&'static Family>,
    ) -> Self {
        Self { name, header, family }
    }
}

pub(in crate::gpu) struct Job<'a> {
    pub(super) template: &'static Template,
    pub(super) code: Code<'a>,
    /// With 0 blocks, the kernel is loaded but not launched.
    blocks: usize,
    /// Definitions that its header needs. No text of a user's is ever in them.
    pub(in crate::gpu) settings: String,
    /// A `device_fn!` with more steps than this is called, not inlined: inlining it at each use would
    /// take seconds to compile, and save little.
    pub(in crate::gpu) most_inlined_steps: usize,
    /// Dynamic shared memory.
    pub(in crate::gpu) shared_bytes: usize,
    /// After any item has failed, functions normally skip their loops that may not end. With this
    /// set, only a failure in an earlier kernel has that effect, so a function gives the same result
    /// throughout this kernel. Kernels are cached by type, so jobs of one type must agree on it.
    pub(in crate::gpu) ignores_own_failures: bool,
    /// Whether it also ignores the failures of the call's earlier passes over the same items.
    pub(in crate::gpu) is_later_pass: bool,
}

/// All that a kernel depends on besides its type.
struct CacheEntry {
    settings: String,
    trees: Vec<Tree>,
    architecture: u32,
    /// It has a lock of its own, so that different kernels compile at the same time.
    compiled: Compiled,
}

/// `None` until the first use.
type Compiled = Arc<Mutex<Option<Arc<Module>>>>;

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
        code.of(BASE, template.name, members);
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
        self.precompiled().is_some()
    }

    fn precompiled(&self) -> Option<(&'static Module, &'static str)> {
        let family = self.template.family.filter(|_| !self.has_functions())?;
        Some((&family.module, family.kernel_for(&self.code.cpp)?))
    }

    pub(in crate::gpu) fn has_functions(&self) -> bool {
        !self.code.programs.is_empty()
    }

    /// Loads each in the queue's context, which is current. Those that are new compile in parallel.
    pub(in crate::gpu) fn load_all(queue: &Queue, jobs: &[&Self]) -> Result<Vec<Kernel>> {
        let architecture = queue.limits.architecture;
        let is_new =
            |job: &&&Self| !job.is_precompiled() && lock(&job.compiled(architecture)).is_none();
        if queue.may_load() && jobs.len() > 1 {
            // A failure, even to start a thread, leaves the job to `load`, which reports it.
            std::thread::scope(|scope| {
                for job in jobs.iter().filter(is_new) {
                    let compile = move || job.module(architecture, || Ok(()));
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
        if let Some((module, name)) = self.precompiled() {
            return module.kernel(queue, name);
        }
        let may_compile =
            || queue.check_may_load("compile or load a `device_fn!` or a lazy argument");
        self.module(queue.limits.architecture, may_compile)?.kernel(queue, self.template.name)
    }

    fn compiled(&self, architecture: u32) -> Compiled {
        static BY_TYPE: LazyLock<Mutex<HashMap<String, Vec<CacheEntry>>>> =
            LazyLock::new(Mutex::default);
        let trees = || self.code.programs.iter().map(|program| program.shape());
        let is_own = |it: &&CacheEntry| {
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
        let variant = CacheEntry { settings, trees, architecture, compiled: Arc::clone(&compiled) };
        by_type.entry(self.code.cpp.clone()).or_default().push(variant);
        compiled
    }

    fn module(
        &self,
        architecture: u32,
        may_compile: impl FnOnce() -> Result<()>,
    ) -> Result<Arc<Module>> {
        let entry = self.compiled(architecture);
        let mut compiled = lock(&entry);
        if let Some(module) = &*compiled {
            return Ok(Arc::clone(module));
        }
        may_compile()?;
        let module = Module::new(self.compile(architecture)?.into(), self.shared_bytes);
        Ok(Arc::clone(compiled.insert(Arc::new(module))))
    }

    /// Needs no GPU.
    pub(in crate::gpu) fn compile(&self, architecture: u32) -> Result<Vec<u8>> {
        let source = source::of(self);
        let Some(folder) = std::env::var_os(PRINT_VARIABLE).filter(|folder| !folder.is_empty())
        else {
            return nvrtc::compile(&source, None, source::HEADERS, architecture);
        };
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&source);
        let file =
            Path::new(&folder).join(format!("thrustle_{}-{hash:016x}.cu", self.template.name));
        std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&file, &source)).map_err(
            |error| {
                Error::invalid(
                    PRINT_VARIABLE,
                    format!("{} cannot be written: {error}", file.display()),
                )
            },
        )?;
        nvrtc::compile(&source, Some(&file.to_string_lossy()), source::HEADERS, architecture)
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
