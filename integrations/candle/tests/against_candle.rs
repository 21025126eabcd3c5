//! Seeded tensors, against std's stable sort and, where it has them, candle's own results.

use candle_core::{D, DType, DType::*, Device, Result, Tensor, Var};
use libtest_mimic::{Arguments, Trial};
use rand::prelude::*;
use thrustle_candle::TensorExt;

type Test = Box<dyn Fn(&Device) -> Result<()> + Send + Sync>;

fn main() -> std::process::ExitCode {
    let requires_gpu =
        std::env::var_os("THRUSTLE_TEST_GPU").is_some_and(|value| value == "require");
    let report = |reason: &_| eprintln!("The gpu:: tests are ignored: {reason}");
    let skips_gpu = !requires_gpu && Device::new_cuda(0).inspect_err(report).is_err();
    let mut tests: Vec<(String, Test)> = Vec::new();
    macro_rules! add {
        ($($test:ident),*) => { $(tests.push((stringify!($test).into(), Box::new($test)));)* };
    }
    add!(as_candles_own, logits, nans_are_last, gradients, refusals, beside_a_writer);
    for dtype in [U8, U32, I16, I32, I64, F8E4M3, BF16, F16, F32, F64] {
        tests.push((
            format!("every_dimension::{dtype:?}"),
            Box::new(move |device| every_dimension(device, dtype)),
        ));
    }
    let trials = Vec::leak(tests).iter().flat_map(|(name, test)| {
        let on_gpu = Trial::test(format!("gpu::{name}"), || Ok(test(&Device::new_cuda(0)?)?));
        [
            Trial::test(format!("cpu::{name}"), || Ok(test(&Device::Cpu)?)),
            on_gpu.with_ignored_flag(skips_gpu),
        ]
    });
    let arguments = Arguments::from_args();
    let conclusion = libtest_mimic::run(&arguments, trials.collect());
    // Each by itself, since another test that waited for the whole device would spoil it.
    #[cfg(feature = "cuda")]
    for trial in [
        Trial::test("gpu::no_call_waits", no_call_waits),
        Trial::test("gpu::graph_after_a_larger_call", graph_after_a_larger_call),
    ] {
        libtest_mimic::run(&arguments, vec![trial.with_ignored_flag(skips_gpu)]).exit_if_failed();
    }
    conclusion.exit_code()
}

#[cfg(feature = "cuda")]
fn no_call_waits() -> std::result::Result<(), libtest_mimic::Failed> {
    use candle_core::cuda::cudarc::driver::result::stream::launch_host_function;
    extern "C" fn nap(_: *mut std::ffi::c_void) {
        std::thread::sleep(std::time::Duration::from_secs(2));
    }
    let device = Device::new_cuda(0)?;
    let tensor = drawn(&[4, 20_000], 1000, F32, &device)?;
    let each = || {
        tensor.sort_along(1, false)?.0.search_sorted(&tensor, 1, false)?;
        tensor.top_k(9, 1)?.0.cumulative_sum(1)
    };
    // Loading kernels may wait.
    let expected = each()?.to_vec2::<f32>()?;
    let stream = device.as_cuda_device()?.cuda_stream();
    // SAFETY: the stream is live, and the function calls nothing of CUDA's.
    unsafe { launch_host_function(stream.cu_stream(), nap, std::ptr::null_mut()) }?;
    let woken = stream.record_event(None)?;
    let found = each()?;
    assert!(!woken.is_complete(), "a call has waited");
    assert_eq!(found.to_vec2::<f32>()?, expected);
    Ok(())
}

/// The larger call replaces the thread's scratch, and other tensors may then get that memory.
#[cfg(feature = "cuda")]
fn graph_after_a_larger_call() -> std::result::Result<(), libtest_mimic::Failed> {
    use candle_core::cuda::cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
    let device = Device::new_cuda_with_stream(0)?;
    let cuda = device.as_cuda_device()?;
    // SAFETY: all of the device's tensors stay on its one stream.
    unsafe { cuda.disable_event_tracking() };
    let input = Var::from_tensor(&drawn(&[4, 20_000], 1000, F32, &device)?)?;
    let (keys, stream) = (input.as_detached_tensor(), cuda.cuda_stream());
    let [values, positions] = [F32, U32].map(|dtype| Var::zeros((4, 3000), dtype, &device));
    let (values, positions) = (values?, positions?);
    let step = || {
        let found = keys.top_k(3000, 1)?;
        values.set(&found.0).and(positions.set(&found.1))
    };
    step()?;
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
    let captured = step();
    let graph = stream.end_capture(CUgraphInstantiate_flags(0))?.ok_or("the graph is empty")?;
    captured?;

    drawn(&[64, 128_256], 1000, F32, &device)?.sort_along(1, false)?;
    let sizes = (10..21).flat_map(|power| [1usize << power; 8]);
    let bystanders = sizes.map(|len| Tensor::from_vec(vec![7u8; len], len, &device));
    let bystanders = bystanders.collect::<Result<Vec<_>>>()?;
    for limit in [5000, 77] {
        input.set(&drawn(&[4, 20_000], limit, F32, &device)?)?;
        graph.launch()?;
        check(&keys, 1, true, (values.as_detached_tensor(), positions.as_detached_tensor()))?;
    }
    for tensor in bystanders {
        assert!(tensor.to_vec1::<u8>()?.iter().all(|&byte| byte == 7), "a tensor was overwritten");
    }
    Ok(())
}

