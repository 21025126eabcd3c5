//! `reduce_segments/`: sums of `u32`s in segments, beside each of CUB's calls that can make them.

use super::contest::Entry;
use super::device;
use super::input::Input;
use crate::Result;
use crate::report::{Measurement, Need};
use rand::prelude::*;
use std::ffi::c_void;
use thrustle::{Executor, Gpu, Segments, Sum, device_fn, expand, lazy, reduce_segments};

const LEN: usize = 1 << 26;
/// Far more than CUB asks for, which it checks.
const TEMP_BYTES: usize = 64 << 20;

/// Mirrors `SegmentSums` in `cpp/jobs.cu`.
#[repr(C)]
struct SegmentSums {
    values: *const u32,
    keys: *const i32,
    offsets: *const i32,
    sums: *mut u32,
    temp: *mut u8,
    temp_bytes: usize,
    len: i32,
    count: i32,
    uniform_length: i32,
    stream: *mut c_void,
}

type Baseline = unsafe extern "C" fn(&mut SegmentSums) -> i32;

unsafe extern "C" {
    fn cub_sums_by_offsets(call: &mut SegmentSums) -> i32;
    fn cub_sums_by_key(call: &mut SegmentSums) -> i32;
    fn cub_sums_by_length(call: &mut SegmentSums) -> i32;
}

#[derive(Clone, Copy)]
enum Mix {
    Uniform(usize),
    /// The same, given by offsets.
    Listed(usize),
    /// Each power of two up to a million is as likely.
    Skewed,
    /// Segments of 32, with 2^22 empty ones in the middle.
    Hollow,
}

impl Mix {
    fn offsets(self) -> Vec<i32> {
        let mut rng = SmallRng::seed_from_u64(1);
        let (mut offsets, mut end) = (vec![0], 0);
        while end < LEN {
            end += match self {
                Self::Uniform(length) | Self::Listed(length) => length,
                Self::Skewed => rng.random_range(0.0..20f64).exp2() as usize,
                Self::Hollow if end == LEN / 2 && offsets.len() < LEN / 64 + (1 << 22) => 0,
                Self::Hollow => 32,
            };
            offsets.push(end.min(LEN) as i32);
        }
        offsets
    }
}

pub(crate) fn rows() -> Vec<Entry> {
    let mut all = rows_of(false);
    all.extend(rows_of(true));
    all
}

/// A fused call never goes to CUB, so it takes the kernel that floats and users' operators do.
fn rows_of(is_fused: bool) -> Vec<Entry> {
    let row = |label: String, mix, need| Entry {
        name: format!("reduce_segments/{}{label}/2^26", if is_fused { "fused, " } else { "" }),
        measure: Box::new(move |rig| measure(&mut rig.gpu, mix, is_fused, Need::Ratio(need))),
    };
    let mut rows = Vec::new();
    for length in [1, 4, 16, 64, 256, 1024, 4096, 16_384, 65_536, 1 << 20, LEN / 4, LEN] {
        let need = if length == 4 || length == LEN / 4 { 5.0 } else { 0.95 };
        rows.push(row(format!("offsets, {length} each"), Mix::Listed(length), need));
        rows.push(row(format!("uniform, {length} each"), Mix::Uniform(length), 0.95));
    }
    rows.extend(
        [100, 1000, 10_000, 100_000]
            .map(|length| row(format!("offsets, {length} each"), Mix::Listed(length), 0.95)),
    );
    rows.push(row("offsets, skewed".into(), Mix::Skewed, 0.95));
    rows.push(row("offsets, many empty".into(), Mix::Hollow, 0.95));
    rows
}

fn measure(gpu: &mut Gpu, mix: Mix, is_fused: bool, need: Need) -> Result<Measurement> {
    let offsets = gpu.upload(&mix.offsets())?;
    let (count, mut values) = (offsets.len() - 1, [gpu.zeros::<u32>(LEN)?, gpu.zeros(LEN)?]);
    device::generate(gpu, &mut values[0], Input::Uniform, 1)?;
    let (mut keys, mut sums, mut temp) =
        (gpu.zeros(LEN)?, gpu.zeros(count)?, gpu.zeros(TEMP_BYTES)?);
    // CUB is given its keys for nothing.
    expand(gpu, &offsets, &mut (&mut keys, lazy::discard()))?;

    let mut rivals: Vec<(_, Baseline)> = vec![("CUB by offsets", cub_sums_by_offsets)];
    if !matches!(mix, Mix::Hollow) {
        rivals.push(("CUB by key", cub_sums_by_key));
    }
    let (segments, uniform_length) = if let Mix::Uniform(length) = mix {
        rivals.push(("CUB by length", cub_sums_by_length));
        (Segments::uniform(length), length as i32)
    } else {
        (Segments::from_offsets(gpu, &offsets)?, 0)
    };
    let same = lazy::map(&values[0], device_fn!(|value: &u32| *value));
    let ours = device::median_queued(gpu, |gpu| {
        if is_fused {
            reduce_segments(gpu, &same, &mut sums, segments, 0, Sum)
        } else {
            reduce_segments(gpu, &values[0], &mut sums, segments, 0, Sum)
        }
    })?;
    drop(same);
    let expected = device::checksum(gpu, &sums)?;

    let mut call = SegmentSums {
        values: values[0].as_ptr(),
        keys: keys.as_ptr(),
        offsets: offsets.as_ptr(),
        sums: sums.as_mut_ptr(),
        temp: temp.as_mut_ptr(),
        temp_bytes: TEMP_BYTES,
        len: LEN as i32,
        count: count as i32,
        uniform_length,
        stream: gpu.as_raw_stream(),
    };
    let mut baselines = Vec::new();
    for (name, rival) in rivals {
        thrustle::fill(gpu, &mut sums, 1)?;
        // SAFETY: the arrays have the lengths that the call gives, and the timer waits.
        baselines.push((
            name,
            device::median_time(gpu, |_| device::check(unsafe { rival(&mut call) }))?,
        ));
        if device::checksum(gpu, &sums)? != expected {
            return Err(format!("the output differs from that of {name}").into());
        }
    }
    let copy = device::median_time(gpu, |gpu| device::copy(gpu, &mut values))?;
    Ok(Measurement { len: LEN, ours, baselines, copy, need: Some(need), plan: String::new() })
}
