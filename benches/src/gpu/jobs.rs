//! `jobs/`: whole jobs, most of them the examples', beside what one would write in CUDA C++.

#[path = "../../../examples/splat_binning.rs"]
#[expect(dead_code, reason = "its `main` is not run")]
mod splat_binning;
#[path = "../../../examples/top_p.rs"]
#[expect(dead_code, clippy::duplicate_mod, reason = "as above")]
mod top_p;

use super::contest::Entry;
use super::device;
use super::input::Input;
use crate::Result;
use crate::report::{Measurement, Need};
use rand::prelude::*;
use std::ffi::c_void;
use thrustle::{
    Element, Executor, Gpu, Host, Segments, Slice, Sum, device_fn, lazy, reduce, reduce_segments,
};

type Bounds = [[f32; 3]; 2];

/// Mirrors `SplatCall` in `cpp/jobs.cu`.
#[repr(C)]
struct SplatCall {
    splats: *const splat_binning::Splat,
    len: usize,
    offsets: *mut u32,
    keys: [*mut u64; 2],
    ids: [*mut u32; 2],
    starts: *mut u32,
    temp: *mut u8,
    temp_bytes: usize,
    stream: *mut c_void,
    selector: i32,
}

unsafe extern "C" {
    fn thrust_bounding_box(
        points: *const [f32; 3],
        len: usize,
        bounds: &mut Bounds,
        stream: *mut c_void,
    ) -> i32;
    fn plain_csr_product(
        offsets: *const i32,
        columns: *const u32,
        a: *const f32,
        x: *const f32,
        y: *mut f32,
        rows: usize,
        stream: *mut c_void,
    ) -> i32;
    fn cub_splat_binning(call: &mut SplatCall) -> i32;
}

pub(crate) fn rows() -> Vec<Entry> {
    let row = |name: &str, measure: fn(&mut Gpu) -> Result<Measurement>| Entry {
        name: format!("jobs/{name}"),
        measure: Box::new(move |rig| measure(&mut rig.gpu)),
    };
    vec![
        row("bounding box/16 million points", bounding_box),
        row("CSR product, banded/16 million entries", |gpu| csr_product(gpu, 1024)),
        row("CSR product, random columns/16 million entries", |gpu| csr_product(gpu, CSR_ROWS)),
        row("splat binning/3 million splats", splats),
        row("softmax, top-p and a draw/64 x 50", sampling),
    ]
}

/// Adds the time to copy `len` items of `T`.
fn measurement<T: Element>(
    gpu: &mut Gpu,
    len: usize,
    ours: f64,
    baseline: (&'static str, f64),
    need: f64,
) -> Result<Measurement> {
    let mut halves = [gpu.zeros::<T>(len)?, gpu.zeros(len)?];
    let copy = device::median_time(gpu, |gpu| device::copy(gpu, &mut halves))?;
    Ok(Measurement {
        len,
        ours,
        baselines: vec![baseline],
        copy,
        need: Some(Need::Milliseconds(need)),
        plan: String::new(),
    })
}

fn agree<T: PartialEq>(ours: T, theirs: T) -> Result<()> {
    if ours == theirs { Ok(()) } else { Err("the output differs from the baseline's".into()) }
}

fn bounding_box(gpu: &mut Gpu) -> Result<Measurement> {
    const LEN: usize = 1 << 24;
    const EMPTY: Bounds = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];
    let mut points = gpu.zeros::<[f32; 3]>(LEN)?;
    device::generate(gpu, &mut points, Input::Normal, 1)?;
    let (mut ours, mut theirs) = (EMPTY, EMPTY);
    let our_time = device::median_time(gpu, |gpu| {
        let union = device_fn!(|a: &Bounds, b: &Bounds| {
            let mut both = *a;
            for axis in 0..3 {
                both[0][axis] = a[0][axis].min(b[0][axis]);
                both[1][axis] = a[1][axis].max(b[1][axis]);
            }
            both
        });
        let boxes = lazy::map(&points, device_fn!(|point: &[f32; 3]| [*point, *point]));
        Ok(reduce(gpu, &boxes, EMPTY, &union).map(|bounds| ours = bounds)?)
    })?;
    // SAFETY: there are `LEN` points, and Thrust waits for its work.
    let their_time = device::median_time(gpu, |gpu| unsafe {
        device::check(thrust_bounding_box(points.as_ptr(), LEN, &mut theirs, gpu.as_raw_stream()))
    })?;
    agree(ours, theirs)?;
    measurement::<[f32; 3]>(gpu, LEN, our_time, ("Thrust", their_time), 0.12)
}

const CSR_ROWS: usize = 1 << 20;

