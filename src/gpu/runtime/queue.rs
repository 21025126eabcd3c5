//! A stream, and the rules that every call on it keeps.

use super::context::Context;
use super::{FailureRecord, FailureWatch, Limits};
use crate::base::{Error, Result, Span};
use crate::ffi::{ProfilerRange, checked, clear_last_error, cub, cuda, failure};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Debug)]
pub(crate) struct Queue {
    pub(in crate::gpu) context: Arc<Context>,
    pub(in crate::gpu) stream: cuda::cudaStream_t,
    owns_stream: bool,
    failures: Mutex<FailureWatch>,
    /// Inside `Gpu::enqueue`.
    pub(in crate::gpu) enqueuing: bool,
    /// In the first pass of `Gpu::capture`, which keeps the rules of `enqueue` but loads kernels.
    pub(in crate::gpu) is_preloading: bool,
    /// Between the steps of one call, which waits at its end.
    pub(in crate::gpu) defers_waits: bool,
    pub(crate) limits: Limits,
    /// The device address at which sorting kernels record their choices for tests, or 0.
    pub(in crate::gpu) trace: usize,
    /// The routes that have run, outer ones first.
    #[cfg(test)]
    pub(in crate::gpu) launched: Mutex<Vec<crate::gpu::sort::Route>>,
}

// SAFETY: any thread may use a stream, and each call makes its context current.
unsafe impl Send for Queue {}
// SAFETY: as above; CUDA's calls are thread-safe.
unsafe impl Sync for Queue {}

impl Queue {
    /// With a blocking stream, which orders itself after the legacy default stream.
    pub(in crate::gpu) fn new(context: impl Into<Arc<Context>>) -> Result<Self> {
        Self::with_flags(context.into(), cuda::CU_STREAM_DEFAULT)
    }

    /// With a stream that ignores the legacy default stream.
    pub(in crate::gpu) fn non_blocking(context: Arc<Context>) -> Result<Self> {
        Self::with_flags(context, cuda::CU_STREAM_NON_BLOCKING)
    }

    fn with_flags(context: Arc<Context>, flags: u32) -> Result<Self> {
        let _entered = context.enter()?;
        // SAFETY: the null stream is always live.
        let mut queue = unsafe { Self::on_stream(context, null_mut()) }?;
        // SAFETY: the output is live.
        unsafe { checked!(cuda::cudaStreamCreateWithFlags(&mut queue.stream, flags)) }?;
        queue.owns_stream = true;
        Ok(queue)
    }

    /// # Safety
    /// `stream` must be of `context`, and outlive the result.
    pub(in crate::gpu) unsafe fn on_stream(
        context: impl Into<Arc<Context>>,
        stream: cuda::cudaStream_t,
    ) -> Result<Self> {
        let context = context.into();
        let limits = context.enter().and_then(|_entered| Limits::of_device(context.device))?;
        Ok(Self {
            context,
            stream,
            owns_stream: false,
            failures: Mutex::default(),
            enqueuing: false,
            is_preloading: false,
            defers_waits: false,
            limits,
            trace: 0,
            #[cfg(test)]
            launched: Mutex::default(),
        })
    }

    /// # Safety
    /// `stream` must be live while it is the queue's.
    pub(in crate::gpu) unsafe fn move_to(&mut self, stream: cuda::cudaStream_t) -> Result<()> {
        self.refuse_if_enqueuing("change the stream", "do that outside")?;
        let is_bound = self.owns_stream;
        #[cfg(feature = "cudarc")]
        let is_bound = is_bound || self.context.cudarc_stream.is_some();
        if is_bound {
            let problem = "this `Gpu` keeps its own; make one with `Gpu::from_raw_stream`";
            return Err(Error::invalid("stream", problem));
        }
        // SAFETY: the caller's promise, and only the context's id is kept.
        if unsafe { Context::of_stream(self.context.device, stream) }?.id != self.context.id {
            return Err(Error::invalid("stream", "it is of another context; make a `Gpu` for it"));
        }
        self.stream = stream;
        Ok(())
    }

    /// The stream, in the form that crosses a bridge.
    pub(crate) fn stream(&self) -> usize {
        self.stream.addr()
    }

