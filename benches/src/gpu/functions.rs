//! `functions/`: `device_fn!`s that do much work for an item, beside their twins in CUDA C++.

use super::contest::Entry;
use super::device;
use super::input::Input;
use crate::Result;
use crate::report::{Measurement, Need};
use std::ffi::c_void;
use thrustle::{
    DeviceFn, DeviceVec, Element, Executor, Gpu, Source, device_fn, lazy, sort, transform,
};

/// Mirrors `TwinCall` in `cpp/functions.cu`.
#[repr(C)]
pub(super) struct TwinCall {
    arrays: [*const c_void; 6],
    lens: [usize; 6],
    items: usize,
    stream: *mut c_void,
}

pub(super) type Twin = unsafe extern "C" fn(&TwinCall) -> i32;

unsafe extern "C" {
    fn twin_nearest_centre(call: &TwinCall) -> i32;
    fn twin_gravity(call: &TwinCall) -> i32;
    fn twin_power_iteration(call: &TwinCall) -> i32;
    fn twin_median(call: &TwinCall) -> i32;
    fn twin_mandelbrot(call: &TwinCall) -> i32;
    fn twin_damped_waves(call: &TwinCall) -> i32;
    fn twin_bisect(call: &TwinCall) -> i32;
    fn twin_blur(call: &TwinCall) -> i32;
}

/// An array's address and length.
pub(super) type Array = (*const c_void, usize);

pub(super) fn array<T: Element>(array: &DeviceVec<T>) -> Array {
    (array.as_ptr().cast(), array.len())
}

/// Queues `twin` with a thread for each of `items`.
///
/// # Safety
/// The arrays must be those that it takes, and live until it is done.
pub(super) unsafe fn launch(gpu: &Gpu, twin: Twin, items: usize, arrays: &[Array]) -> Result<()> {
    let all: [Array; 6] = std::array::from_fn(|at| arrays[at % arrays.len()]);
    let (arrays, lens) = (all.map(|it| it.0), all.map(|it| it.1));
    // SAFETY: the caller's promise.
    device::check(unsafe { twin(&TwinCall { arrays, lens, items, stream: gpu.as_raw_stream() }) })
}

pub(super) fn row(name: &str, measure: fn(&mut Gpu) -> Result<Measurement>) -> Entry {
    Entry { name: format!("functions/{name}"), measure: Box::new(move |rig| measure(&mut rig.gpu)) }
}

pub(super) fn measurement(
    gpu: &mut Gpu,
    len: usize,
    [ours, twin]: [f64; 2],
) -> Result<Measurement> {
    let mut halves = [gpu.zeros::<u32>(len)?, gpu.zeros(len)?];
    let copy = device::median_time(gpu, |gpu| device::copy(gpu, &mut halves))?;
    let (baselines, need) = (vec![("CUDA C++", twin)], Some(Need::Ratio(0.8)));
    Ok(Measurement { len, ours, baselines, copy, need, plan: String::new() })
}

pub(super) fn drawn<T: Element>(gpu: &mut Gpu, len: usize, input: Input) -> Result<DeviceVec<T>> {
    let mut items = gpu.zeros(len)?;
    device::generate(gpu, &mut items, input, len as u64).map(|()| items)
}

pub(crate) fn rows() -> Vec<Entry> {
    vec![
        row("nearest of 256 centres/2^22 x 32", nearest_centre),
        row("gravity of 1024 bodies/2^20", gravity),
        row("power iteration/2^21 x 8 x 8", power_iteration),
        row("median by insertion/2^22 x 25", median),
        row("Mandelbrot set/2^22", mandelbrot),
        row("exp, sin and ln/2^22 x 16", damped_waves),
        row("bisection of 2^16/2^24", bisect),
        row("blur of 5 x 5/2^24", blur),
    ]
}

/// Times a `transform` of `len` items. The twin takes `inputs`, and then an output.
fn contest<T, R: Element + Into<f64>>(
    gpu: &mut Gpu,
    (source, len): (&impl Source<Gpu, Value = T>, usize),
    function: &DeviceFn<impl Fn(&T) -> R + Sync>,
    (twin, inputs): (Twin, &[Array]),
    tolerance: f64,
) -> Result<Measurement> {
    let (mut ours, theirs) = (gpu.zeros::<R>(len)?, gpu.zeros::<R>(len)?);
    let our_time = device::median_queued(gpu, |gpu| transform(gpu, source, &mut ours, function))?;
    let arrays = [inputs, &[array(&theirs)]].concat();
    // SAFETY: each row gives its twin the arrays that the function reads, and the timer waits.
    let their_time = device::median_time(gpu, |gpu| unsafe { launch(gpu, twin, len, &arrays) })?;
    let is_close = |(a, b): (R, R)| (a.into() - b.into()).abs() <= tolerance;
    if !gpu.download(&ours)?.into_iter().zip(gpu.download(&theirs)?).all(is_close) {
        return Err("the output differs from the baseline's".into());
    }
    measurement(gpu, len, [our_time, their_time])
}

fn nearest_centre(gpu: &mut Gpu) -> Result<Measurement> {
    let points = drawn::<[f32; 32]>(gpu, 1 << 22, Input::Normal)?;
    let centres = drawn::<[f32; 32]>(gpu, 256, Input::Normal)?;
    let nearest = device_fn!([centres] |p: &[f32; 32]| {
        let (mut best, mut nearest) = (f32::INFINITY, 0);
        for c in 0..centres.len() {
            let mut sum = 0.0;
            for d in 0..32 {
                sum += (p[d] - centres[c][d]) * (p[d] - centres[c][d]);
            }
            if sum < best {
                (best, nearest) = (sum, c as u32);
            }
        }
        nearest
    });
    let twin = (twin_nearest_centre as Twin, &[array(&points), array(&centres)][..]);
    contest(gpu, (&points, points.len()), &nearest, twin, 0.0)
}

