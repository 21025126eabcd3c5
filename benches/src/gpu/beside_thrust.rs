//! Times a call of ours and one of Thrust's on the same arrays of words, and compares their outputs.

use super::contest::Entry;
use super::device::{self, ROUNDS};
use super::input::Input;
use crate::Result;
use crate::report::{Measurement, Need, median};
use std::ffi::c_void;
use thrustle::{
    DeviceVec, Executor, Gpu, Segments, Sort, copy, device_fn, transform, transform_in_place,
};

pub(super) const LEN: usize = 1 << 26;

/// Mirrors `AlgorithmCall` in `cpp/thrust_call.cuh`.
#[repr(C)]
pub(super) struct AlgorithmCall {
    name: *const u8,
    name_len: usize,
    inputs: [*const u32; 2],
    outputs: [*mut u32; 2],
    len: usize,
    stream: *mut c_void,
    caches_temp: bool,
    answer: usize,
}

unsafe extern "C" {
    fn thrust_free_cache();
}

/// What the first input holds. The second is uniform, unless it says otherwise.
#[derive(Clone, Copy)]
pub(super) enum Keys {
    Uniform,
    /// Nearly all distinct.
    Sorted,
    /// Sorted, in runs of 8 on average.
    Runs,
    SortedHalves,
    /// Each half is sorted, and about half of its keys have a match in the other.
    Sets,
    /// `Sorted`, and so is the second.
    SortedBoth,
    /// Both hold the AND of three draws, and the first is sorted.
    SortedSkewed,
    /// Both hold hashes by Zipf's law.
    Zipf,
    /// Both hold floats that are -1, 0 or 1, whose sums are exact in any order.
    Signs,
    /// `Runs`, and the second holds `Signs`.
    RunsOfSigns,
}

/// Each round starts with the outputs as copies of the inputs, for the calls that work in place.
pub(super) struct Arrays {
    pub(super) inputs: [DeviceVec<u32>; 2],
    pub(super) outputs: [DeviceVec<u32>; 2],
}

/// Returns the call's result, or 0 if it has none.
pub(super) type Ours = fn(&mut Gpu, &mut Arrays) -> thrustle::Result<usize>;

/// Makes an array with the name, the keys and our side of each call.
macro_rules! calls {
    (|$gpu:ident, $a:ident, $b:ident, $x:ident, $y:ident, $order:ident|
     $($name:literal, $keys:ident: $call:expr;)*) => {
        [$(($name, Keys::$keys, (|$gpu, arrays| {
            #[allow(unused_variables, reason = "each call takes some of them")]
            let ($crate::gpu::beside_thrust::Arrays { inputs: [$a, $b], outputs: [$x, $y] }, $order) =
                (arrays, &thrustle::Sort::<u32>::ascending());
            $call
        }) as $crate::gpu::beside_thrust::Ours)),*]
    };
}
pub(super) use calls;

impl Arrays {
    fn new(gpu: &mut Gpu, keys: Keys, len: usize) -> Result<Self> {
        let [mut a, mut b] = [gpu.zeros(len)?, gpu.zeros(len)?];
        let input = match keys {
            Keys::SortedSkewed => Input::AndOfThree,
            Keys::Zipf => Input::Zipf,
            _ => Input::Uniform,
        };
        device::generate(gpu, &mut a, input, 1)?;
        device::generate(gpu, &mut b, input, 2)?;
        let order = Sort::ascending();
        match keys {
            Keys::Uniform | Keys::Signs | Keys::Zipf => {}
            Keys::Sorted | Keys::SortedSkewed => order.keys(gpu, &mut a)?,
            Keys::SortedBoth => {
                [&mut a, &mut b].into_iter().try_for_each(|it| order.keys(gpu, it))?
            }
            Keys::Sets => {
                transform_in_place(gpu, &mut a, &device_fn!(|a: &u32| a % (LEN / 2) as u32))?;
                order.segments(Segments::uniform(len / 2)).keys(gpu, &mut a)?;
            }
            Keys::Runs | Keys::RunsOfSigns => {
                transform(gpu, &b, &mut a, &device_fn!(|b: &u32| b % (LEN / 8) as u32))?;
                order.keys(gpu, &mut a)?;
            }
            Keys::SortedHalves => order.segments(Segments::uniform(len / 2)).keys(gpu, &mut a)?,
        }
        let sign = device_fn!(|word: &u32| ((word % 3) as f32 - 1.0).to_bits());
        if matches!(keys, Keys::Signs) {
            transform_in_place(gpu, &mut a, &sign)?;
        }
        if matches!(keys, Keys::Signs | Keys::RunsOfSigns) {
            transform_in_place(gpu, &mut b, &sign)?;
        }
        Ok(Self { inputs: [a, b], outputs: [gpu.zeros(len)?, gpu.zeros(len)?] })
    }

