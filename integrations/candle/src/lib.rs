//! Sorts, top-k, cumulative sums and sorted searches for [candle](https://docs.rs/candle-core)'s tensors,
//! along any dimension and of any length.
//!
//! ```
//! use candle_core::{D, Device, Tensor};
//! use thrustle_candle::TensorExt;
//!
//! let logits = Tensor::new(&[[0.1f32, 2.0, 0.7], [3.0, 1.0, 2.5]], &Device::Cpu)?;
//! let (values, positions) = logits.top_k(2, D::Minus1)?;
//! assert_eq!(values.to_vec2::<f32>()?, [[2.0, 0.7], [3.0, 2.5]]);
//! assert_eq!(positions.to_vec2::<u32>()?, [[1, 2], [0, 2]]);
//! # candle_core::Result::Ok(())
//! ```
//!
//! With the feature `cuda`, a call on a GPU is queued on candle's stream, and does not wait.
//! It needs no NVRTC. Each thread keeps its scratch. Once a thread has made a call, it can capture that call in a CUDA
//! graph, which then has scratch of its own.
//!
//! # Limits
//!
//! - The dtypes are `U8`, `U32`, `I16`, `I32`, `I64`, `F8E4M3`, `BF16`, `F16`, `F32` and `F64`.
//! - On CUDA, a tensor of `I16`, `I32` or `F8E4M3` that must be copied or converted can have up to 2^30 items.
//! - Before sm_80, candle has no kernels for `F8E4M3`, and cannot make `BF16` contiguous. Sums of `BF16` work there. The
//!   other methods take it only along the last dimension of a contiguous tensor, and without a gradient.

#[cfg(feature = "cuda")]
mod convert;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod job;
mod operation;
mod running_sum;

use candle_core::shape::Dim;
use candle_core::{D, DType, Result, Tensor, bail};
use job::{Job, Kind};
use running_sum::RunningSum;

/// Methods on [`Tensor`], for any strides, and any integers or floats of a byte or more.
///
/// Each order is stable. NaNs are equal, and last in either direction. Positions are `u32`s along the
/// dimension, and a tensor may have up to 2^32 - 1 items.
pub trait TensorExt: sealed::Sealed {
    /// The values in order along `dim`, and their positions. A gradient flows through the values.
    fn sort_along(&self, dim: impl Dim, descending: bool) -> Result<(Tensor, Tensor)>;

    /// The positions that sort along `dim`.
    fn arg_sort_along(&self, dim: impl Dim, descending: bool) -> Result<Tensor>;

    /// The first `k` of a descending [`sort_along`](Self::sort_along), without sorting the rest.
    fn top_k(&self, k: usize, dim: impl Dim) -> Result<(Tensor, Tensor)>;

    /// The first `k` of an ascending [`sort_along`](Self::sort_along).
    fn bottom_k(&self, k: usize, dim: impl Dim) -> Result<(Tensor, Tensor)>;

    /// Running totals along `dim`, in the tensor's dtype. Integers wrap, and floats of under 4 bytes are
    /// summed as `f32`s. A gradient flows through it.
    fn cumulative_sum(&self, dim: impl Dim) -> Result<Tensor>;

    /// Where each of `needles` would go in this tensor, which ascends along `dim`: before its equals, or
    /// after them if `is_right`. The two must agree in the other dimensions, unless this has only one.
    fn search_sorted(&self, needles: &Tensor, dim: impl Dim, is_right: bool) -> Result<Tensor>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for candle_core::Tensor {}
}

impl TensorExt for Tensor {
    fn sort_along(&self, dim: impl Dim, descending: bool) -> Result<(Tensor, Tensor)> {
        ordered(self, dim, Kind::Sort { descending, wants_values: !has_gradient(self) })
    }

    fn arg_sort_along(&self, dim: impl Dim, descending: bool) -> Result<Tensor> {
        let rows = Rows::new(&self.detach(), dim)?;
        rows.restore(rows.run(Kind::Sort { descending, wants_values: false }, None)?.1)
    }

    fn top_k(&self, k: usize, dim: impl Dim) -> Result<(Tensor, Tensor)> {
        ordered(self, dim, Kind::First { k, descending: true })
    }

    fn bottom_k(&self, k: usize, dim: impl Dim) -> Result<(Tensor, Tensor)> {
        ordered(self, dim, Kind::First { k, descending: false })
    }

