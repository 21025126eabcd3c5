//! The few CUDA calls that a program makes around a sort: its own memory, streams and graphs.
//!
//! The driver is loaded at run time, so that the tests build without a toolkit.

use libloading::Library;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use thrustle::Gpu;

type Handle = *mut c_void;

static DRIVER: LazyLock<Library> = LazyLock::new(|| {
    let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
    // SAFETY: loading the NVIDIA driver has no preconditions.
    unsafe { Library::new(name) }.expect("the driver loads wherever `Gpu::new` succeeds")
});

/// Calls the driver function with these parameter types, and asserts that it succeeds.
macro_rules! driver {
    ($name:ident($($argument:expr => $parameter:ty),*)) => {{
        let name = stringify!($name);
        let function = DRIVER.get::<unsafe extern "C" fn($($parameter),*) -> i32>(name.as_bytes());
        assert_eq!(function.unwrap()($($argument),*), 0, "the status of {name}");
    }};
}

/// Makes GPU 0 the current device of this thread, as the CUDA runtime would.
fn select_device() {
    let mut context = null_mut();
    // SAFETY: the signatures here and below are those of `cuda.h`. The context is never released.
    unsafe {
        driver!(cuDevicePrimaryCtxRetain(&mut context => *mut Handle, 0 => i32));
        driver!(cuCtxSetCurrent(context => Handle));
    }
}

/// Device memory that thrustle did not allocate.
pub(crate) struct Allocation(Handle);

impl Allocation {
    pub(crate) fn new<T: bytemuck::Pod>(items: &[T]) -> Self {
        select_device();
        let (mut pointer, source, bytes) = (null_mut(), items.as_ptr(), size_of_val(items));
        // SAFETY: both sides of the copy have `bytes` bytes.
        unsafe {
            driver!(cuMemAlloc_v2(&mut pointer => *mut Handle, bytes => usize));
            driver!(cuMemcpyHtoD_v2(pointer => Handle, source => *const T, bytes => usize));
            // A copy from pageable memory can return before it lands.
            driver!(cuStreamSynchronize(null_mut() => Handle));
        }
        Self(pointer)
    }

    pub(crate) fn pointer<T>(&self) -> *mut T {
        self.0.cast()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            // SAFETY: the allocation is live, and freeing waits for work that uses it.
            unsafe { driver!(cuMemFree_v2(self.0 => Handle)) };
        }
    }
}

/// A stream that thrustle did not create, and that does not wait for the default stream.
pub(crate) struct Stream(pub(crate) Handle);

impl Stream {
    pub(crate) fn new() -> Self {
        const NON_BLOCKING: u32 = 1;
        select_device();
        let mut stream = null_mut();
        // SAFETY: `stream` is a place for the result.
        unsafe { driver!(cuStreamCreate(&mut stream => *mut Handle, NON_BLOCKING => u32)) };
        Self(stream)
    }

    /// A stream of a green context, which has only a few of the device's multiprocessors. The
    /// context is never destroyed.
    pub(crate) fn on_part_of_the_device() -> Self {
        /// Room for a `CUdevResource`.
        type Resource = [u64; 64];
        const MULTIPROCESSORS: u32 = 1;
        const FLAG: u32 = 1;
        select_device();
        let (mut all, mut part, mut parts) = ([0; 64], [0; 64], 1);
        let (mut description, mut context, mut stream) = (null_mut(), null_mut(), null_mut());
        // SAFETY: each pointer is a place for a result, or the result of the call before.
        unsafe {
            driver!(cuDeviceGetDevResource(0 => i32, &mut all => *mut Resource, MULTIPROCESSORS => u32));
            driver!(cuDevSmResourceSplitByCount(
                &mut part => *mut Resource, &mut parts => *mut u32, &all => *const Resource,
                null_mut() => *mut Resource, 0 => u32, 8 => u32
            ));
            driver!(cuDevResourceGenerateDesc(&mut description => *mut Handle, &mut part => *mut Resource, 1 => u32));
            // Each of these two has one flag, which it requires.
            driver!(cuGreenCtxCreate(&mut context => *mut Handle, description => Handle, 0 => i32, FLAG => u32));
            driver!(cuGreenCtxStreamCreate(&mut stream => *mut Handle, context => Handle, FLAG => u32, 0 => i32));
        }
        Self(stream)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            // SAFETY: the stream is live.
            unsafe { driver!(cuStreamDestroy_v2(self.0 => Handle)) };
        }
    }
}

/// Queues a copy between two places in device memory.
///
/// # Safety
/// Both must hold `len` items until the stream has run the copy.
pub(crate) unsafe fn queue_copy<T>(stream: Handle, from: *const T, to: *mut T, len: usize) {
    select_device();
    let bytes = len * size_of::<T>();
    // SAFETY: the caller vouches for the memory.
    unsafe {
        driver!(cuMemcpyDtoDAsync_v2(
            to => *mut T, from => *const T, bytes => usize, stream => Handle
        ));
    }
}

