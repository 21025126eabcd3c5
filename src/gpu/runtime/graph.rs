//! Calls captured in a CUDA graph.

use super::context::Context;
use super::{FailureRecord, FailureWatch, Queue};
use crate::base::{Error, Result};
use crate::executor::{Executor, Scratch, scratch_bytes, with_scratch};
use crate::ffi::{checked, cuda};
use crate::gpu::Gpu;
use std::mem::{ManuallyDrop, replace, take};
use std::ops::DerefMut;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Calls that [`Gpu::capture`] has recorded, with their scratch. One launch runs them all.
#[derive(Debug)]
pub struct Graph {
    executable: cuda::cudaGraphExec_t,
    context: Arc<Context>,
    _scratch: Scratch<Gpu>,
    /// `None` if no item can fail.
    failure_record: Option<Arc<FailureRecord>>,
}

// SAFETY: any thread may launch or destroy a graph, and both take it exclusively.
unsafe impl Send for Graph {}
// SAFETY: nothing is done through a shared reference.
unsafe impl Sync for Graph {}

impl Gpu {
    /// Records `calls` in a CUDA graph, without running them. It prepares their kernels, and gives
    /// the graph scratch of its own.
    ///
    /// `calls` is called twice, to measure and then to record, and must make the same calls both
    /// times. The rules of [`enqueue`](Self::enqueue) hold in it, and the `Gpu`'s context is
    /// current. Kernels and copies of yours on [its stream](Self::as_raw_stream) are recorded too.
    ///
    /// Other threads may use the legacy default stream meanwhile, since a [`Gpu::new`] records on a
    /// second stream that ignores it. But if you have asked for its stream outside `calls`, it must
    /// record on that one, and CUDA then refuses their calls. So ask for the stream inside.
    ///
    /// ```no_run
    /// use thrustle::{Executor, Gpu, sequence, sort_by_key};
    ///
    /// let mut gpu = Gpu::new(0)?;
    /// let (mut depths, mut order) = (gpu.zeros::<f32>(3)?, gpu.zeros::<u32>(3)?);
    /// // SAFETY: both arrays outlive the graph, and each launch is waited for.
    /// let mut graph = unsafe {
    ///     gpu.capture(|gpu| {
    ///         sequence(gpu, &mut order)?;
    ///         sort_by_key(gpu, &mut depths, &mut order)
    ///     })
    /// }?;
    /// for frame in [[0.3, 0.1, 0.2], [0.2, 0.3, 0.1]] {
    ///     gpu.upload_into(&frame, &mut depths)?;
    ///     graph.launch(&mut gpu)?;
    /// }
    /// assert_eq!(gpu.download(&order)?, [2, 0, 1]);
    /// # thrustle::Result::Ok(())
    /// ```
    ///
    /// # Errors
    /// Those of `calls`. Also inside `enqueue`, and on the legacy default stream, which CUDA cannot
    /// capture.
    ///
    /// # Safety
    /// As for [`enqueue`](Self::enqueue): whenever the graph runs, the arguments of the calls must
    /// still be allocated, their offsets must be as they were checked, and other work that touches
    /// them must be ordered with it. `calls` must not swap this `Gpu`, or its scratch, for another.
    pub unsafe fn capture(
        &mut self,
        mut calls: impl FnMut(&mut Gpu) -> Result<()>,
    ) -> Result<Graph> {
        if self.queue.stream.addr() <= LEGACY_STREAM {
            let problem = "it is the legacy default stream; capture with a `Gpu` on another";
            return Err(Error::invalid("stream", problem));
        }
        self.queue.waiting_call("capture a graph", || Ok(()))?;
        let context = self.queue.context.clone();
        let _entered = context.enter()?;

        let record = FailureRecord::new(&self.queue)?;

        // The first pass is recorded and thrown away, so that the user's own kernels do not run.
        // SAFETY: the calls are only measured.
        let dry_run = |gpu: &mut Gpu| unsafe {
            let mut gpu = divert(gpu, &record, true)?;
            let _discarded = Recording::begin(&gpu.queue, cuda::cudaStreamCaptureModeRelaxed)?;
            gpu.enqueue(&mut calls)
        };
        let needed = scratch_bytes(self, dry_run)?;

        let scratch = Scratch::fixed(self.zeros(needed)?);
        // The recording ends before the scratch can be freed, which CUDA would refuse during it.
        let (recorded, scratch) = with_scratch(self, scratch, |gpu| {
            let mut gpu = divert(gpu, &record, false)?;
            let recording = Recording::begin(&gpu.queue, cuda::cudaStreamCaptureModeThreadLocal)?;
            // SAFETY: the caller vouches for the arguments, and the graph keeps the scratch.
            unsafe { gpu.enqueue(calls) }?;
            let used_record = take(&mut *gpu.queue.failures()).into_used_record();
            Ok((recording.instantiate()?, used_record))
        });
        let (executable, failure_record) = recorded?;
        Ok(Graph { executable, context, _scratch: scratch, failure_record })
    }
}