#[derive(Clone, Copy, bytemuck::AnyBitPattern)]
#[repr(C)]
struct Body {
    at: [f32; 3],
    mass: f32,
}

fn gravity(gpu: &mut Gpu) -> Result<Measurement> {
    let probes = drawn::<Body>(gpu, 1 << 20, Input::Normal)?;
    let bodies = drawn::<Body>(gpu, 1024, Input::Normal)?;
    let pull = device_fn!([bodies] |own: &Body| {
        let mut pull = [0.0; 3];
        for j in 0..bodies.len() {
            let Body { at, mass } = bodies[j];
            let [x, y, z] = [at[0] - own.at[0], at[1] - own.at[1], at[2] - own.at[2]];
            let squared = x * x + y * y + z * z + 0.01;
            let scale = mass / (squared * squared.sqrt());
            pull = [pull[0] + x * scale, pull[1] + y * scale, pull[2] + z * scale];
        }
        pull[0] + pull[1] + pull[2]
    });
    let twin = (twin_gravity as Twin, &[array(&probes), array(&bodies)][..]);
    contest(gpu, (&probes, probes.len()), &pull, twin, 0.0)
}

fn power_iteration(gpu: &mut Gpu) -> Result<Measurement> {
    const SIDE: usize = 8;
    let matrices = drawn::<[[f32; SIDE]; SIDE]>(gpu, 1 << 21, Input::Normal)?;
    let iterate = device_fn!(|matrix: &[[f32; SIDE]; SIDE]| {
        let mut x = [1.0f32; SIDE];
        for _ in 0..20 {
            let mut y = [0.0; SIDE];
            for row in 0..SIDE {
                for column in 0..SIDE {
                    y[row] += matrix[row][column] * x[column];
                }
            }
            for row in 0..SIDE {
                x[row] = y[row] * 0.25;
            }
        }
        x[0]
    });
    contest(
        gpu,
        (&matrices, matrices.len()),
        &iterate,
        (twin_power_iteration, &[array(&matrices)]),
        0.0,
    )
}

fn median(gpu: &mut Gpu) -> Result<Measurement> {
    let windows = drawn::<[u32; 25]>(gpu, 1 << 22, Input::Uniform)?;
    let median = device_fn!(|window: &[u32; 25]| {
        let mut sorted = *window;
        for next in 1..25 {
            let (item, mut at) = (sorted[next], next);
            while at > 0 && sorted[at - 1] > item {
                sorted[at] = sorted[at - 1];
                at -= 1;
            }
            sorted[at] = item;
        }
        sorted[12]
    });
    contest(gpu, (&windows, windows.len()), &median, (twin_median, &[array(&windows)]), 0.0)
}

fn mandelbrot(gpu: &mut Gpu) -> Result<Measurement> {
    let escape = device_fn!(|&pixel: &u32| {
        let (re, im) = ((pixel % 2048) as f32 / 800.0 - 2.0, (pixel / 2048) as f32 / 800.0 - 1.25);
        let (mut x, mut y, mut steps) = (0.0f32, 0.0f32, 0u32);
        while steps < 500 && x * x + y * y <= 4.0 {
            (x, y, steps) = (x * x - y * y + re, 2.0 * x * y + im, steps + 1);
        }
        steps
    });
    contest(gpu, (&lazy::counting(0..1u32 << 22), 1 << 22), &escape, (twin_mandelbrot, &[]), 0.0)
}

/// The twin calls CUDA's own functions, whose last bits differ.
fn damped_waves(gpu: &mut Gpu) -> Result<Measurement> {
    let times = drawn::<f32>(gpu, 1 << 22, Input::Normal)?;
    let waves = device_fn!(|x: &f32| {
        let mut sum = 0.0;
        for k in 1..=16u32 {
            let t = x.abs() * k as f32;
            sum += (-0.1 * t).exp() * t.sin() + (1.0 + t).ln();
        }
        sum
    });
    contest(gpu, (&times, times.len()), &waves, (twin_damped_waves, &[array(&times)]), 1e-3)
}

fn bisect(gpu: &mut Gpu) -> Result<Measurement> {
    let needles = drawn::<u32>(gpu, 1 << 24, Input::Uniform)?;
    let mut sorted = drawn::<u32>(gpu, 1 << 16, Input::Uniform)?;
    sort(gpu, &mut sorted)?;
    let search = device_fn!([sorted] |&needle: &u32| {
        let (mut low, mut high) = (0, sorted.len());
        while low < high {
            let middle = (low + high) / 2;
            if sorted[middle] < needle { low = middle + 1 } else { high = middle }
        }
        low as u32
    });
    let twin = (twin_bisect as Twin, &[array(&needles), array(&sorted)][..]);
    contest(gpu, (&needles, needles.len()), &search, twin, 0.0)
}

fn blur(gpu: &mut Gpu) -> Result<Measurement> {
    const WIDTH: usize = 4096;
    let image = drawn::<f32>(gpu, WIDTH * (WIDTH + 5), Input::Normal)?;
    let weights = drawn::<f32>(gpu, 25, Input::Normal)?;
    let blur = device_fn!([image, weights] |&pixel: &usize| {
        let mut sum = 0.0;
        for row in 0..5 {
            for column in 0..5 {
                sum += weights[5 * row + column] * image[pixel + WIDTH * row + column];
            }
        }
        sum
    });
    let twin = (twin_blur as Twin, &[array(&image), array(&weights)][..]);
    contest(gpu, (&lazy::counting(0..WIDTH * WIDTH), WIDTH * WIDTH), &blur, twin, 0.0)
}
