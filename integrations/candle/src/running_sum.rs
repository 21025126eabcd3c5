//! The cumulative sum, as an operation with a gradient.

use crate::job::{Job, Kind};
use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Tensor};

/// Steps on contiguous rows that are not empty.
#[derive(Clone, Copy)]
pub(crate) enum RunningSum {
    Sum,
    Reverse,
}

impl RunningSum {
    fn job(self, layout: &Layout) -> Result<Job> {
        let kind = if matches!(self, Self::Sum) { Kind::Sum } else { Kind::Reverse };
        Job::new(kind, layout.dims(), layout.dims())
    }
}

impl CustomOp1 for RunningSum {
    fn name(&self) -> &'static str {
        "cumulative_sum"
    }

    fn cpu_fwd(&self, items: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let [values, ..] = crate::cpu::run(self.job(layout)?, [(items, layout); 2])?;
        Ok((values, layout.shape().clone()))
    }

    #[cfg(feature = "cuda")]
    fn cuda_fwd(
        &self,
        items: &candle_core::CudaStorage,
        layout: &Layout,
    ) -> Result<(candle_core::CudaStorage, Shape)> {
        let [values, ..] = crate::cuda::run(self.job(layout)?, [(items, layout); 2])?;
        Ok((values, layout.shape().clone()))
    }

    /// Each item is in the sums from its own on, so its gradient is a sum from the row's end.
    fn bwd(&self, _: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let steps = if matches!(self, Self::Sum) {
            &[Self::Reverse, Self::Sum, Self::Reverse][..]
        } else {
            &[Self::Reverse]
        };
        steps.iter().try_fold(gradient.contiguous()?, |rows, &step| rows.apply_op1(step)).map(Some)
    }
}