impl Graph {
    /// Runs the recorded calls on the stream of `gpu`, on whatever their arrays now hold. Like any
    /// call it waits, unless it is made inside [`Gpu::enqueue`].
    ///
    /// # Errors
    /// If `gpu` is in another context than the one that captured the graph, or an item
    /// [fails](Error::Failed).
    pub fn launch(&mut self, gpu: &mut Gpu) -> Result<()> {
        let Gpu { queue, scratch, .. } = gpu;
        if queue.context.id != self.context.id {
            let problem = "it is not in the graph's context; pass the `Gpu` that captured it";
            return Err(Error::invalid("gpu", problem));
        }
        let launch = |_| {
            if let Some(record) = &self.failure_record {
                queue.failures().watch(record, queue)?;
            }
            // SAFETY: the graph is live, and whoever captured it vouches for its memory. CUDA
            // orders the launches of one graph, so they can share the scratch.
            unsafe { checked!(cuda::cudaGraphLaunch(self.executable, queue.stream)) }
        };
        scratch.call(queue, "graph", |scratch| scratch.launch(queue, 0, launch))
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if let Ok(_entered) = self.context.enter() {
            // SAFETY: the graph is ours. CUDA lets a queued launch finish.
            let _ = unsafe { checked!(cuda::cudaGraphExecDestroy(self.executable)) };
        }
    }
}

/// `cudaStreamLegacy`. The null stream below it means the same.
const LEGACY_STREAM: usize = 1;

/// Which stream a `Gpu` records on.
///
/// While a blocking stream is being captured, CUDA refuses every use of the legacy default stream, in
/// any thread. So a `Gpu` with a stream of its own records on a second, non-blocking one, unless the
/// caller holds the first and may launch kernels on it that must be recorded.
#[derive(Default)]
pub(in crate::gpu) struct CaptureStream {
    is_first_private: AtomicBool,
    /// Made for the first capture, and kept.
    second: Option<Queue>,
}

impl CaptureStream {
    pub(in crate::gpu) fn for_own_stream() -> Self {
        Self { is_first_private: true.into(), second: None }
    }

    /// The caller now holds `stream`.
    pub(in crate::gpu) fn note_shared(&self, stream: cuda::cudaStream_t) {
        if self.second.as_ref().is_none_or(|second| second.stream != stream) {
            self.is_first_private.store(false, Relaxed);
        }
    }

    fn choose(&mut self, first: &Queue) -> Result<cuda::cudaStream_t> {
        if !*self.is_first_private.get_mut() {
            return Ok(first.stream);
        }
        let second =
            self.second.take().map_or_else(|| Queue::non_blocking(first.context.clone()), Ok)?;
        Ok(self.second.insert(second).stream)
    }
}

/// Sends a `Gpu`'s calls to the stream and the failure record of a capture, until the result is
/// dropped. With `is_preloading`, those calls may load their kernels.
fn divert<'a>(
    gpu: &'a mut Gpu,
    record: &Arc<FailureRecord>,
    is_preloading: bool,
) -> Result<impl DerefMut<Target = &'a mut Gpu> + use<'a>> {
    let stream = gpu.capture_stream.choose(&gpu.queue)?;
    let own_stream = replace(&mut gpu.queue.stream, stream);
    let own_watch = replace(&mut *gpu.queue.failures(), FailureWatch::for_graph(record.clone()));
    gpu.queue.is_preloading = is_preloading;
    Ok(scopeguard::guard(gpu, move |gpu| {
        (gpu.queue.stream, gpu.queue.is_preloading) = (own_stream, false);
        *gpu.queue.failures() = own_watch;
    }))
}

/// The capture of a stream, which ends when this is dropped. The stream must outlive it, with its
/// context current.
struct Recording(cuda::cudaStream_t);

impl Recording {
    fn begin(queue: &Queue, mode: cuda::cudaStreamCaptureMode) -> Result<Self> {
        // SAFETY: the stream is live.
        unsafe { checked!(cuda::cudaStreamBeginCapture(queue.stream, mode)) }?;
        Ok(Self(queue.stream))
    }

    /// Ends the capture, and lends the graph to `inspect`.
    fn end<R>(&self, inspect: impl FnOnce(cuda::cudaGraph_t) -> Result<R>) -> Result<R> {
        let mut graph = null_mut();
        // SAFETY: the stream and the output are live, and the graph is ours to destroy.
        unsafe {
            checked!(cuda::cudaStreamEndCapture(self.0, &mut graph))?;
            let outcome = inspect(graph);
            let _ = checked!(cuda::cudaGraphDestroy(graph));
            outcome
        }
    }

    fn instantiate(self) -> Result<cuda::cudaGraphExec_t> {
        let mut executable = null_mut();
        // SAFETY: the graph and the output are live.
        ManuallyDrop::new(self).end(|graph| unsafe {
            checked!(cuda::cudaGraphInstantiateWithFlags(&mut executable, graph, 0))
        })?;
        Ok(executable)
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let _ = self.end(|_| Ok(()));
    }
}
