//! Moves ordinary host memory to and from a GPU, through pinned buffers.

use super::Queue;
use super::device_vec::name_exhaustion;
use super::limits::device_attribute;
use crate::base::{Home, Result, Span};
use crate::ffi::{checked, cuda};
use crate::gpu::Gpu;
use std::ptr::null_mut;

/// Bytes to copy between the host and a device. The two sides are equally long.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub(crate) host: Span,
    pub(crate) device: Span,
}

impl Transfer {
    pub(crate) const NOTHING: Self = {
        let item = std::alloc::Layout::new::<u8>();
        let empty = Span { pointer: std::ptr::dangling_mut(), len: 0, item, home: Home::Host };
        Self { host: empty, device: empty }
    };

    /// Cuts it into pieces of at most `piece_bytes`.
    pub(crate) fn pieces(self, piece_bytes: usize) -> impl Iterator<Item = Self> {
        let [host, device] =
            [self.host, self.device].map(|span| Span::new(span.pointer, span.bytes(), span.home));
        (0..host.len).step_by(piece_bytes).map(move |start| {
            let range = start..host.len.min(start + piece_bytes);
            Self { host: host.slice(range.clone()), device: device.slice(range) }
        })
    }
}

/// A link is a stream with two pinned buffers. Each thread that copies has a link of its own.
pub(crate) struct PinnedLinks {
    queues: Vec<Queue>,
    memory: *mut u8,
    buffer_bytes: usize,
}

// SAFETY: the pinned memory is reached only by `unsafe` methods, whose callers each have a link.
unsafe impl Sync for PinnedLinks {}
// SAFETY: any thread may free pinned memory.
unsafe impl Send for PinnedLinks {}

impl PinnedLinks {
    /// Enough threads to fill PCIe 5 in both directions. More only contend for the driver.
    pub(crate) const MOST: usize = 16;

    /// `count` is not zero.
    pub(crate) fn new(gpu: &Gpu, count: usize, buffer_bytes: usize) -> Result<Self> {
        let queues = (0..count).map(|_| Queue::new(gpu.queue.context.clone()));
        let queues = queues.collect::<Result<_>>()?;
        let (mut memory, bytes) = (null_mut(), 2 * count * buffer_bytes);
        // SAFETY: the output is live.
        let allocate = || unsafe { checked!(cuda::cudaMallocHost(&mut memory, bytes)) };
        gpu.queue.inspect(allocate).map_err(|error| name_exhaustion(error, bytes))?;
        Ok(Self { queues, memory: memory.cast(), buffer_bytes })
    }

    pub(crate) fn count(&self) -> usize {
        self.queues.len()
    }

    pub(crate) fn buffer_bytes(&self) -> usize {
        self.buffer_bytes
    }

    fn buffers(&self, link: usize) -> [*mut u8; 2] {
        [0, 1].map(|half| self.memory.wrapping_add((2 * link + half) * self.buffer_bytes))
    }

    /// Makes both copies and waits for them. Each crosses the bus while this thread copies the
    /// other.
    ///
    /// # Safety
    /// No other thread may use `link` or touch what the copies write. The memory must be live, and
    /// each copy must fit a buffer.
    pub(crate) unsafe fn exchange(&self, link: usize, up: Transfer, down: Transfer) -> Result<()> {
        let (queue, [outgoing, incoming]) = (&self.queues[link], self.buffers(link));
        // SAFETY: the caller's promise. A wait separates this thread's use of each buffer from the
        // device's.
        queue.call("transfer", || unsafe {
            queue.copy(down.device, incoming)?;
            outgoing.copy_from_nonoverlapping(up.host.pointer, up.host.bytes());
            queue.wait()?;
            queue.copy(up.host.at(outgoing), up.device.pointer)?;
            down.host.pointer.copy_from_nonoverlapping(incoming, down.host.bytes());
            Ok(())
        })
    }

    /// Uploads the pieces and waits. Each crosses the bus while this thread copies the next.
    ///
    /// # Safety
    /// As for [`exchange`](Self::exchange).
    pub(in crate::gpu) unsafe fn send(
        &self,
        link: usize,
        pieces: impl Iterator<Item = Transfer>,
    ) -> Result<()> {
        let (queue, buffers) = (&self.queues[link], self.buffers(link).into_iter().cycle());
        // SAFETY: the caller's promise. The device was done with this buffer at the last wait.
        let send = |(piece, buffer): (Transfer, *mut u8)| unsafe {
            buffer.copy_from_nonoverlapping(piece.host.pointer, piece.host.bytes());
            queue.wait()?;
            queue.copy(piece.host.at(buffer), piece.device.pointer)
        };
        queue.call("upload", || pieces.zip(buffers).try_for_each(send))
    }

    /// Downloads the pieces and waits. Each crosses the bus while this thread copies the last.
    ///
    /// # Safety
    /// As for [`exchange`](Self::exchange).
    pub(in crate::gpu) unsafe fn receive(
        &self,
        link: usize,
        pieces: impl Iterator<Item = Transfer>,
    ) -> Result<()> {
        let (queue, buffers) = (&self.queues[link], self.buffers(link).into_iter().cycle());
        let mut last = (Transfer::NOTHING.host, self.memory);
        // SAFETY: the caller's promise. The last piece arrived, in the other buffer, at its wait.
        let receive = |(piece, buffer): (Transfer, *mut u8)| unsafe {
            queue.copy(piece.device, buffer)?;
            let (host, arrived) = std::mem::replace(&mut last, (piece.host, buffer));
            host.pointer.copy_from_nonoverlapping(arrived, host.bytes());
            queue.wait()
        };
        let pieces = pieces.chain([Transfer::NOTHING]);
        queue.call("download", || pieces.zip(buffers).try_for_each(receive))
    }
}

impl Drop for PinnedLinks {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and every copy has been waited for.
        let free = || unsafe { checked!(cuda::cudaFreeHost(self.memory.cast())) };
        let _ = self.queues[0].inspect(free);
    }
}

impl Gpu {
    /// The device memory that no process has allocated.
    pub(crate) fn free_bytes(&self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the outputs are live.
        let ask = || unsafe { checked!(cuda::cudaMemGetInfo(&mut free, &mut total)) };
        self.queue.waiting_call("stage host data", ask)?;
        Ok(free)
    }

    /// Whether what the host allocates is taken from [`free_bytes`](Self::free_bytes) too.
    pub(crate) fn shares_host_memory(&self) -> Result<bool> {
        let read = || device_attribute(self.queue.context.device, cuda::cudaDevAttrIntegrated);
        Ok(self.queue.inspect(read)? != 0)
    }
}
