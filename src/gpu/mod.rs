//! `Gpu`: device memory, streams, routes, scratch layout and run-time compilation.

mod backend;
mod checks;
mod kernel;
mod movement;
mod plans;
mod runtime;
mod sort;

pub use runtime::device_vec::DeviceVec;
pub use runtime::graph::Graph;
pub use runtime::views::{DeviceSlice, DeviceSliceMut};

pub(crate) use runtime::link::{PinnedLinks, Transfer};

use crate::base::Result;
use crate::executor::Scratch;
use checks::CheckReport;
use runtime::graph::CaptureStream;
use runtime::{Context, FailureRecord, FailureWatch, Queue, raw_pointer};
use std::ffi::c_void;

/// Runs algorithms on an NVIDIA GPU: a device, a stream and scratch memory.
///
/// Each call returns when its work is done, unless it is made inside [`enqueue`](Self::enqueue).
/// A `Gpu` never falls back to the CPU, and leaves the calling thread's current device as it was.
/// Give each thread one of its own.
///
/// It copies 16 MiB or more on up to 16 threads, through up to 32 MiB of pinned buffers that it then keeps. The
/// first use of each family of built-in kernels needs 16 MiB free on the device.
///
/// ```no_run
/// use thrustle::{Executor, Gpu, sort_by_key};
///
/// let mut gpu = Gpu::new(0)?;
/// let mut keys = gpu.upload(&[1u32, 4, 2])?;
/// let mut values = gpu.upload(b"abc")?;
/// sort_by_key(&mut gpu, &mut keys, &mut values)?;
/// assert_eq!(gpu.download(&values)?, b"acb");
/// # thrustle::Result::Ok(())
/// ```
pub struct Gpu {
    scratch: Scratch<Gpu>,
    report: CheckReport,
    /// Made for the first large transfer, and kept.
    links: Option<PinnedLinks>,
    /// Made for the first result that goes to the host, and kept.
    mailbox: Option<plans::Mailbox>,
    capture_stream: CaptureStream,
    queue: Queue,
}

impl Gpu {
    /// Uses GPU number `device`, with a stream of its own. The stream orders itself after the
    /// legacy default stream.
    ///
    /// # Errors
    /// If the crate was built without CUDA, or there is no driver, no such device or no free memory
    /// on it.
    pub fn new(device: usize) -> Result<Self> {
        let gpu = Self::on_queue(Queue::new(Context::primary(device)?)?)?;
        Ok(Self { capture_stream: CaptureStream::for_own_stream(), ..gpu })
    }

    /// Uses a `cudaStream_t` or `CUstream` of yours, on GPU number `device`, in the stream's own
    /// context. Null is the legacy default stream. Call it before any capture begins.
    ///
    /// # Safety
    /// The stream must outlive the `Gpu`, and its context must outlive the `Gpu` and every
    /// [`DeviceVec`] that it makes.
    pub unsafe fn from_raw_stream(device: usize, stream: *mut c_void) -> Result<Self> {
        let stream = stream.cast();
        // SAFETY: the caller's promise.
        Self::on_queue(unsafe { Queue::on_stream(Context::of_stream(device, stream)?, stream) }?)
    }

