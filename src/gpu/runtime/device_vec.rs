//! Owned device memory.

use super::context::Context;
use super::queue::Queue;
use crate::base::{Element, Error, Home, Result, Span};
use crate::ffi::{checked, cuda};
use std::marker::PhantomData;
use std::sync::Arc;

/// An array in a GPU's memory, freed when it is dropped. It may outlive the [`Gpu`](crate::Gpu)
/// that made it, and suits any other on the same device.
///
/// Make one with [`upload`](crate::Executor::upload) or [`zeros`](crate::Executor::zeros), and
/// view a part with [`slice`](crate::Slice::slice) or [`slice_mut`](crate::SliceMut::slice_mut).
pub struct DeviceVec<T> {
    pub(in crate::gpu) span: Span,
    /// An empty array has no allocation, unless it has been truncated.
    is_allocated: bool,
    context: Arc<Context>,
    items: PhantomData<T>,
}

impl<T: Element> DeviceVec<T> {
    /// The items are whatever the memory held. The queue's context must be current.
    pub(crate) fn allocate(queue: &Queue, len: usize) -> Result<Self> {
        let mut span =
            Span::new(std::ptr::dangling::<T>(), len, Home::Device(queue.context.device));
        let bytes = span.bytes();
        if bytes > isize::MAX as usize {
            return Err(Error::OutOfMemory { bytes });
        }
        if bytes > 0 {
            // SAFETY: the output is live.
            unsafe { checked!(cuda::cudaMalloc((&raw mut span.pointer).cast(), bytes)) }
                .map_err(|error| name_exhaustion(error, bytes))?;
        }
        Ok(Self {
            span,
            is_allocated: bytes > 0,
            context: queue.context.clone(),
            items: PhantomData,
        })
    }
}

impl<T> Drop for DeviceVec<T> {
    fn drop(&mut self) {
        if self.is_allocated
            && let Ok(_entered) = self.context.enter()
        {
            // SAFETY: the allocation is ours, and no view of it is left. A failure means that the
            // context is lost, and the memory with it.
            let _ = unsafe { checked!(cuda::cudaFree(self.span.pointer.cast())) };
        }
    }
}

/// Adds the size of the refused allocation to an [`Error::OutOfMemory`].
pub(in crate::gpu) fn name_exhaustion(error: Error, bytes: usize) -> Error {
    if let Error::OutOfMemory { .. } = error { Error::OutOfMemory { bytes } } else { error }
}
