//! `top_k/`: the greatest keys of each row and their `i64` positions, by a call that waits.
//!
//! Normal `f32`s stand beside our own sort of all the positions and, for one row, beside CUB's
//! `DeviceTopK`, whose output is in no order. Other keys stand beside normal `f32`s.

use super::contest::Entry;
use super::device;
use super::tensors::{Score, Scores, name_of};
use crate::Result;
use crate::report::{Measurement, Need};
use std::ffi::c_void;
use thrustle::{DeviceVec, Executor, Gpu, Segments, Slice, Sort, top_k};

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

/// `k` of each of `rows`, which have `row_len` keys on average.
#[derive(Clone, Copy)]
struct Shape {
    k: usize,
    rows: usize,
    row_len: usize,
    /// Unless 0, all the rows but the first have this many keys, and are given by offsets.
    short_len: usize,
}

const fn of(k: usize, rows: usize, row_len: usize) -> Shape {
    Shape { k, rows, row_len, short_len: 0 }
}

/// With the milliseconds that normal `f32`s may take. These are timed on all the other keys too.
const MAIN_SHAPES: [(Shape, f64); 9] = [
    (of(50, 1, 151_936), 0.022),
    (of(50, 64, 128_256), 0.028),
    (of(1024, 64, 128_256), 0.038),
    (of(2048, 64, 131_072), 0.042),
    (of(1024, 256, 262_144), 0.145),
    (of(64, 4096, 4096), 0.055),
    (of(100, 1000, 50_000), 0.115),
    (of(100, 1, 1 << 24), 0.062),
    (of(10_000, 1, 1 << 24), 0.095),
];
const OTHER_SHAPES: [(Shape, Option<f64>); 16] = [
    (Shape { short_len: 1000, ..of(100, 128, 1 << 18) }, Some(0.25)),
    (Shape { short_len: 100, ..of(10, 100_000, 300) }, None),
    (of(1024, 1, 1 << 28), Some(2.5)),
    (of(8, 16_384, 256), Some(0.04)),
    (of(2, 1 << 20, 8), None),
    (of(8, 100_000, 60), None),
    (of(5, 10_000, 1000), None),
    (of(1, 512, 50_257), None),
    (of(300, 2000, 8400), None),
    (of(2048, 2048, 8191), None),
    (of(5000, 64, 100_003), None),
    (of(16_384, 64, 131_072), None),
    (of(20_000, 1, 1 << 24), None),
    (of(100_000, 1, 1 << 24), None),
    (of(1_000_000, 1, 1 << 24), None),
    (of(1_000_000, 1, 1 << 28), None),
];

pub(crate) fn rows() -> Vec<Entry> {
    let all =
        MAIN_SHAPES.map(|(shape, limit)| (shape, Some(limit))).into_iter().chain(OTHER_SHAPES);
    let mut rows = Vec::from_iter(all.map(|(shape, limit)| Entry {
        name: format!("top_k/{shape}"),
        measure: Box::new(move |rig| beside_sort_and_cub(&mut rig.gpu, shape, limit)),
    }));
    for (shape, _) in MAIN_SHAPES {
        let need = Some(Need::Ratio(0.5));
        rows.extend(Scores::UNUSUAL.map(|scores| beside_normal::<f32>(shape, scores, need)));
        rows.extend([
            beside_normal::<u8>(shape, Scores::Normal, None),
            #[cfg(feature = "half")]
            beside_normal::<half::bf16>(shape, Scores::Normal, None),
            beside_normal::<f64>(shape, Scores::Normal, None),
        ]);
    }
    rows
}

impl std::fmt::Display for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { k, rows, row_len, short_len } = self;
        let skew = if *short_len == 0 { "" } else { ", nearly all in one" };
        write!(formatter, "{k} of {rows} x {row_len}{skew}")
    }
}

impl Shape {
    fn len(self) -> usize {
        self.rows * self.row_len
    }

