//! Runs a job on two tensors, as an operation of candle's.
//!
//! The two often share a storage. `Tensor::storage_and_layout` would then deadlock with a `Var::set`
//! that comes between its two read locks, whereas the locks that candle takes for an operation nest.

use crate::job::Job;
use candle_core::op::BackpropOp;
use candle_core::{CpuStorage, CustomOp2, Layout, Result, Shape, Storage, Tensor, bail};
use std::cell::Cell;

struct Operation {
    job: Job,
    shape: Shape,
    /// An operation returns only one storage, which is that of the positions.
    values: Cell<Option<Storage>>,
}

impl Operation {
    fn split<S>(&self, [values, positions]: [S; 2], wrap: fn(S) -> Storage) -> (S, Shape) {
        self.values.set(Some(wrap(values)));
        (positions, self.shape.clone())
    }
}

impl CustomOp2 for Operation {
    fn name(&self) -> &'static str {
        "thrustle"
    }

    fn cpu_fwd(
        &self,
        keys: &CpuStorage,
        of_keys: &Layout,
        needles: &CpuStorage,
        of_needles: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let outputs = crate::cpu::run(self.job, [(keys, of_keys), (needles, of_needles)])?;
        Ok(self.split(outputs, Storage::Cpu))
    }

    #[cfg(feature = "cuda")]
    fn cuda_fwd(
        &self,
        keys: &candle_core::CudaStorage,
        of_keys: &Layout,
        needles: &candle_core::CudaStorage,
        of_needles: &Layout,
    ) -> Result<(candle_core::CudaStorage, Shape)> {
        let outputs = crate::cuda::run(self.job, [(keys, of_keys), (needles, of_needles)])?;
        Ok(self.split(outputs, Storage::Cuda))
    }
}

/// Returns the values, if the job has any, and positions in their rows. Both have this `shape`.
pub(crate) fn run(
    job: Job,
    [keys, needles]: [&Tensor; 2],
    shape: &[usize],
) -> Result<(Option<Tensor>, Tensor)> {
    let device = keys.device();
    if !(device.is_cpu() || cfg!(feature = "cuda") && device.is_cuda()) {
        bail!(
            "thrustle: a tensor is on {:?}; it runs on the CPU, and with the feature `cuda` on CUDA",
            device.location()
        );
    }
    let operation = Operation { job, shape: shape.into(), values: Cell::new(None) };
    let positions = keys.apply_op2_no_bwd(needles, &operation)?;
    let values = operation.values.take().expect("the operation has run");
    let values = || Tensor::from_storage(values, shape, BackpropOp::none(), false);
    Ok((job.has_values().then(values), positions))
}
