//! cudarc's streams and device memory.
//!
//! cudarc orders its streams by two events in each slice, which a guard records once work is
//! queued. No guard is held here. A waiting call starts after the slice's pending work has ended,
//! and ends before the borrow does, so there is nothing left to record.

use super::Queue;
use super::context::{Context, Entered};
use crate::base::{Buffer, Element, Home, Result, Span};
use crate::executor::{Erase, EraseMut, Slice, SliceMut};
use crate::ffi::{checked, cuda};
use crate::gpu::Gpu;
use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop,
};
use std::cell::RefCell;
use std::sync::Arc;

impl Gpu {
    /// Runs on a cudarc stream, in its context, and keeps both alive. Needs the `cudarc` feature.
    ///
    /// A `CudaSlice`, `CudaView` or `CudaViewMut` goes wherever a [`DeviceVec`](crate::DeviceVec)
    /// does. A call first waits for the work that cudarc has queued on it, on any stream.
    ///
    /// Inside [`enqueue`](Self::enqueue), this stream waits for that work instead. cudarc does not
    /// learn of a queued call: join this stream before another one touches or frees the memory.
    ///
    /// ```no_run
    /// use cudarc::driver::CudaContext;
    /// use thrustle::{Gpu, sort_by_key};
    ///
    /// let stream = CudaContext::new(0)?.default_stream();
    /// let mut keys = stream.clone_htod(&[1u32, 4, 2])?;
    /// let mut values = stream.clone_htod(b"abc")?;
    /// let mut gpu = Gpu::from_cudarc(stream.clone())?;
    /// sort_by_key(&mut gpu, &mut keys, &mut values)?;
    /// assert_eq!(stream.clone_dtoh(&values)?, b"acb");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_cudarc(stream: Arc<CudaStream>) -> Result<Self> {
        let handle = stream.cu_stream().cast();
        // SAFETY: the context keeps the stream, which keeps its CUDA context.
        Self::on_queue(unsafe {
            let mut context = Context::from_handle(stream.context().cu_ctx().cast())?;
            context.cudarc_stream = Some(stream);
            Queue::on_stream(context, handle)
        }?)
    }
}

thread_local! {
    /// The cudarc stream that this thread is inside `Gpu::enqueue` for. A slice hands out its
    /// address before it meets the `Gpu`, so it cannot ask.
    static ENQUEUING_ON: RefCell<Option<Arc<CudaStream>>> = const { RefCell::new(None) };
}

/// Until the result is dropped, a slice makes the stream wait for its pending work, not the thread.
pub(in crate::gpu) fn enqueue_on(queue: &Queue) -> impl Sized + use<> {
    let outer = ENQUEUING_ON.replace(queue.context.cudarc_stream.clone());
    scopeguard::guard(outer, |outer| ENQUEUING_ON.set(outer))
}

/// The memory of a slice of `len` items that belongs to `owner`, ordered after its pending work.
/// `acquire` is cudarc's call that makes a stream wait for that work.
fn ordered_span<T>(
    owner: &Arc<CudaStream>,
    len: usize,
    acquire: impl FnOnce(&CudaStream) -> u64,
) -> Span {
    let enqueuing_on = ENQUEUING_ON.with_borrow(Clone::clone);
    let address = match &enqueuing_on {
        Some(stream) => in_context_of(stream, acquire),
        None => when_idle(owner, acquire),
    };
    let home = address.map_or(Home::Unordered, |_| Home::Device(owner.context().ordinal()));
    Span::new(address.unwrap_or_default() as *const T, len, home)
}

fn when_idle(stream: &CudaStream, acquire: impl FnOnce(&CudaStream) -> u64) -> Option<u64> {
    in_context_of(stream, |stream| {
        let (handle, mut status) = (stream.cu_stream().cast(), cuda::cudaStreamCaptureStatusNone);
        // SAFETY: the stream and the output are live.
        unsafe { checked!(cuda::cudaStreamIsCapturing(handle, &mut status)) }.ok()?;
        // To wait for a stream would spoil its capture.
        let address = (status == cuda::cudaStreamCaptureStatusNone).then(|| acquire(stream))?;
        // SAFETY: the stream is live.
        unsafe { checked!(cuda::cudaStreamSynchronize(handle)) }.ok().map(|()| address)
    })?
}

/// Runs calls of cudarc's that would change the thread's context, and that report a failure only
/// by storing it there. `None` if one failed.
fn in_context_of<R>(stream: &CudaStream, calls: impl FnOnce(&CudaStream) -> R) -> Option<R> {
    let context = stream.context();
    // SAFETY: `stream` keeps its context alive.
    let _entered = unsafe { Entered::push(context.cu_ctx().cast()) }.ok()?;
    // With a failure stored, cudarc skips its next wait. That one is the application's to find.
    let earlier = context.check_err();
    let result = calls(stream);
    let outcome = context.check_err();
    context.record_err(earlier);
    outcome.ok().map(|()| result)
}

/// Dropping cudarc's guard would record the slice's event now, before our work. That would replace
/// the event of an earlier reader, which may still be running.
fn unguarded((address, guard): (u64, SyncOnDrop<'_>)) -> u64 {
    std::mem::forget(guard);
    address
}

// Anyone may implement cudarc's pointer traits, so only its own types are trusted.
macro_rules! readable {
    ($($slice:ty),*) => {$(
        impl<T: Element> Slice for $slice {
            type Executor = Gpu;
            type Item = T;

            fn len(&self) -> usize {
                DeviceSlice::len(self)
            }
        }

        impl<T> Erase for $slice {
            fn erased(&self) -> Span {
                let acquire = |stream: &CudaStream| unguarded(self.device_ptr(stream));
                ordered_span::<T>(self.stream(), self.len(), acquire)
            }
        }
    )*};
}
readable!(CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>);

macro_rules! writable {
    ($($slice:ty),*) => {$(
        impl<T: Element> SliceMut for $slice {}

        impl<T> EraseMut for $slice {
            fn erased_mut(&mut self) -> Buffer {
                let (owner, len) = (DeviceSlice::stream(self).clone(), DeviceSlice::len(self));
                let acquire = |stream: &CudaStream| unguarded(self.device_ptr_mut(stream));
                Buffer { current: ordered_span::<T>(&owner, len, acquire), alternate: None }
            }
        }
    )*};
}
writable!(CudaSlice<T>, CudaViewMut<'_, T>);