/// Rows have 16 entries on average, in `band` columns. They are small integers, so sums are exact.
fn csr_product(gpu: &mut Gpu, band: usize) -> Result<Measurement> {
    let (mut rng, mut offsets, mut columns) = (SmallRng::seed_from_u64(1), vec![0], Vec::new());
    for row in 0..CSR_ROWS {
        let (start, len) = (columns.len(), rng.random_range(8..=24));
        columns.extend((0..len).map(|_| ((row + rng.random_range(0..band)) % CSR_ROWS) as u32));
        columns[start..].sort_unstable();
        offsets.push(columns.len() as i32);
    }
    let mut small = |len| Vec::from_iter((0..len).map(|_| f32::from(rng.random_range(1..9u8))));
    let (len, a, x) =
        (columns.len(), gpu.upload(&small(columns.len()))?, gpu.upload(&small(CSR_ROWS))?);
    let (offsets, columns) = (gpu.upload(&offsets)?, gpu.upload(&columns)?);
    let (rows, [mut y, mut plain]) =
        (Segments::from_offsets(gpu, &offsets)?, [gpu.zeros(CSR_ROWS)?, gpu.zeros(CSR_ROWS)?]);
    let ours = device::median_queued(gpu, |gpu| {
        let times = device_fn!([x] |(a, column): &(f32, u32)| a * x[*column as usize]);
        reduce_segments(gpu, &lazy::map((&a, &columns), times), &mut y, rows, 0.0, Sum)
    })?;
    // SAFETY: the arrays make a matrix and two vectors of that many rows, and the timer waits.
    let theirs = device::median_time(gpu, |gpu| unsafe {
        let (y, stream) = (plain.as_mut_ptr(), gpu.as_raw_stream());
        device::check(plain_csr_product(
            offsets.as_ptr(),
            columns.as_ptr(),
            a.as_ptr(),
            x.as_ptr(),
            y,
            CSR_ROWS,
            stream,
        ))
    })?;
    agree(device::checksum(gpu, &y)?, device::checksum(gpu, &plain)?)?;
    measurement::<[u32; 2]>(gpu, len, ours, ("a plain kernel", theirs), 0.12)
}

fn splats(gpu: &mut Gpu) -> Result<Measurement> {
    const SPLATS: usize = 3_000_000;
    const MOST_PAIRS: usize = 16_000_000;
    const TEMP_BYTES: usize = 64 << 20;
    let mut frame = splat_binning::Frame::new(gpu, SPLATS, MOST_PAIRS)?;
    gpu.upload_into(&splat_binning::scene(SPLATS, 1.0), &mut frame.splats)?;
    let ours = device::median_queued(gpu, |gpu| frame.bin(gpu))?;
    let (pairs, starts) =
        (gpu.download(&frame.offsets.slice(SPLATS..))?[0] as usize, gpu.download(&frame.starts)?);
    let expected = device::checksum(gpu, &frame.ids.slice(..pairs))?;

    let (mut keys, mut ids, mut temp) =
        (gpu.zeros(MOST_PAIRS)?, gpu.zeros(MOST_PAIRS)?, gpu.zeros(TEMP_BYTES)?);
    let mut call = SplatCall {
        splats: frame.splats.as_ptr(),
        len: SPLATS,
        offsets: frame.offsets.as_mut_ptr(),
        keys: [frame.keys.as_mut_ptr(), keys.as_mut_ptr()],
        ids: [frame.ids.as_mut_ptr(), ids.as_mut_ptr()],
        starts: frame.starts.as_mut_ptr(),
        temp: temp.as_mut_ptr(),
        temp_bytes: TEMP_BYTES,
        stream: gpu.as_raw_stream(),
        selector: 0,
    };
    // SAFETY: the arrays have room for the pairs, which have been counted, and the timer waits.
    let theirs =
        device::median_time(gpu, |_| device::check(unsafe { cub_splat_binning(&mut call) }))?;
    let sorted = [&frame.ids, &ids][call.selector as usize].slice(..pairs);
    agree((expected, starts), (device::checksum(gpu, &sorted)?, gpu.download(&frame.starts)?))?;
    measurement::<[u32; 3]>(gpu, pairs, ours, ("CUB and kernels", theirs), 1.15)
}

/// The baseline is the same calls, each waited for.
fn sampling(gpu: &mut Gpu) -> Result<Measurement> {
    let (input, host) = (top_p::logits(), &mut Host::new());
    let logits = gpu.upload(&input)?;
    let (mut sampler, mut on_host) =
        (top_p::Sampler::new(gpu, &logits)?, top_p::Sampler::new(host, &input)?);
    let ours = device::median_queued(gpu, |gpu| sampler.draw(gpu, 7))?;
    on_host.draw(host, 7)?;
    agree(gpu.download(&sampler.tokens)?, on_host.tokens)?;
    let waiting = device::median_time(gpu, |gpu| Ok(sampler.draw(gpu, 7)?))?;
    measurement::<f32>(gpu, top_p::ROWS * top_p::K, ours, ("waiting", waiting), 0.05)
}