    fn start(self, row: usize) -> usize {
        let is_even = self.short_len == 0 || row == 0;
        if is_even { row * self.row_len } else { self.len() - (self.rows - row) * self.short_len }
    }
}

fn beside_normal<K: Score>(shape: Shape, scores: Scores, need: Option<Need>) -> Entry {
    let measure = move |gpu: &mut Gpu| {
        let baselines = vec![("normal f32", time::<f32>(gpu, shape, Scores::Normal)?.0.ours)];
        Ok(Measurement { baselines, need, ..time::<K>(gpu, shape, scores)?.0 })
    };
    Entry {
        name: format!("top_k/{}/{scores:?}/{shape}", name_of::<K>()),
        measure: Box::new(move |rig| measure(&mut rig.gpu)),
    }
}

fn beside_sort_and_cub(gpu: &mut Gpu, shape: Shape, limit: Option<f64>) -> Result<Measurement> {
    let (mut measurement, [keys, mut top]) = time::<f32>(gpu, shape, Scores::Normal)?;
    if shape.rows == 1 && cub_has_top_k() {
        let (expected, mut positions) = (gpu.download(&top)?, gpu.zeros(shape.k)?);
        let call = TopCall {
            keys: keys.as_ptr(),
            top: top.as_mut_ptr(),
            positions: positions.as_mut_ptr(),
            len: shape.len() as u32,
            k: shape.k as u32,
            stream: gpu.as_raw_stream(),
        };
        // SAFETY: the arrays have those lengths, and each call waits for its work.
        unsafe {
            let cub = device::median_time(gpu, |_| device::check(cub_top_k(&call)))?;
            measurement.baselines.push(("DeviceTopK", cub));
            thrust_free_cache();
        }
        Sort::descending().keys(gpu, &mut top)?;
        if gpu.download(&top)? != expected {
            return Err("the output differs from CUB's".into());
        }
    }
    Ok(Measurement { need: limit.map(Need::Milliseconds), ..measurement })
}

/// Beside `Sort::indices`, with whose result it must agree. Also returns all the keys, and the best.
fn time<K: Score>(
    gpu: &mut Gpu,
    shape: Shape,
    scores: Scores,
) -> Result<(Measurement, [DeviceVec<K>; 2])> {
    let (Shape { k, rows, .. }, len) = (shape, shape.len());
    let offsets = gpu.upload(&Vec::from_iter((0..=rows).map(|row| shape.start(row) as u32)))?;
    let order = match shape {
        Shape { rows: 1, .. } => Sort::descending(),
        Shape { short_len: 0, row_len, .. } => Sort::descending().rows(row_len),
        _ => Sort::descending().segments(Segments::from_offsets(gpu, &offsets)?),
    };
    let mut keys = [scores.keys::<K>(gpu, len)?, gpu.zeros(len)?];
    let (mut top, mut positions) = (gpu.zeros(rows * k)?, gpu.zeros::<i64>(rows * k)?);
    let mut sorted = gpu.zeros::<u32>(len)?;
    let ours = device::median_time(gpu, |gpu| {
        Ok(top_k(gpu, &keys[0], &mut top, &mut positions, &order, k)?)
    })?;
    let sort = device::median_time(gpu, |gpu| Ok(order.indices(gpu, &keys[0], &mut sorted)?))?;
    let copy = device::median_time(gpu, |gpu| device::copy(gpu, &mut keys))?;
    let sorted = gpu.download(&sorted.slice(..shape.start(rows - 1) + k))?;
    let starts = (0..rows).flat_map(|row| &sorted[shape.start(row)..][..k]);
    if !gpu.download(&positions)?.into_iter().eq(starts.map(|&position| i64::from(position))) {
        return Err("the output differs from the start of the sort".into());
    }
    let (baselines, [keys, _]) = (vec![("Sort::indices", sort)], keys);
    Ok((Measurement { len, ours, baselines, copy, need: None, plan: String::new() }, [keys, top]))
}
