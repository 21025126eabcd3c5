//! Where a kernel leaves a result for the host.

use crate::base::Result;
use crate::ffi::{checked, cuda};
use crate::gpu::runtime::Queue;
use crate::gpu::runtime::context::Context;
use crate::request::LARGEST_OPERAND;
use std::sync::Arc;

/// Pinned memory, which a kernel writes directly. That saves a copy, which is a tenth of a short call.
pub(in crate::gpu) struct Mailbox {
    memory: *mut u8,
    context: Arc<Context>,
}

// SAFETY: any thread may use or free pinned memory.
unsafe impl Send for Mailbox {}
// SAFETY: only calls that have their `Gpu` exclusively use the memory.
unsafe impl Sync for Mailbox {}

impl Mailbox {
    /// The queue's context must be current.
    pub(super) fn new(queue: &Queue) -> Result<Self> {
        let mut memory = std::ptr::null_mut();
        // SAFETY: the output is live, and then so are the bytes.
        unsafe {
            checked!(cuda::cudaMallocHost(&mut memory, LARGEST_OPERAND))?;
            memory.cast::<u8>().write_bytes(0, LARGEST_OPERAND);
        }
        Ok(Self { memory: memory.cast(), context: queue.context.clone() })
    }

    /// The host and the device have the same address for it.
    pub(super) fn pointer(&self) -> *mut u8 {
        self.memory
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        if let Ok(_entered) = self.context.enter() {
            // SAFETY: the memory is ours, and every call that used it has been waited for.
            let _ = unsafe { checked!(cuda::cudaFreeHost(self.memory.cast())) };
        }
    }
}
