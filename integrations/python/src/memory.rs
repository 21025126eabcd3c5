//! Allocation and copies on a GPU, for arrays whose own library we cannot call. Each function waits,
//! and trusts the package to pass live memory.

use crate::buffer::{Buffer, RawBuffer, Viewer};
use crate::fault::{Fault, guarded};
use crate::runner::{Runner, on_gpu};
use pyo3::prelude::*;
use thrustle::{
    DeviceVec, Executor, Gpu, Host, Result, SliceMut, Sum, exclusive_scan_in_place, fill,
    gather_rows, inclusive_scan_in_place, scatter, scatter_rows,
};

const LEGACY_STREAM: usize = 1;

fn with_gpu<R: Send>(
    py: Python<'_>,
    place: (usize, usize),
    work: impl FnOnce(&mut Gpu) -> Result<R> + Send,
) -> PyResult<R> {
    let allocate = &mut |_| unreachable!("the `Gpu` grows its own scratch");
    // SAFETY: the package passes a live stream of that device.
    let run = || unsafe { on_gpu(place, allocate, |runner| Ok(work(runner.executor())?)) };
    Ok(py.detach(|| guarded(run))?)
}

#[pyclass(frozen)]
pub(crate) struct DeviceMemory(DeviceVec<u8>);

#[pymethods]
impl DeviceMemory {
    #[new]
    fn new(py: Python<'_>, device: usize, bytes: usize) -> PyResult<Self> {
        with_gpu(py, (device, LEGACY_STREAM), |gpu| gpu.zeros(bytes).map(Self))
    }

    #[getter]
    fn address(&self) -> usize {
        if self.0.is_empty() { 0 } else { self.0.as_ptr().addr() }
    }
}

/// `None` for managed memory, which any GPU can use.
#[pyfunction]
pub(crate) fn device_of(address: usize) -> PyResult<Option<usize>> {
    // SAFETY: no call reads the view.
    Ok(unsafe { Gpu::view::<u8>((address, 1, 0).into()) }.map_err(Fault::from)?.device())
}

#[pyfunction]
pub(crate) fn wait(py: Python<'_>, device: usize, stream: usize) -> PyResult<()> {
    with_gpu(py, (device, stream), Gpu::synchronize)
}

#[pyfunction]
pub(crate) fn upload(
    py: Python<'_>,
    device: usize,
    from: RawBuffer,
    to: RawBuffer,
) -> PyResult<()> {
    // SAFETY: both are live, and `to` is new.
    with_gpu(py, (device, LEGACY_STREAM), |gpu| unsafe {
        gpu.upload_into(Host::view::<u8>(from.into())?, &mut Gpu::view_mut(to.into())?)
    })
}

#[pyfunction]
pub(crate) fn download(
    py: Python<'_>,
    device: usize,
    from: RawBuffer,
    to: RawBuffer,
) -> PyResult<()> {
    // SAFETY: both are live, and `to` is new.
    with_gpu(py, (device, LEGACY_STREAM), |gpu| unsafe {
        gpu.download_into(&Gpu::view::<u8>(from.into())?, Host::view_mut(to.into())?)
    })
}

/// A view with any strides, in pieces of `piece` bytes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Strided {
    /// From the lowest address in the view to the highest.
    memory: RawBuffer,
    piece: usize,
    /// Which piece of `memory` is the view's first.
    first: i64,
    /// The length and the stride of each dimension, the innermost last.
    dimensions: Vec<(usize, i64)>,
}

/// Copies `view` to contiguous memory if it `packs`, or else back.
#[pyfunction]
pub(crate) fn copy_strided(
    py: Python<'_>,
    device: usize,
    view: Strided,
    packed: RawBuffer,
    packs: bool,
) -> PyResult<()> {
    let (memory, packed, piece) = (Buffer::from(view.memory), Buffer::from(packed), view.piece);
    // SAFETY: both are live, and apart.
    with_gpu(py, (device, LEGACY_STREAM), |gpu| unsafe {
        let places = &view.places(gpu, packed.bytes / piece)?;
        match packs {
            true => gather_rows(
                gpu,
                places,
                &Gpu::view::<u8>(memory)?,
                &mut Gpu::view_mut(packed)?,
                piece,
            ),
            false => scatter_rows(
                gpu,
                &Gpu::view::<u8>(packed)?,
                places,
                &mut Gpu::view_mut(memory)?,
                piece,
            ),
        }
    })
}

impl Strided {
    /// Where each of its `len` pieces is. Computing that from a piece's number would need NVRTC. So
    /// this scans the steps between neighbours, which depend only on the dimension that advances.
    fn places(&self, gpu: &mut Gpu, len: usize) -> Result<DeviceVec<i64>> {
        let mut places = gpu.zeros::<i64>(len)?;
        // A dimension advances at every `period`th piece, where those inside it go back by `rewind`.
        let (mut period, mut rewind) = (1, 0);
        for &(length, stride) in self.dimensions.iter().rev() {
            if period == 1 {
                fill(gpu, &mut places, stride)?;
            } else {
                let (mut starts, mut steps) = (gpu.zeros(len / period)?, gpu.zeros(len / period)?);
                fill(gpu, &mut starts, period as u64)?;
                exclusive_scan_in_place(gpu, &mut starts, 0, Sum)?;
                fill(gpu, &mut steps, stride - rewind)?;
                scatter(gpu, &steps, &starts, &mut places)?;
            }
            (period, rewind) = (period * length, rewind + (length as i64 - 1) * stride);
        }
        fill(gpu, &mut places.slice_mut(..1), self.first)?;
        inclusive_scan_in_place(gpu, &mut places, Sum).map(|()| places)
    }
}
