//! Runs a call on the host, or on a caller's stream with the caller's scratch.

use crate::array::Imported;
use crate::call::Call;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use thrustle::{Error, Executor, Gpu, Host, Scratch, scratch_bytes};

/// A `Gpu` takes a millisecond to make, so those of the latest streams are kept.
const MOST_IDLE: usize = 1024;
const MOST_MEASURED: usize = 256;

#[derive(FromPyObject)]
pub(crate) struct OnGpu<'py> {
    device: usize,
    /// A `cudaStream_t`, or 0 for the legacy default stream.
    stream: usize,
    /// Whether the caller has no way to order its later work after the stream.
    waits: bool,
    /// Gives the capsule of so many bytes, which may be reused in the stream's order once it is dropped.
    scratch: Bound<'py, PyAny>,
}

/// A `Gpu`, and the scratch that calls on it have needed, by their hashes. A short call would notice
/// being measured again.
struct Worker {
    gpu: Gpu,
    measured: HashMap<u64, usize>,
}

impl Worker {
    /// # Safety
    /// The call's arrays must be live.
    unsafe fn scratch_bytes(&mut self, call: &Call) -> thrustle::Result<usize> {
        let shape = self.measured.hasher().hash_one(call);
        if let Some(&known) = self.measured.get(&shape) {
            return Ok(known);
        }
        // SAFETY: this function's condition, and measuring writes nothing.
        let needed = scratch_bytes(&mut self.gpu, |gpu| unsafe { call.run(gpu) })?;
        if self.measured.len() == MOST_MEASURED {
            self.measured.clear();
        }
        self.measured.insert(shape, needed);
        Ok(needed)
    }
}

type Idle = Vec<((usize, usize), Worker)>;

fn idle() -> MutexGuard<'static, Idle> {
    static IDLE: Mutex<Idle> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` without the GIL, and turns its errors and panics into exceptions.
fn detached<R: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> thrustle::Result<R> + Send,
) -> PyResult<R> {
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(work)).ok());
    let result =
        outcome.ok_or_else(|| PyRuntimeError::new_err("thrustle has a bug: it panicked"))?;
    result.map_err(|error| match error {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        Error::InvalidArgument { .. } | Error::LengthMismatch { .. } | Error::TooLarge { .. } => {
            PyValueError::new_err(error.to_string())
        }
        _ => PyRuntimeError::new_err(error.to_string()),
    })
}

/// # Safety
/// The call's arrays must be live, and its outputs new. On a GPU they and the stream must be of that
/// device, and their allocator must reuse them only in the stream's order, unless it `waits`.
pub(crate) unsafe fn run(py: Python<'_>, place: Option<OnGpu<'_>>, call: &Call) -> PyResult<usize> {
    // SAFETY: this function's condition. The scratch is as the arrays are, and is installed only here.
    unsafe {
        let Some(OnGpu { device, stream, waits, scratch }) = place else {
            return detached(py, || call.run(&mut Host::new()));
        };
        let (mut worker, needed) = detached(py, || {
            let new = || {
                Gpu::from_raw_stream(device, stream as *mut _)
                    .map(|gpu| Worker { gpu, measured: HashMap::new() })
            };
            let mut worker = take_idle(device, stream).map_or_else(new, Ok)?;
            worker.scratch_bytes(call).map(|needed| (worker, needed))
        })?;
        let scratch: Option<Imported> =
            (needed > 0).then(|| scratch.call1((needed,))?.extract()).transpose()?;
        let bytes = scratch.as_ref().map(|scratch| scratch.array);
        detached(py, move || {
            let gpu = &mut worker.gpu;
            if let Some(bytes) = bytes {
                gpu.replace_scratch(Scratch::from_raw_parts(
                    bytes.pointer::<u8>().cast(),
                    bytes.len,
                )?);
            }
            let is_queued = !matches!(call, Call::Unique { .. });
            let count = if is_queued { gpu.enqueue(|gpu| call.run(gpu)) } else { call.run(gpu) };
            let waited = if waits { gpu.synchronize() } else { Ok(()) };
            gpu.replace_scratch(Scratch::growing());
            drop(put_idle(device, stream, worker));
            waited.and(count)
        })
    }
}

fn take_idle(device: usize, stream: usize) -> Option<Worker> {
    let mut idle = idle();
    let position = idle.iter().rposition(|(place, _)| *place == (device, stream))?;
    Some(idle.remove(position).1)
}

/// Returns the one that makes room, since dropping it waits for its device.
fn put_idle(device: usize, stream: usize, worker: Worker) -> Option<Worker> {
    let mut idle = idle();
    idle.push(((device, stream), worker));
    (idle.len() > MOST_IDLE).then(|| idle.remove(0).1)
}
