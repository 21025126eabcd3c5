//! CUDA contexts. Each call pushes its own and pops it, which restores the caller's device and,
//! unlike `cudaSetDevice`, makes no context on a device that the caller never used.

use super::driver::{device_count, driver};
use crate::base::{Error, Result};
use crate::ffi::cuda;
use std::marker::PhantomData;
use std::ptr::null_mut;

/// `cudaStreamPerThread`. It and the handles below it stand for a stream of the current context.
const LAST_DEFAULT_STREAM: usize = 2;

#[derive(Debug)]
pub(crate) struct Context {
    handle: cuda::CUcontext,
    /// Unlike the handle, never reused in a process.
    pub(in crate::gpu) id: u64,
    pub(in crate::gpu) device: usize,
    /// Keeps the context alive, if it is cudarc's.
    #[cfg(feature = "cudarc")]
    pub(in crate::gpu) cudarc_stream: Option<std::sync::Arc<cudarc::driver::CudaStream>>,
}

// SAFETY: any number of threads may have one context current.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

/// Keeps a context current on this thread.
pub(in crate::gpu) struct Entered(PhantomData<*const ()>);

impl Context {
    /// The context that the runtime API uses. Like the runtime, we never release it.
    pub(in crate::gpu) fn primary(device: usize) -> Result<Self> {
        check_device(device)?;
        let mut handle = null_mut();
        // SAFETY: the output is live, and a retained context is live.
        unsafe {
            driver!(retain_primary_context(&mut handle, device as i32))?;
            Self::from_handle(handle)
        }
    }

    /// # Safety
    /// `stream` must be live, and its context must outlive the result.
    pub(in crate::gpu) unsafe fn of_stream(
        device: usize,
        stream: cuda::cudaStream_t,
    ) -> Result<Self> {
        check_device(device)?;
        let is_default = stream.addr() <= LAST_DEFAULT_STREAM;
        let mut handle = null_mut();
        // SAFETY: the output is live, and the caller vouches for the stream and the context.
        let found = unsafe {
            if is_default {
                driver!(current_context(&mut handle))?;
            } else {
                driver!(stream_context(stream, &mut handle))?;
            }
            (!handle.is_null()).then(|| Self::from_handle(handle)).transpose()?
        };
        match found {
            Some(context) if context.device == device => Ok(context),
            Some(Self { device: other, .. }) if !is_default => {
                let problem = format!("it is on GPU {other}; pass that as `device`, not {device}");
                Err(Error::invalid("stream", problem))
            }
            _ => Self::primary(device),
        }
    }

    /// # Safety
    /// The context must outlive the result.
    pub(in crate::gpu) unsafe fn from_handle(handle: cuda::CUcontext) -> Result<Self> {
        let (mut id, mut device) = (0, 0);
        // SAFETY: the context and the outputs are live.
        unsafe {
            let _entered = Entered::push(handle)?;
            driver!(context_id(handle, &mut id))?;
            driver!(context_device(&mut device))?;
        }
        Ok(Self {
            handle,
            id,
            device: device as usize,
            #[cfg(feature = "cudarc")]
            cudarc_stream: None,
        })
    }

    pub(in crate::gpu) fn enter(&self) -> Result<Entered> {
        // SAFETY: the context outlives `self`.
        unsafe { Entered::push(self.handle) }
    }
}

impl Entered {
    /// # Safety
    /// The context must outlive the result.
    pub(in crate::gpu) unsafe fn push(context: cuda::CUcontext) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { driver!(push_context(context)) }.map(|()| Self(PhantomData))
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        // SAFETY: the output is live. It fails only once the driver has shut down.
        let _ = unsafe { driver!(pop_context(&mut null_mut())) };
    }
}

fn check_device(device: usize) -> Result<()> {
    let count = device_count()?;
    if device < count { Ok(()) } else { Err(Error::NoDevice { device, count }) }
}