    /// The median time of `run`, and its result with a checksum of the outputs. If their order is
    /// random, the first is sorted for that.
    fn time(
        &mut self,
        gpu: &mut Gpu,
        is_random: bool,
        mut run: impl FnMut(&mut Gpu, &mut Self) -> Result<usize>,
    ) -> Result<(f64, (usize, Vec<u64>))> {
        let (mut times, mut answer, mut checksum) = (Vec::new(), 0, gpu.zeros(1)?);
        for _ in 0..=ROUNDS {
            for (input, output) in self.inputs.iter().zip(&mut self.outputs) {
                copy(gpu, input, output)?;
            }
            let milliseconds;
            (milliseconds, answer) = device::time(gpu, |gpu| run(gpu, self))?;
            times.push(milliseconds);
        }
        if is_random {
            thrustle::sort(gpu, &mut self.outputs[0])?;
        }
        self.outputs
            .iter()
            .try_for_each(|output| device::add_checksum(gpu, output, &mut checksum))?;
        Ok((median(times.split_off(1)), (answer, gpu.download(&checksum)?)))
    }
}

pub(super) type Run = unsafe extern "C" fn(&mut AlgorithmCall) -> i32;

/// Thrust's side of a row.
#[derive(Clone, Copy)]
pub(super) struct Rival {
    pub(super) run: Run,
    /// The call's, as `run` knows it.
    pub(super) name: &'static str,
    pub(super) caches_temp: bool,
    pub(super) item_words: usize,
}

impl Rival {
    pub(super) fn row(self, name: String, keys: Keys, ours: Ours, need: Option<Need>) -> Entry {
        Entry { name, measure: Box::new(move |rig| measure(&mut rig.gpu, self, keys, ours, need)) }
    }
}

fn measure(
    gpu: &mut Gpu,
    rival: Rival,
    keys: Keys,
    ours: Ours,
    need: Option<Need>,
) -> Result<Measurement> {
    let Rival { run, name, caches_temp, item_words } = rival;
    let (mut arrays, is_random) =
        (Arrays::new(gpu, keys, LEN * item_words)?, name.starts_with("shuffle"));
    let (ours, our_result) = arrays.time(gpu, is_random, |gpu, arrays| Ok(ours(gpu, arrays)?))?;
    let (theirs, their_result) =
        arrays.time(gpu, is_random, |gpu, Arrays { inputs, outputs }| {
            let mut call = AlgorithmCall {
                name: name.as_ptr(),
                name_len: name.len(),
                inputs: inputs.each_ref().map(DeviceVec::as_ptr),
                outputs: outputs.each_mut().map(DeviceVec::as_mut_ptr),
                len: LEN,
                stream: gpu.as_raw_stream(),
                caches_temp,
                answer: 0,
            };
            // SAFETY: each array has `LEN` items, and Thrust waits for its work.
            device::check(unsafe { run(&mut call) }).map(|()| call.answer)
        })?;
    // SAFETY: no call of Thrust's is under way.
    unsafe { thrust_free_cache() };
    if our_result != their_result {
        return Err("the output differs from Thrust's".into());
    }
    let (copy, _) = arrays
        .time(gpu, false, |gpu, arrays| device::copy(gpu, &mut arrays.outputs).map(|()| 0))?;
    let baselines =
        vec![(if name.starts_with("histogram") { "DeviceHistogram" } else { "Thrust" }, theirs)];
    Ok(Measurement { len: LEN, ours, baselines, copy, need, plan: String::new() })
}