/// A writer that waits between two read locks of one storage would block the second for ever.
fn beside_a_writer(device: &Device) -> Result<()> {
    let keys = Tensor::new(&[1f32, 2.0, 3.0], device)?;
    let var = Var::from_tensor(&keys.copy()?)?;
    device.synchronize()?;
    let (sender, receiver) = std::sync::mpsc::channel();
    let (written, reader) = (var.clone(), std::sync::Arc::new(()));
    let is_reading = std::sync::Arc::downgrade(&reader);
    let writer = std::thread::spawn(move || {
        while is_reading.strong_count() > 0 {
            written.set(&keys)?;
        }
        keys.device().synchronize()
    });
    // On a GPU each read waits for all the copies that the writer has queued.
    let rounds = if device.is_cpu() { 3000 } else { 100 };
    let read = move || {
        for _ in 0..rounds {
            assert_eq!(var.top_k(1, 0)?.1.to_vec1::<u32>()?, [2]);
            assert_eq!(var.search_sorted(&var, 0, false)?.to_vec1::<u32>()?, [0, 1, 2]);
        }
        drop(reader);
        Ok(())
    };
    // On a thread of its own, so that a deadlock fails the test and does not hang it.
    std::thread::spawn(move || sender.send(read()));
    let outcome: Result<()> =
        receiver.recv_timeout(std::time::Duration::from_secs(300)).expect("the reader finishes");
    outcome.and(writer.join().expect("the writer does not panic"))
}

/// Whole numbers below `limit`.
fn drawn(shape: &[usize], limit: u32, dtype: DType, device: &Device) -> Result<Tensor> {
    let mut rng = SmallRng::seed_from_u64(limit.into());
    let numbers = (0..shape.iter().product()).map(|_| rng.random_range(0..limit)).collect();
    Tensor::from_vec(numbers, shape, &Device::Cpu)?
        .to_dtype(F32)?
        .to_dtype(dtype)?
        .to_device(device)
}

/// Each row along `dim`.
fn rows(tensor: &Tensor, dim: usize) -> Result<Vec<Vec<f64>>> {
    // candle overflows its stack going straight from F8E4M3 to F64.
    let near = if tensor.dtype() == F8E4M3 { F32 } else { F64 };
    let moved = tensor
        .to_device(&Device::Cpu)?
        .to_dtype(near)?
        .to_dtype(F64)?
        .transpose(dim, tensor.rank() - 1)?;
    let (all, width) = (moved.flatten_all()?.to_vec1::<f64>()?, tensor.dim(dim)?);
    Ok(all.chunks(width.max(1)).map(<[f64]>::to_vec).collect())
}

/// Checks the start of a sort.
fn check(
    tensor: &Tensor,
    dim: usize,
    descending: bool,
    (values, positions): (Tensor, Tensor),
) -> Result<()> {
    assert_eq!(
        (values.dtype(), positions.dtype(), values.shape()),
        (tensor.dtype(), U32, positions.shape())
    );
    for ((row, values), positions) in
        rows(tensor, dim)?.iter().zip(rows(&values, dim)?).zip(rows(&positions, dim)?)
    {
        let mut order = Vec::from_iter(0..row.len());
        order.sort_by(|&a, &b| {
            if descending { row[b].total_cmp(&row[a]) } else { row[a].total_cmp(&row[b]) }
        });
        order.truncate(values.len());
        assert!(
            order.iter().map(|&at| at as f64).eq(positions)
                && order.iter().map(|&at| row[at]).eq(values)
        );
    }
    Ok(())
}