    fn cumulative_sum(&self, dim: impl Dim) -> Result<Tensor> {
        // Sums of these sizes need no compiling at run time.
        let wide = match self.dtype() {
            DType::U8 => DType::U32,
            DType::I16 => DType::I32,
            DType::F8E4M3 | DType::F16 | DType::BF16 => DType::F32,
            dtype => dtype,
        };
        let dim = dim.to_index(self.shape(), "cumulative_sum")?;
        if self.elem_count() == 0 {
            return Ok(self.clone());
        }
        let rows = Rows::new_as(self, dim, wide)?;
        rows.restore(contiguous_as(&rows.items.apply_op1(RunningSum::Sum)?, self.dtype())?)
    }

    fn search_sorted(&self, needles: &Tensor, dim: impl Dim, is_right: bool) -> Result<Tensor> {
        if self.dtype() != needles.dtype() || !self.device().same_device(needles.device()) {
            let [own, other] = [self, needles].map(|it| (it.dtype(), it.device().location()));
            bail!("search_sorted: the keys are {own:?}, and the needles {other:?}");
        }
        let (rows, kind) = (Rows::new(&self.detach(), dim)?, Kind::Search { is_right });
        if self.rank() == 1 {
            let flat =
                Rows::new(&needles.detach().unsqueeze(0)?, D::Minus1)?.items.flatten_all()?;
            return rows.run(kind, Some(&flat))?.1.reshape(needles.shape());
        }
        let outer = |tensor: &Tensor| {
            Vec::from_iter(
                tensor
                    .dims()
                    .iter()
                    .enumerate()
                    .map(|(dim, &len)| (dim != rows.dim).then_some(len)),
            )
        };
        if outer(self) != outer(needles) {
            bail!(
                "search_sorted: {:?} and {:?} differ outside dimension {}",
                self.shape(),
                needles.shape(),
                rows.dim
            );
        }
        rows.restore(rows.run(kind, Some(&Rows::new(&needles.detach(), rows.dim)?.items))?.1)
    }
}

fn ordered(tensor: &Tensor, dim: impl Dim, kind: Kind) -> Result<(Tensor, Tensor)> {
    let rows = Rows::new(tensor, dim)?;
    let (values, positions) = rows.run(kind, None)?;
    let values = match values {
        Some(values) if !has_gradient(tensor) || positions.elem_count() == 0 => values,
        // candle's own gather has a gradient.
        _ => rows.items.gather(&positions, tensor.rank() - 1)?,
    };
    Ok((rows.restore(contiguous_as(&values, tensor.dtype())?)?, rows.restore(positions)?))
}

fn has_gradient(tensor: &Tensor) -> bool {
    tensor.track_op() && tensor.dtype().is_float()
}

fn contiguous_as(tensor: &Tensor, dtype: DType) -> Result<Tensor> {
    #[cfg(feature = "cuda")]
    if let Some(converted) = convert::on_cuda(tensor, dtype) {
        return converted;
    }
    tensor.to_dtype(dtype)?.contiguous()
}

/// A tensor with one dimension moved last, and made contiguous.
struct Rows {
    items: Tensor,
    dim: usize,
}

impl Rows {
    fn new(tensor: &Tensor, dim: impl Dim) -> Result<Self> {
        let dtype = if tensor.dtype() == DType::F8E4M3 { DType::F32 } else { tensor.dtype() };
        Self::new_as(tensor, dim, dtype)
    }

    fn new_as(tensor: &Tensor, dim: impl Dim, dtype: DType) -> Result<Self> {
        let dim = dim.to_index(tensor.shape(), "thrustle")?;
        if u32::try_from(tensor.elem_count()).is_err() {
            bail!("thrustle: a tensor of {:?} has over 2^32 - 1 items", tensor.shape());
        }
        Ok(Self { items: contiguous_as(&tensor.transpose(dim, tensor.rank() - 1)?, dtype)?, dim })
    }

    fn restore(&self, rows: Tensor) -> Result<Tensor> {
        rows.transpose(self.dim, rows.rank() - 1)
    }

    /// Returns the values, if the job has any, and positions in their rows.
    fn run(&self, kind: Kind, needles: Option<&Tensor>) -> Result<(Option<Tensor>, Tensor)> {
        let (items, needles) = (&self.items, needles.unwrap_or(&self.items));
        let job = Job::new(kind, items.dims(), needles.dims())?;
        let mut shape = items.dims().to_vec();
        shape[items.rank() - 1] = job.results;
        if job.rows * job.results * job.width == 0 {
            let zeros = |dtype| Tensor::zeros(&shape[..], dtype, items.device());
            return Ok((Some(zeros(items.dtype())?), zeros(DType::U32)?));
        }
        operation::run(job, [items, needles], &shape)
    }
}