    /// Moves a `Gpu` that [`from_raw_stream`](Self::from_raw_stream) made to another stream of its
    /// context. This neither allocates nor waits, so that stream may be capturing a graph.
    ///
    /// # Errors
    /// If the `Gpu` was made in another way, the stream is of another context, or this is inside
    /// [`enqueue`](Self::enqueue).
    ///
    /// # Safety
    /// The stream must be live while it is the `Gpu`'s. What was queued on the old stream must be
    /// ordered before any later call that uses the same scratch, or in which an item may
    /// [fail](crate::Error::Failed).
    pub unsafe fn set_raw_stream(&mut self, stream: *mut c_void) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.queue.move_to(stream.cast()) }
    }

    fn on_queue(queue: Queue) -> Result<Self> {
        let report = queue.inspect(|| {
            kernel::utilities::KERNELS.load(&queue)?;
            let report = CheckReport::new(&queue)?;
            *queue.failures() = FailureWatch::new(FailureRecord::new(&queue)?);
            Ok(report)
        })?;
        let (scratch, capture_stream) = (Scratch::growing(), CaptureStream::default());
        Ok(Self { scratch, report, links: None, mailbox: None, capture_stream, queue })
    }

    /// Runs `calls`, in which each call only queues its work on the stream.
    ///
    /// Such a call never waits, allocates, compiles or loads; where it would have to, it fails
    /// with [`Error::CannotEnqueue`](crate::Error::CannotEnqueue). Prepare the calls with
    /// [`scratch_bytes`](crate::scratch_bytes) or [`Sort::plan`](crate::Sort::plan), and install
    /// enough scratch. Captured scalars, and the selector of a double buffer, are settled when a
    /// call is queued. If an item [fails](crate::Error::Failed), the next call that waits says so.
    ///
    /// [`capture`](Self::capture) makes a CUDA graph of such calls. To capture them by hand, install
    /// [`fixed`](Scratch::fixed) scratch, and make the stream's context current yourself: a `Gpu`
    /// does so only during its own calls, and without one the driver says "invalid context".
    ///
    /// ```no_run
    /// use thrustle::{Executor, Gpu, Scratch, Shape, Sort};
    ///
    /// let mut gpu = Gpu::new(0)?;
    /// let mut keys = gpu.upload(&[3u32, 1, 2])?;
    /// let order = Sort::ascending();
    /// let bytes = gpu.zeros(order.plan(&gpu, Shape::keys(3))?.scratch_bytes())?;
    /// gpu.replace_scratch(Scratch::fixed(bytes));
    /// // SAFETY: nothing touches the keys or the scratch until `synchronize` returns.
    /// unsafe { gpu.enqueue(|gpu| order.keys(gpu, &mut keys)) }?;
    /// gpu.synchronize()?;
    /// # thrustle::Result::Ok(())
    /// ```
    ///
    /// # Safety
    /// Borrows end when a call is queued, not when it is done. Until it is done, and whenever a
    /// graph that captured it runs, its arguments and the scratch must stay allocated, its offsets
    /// must stay as they were checked, and other work that touches them must be ordered with it.
    /// `calls` must not swap this `Gpu` for another.
    pub unsafe fn enqueue<R>(&mut self, calls: impl FnOnce(&mut Gpu) -> R) -> R {
        #[cfg(feature = "cudarc")]
        let _cudarc = runtime::cudarc::enqueue_on(&self.queue);
        let was_enqueuing = std::mem::replace(&mut self.queue.enqueuing, true);
        calls(&mut scopeguard::guard(self, |gpu| gpu.queue.enqueuing = was_enqueuing))
    }

    /// The `cudaStream_t` that calls run on or, inside [`capture`](Self::capture), are recorded on.
    pub fn as_raw_stream(&self) -> *mut c_void {
        self.capture_stream.note_shared(self.queue.stream);
        self.queue.stream.cast()
    }

    /// Waits for all the work on the stream.
    ///
    /// # Errors
    /// If an item of the queued work has [failed](crate::Error::Failed).
    pub fn synchronize(&mut self) -> Result<()> {
        self.queue.waiting_call("wait for the stream", || Ok(()))
    }
}

impl Scratch<Gpu> {
    /// Fixed scratch in device memory that belongs to someone else. It needs no alignment.
    ///
    /// # Errors
    /// If `bytes` is not 0 and `pointer` is null or in host memory.
    ///
    /// # Safety
    /// The memory must stay allocated while a `Gpu` has this scratch, and nothing else may touch
    /// it while a call uses it.
    pub unsafe fn from_raw_parts(pointer: *mut c_void, bytes: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::raw(raw_pointer::checked_span(pointer.cast::<u8>(), bytes)?) })
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Gpu")
            .field("device", &self.queue.context.device)
            .field("stream", &self.queue.stream)
            .field("scratch", &self.scratch)
            .finish()
    }
}
