//! Queues a job on candle's stream.

use crate::job::{Job, with_dtype};
use candle_core::backend::BackendStorage;
use candle_core::cuda::cudarc::driver::sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
use candle_core::cuda::cudarc::driver::{CudaSlice, DevicePtr, DevicePtrMut, DeviceRepr};
use candle_core::cuda::{CudaDType, DeviceId, WrapErr};
use candle_core::{CudaDevice, CudaStorage, Error, Layout, Result};
use std::cell::RefCell;
use std::rc::Rc;
use thrustle::{DeviceSlice, DeviceSliceMut, Executor, Gpu, RadixKey, Scratch, scratch_bytes};

/// A thread keeps the scratch of so many devices, which is more than one machine has.
const MOST_KEPT: usize = 16;

struct Kept {
    device: DeviceId,
    gpu: Rc<RefCell<Gpu>>,
    /// For calls that are not captured.
    scratch: Option<CudaSlice<u8>>,
}

thread_local! {
    /// For each thread, since by default so is candle's stream. The latest is last.
    static KEPT: RefCell<Vec<Kept>> = const { RefCell::new(Vec::new()) };
}

/// The inputs are contiguous, and on one device.
pub(crate) fn run(job: Job, inputs: [(&CudaStorage, &Layout); 2]) -> Result<[CudaStorage; 2]> {
    let device = inputs[0].0.device();
    KEPT.with_borrow_mut(|all| {
        let kept = match all.iter().position(|kept| kept.device == device.id()) {
            Some(position) => all.remove(position),
            None => {
                let gpu = Gpu::from_cudarc(device.cuda_stream()).map_err(Error::wrap)?;
                Kept { device: device.id(), gpu: Rc::new(gpu.into()), scratch: None }
            }
        };
        all.drain(..all.len().saturating_sub(MOST_KEPT - 1));
        let kept = all.push_mut(kept);
        with_dtype!(inputs[0].0.dtype(), |T| run_on::<T>(job, inputs, device, kept))
    })
}

fn run_on<T: RadixKey + CudaDType + DeviceRepr>(
    job: Job,
    inputs: [(&CudaStorage, &Layout); 2],
    device: &CudaDevice,
    Kept { gpu, scratch, .. }: &mut Kept,
) -> Result<[CudaStorage; 2]> {
    let (stream, lens) = (device.cuda_stream(), job.lens());
    let is_captured = stream.capture_status().w()? != CU_STREAM_CAPTURE_STATUS_NONE;
    if is_captured {
        // The graph may point into the `Gpu`'s own memory, and be replayed after this thread ends.
        std::mem::forget(Rc::clone(gpu));
    }
    let gpu = &mut *gpu.borrow_mut();
    // SAFETY: the job writes each output before it is read. As with candle's own operations, memory is
    // freed in the stream's order, or with several streams after the events that the guards record.
    unsafe {
        let mut values = device.alloc::<T>(lens[0].max(1))?;
        let mut positions = device.alloc::<u32>(lens[1].max(1))?;
        {
            let read = [inputs[0].0.as_cuda_slice::<T>()?, inputs[1].0.as_cuda_slice()?]
                .map(|it| it.device_ptr(&stream));
            let written = [values.device_ptr_mut(&stream), positions.device_ptr_mut(&stream)];
            let calls = |gpu: &mut Gpu| {
                let [keys, needles] = [0, 1].map(|at| {
                    let (all, layout) = (read[at].0 as *const T, inputs[at].1);
                    DeviceSlice::from_raw_parts(
                        all.wrapping_add(layout.start_offset()),
                        layout.shape().elem_count(),
                    )
                });
                let positions =
                    &mut DeviceSliceMut::from_raw_parts(written[1].0 as *mut u32, lens[1])?;
                let values = &mut DeviceSliceMut::from_raw_parts(written[0].0 as *mut T, lens[0])?;
                job.run(gpu, [keys?, needles?], values, positions)
            };
            let needed = scratch_bytes(gpu, calls).map_err(Error::wrap)?;
            // A graph outlives the kept scratch, and may be replayed beside calls that use it. So it
            // allocates and frees its own, as it does the temporaries of candle's operations.
            let scratch = if is_captured { &mut None } else { scratch };
            let ample = scratch.take().filter(|bytes| bytes.len() >= needed);
            let scratch = scratch.insert(ample.map_or_else(|| device.alloc(needed.max(1)), Ok)?);
            let (bytes, _guard) = scratch.device_ptr_mut(&stream);
            gpu.replace_scratch(
                Scratch::from_raw_parts(bytes as *mut _, needed).map_err(Error::wrap)?,
            );
            let queued = gpu.enqueue(calls);
            gpu.replace_scratch(Scratch::growing());
            queued.map_err(Error::wrap)?;
        }
        let positions = CudaStorage::wrap_cuda_slice(positions, device.clone());
        Ok([CudaStorage::wrap_cuda_slice(values, device.clone()), positions])
    }
}
