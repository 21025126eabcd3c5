//! Contiguous copies on CUDA of the dtypes for which candle 0.11 finds no kernel. It has kernels that
//! serve, under other names.

use candle_core::backend::BackendStorage;
use candle_core::cuda::cudarc::driver::{DevicePtr, DeviceRepr, LaunchConfig, PushKernelArg};
use candle_core::cuda::kernels::{CAST, Module, UNARY};
use candle_core::cuda::{CudaDType, SlicePtrOrNull, WrapErr};
use candle_core::{CpuStorage, CudaStorage, CustomOp1, DType, Layout, Result, Shape, Tensor, bail};
use float8::F8E4M3;

/// Returns `None` for what candle can do itself.
pub(crate) fn on_cuda(tensor: &Tensor, dtype: DType) -> Option<Result<Tensor>> {
    let is_missing = |dtype| matches!(dtype, DType::I16 | DType::I32 | DType::F8E4M3);
    let is_done = tensor.dtype() == dtype && tensor.is_contiguous();
    if !tensor.device().is_cuda() || is_done || !(is_missing(tensor.dtype()) || is_missing(dtype)) {
        return None;
    }
    Some(match tensor.elem_count() {
        0 => Tensor::zeros(tensor.shape(), dtype, tensor.device()),
        _ => tensor.apply_op1(Convert(dtype)),
    })
}

struct Convert(DType);

impl CustomOp1 for Convert {
    fn name(&self) -> &'static str {
        "convert"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        bail!("thrustle: candle converts on the CPU itself")
    }

    fn cuda_fwd(&self, items: &CudaStorage, layout: &Layout) -> Result<(CudaStorage, Shape)> {
        let (dims, strides) = (layout.dims(), layout.stride());
        let (halves, words) = (("ucopy_f16", &UNARY), ("ucopy_u32", &UNARY));
        let walk = Walk { items, layout, steps: [dims, strides].concat() };
        let output = match (items.dtype(), self.0) {
            (DType::I16, DType::I16) => walk.run::<i16, i16>(halves),
            (DType::I32, DType::I32) => walk.run::<i32, i32>(words),
            // Both halves get the item. Only the low half of a sum is read back.
            (DType::I16, DType::I32) => {
                Walk { steps: [dims, &[2], strides, &[0]].concat(), ..walk }.run::<i16, i32>(halves)
            }
            (DType::I32, DType::I16) => {
                let doubled = Vec::from_iter(strides.iter().map(|stride| 2 * stride));
                Walk { steps: [dims, &doubled].concat(), ..walk }.run::<i32, i16>(halves)
            }
            (DType::F8E4M3, DType::F32) => walk.run::<F8E4M3, f32>(("cast_f8_e4m3_f32", &CAST)),
            (DType::F32, DType::F8E4M3) => walk.run::<f32, F8E4M3>(("cast_f32_f8_e4m3", &CAST)),
            (from, to) => bail!("thrustle: no conversion from {from:?} to {to:?}"),
        };
        Ok((output?, layout.shape().clone()))
    }

    fn bwd(&self, items: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        crate::contiguous_as(gradient, items.dtype()).map(Some)
    }
}

struct Walk<'a> {
    items: &'a CudaStorage,
    layout: &'a Layout,
    /// Dimensions and then strides, in the kernel's own items.
    steps: Vec<usize>,
}

impl Walk<'_> {
    fn run<Input: CudaDType, Output: CudaDType + DeviceRepr>(
        self,
        (name, module): (&str, &Module),
    ) -> Result<CudaStorage> {
        let (device, rank) = (self.items.device(), self.steps.len() / 2);
        let count: usize = self.steps[..rank].iter().product();
        // The kernels count in 32 bits, by steps of the whole grid.
        if count > 1 << 31 {
            bail!("thrustle: a tensor of {:?} is too large to convert", self.layout.shape());
        }
        let (kernel, stream) = (device.get_or_load_func(name, module)?, device.cuda_stream());
        let steps = SlicePtrOrNull::params_from_vec(device, self.steps)?;
        let items = self.items.as_cuda_slice::<Input>()?.slice(self.layout.start_offset()..);
        let (address, _guard) = items.device_ptr(&stream);
        // SAFETY: these are the parameters of each of the kernels. The walk stays within the bytes of
        // the layout's items, and writes each byte of the output.
        unsafe {
            let mut output = device.alloc::<Output>(self.layout.shape().elem_count())?;
            let mut launch = kernel.builder();
            steps.builder_arg(launch.arg(&count).arg(&rank));
            launch.arg(&address).arg(&mut output);
            launch.launch(LaunchConfig::for_num_elems(count as u32)).w()?;
            Ok(CudaStorage::wrap_cuda_slice(output, device.clone()))
        }
    }
}
