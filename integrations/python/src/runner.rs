//! Where a call's steps run: on the host, or on a caller's stream with the caller's memory.

use crate::buffer::{Buffer, Dtype, Viewer};
use crate::fault::Outcome;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};
use thrustle::{Executor, Gpu, Host, Result, Scratch, scratch_bytes};

const MOST_MEASURED: usize = 1024;
/// Between temporaries, so that each starts a cache line.
const ALIGNMENT: usize = 128;

/// Runs steps on the executor `E`. On a GPU they may be called twice, first to measure their scratch.
pub(crate) trait Runner<E: Viewer> {
    /// For calls that need no scratch. They wait.
    fn executor(&mut self) -> &mut E;

    /// The address of memory that lasts until the call's work is done.
    fn allocate(&mut self, bytes: usize) -> Outcome<usize>;

    /// Runs `steps`, and waits for them. Steps with equal `shape`s must need equal scratch.
    fn wait<R>(
        &mut self,
        shape: Option<impl Hash>,
        steps: impl Fn(&mut E) -> Result<R>,
    ) -> Outcome<R>;

    /// As `wait`, but on a GPU it does not wait.
    ///
    /// # Safety
    /// Their arrays must be live until the work is done.
    unsafe fn queue(
        &mut self,
        shape: Option<impl Hash>,
        steps: impl Fn(&mut E) -> Result<()>,
    ) -> Outcome<()>;

    /// Arrays of these lengths and dtypes, in one allocation.
    fn temporaries<const N: usize>(&mut self, arrays: [(usize, Dtype); N]) -> Outcome<[Buffer; N]> {
        let room =
            |&(len, dtype): &(usize, Dtype)| (len * dtype.bytes()).next_multiple_of(ALIGNMENT);
        let total = arrays.iter().map(room).sum();
        let mut next = if total > 0 { self.allocate(total)? } else { 0 };
        Ok(arrays.map(|array @ (len, dtype)| {
            let address = next;
            next += room(&array);
            Buffer { address, bytes: len * dtype.bytes(), dtype }
        }))
    }
}

pub(crate) struct OnHost {
    host: Host,
    temporaries: Vec<Vec<u64>>,
}

impl OnHost {
    pub(crate) fn new() -> Self {
        Self { host: Host::new(), temporaries: Vec::new() }
    }
}

impl Runner<Host> for OnHost {
    fn executor(&mut self) -> &mut Host {
        &mut self.host
    }

    fn allocate(&mut self, bytes: usize) -> Outcome<usize> {
        let words = self.host.zeros(bytes.div_ceil(size_of::<u64>()))?;
        Ok(self.temporaries.push_mut(words).as_mut_ptr().expose_provenance())
    }

    fn wait<R>(
        &mut self,
        _: Option<impl Hash>,
        steps: impl Fn(&mut Host) -> Result<R>,
    ) -> Outcome<R> {
        Ok(steps(&mut self.host)?)
    }

    unsafe fn queue(
        &mut self,
        _: Option<impl Hash>,
        steps: impl Fn(&mut Host) -> Result<()>,
    ) -> Outcome<()> {
        Ok(steps(&mut self.host)?)
    }
}

/// A `Gpu` takes a millisecond to make, and cannot be made during a capture. So each is kept, and
/// moves between streams. Another is made only while all are in use.
struct Worker {
    gpu: Gpu,
    device: usize,
    /// The scratch that steps have needed, by the hashes of their shapes. A short call would notice
    /// being measured again.
    measured: HashMap<u64, usize>,
}

fn idle() -> MutexGuard<'static, Vec<Worker>> {
    static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct OnGpu<'a> {
    worker: &'a mut Worker,
    allocate: &'a mut dyn FnMut(usize) -> Outcome<usize>,
}

/// Runs `work` on a device and a `cudaStream_t`.
///
/// # Safety
/// The stream must be live, and of that device. The memory from `allocate` must be of the device too,
/// and once this returns, may be reused only in the stream's order.
pub(crate) unsafe fn on_gpu<R>(
    (device, stream): (usize, usize),
    allocate: &mut dyn FnMut(usize) -> Outcome<usize>,
    work: impl FnOnce(&mut OnGpu<'_>) -> Outcome<R>,
) -> Outcome<R> {
    let stream = std::ptr::with_exposed_provenance_mut::<std::ffi::c_void>(stream);
    // These two handles mean a stream of whichever context is current, so theirs is checked each time.
    let is_relative = matches!(stream.addr(), 1 | 2);
    let moves_here = |gpu: &mut Gpu| {
        // SAFETY: the caller's promise. Each call brings its own scratch, and no item of ours fails.
        (gpu.as_raw_stream() == stream && !is_relative)
            || unsafe { gpu.set_raw_stream(stream) }.is_ok()
    };
    let found = idle().extract_if(.., |it| it.device == device && moves_here(&mut it.gpu)).next();
    let mut worker = match found {
        Some(worker) => worker,
        None => {
            // SAFETY: the caller's promise. An idle worker never touches its stream, nor is dropped.
            let gpu = unsafe { Gpu::from_raw_stream(device, stream) }?;
            Worker { gpu, device, measured: HashMap::new() }
        }
    };
    let outcome = work(&mut OnGpu { worker: &mut worker, allocate });
    worker.gpu.replace_scratch(Scratch::growing());
    idle().push(worker);
    outcome
}

impl OnGpu<'_> {
    fn install_scratch<R>(
        &mut self,
        shape: Option<impl Hash>,
        steps: impl Fn(&mut Gpu) -> Result<R>,
    ) -> Outcome<()> {
        let Worker { gpu, measured, .. } = self.worker;
        let shape = shape.map(|shape| measured.hasher().hash_one(shape));
        let needed = match shape.and_then(|shape| measured.get(&shape)) {
            Some(&known) => known,
            None => {
                let needed = scratch_bytes(gpu, steps)?;
                if measured.len() == MOST_MEASURED {
                    measured.clear();
                }
                measured.extend(shape.map(|shape| (shape, needed)));
                needed
            }
        };
        let [Buffer { address, .. }] = self.temporaries([(needed, Dtype::U8)])?;
        let pointer = std::ptr::with_exposed_provenance_mut(address);
        // SAFETY: the memory outlives the work, and `on_gpu` takes it back from the `Gpu`.
        self.worker.gpu.replace_scratch(unsafe { Scratch::from_raw_parts(pointer, needed) }?);
        Ok(())
    }
}

impl Runner<Gpu> for OnGpu<'_> {
    fn executor(&mut self) -> &mut Gpu {
        &mut self.worker.gpu
    }

    fn allocate(&mut self, bytes: usize) -> Outcome<usize> {
        (self.allocate)(bytes)
    }

    fn wait<R>(
        &mut self,
        shape: Option<impl Hash>,
        steps: impl Fn(&mut Gpu) -> Result<R>,
    ) -> Outcome<R> {
        self.install_scratch(shape, &steps)?;
        Ok(steps(self.executor())?)
    }

    unsafe fn queue(
        &mut self,
        shape: Option<impl Hash>,
        steps: impl Fn(&mut Gpu) -> Result<()>,
    ) -> Outcome<()> {
        self.install_scratch(shape, &steps)?;
        // SAFETY: the caller's promise, and the scratch lasts as long.
        Ok(unsafe { self.executor().enqueue(steps) }?)
    }
}
