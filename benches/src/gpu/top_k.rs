//! `top_k/`: the greatest of normal `f32`s, beside our own sort of all the positions and, for one row,
//! beside CUB's `DeviceTopK`, whose output is in no order.

use super::contest::Entry;
use super::device;
use super::input::Input;
use crate::Result;
use crate::report::{Measurement, Need};
use std::ffi::c_void;
use thrustle::{Executor, Gpu, Segments, Slice, Sort, top_k};

/// Mirrors `TopCall` in `cpp/cub_algorithms.cu`.
#[repr(C)]
struct TopCall {
    keys: *const f32,
    top: *mut f32,
    positions: *mut u32,
    len: u32,
    k: u32,
    stream: *mut c_void,
}

unsafe extern "C" {
    safe fn cub_has_top_k() -> bool;
    fn cub_top_k(call: &TopCall) -> i32;
    fn thrust_free_cache();
}

/// The rows, their length, `k`, and the milliseconds that it may take.
const SHAPES: [(usize, usize, usize, Option<f64>); 9] = [
    (1, 1 << 28, 1024, Some(2.5)),
    (1, 1 << 24, 100, None),
    (1, 1 << 24, 10_000, None),
    (1, 151_936, 50, None),
    (64, 128_256, 50, None),
    (64, 128_256, 1024, None),
    (256, 262_144, 1024, Some(0.25)),
    (4096, 4096, 64, None),
    (16_384, 256, 8, Some(0.04)),
];

pub(crate) fn rows() -> Vec<Entry> {
    let row = |(rows, row_len, k, limit): (_, _, _, Option<f64>)| Entry {
        name: format!("top_k/{k} of {rows} x {row_len}"),
        measure: Box::new(move |rig| {
            measure(&mut rig.gpu, [rows, row_len, k], limit.map(Need::Milliseconds))
        }),
    };
    SHAPES.map(row).into()
}

fn measure(
    gpu: &mut Gpu,
    [rows, row_len, k]: [usize; 3],
    need: Option<Need>,
) -> Result<Measurement> {
    let (len, segments) = (rows * row_len, (rows > 1).then(|| Segments::uniform(row_len)));
    let order = segments.into_iter().fold(Sort::descending(), Sort::segments);
    let mut keys = [gpu.zeros::<f32>(len)?, gpu.zeros(len)?];
    device::generate(gpu, &mut keys[0], Input::Normal, 1)?;
    let (mut top, mut positions) = (gpu.zeros(rows * k)?, gpu.zeros::<u32>(rows * k)?);
    let mut sorted = gpu.zeros::<u32>(len)?;
    let ours = device::median_time(gpu, |gpu| {
        Ok(top_k(gpu, &keys[0], &mut top, &mut positions, &order, k)?)
    })?;
    let sort = device::median_time(gpu, |gpu| Ok(order.indices(gpu, &keys[0], &mut sorted)?))?;
    let copy = device::median_time(gpu, |gpu| device::copy(gpu, &mut keys))?;
    let starts = gpu.download(&sorted.slice(..len - row_len + k))?;
    if !gpu.download(&positions)?.chunks(k).eq(starts.chunks(row_len).map(|row| &row[..k])) {
        return Err("the output differs from the start of the sort".into());
    }
    let mut baselines = vec![("Sort::indices", sort)];
    if rows == 1 && cub_has_top_k() {
        let (expected, stream) = (gpu.download(&top)?, gpu.as_raw_stream());
        let (keys, top_pointer, positions) =
            (keys[0].as_ptr(), top.as_mut_ptr(), positions.as_mut_ptr());
        let call =
            TopCall { keys, top: top_pointer, positions, len: len as u32, k: k as u32, stream };
        // SAFETY: the arrays have those lengths, and each call waits for its work.
        unsafe {
            baselines.push((
                "DeviceTopK",
                device::median_time(gpu, |_| device::check(cub_top_k(&call)))?,
            ));
            thrust_free_cache();
        }
        order.keys(gpu, &mut top)?;
        if gpu.download(&top)? != expected {
            return Err("the output differs from CUB's".into());
        }
    }
    Ok(Measurement { len, ours, baselines, copy, need, plan: String::new() })
}