/// Keeps the legacy default stream busy for a while. The work that is queued on it next must wait.
pub(crate) fn delay_default_stream() {
    extern "C" fn sleep(_: Handle) {
        std::thread::sleep(Duration::from_millis(50));
    }
    select_device();
    // SAFETY: the stream is live, and `sleep` calls nothing of CUDA's.
    unsafe {
        driver!(cuLaunchHostFunc(null_mut() => Handle, sleep => extern "C" fn(Handle), null_mut() => Handle));
    }
}

/// Whether `calls` wait for the earlier work on the stream, which ends only after them or a long while.
pub(crate) fn waits_for_stream(gpu: &mut Gpu, calls: impl FnOnce(&mut Gpu)) -> bool {
    extern "C" fn stall(receiver: *mut Receiver<()>) {
        // SAFETY: the box is this function's alone.
        let _ = unsafe { Box::from_raw(receiver) }.recv_timeout(Duration::from_secs(10));
    }
    select_device();
    let (sender, receiver) = channel();
    // SAFETY: the stream is live, and `stall` calls nothing of CUDA's.
    unsafe {
        driver!(cuLaunchHostFunc(
            gpu.as_raw_stream() => Handle,
            stall => extern "C" fn(*mut Receiver<()>),
            Box::into_raw(Box::new(receiver)) => *mut Receiver<()>
        ));
    }
    calls(gpu);
    sender.send(()).is_err()
}

pub(crate) fn free_bytes() -> usize {
    select_device();
    let (mut free, mut total) = (0, 0);
    // SAFETY: both are places for the results.
    unsafe { driver!(cuMemGetInfo_v2(&mut free => *mut usize, &mut total => *mut usize)) };
    free
}

#[derive(Clone, Copy)]
pub(crate) struct Memory {
    pub(crate) free: usize,
    /// With the host.
    pub(crate) is_shared: bool,
}

impl Memory {
    pub(crate) fn of_device() -> Self {
        const INTEGRATED: u32 = 18;
        // On a thread of its own, so that this one is left without a current context.
        let read = || {
            let (free, mut integrated) = (free_bytes(), 0);
            // SAFETY: the first argument is a place for the result.
            unsafe {
                driver!(cuDeviceGetAttribute(&mut integrated => *mut i32, INTEGRATED => u32, 0 => i32))
            };
            Self { free, is_shared: integrated != 0 }
        };
        std::thread::spawn(read).join().unwrap()
    }
}

/// Allocates in the order of the stream of `gpu`, lends the address to `work`, and frees it.
pub(crate) fn with_stream_allocation<R>(
    gpu: &mut Gpu,
    bytes: usize,
    work: impl FnOnce(&mut Gpu, *mut c_void) -> R,
) -> R {
    let (stream, mut pointer) = (gpu.as_raw_stream(), null_mut());
    // SAFETY: the stream and the output are live, and the memory is freed behind the work.
    unsafe {
        driver!(cuMemAllocAsync(&mut pointer => *mut Handle, bytes => usize, stream => Handle));
        let result = work(gpu, pointer);
        driver!(cuMemFreeAsync(pointer => Handle, stream => Handle));
        result
    }
}

/// A captured graph, ready to launch.
pub(crate) struct Graph(Handle);

impl Graph {
    /// Captures `calls` in the strictest mode, where an allocation or a wait spoils the capture.
    ///
    /// # Safety
    /// All memory that the calls use, scratch included, must outlive every launch.
    pub(crate) unsafe fn capture(
        gpu: &mut Gpu,
        calls: impl FnOnce(&mut Gpu) -> thrustle::Result<()>,
    ) -> thrustle::Result<Self> {
        const GLOBAL_MODE: u32 = 0;
        select_device();
        let (stream, mut graph, mut executable) = (gpu.as_raw_stream(), null_mut(), null_mut());
        // SAFETY: the stream is live, nothing runs during a capture, and the caller vouches for
        // the launches.
        unsafe {
            driver!(cuStreamBeginCapture_v2(stream => Handle, GLOBAL_MODE => u32));
            let result = gpu.enqueue(calls);
            driver!(cuStreamEndCapture(stream => Handle, &mut graph => *mut Handle));
            driver!(cuGraphInstantiateWithFlags(
                &mut executable => *mut Handle, graph => Handle, 0 => u64
            ));
            driver!(cuGraphDestroy(graph => Handle));
            let executable = Self(executable);
            result.map(|()| executable)
        }
    }

    /// Runs the graph on the stream of `gpu`, and waits.
    pub(crate) fn launch(&self, gpu: &mut Gpu) {
        self.queue_launch(gpu);
        gpu.synchronize().unwrap();
    }

    pub(crate) fn queue_launch(&self, gpu: &Gpu) {
        // SAFETY: whoever captured the graph keeps its memory alive.
        unsafe { driver!(cuGraphLaunch(self.0 => Handle, gpu.as_raw_stream() => Handle)) };
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            // SAFETY: the graph is live, and every launch has been waited for.
            unsafe { driver!(cuGraphExecDestroy(self.0 => Handle)) };
        }
    }
}