    /// Runs `work` with the context current, and does not wait for the stream.
    pub(crate) fn inspect<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let _entered = self.context.enter()?;
        clear_last_error()?;
        work()
    }

    /// Runs `work`, then waits for what it queued, also if it failed or panicked: that keeps borrows
    /// sound. Inside `Gpu::enqueue` it does not wait. Profilers show it as `name`.
    ///
    /// If work that was queued earlier has failed, it returns that error, and does not run `work`.
    pub(crate) fn call<R>(&self, name: &str, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let _range = ProfilerRange::open(name)?;
        self.inspect(|| {
            if self.enqueuing {
                return work();
            }
            if self.is_capturing()? {
                let problem = "it is capturing a graph; make the call inside `Gpu::enqueue`";
                return Err(Error::invalid("stream", problem));
            }
            // While waits are deferred, the work on the stream belongs to the call that defers them.
            if !self.defers_waits && self.failures().awaits_earlier_work() {
                self.wait()?;
                self.failures().check(self, true)?;
            }
            let outcome = catch_unwind(AssertUnwindSafe(work));
            let waited = self.wait().and_then(|()| self.failures().check(self, false));
            let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
            outcome.and_then(|result| waited.map(|()| result))
        })
    }

    pub(in crate::gpu) fn failures(&self) -> MutexGuard<'_, FailureWatch> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The record for a kernel that can fail, and is about to be launched.
    pub(in crate::gpu) fn watch_for_failure(&self) -> Result<Arc<FailureRecord>> {
        self.failures().watch_kernel(self)
    }

    /// Like [`call`](Self::call), for work whose results stay on the device, while `defers_waits`.
    pub(in crate::gpu) fn deferred_call(
        &self,
        name: &str,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let _range = ProfilerRange::open(name)?;
        self.inspect(work)
    }

    /// Like [`call`](Self::call), for work that cannot be queued. `what` names it in the error.
    pub(crate) fn waiting_call<R>(
        &self,
        what: &str,
        work: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        self.refuse_if_enqueuing(what, "do that outside")?;
        self.call(what, work)
    }

    pub(crate) fn refuse_if_enqueuing(&self, what: &str, remedy: &str) -> Result<()> {
        if self.enqueuing {
            return Err(Error::CannotEnqueue {
                problem: format!("a call cannot {what}: {remedy}"),
            });
        }
        Ok(())
    }

    pub(in crate::gpu) fn may_load(&self) -> bool {
        !self.enqueuing || self.is_preloading
    }

    pub(in crate::gpu) fn check_may_load(&self, what: &str) -> Result<()> {
        let remedy = "measure the call with `scratch_bytes` or `plan`, or make it once, outside";
        if self.may_load() { Ok(()) } else { self.refuse_if_enqueuing(what, remedy) }
    }

    pub(in crate::gpu) fn is_capturing(&self) -> Result<bool> {
        let mut status = cuda::cudaStreamCaptureStatusNone;
        // SAFETY: the stream and the output are live.
        unsafe { checked!(cuda::cudaStreamIsCapturing(self.stream, &mut status)) }?;
        Ok(status != cuda::cudaStreamCaptureStatusNone)
    }

    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: the stream is live.
        unsafe { checked!(cuda::cudaStreamSynchronize(self.stream)) }.map_err(after_first_write)
    }

    /// Queues a copy of `from`, between any two kinds of memory.
    ///
    /// # Safety
    /// Both must be live and apart until the copy is done, and `to` must have room.
    pub(crate) unsafe fn copy(&self, from: Span, to: *mut u8) -> Result<()> {
        let (to, bytes, kind) = (to.cast(), from.bytes(), cuda::cudaMemcpyDefault);
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe {
            checked!(cuda::cudaMemcpyAsync(to, from.pointer.cast(), bytes, kind, self.stream))
        }
        .map_err(after_first_write)
    }

    /// # Safety
    /// `span` must be device memory that may be written until the work is done.
    pub(crate) unsafe fn zero(&self, span: Span) -> Result<()> {
        if span.bytes() == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe {
            checked!(cuda::cudaMemsetAsync(span.pointer.cast(), 0, span.bytes(), self.stream))
        }
    }

    /// Refuses to load a module inside `enqueue`, or if the device is too full for it.
    pub(in crate::gpu) fn check_room_to_load(&self) -> Result<()> {
        self.check_may_load("load kernels")?;
        checked!(cub::check_room_for_kernels())
    }
}

/// [`Error::OutOfMemory`] promises that the data is unchanged. Once work is queued that may be false,
/// so this turns it into a plain CUDA error.
pub(in crate::gpu) fn after_first_write(error: Error) -> Error {
    match error {
        Error::OutOfMemory { .. } => failure("queued work", cuda::cudaErrorMemoryAllocation),
        other => other,
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // Queued kernels may still write to their failure records, which another stream would reuse.
        let mut watch = std::mem::take(&mut *self.failures());
        let has_queued_work = watch.has_queued_work;
        let finish = || {
            let is_done = !self.is_capturing()? && self.wait().is_ok();
            if is_done {
                // Nobody is left to tell, but a graph's record must be clear for its next launch.
                let _ = watch.check(self, true);
            }
            Ok(is_done)
        };
        if has_queued_work && !self.inspect(finish).unwrap_or(false) {
            std::mem::forget(watch);
        }
        if self.owns_stream {
            // SAFETY: the stream is ours. CUDA lets its queued work finish.
            let _ = self.inspect(|| unsafe { checked!(cuda::cudaStreamDestroy(self.stream)) });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Executor, Gpu};
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    #[test]
    #[cfg_attr(not(built_beside_gpu), ignore = "needs a GPU")]
    fn on_gpu_a_call_that_panics_waits_for_its_work() {
        let (mut gpu, mut observer) = (Gpu::new(0).unwrap(), Gpu::new(0).unwrap());
        let (long, last) = (gpu.zeros::<u8>(1 << 28).unwrap(), gpu.upload(&[1u8]).unwrap());
        let queue = &gpu.queue;
        // SAFETY: both arrays outlive the work, as dropping them waits.
        let work = || unsafe {
            (0..200).try_for_each(|_| queue.zero(long.span))?;
            queue.zero(last.span)?;
            resume_unwind(Box::new(()))
        };
        assert!(catch_unwind(AssertUnwindSafe(|| queue.call::<()>("test", work))).is_err());
        // This is on another stream, so it does not wait.
        assert_eq!(observer.download(&last).unwrap(), [0]);
    }
}
