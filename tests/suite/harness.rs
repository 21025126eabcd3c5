//! Registers each test for the executors that it suits.

use crate::support::driver::Memory;
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;
use std::sync::{PoisonError, RwLock};
use thrustle::{Gpu, Host};

/// Set it to `require` to make a missing GPU a failure. It is apart from `THRUSTLE_CUDA`, since a
/// machine can have a toolkit and no GPU.
const GPU_SWITCH: &str = "THRUSTLE_TEST_GPU";

/// Every GPU test reads this lock, and those that need the device to themselves write it.
static DEVICE: RwLock<()> = RwLock::new(());

/// Registers tests of the form `fn(&mut impl Executor)` as `host::…` and `gpu::…`.
macro_rules! on_both {
    ($suite:ident: $($test:path),+ $(,)?) => {$(
        $suite.host(module_path!(), stringify!($test), $test);
        $suite.gpu(module_path!(), stringify!($test), $test);
    )+};
}

/// Registers tests of the form `fn(&mut impl Executor, argument)` once for each argument.
macro_rules! on_both_for_each {
    ($suite:ident, $arguments:expr => $($test:path),+ $(,)?) => {$(
        for argument in $arguments {
            let name = format!("{}::{argument:?}", stringify!($test));
            $suite.host(module_path!(), &name, move |host| $test(host, argument));
            $suite.gpu(module_path!(), &name, move |gpu| $test(gpu, argument));
        }
    )+};
}

/// Registers tests with one method of [`Suite`], as in `on!(suite.gpu: first, second)`.
macro_rules! on {
    ($suite:ident.$method:ident($argument:expr): $($test:path),+ $(,)?) => {$(
        $suite.$method($argument, module_path!(), stringify!($test), $test);
    )+};
    ($suite:ident.$method:ident: $($test:path),+ $(,)?) => {$(
        $suite.$method(module_path!(), stringify!($test), $test);
    )+};
}

pub(crate) trait Test<E>: FnOnce(&mut E) + Send + 'static {}
impl<E, F: FnOnce(&mut E) + Send + 'static> Test<E> for F {}

pub(crate) struct Suite {
    parallel: Vec<Trial>,
    /// Run last, so that the other threads do not idle while one waits for the lock.
    exclusive: Vec<Trial>,
    ignore_gpu: bool,
    /// `None` without a GPU.
    memory: Option<Memory>,
}

impl Suite {
    pub(crate) fn new() -> Self {
        let required = std::env::var_os(GPU_SWITCH).is_some_and(|value| value == "require");
        let gpu = Gpu::new(0);
        let memory = gpu.is_ok().then(Memory::of_device);
        let missing = gpu.err().filter(|_| !required);
        if let Some(error) = &missing {
            eprintln!("The gpu:: tests are ignored, unless {GPU_SWITCH}=require: {error}");
        }
        Self { parallel: Vec::new(), exclusive: Vec::new(), ignore_gpu: missing.is_some(), memory }
    }

    pub(crate) fn host(&mut self, module: &str, name: &str, test: impl Test<Host>) {
        self.parallel.push(host_trial(module, name, test));
    }

    /// For a test too large for an ordinary run; `--ignored` runs it.
    pub(crate) fn host_on_request(&mut self, module: &str, name: &str, test: impl Test<Host>) {
        self.parallel.push(host_trial(module, name, test).with_ignored_flag(true));
    }

    pub(crate) fn gpu(&mut self, module: &str, name: &str, test: impl Test<Gpu>) {
        let trial = Trial::test(full_name("gpu", module, name), move || {
            let _shared = DEVICE.read().unwrap_or_else(PoisonError::into_inner);
            test(&mut Gpu::new(0)?);
            Ok(())
        });
        self.parallel.push(trial.with_ignored_flag(self.ignore_gpu));
    }

    /// For a test that measures the device's free memory or captures a graph.
    pub(crate) fn gpu_alone(&mut self, module: &str, name: &str, test: impl Test<Gpu>) {
        self.gpu_alone_if(|_| true, module, name, test);
    }

    /// For a test that fills the device, which would starve a host that shares its memory.
    pub(crate) fn gpu_filled(&mut self, module: &str, name: &str, test: impl Test<Gpu>) {
        self.gpu_alone_if(|memory| !memory.is_shared, module, name, test);
    }

    /// For a test that takes `gibibytes` on the device, and up to half as many on the host.
    pub(crate) fn gpu_taking(
        &mut self,
        gibibytes: usize,
        module: &str,
        name: &str,
        test: impl Test<Gpu>,
    ) {
        // The tests before it leave their kernels loaded.
        const SPARE_BYTES: usize = 1 << 30;
        let bytes = gibibytes << 30;
        let fits = |memory: Memory| {
            memory.free >= bytes + SPARE_BYTES + if memory.is_shared { bytes / 2 } else { 0 }
        };
        self.gpu_alone_if(fits, module, name, test);
    }

    fn gpu_alone_if(
        &mut self,
        suits: impl Fn(Memory) -> bool,
        module: &str,
        name: &str,
        test: impl Test<Gpu>,
    ) {
        let trial = Trial::test(full_name("gpu", module, name), move || {
            let _exclusive = DEVICE.write().unwrap_or_else(PoisonError::into_inner);
            test(&mut Gpu::new(0)?);
            Ok(())
        });
        let is_ignored = self.ignore_gpu || !self.memory.is_none_or(suits);
        self.exclusive.push(trial.with_ignored_flag(is_ignored));
    }

    pub(crate) fn run(mut self) -> ExitCode {
        self.parallel.append(&mut self.exclusive);
        libtest_mimic::run(&Arguments::from_args(), self.parallel).exit_code()
    }
}

fn host_trial(module: &str, name: &str, test: impl Test<Host>) -> Trial {
    Trial::test(full_name("host", module, name), move || {
        test(&mut Host::new());
        Ok(())
    })
}

fn full_name(executor: &str, module: &str, name: &str) -> String {
    let module = module.split_once("::").map_or(module, |(_crate, path)| path);
    format!("{executor}::{module}::{name}").replace(char::is_whitespace, "")
}