fn every_dimension(device: &Device, dtype: DType) -> Result<()> {
    let cube = drawn(&[4, 5, 60], 4, dtype, device)?;
    let others = [drawn(&[9], 4, dtype, device)?, drawn(&[3, 0], 4, dtype, device)?];
    for tensor in [cube.narrow(0, 1, 2)?, cube.permute((2, 0, 1))?, cube.narrow(2, 7, 20)?, cube]
        .iter()
        .chain(&others)
    {
        for (dim, &len) in tensor.dims().iter().enumerate() {
            for descending in [false, true] {
                let sorted = tensor.sort_along(dim, descending)?;
                assert_eq!(sorted.0.shape(), tensor.shape());
                assert_eq!(
                    rows(&tensor.arg_sort_along(dim, descending)?, dim)?,
                    rows(&sorted.1, dim)?
                );
                check(tensor, dim, descending, sorted)?;
            }
            assert_eq!(tensor.top_k(len / 2, dim)?.0.dim(dim)?, len / 2);
            check(tensor, dim, true, tensor.top_k(len / 2, dim)?)?;
            check(tensor, dim, false, tensor.bottom_k(len.min(3), dim)?)?;

            let (items, sorted) = (rows(tensor, dim)?, tensor.sort_along(dim, false)?.0);
            for is_right in [false, true] {
                let bounds = |row: &Vec<f64>| {
                    Vec::from_iter(row.iter().map(|own| {
                        row.iter().filter(|&it| it < own || is_right && it == own).count() as f64
                    }))
                };
                assert_eq!(
                    rows(&sorted.search_sorted(tensor, dim, is_right)?, dim)?,
                    Vec::from_iter(items.iter().map(bounds))
                );
            }
            for (row, found) in items.iter().zip(rows(&tensor.cumulative_sum(dim)?, dim)?) {
                let sums = Vec::from_iter((1..=len).map(|end| row[..end].iter().sum::<f64>()));
                assert_eq!([found], *rows(&Tensor::new(sums, &Device::Cpu)?.to_dtype(dtype)?, 0)?);
            }
        }
    }
    Ok(())
}

fn as_candles_own(device: &Device) -> Result<()> {
    let tensor = drawn(&[7, 500], 1000, F32, device)?;
    let own = tensor.sort_along(D::Minus1, true)?.0;
    assert_eq!(own.to_vec2::<f32>()?, tensor.sort_last_dim(false)?.0.to_vec2::<f32>()?);
    assert_eq!(tensor.cumulative_sum(0)?.to_vec2::<f32>()?, tensor.cumsum(0)?.to_vec2::<f32>()?);
    Ok(())
}

/// A language model's. Unoptimised, a CPU takes long over as many rows.
fn logits(device: &Device) -> Result<()> {
    for dtype in [F32, BF16] {
        let tensor =
            drawn(&[if device.is_cpu() { 2 } else { 64 }, 128_256], 1 << 24, dtype, device)?;
        check(&tensor, 1, true, tensor.sort_along(1, true)?)?;
        check(&tensor, 1, true, tensor.top_k(50, 1)?)?;
    }
    Ok(())
}

fn nans_are_last(device: &Device) -> Result<()> {
    let tensor = Tensor::new(&[-f32::NAN, 1.0, f32::NAN, -0.0, 0.0], device)?;
    assert_eq!(tensor.arg_sort_along(0, false)?.to_vec1::<u32>()?, [3, 4, 1, 0, 2]);
    assert_eq!(tensor.top_k(4, 0)?.1.to_vec1::<u32>()?, [1, 3, 4, 0]);
    let needles = Tensor::new(&[[f32::NAN], [0.5]], device)?;
    assert_eq!(
        tensor.sort_along(0, false)?.0.search_sorted(&needles, 0, false)?.to_vec2::<u32>()?,
        [[3], [2]]
    );
    Ok(())
}

fn gradients(device: &Device) -> Result<()> {
    let x = Var::new(&[[3f32, 4.0], [1.0, 6.0], [2.0, 5.0]], device)?;
    let weights = Tensor::new(&[[1f32], [10.0], [100.0]], device)?;
    let gradient = |result: Tensor| {
        let loss = result.broadcast_mul(&weights.narrow(0, 0, result.dim(0)?)?)?.sum_all()?;
        loss.backward()?.get(&x).expect("it flows").to_vec2::<f32>()
    };
    assert_eq!(gradient(x.sort_along(0, false)?.0)?, [[100.0, 1.0], [1.0, 100.0], [10.0, 10.0]]);
    assert_eq!(gradient(x.top_k(2, 0)?.0)?, [[1.0, 0.0], [0.0, 1.0], [10.0, 10.0]]);
    for dim in [0, 1] {
        assert_eq!(gradient(x.cumulative_sum(dim)?)?, gradient(x.cumsum(dim)?)?);
    }
    Ok(())
}

fn refusals(device: &Device) -> Result<()> {
    let tensor = drawn(&[2, 3], 9, F32, device)?;
    for (error, words) in [
        (tensor.top_k(4, 1).unwrap_err(), "k is 4"),
        (tensor.arg_sort_along(2, false).unwrap_err(), "dimension index 2"),
        (tensor.search_sorted(&tensor.t()?, 1, false).unwrap_err(), "differ outside"),
        (tensor.search_sorted(&drawn(&[2, 3], 9, F64, device)?, 1, false).unwrap_err(), "F64"),
        (tensor.broadcast_left(1 << 30)?.top_k(1, 0).unwrap_err(), "2^32"),
    ] {
        assert!(error.to_string().contains(words), "{error}");
    }
    Ok(())
}
