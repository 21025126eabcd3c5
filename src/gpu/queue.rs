//! A stream, and the rules that every call on it keeps.

use super::Limits;
use super::context::Context;
use super::driver::driver;
use crate::base::{Error, Result, Span};
use crate::ffi::{ProfilerRange, checked, clear_last_error, cuda, failure};
use std::collections::BTreeSet;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Debug)]
pub(crate) struct Queue {
    pub(super) context: Arc<Context>,
    pub(super) stream: cuda::cudaStream_t,
    owns_stream: bool,
    /// Inside `Gpu::enqueue`.
    pub(super) enqueuing: bool,
    /// In the first pass of `Gpu::capture`, which keeps the rules of `enqueue` but loads kernels.
    pub(super) rehearsing: bool,
    /// Between the steps of one call, which waits at its end.
    pub(super) defers_waits: bool,
    pub(crate) limits: Limits,
    /// Unless 0, where the partition kernels record their choices, for tests.
    pub(super) trace: usize,
    /// The routes that have run, outer ones first.
    #[cfg(test)]
    pub(super) launched: Mutex<Vec<super::tuning::Route>>,
}

// SAFETY: any thread may use a stream, and each call makes its context current.
unsafe impl Send for Queue {}
// SAFETY: as above; CUDA's calls are thread-safe.
unsafe impl Sync for Queue {}

impl Queue {
    /// With a blocking stream, which orders itself after the legacy default stream.
    pub(super) fn new(context: impl Into<Arc<Context>>) -> Result<Self> {
        let context = context.into();
        let _entered = context.enter()?;
        // SAFETY: the null stream is always live.
        let mut queue = unsafe { Self::on_stream(context, null_mut()) }?;
        // SAFETY: the output is live.
        unsafe { checked!(cuda::cudaStreamCreate(&mut queue.stream)) }?;
        queue.owns_stream = true;
        Ok(queue)
    }

    /// # Safety
    /// `stream` must be of `context`, and outlive the result.
    pub(super) unsafe fn on_stream(
        context: impl Into<Arc<Context>>,
        stream: cuda::cudaStream_t,
    ) -> Result<Self> {
        let context = context.into();
        let limits = context.enter().and_then(|_entered| Limits::of_device(context.device))?;
        Ok(Self {
            context,
            stream,
            owns_stream: false,
            enqueuing: false,
            rehearsing: false,
            defers_waits: false,
            limits,
            trace: 0,
            #[cfg(test)]
            launched: Mutex::default(),
        })
    }

    /// The stream, in the form that crosses a bridge.
    pub(crate) fn stream(&self) -> usize {
        self.stream.addr()
    }

    /// Runs `work` in this context. It must queue nothing.
    pub(crate) fn inspect<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let _entered = self.context.enter()?;
        clear_last_error()?;
        work()
    }

    /// Runs `work`, then waits for what it queued, also if it failed: that keeps borrows sound.
    /// Inside `Gpu::enqueue` it does not wait. Profilers show it as `name`.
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
            let outcome = work();
            let waited = self.wait();
            outcome.and_then(|result| waited.map(|()| result))
        })
    }

    /// Like [`call`](Self::call), for work whose results stay on the device, while `defers_waits`.
    pub(super) fn deferred_call(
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

    pub(super) fn may_load(&self) -> bool {
        !self.enqueuing || self.rehearsing
    }

    pub(super) fn check_may_load(&self, what: &str) -> Result<()> {
        let remedy = "measure the call with `scratch_bytes` or `plan`, or make it once, outside";
        if self.may_load() { Ok(()) } else { self.refuse_if_enqueuing(what, remedy) }
    }

    pub(super) fn is_capturing(&self) -> Result<bool> {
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

    /// Loads every kernel in the module of `kernel`, once for each context. CUDA would load each
    /// at its first launch, which can wait for the device, or fail midway through a sort.
    pub(crate) fn load(&self, kernel: usize) -> Result<()> {
        self.load_and_configure(kernel, || Ok(()))
    }

    /// Like [`load`](Self::load), which then also sets the kernels' attributes.
    pub(crate) fn load_and_configure(
        &self,
        kernel: usize,
        configure: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        static LOADED: Mutex<BTreeSet<(u64, usize)>> = Mutex::new(BTreeSet::new());
        let loaded = || LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if loaded().contains(&(self.context.id, kernel)) {
            return Ok(());
        }
        self.check_may_load("load kernels")?;
        let (mut function, mut module, mut count) = (null_mut(), null_mut(), 0);
        // SAFETY: the outputs are live, the list has room for `count`, and each handle comes from
        // the call before. The runtime only looks the symbol up.
        unsafe {
            checked!(cuda::cudaGetFuncBySymbol(&mut function, kernel as *const _))?;
            driver!(function_module(&mut module, function))?;
            driver!(count_functions(&mut count, module))?;
            let mut functions = vec![null_mut(); count as usize];
            driver!(list_functions(functions.as_mut_ptr(), count, module))?;
            functions.into_iter().try_for_each(|function| driver!(load_function(function)))?;
        }
        configure()?;
        loaded().insert((self.context.id, kernel));
        Ok(())
    }
}

/// [`Error::OutOfMemory`] promises that the data is as it was, which queued work no longer can.
pub(super) fn after_first_write(error: Error) -> Error {
    match error {
        Error::OutOfMemory { .. } => failure("queued work", cuda::cudaErrorMemoryAllocation),
        other => other,
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if self.owns_stream {
            // SAFETY: the stream is ours. CUDA lets its queued work finish.
            let _ = self.inspect(|| unsafe { checked!(cuda::cudaStreamDestroy(self.stream)) });
        }
    }
}
