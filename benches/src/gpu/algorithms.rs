//! `algorithms/`: the algorithms around a sort, beside Thrust's, on `u32`s.
//!
//! Each has two rows. In the first Thrust allocates its temporary storage, as it does by default.
//! In the second, marked `cached`, it has an allocator that keeps it, as our executors do.

use super::contest::Entry;
use super::device;
use super::input::Input;
use crate::Result;
use crate::report::{Measurement, Need, median};
use std::ffi::c_void;
use thrustle::{
    DeviceVec, Executor, Gpu, Segments, Slice, Sort, Sum, copy, copy_if, count_if, device_fn,
    exclusive_scan, exclusive_scan_by_key, fill, inclusive_scan, inclusive_scan_by_key, is_sorted,
    lower_bound, max_element, merge, merge_by_key, min_element, reduce, reduce_by_key, reverse,
    run_length_encode, stable_partition, top_k, transform, transform_binary, unique, unique_by_key,
    upper_bound,
};

const LEN: usize = 1 << 26;
const HALF: usize = LEN / 2;
/// Timed rounds, after one that warms up.
const ROUNDS: usize = 15;

/// Mirrors `AlgorithmCall` in `cpp/algorithms.cu`.
#[repr(C)]
struct AlgorithmCall {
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
    fn thrust_algorithm(call: &mut AlgorithmCall) -> i32;
    fn thrust_free_cache();
}

/// What the first input holds. The second is always uniform.
#[derive(Clone, Copy)]
enum Keys {
    Uniform,
    /// Nearly all distinct.
    Sorted,
    /// Sorted, in runs of 8 on average.
    Runs,
    SortedHalves,
}

/// Each round starts with the outputs as copies of the inputs, for the calls that work in place.
struct Arrays {
    inputs: [DeviceVec<u32>; 2],
    outputs: [DeviceVec<u32>; 2],
}

/// Returns the call's result, or 0 if it has none.
type Ours = fn(&mut Gpu, &mut Arrays) -> thrustle::Result<usize>;

pub(crate) fn rows() -> Vec<Entry> {
    macro_rules! calls {
        (|$gpu:ident, $a:ident, $b:ident, $x:ident, $y:ident, $order:ident|
         $($name:literal, $keys:ident: $call:expr;)*) => {
            [$(($name, Keys::$keys, (|$gpu, arrays| {
                #[allow(unused_variables, reason = "each call takes some of them")]
                let (Arrays { inputs: [$a, $b], outputs: [$x, $y] }, $order) =
                    (arrays, &Sort::<u32>::ascending());
                $call
            }) as Ours)),*]
        };
    }
    let calls = calls! { |gpu, a, b, x, y, order|
        "fill", Uniform: fill(gpu, x, 7).map(|()| 0);
        "copy", Uniform: copy(gpu, b, x).map(|()| 0);
        "reverse", Uniform: reverse(gpu, x).map(|()| 0);
        "transform", Uniform: transform(gpu, a, x, &device_fn!(|a: &u32| a * 3 + 1)).map(|()| 0);
        "transform_binary", Uniform:
            transform_binary(gpu, a, b, x, &device_fn!(|a: &u32, b: &u32| a + b)).map(|()| 0);
        "reduce", Uniform: reduce(gpu, a, 0, Sum).map(|sum| sum as usize);
        "min_element", Uniform: min_element(gpu, a, order).map(Option::unwrap_or_default);
        "max_element", Uniform: max_element(gpu, a, order).map(Option::unwrap_or_default);
        "count_if", Uniform: count_if(gpu, a, &device_fn!(|a: &u32| a % 2 == 1));
        "is_sorted", Sorted: is_sorted(gpu, a, order).map(usize::from);
        "inclusive_scan", Uniform: inclusive_scan(gpu, a, x, Sum).map(|()| 0);
        "exclusive_scan", Uniform: exclusive_scan(gpu, a, x, 0, Sum).map(|()| 0);
        "inclusive_scan_by_key", Runs: inclusive_scan_by_key(gpu, a, b, x, order, Sum).map(|()| 0);
        "exclusive_scan_by_key", Runs:
            exclusive_scan_by_key(gpu, a, b, x, order, 0, Sum).map(|()| 0);
        "reduce_by_key", Runs: reduce_by_key(gpu, a, b, x, y, order, Sum);
        "run_length_encode", Runs: run_length_encode(gpu, a, x, y, order);
        "unique", Runs: unique(gpu, x, order);
        "unique of distinct keys", Sorted: unique(gpu, x, order);
        "unique_by_key", Runs: unique_by_key(gpu, x, y, order);
        "copy_if", Uniform: copy_if(gpu, a, x, &device_fn!(|a: &u32| a % 2 == 1));
        "stable_partition", Uniform: stable_partition(gpu, x, &device_fn!(|a: &u32| a % 2 == 1));
        "lower_bound", Sorted: lower_bound(gpu, a, b, x, order).map(|()| 0);
        "upper_bound", Sorted: upper_bound(gpu, a, b, x, order).map(|()| 0);
        "merge", SortedHalves: merge(gpu, &a.slice(..HALF), &a.slice(HALF..), x, order).map(|()| 0);
        "merge_by_key", SortedHalves: {
            let [[a, b], [c, d]] = [0..HALF, HALF..LEN].map(|half| [a.slice(half.clone()), b.slice(half)]);
            merge_by_key(gpu, &a, &b, &c, &d, x, y, order).map(|()| 0)
        };
    };
    let mut rows = Vec::new();
    for (caches_temp, mark) in [(false, ""), (true, ", cached")] {
        rows.extend(calls.map(|(name, keys, ours)| Entry {
            name: format!("algorithms/{name}{mark}/2^26"),
            measure: Box::new(move |rig| {
                beside_thrust(&mut rig.gpu, name, keys, ours, caches_temp)
            }),
        }));
    }
    let top = |name, len, segments, need| Entry {
        name: format!("algorithms/top_k of 1024 f32/{name}"),
        measure: Box::new(move |rig| top_k_beside_a_sort(&mut rig.gpu, len, segments, need)),
    };
    rows.push(top("2^28", 1 << 28, None, Some(Need::Milliseconds(2.5))));
    rows.push(top("64 x 128256", 64 * 128_256, Some(128_256), None));
    rows
}

impl Arrays {
    fn new(gpu: &mut Gpu, keys: Keys) -> Result<Self> {
        let [mut a, mut b] = [gpu.zeros(LEN)?, gpu.zeros(LEN)?];
        device::generate(gpu, &mut a, Input::Uniform, 1)?;
        device::generate(gpu, &mut b, Input::Uniform, 2)?;
        let order = Sort::ascending();
        match keys {
            Keys::Uniform => {}
            Keys::Sorted => order.keys(gpu, &mut a)?,
            Keys::Runs => {
                transform(gpu, &b, &mut a, &device_fn!(|b: &u32| b % (LEN / 8) as u32))?;
                order.keys(gpu, &mut a)?;
            }
            Keys::SortedHalves => order.segments(Segments::uniform(HALF)).keys(gpu, &mut a)?,
        }
        Ok(Self { inputs: [a, b], outputs: [gpu.zeros(LEN)?, gpu.zeros(LEN)?] })
    }

    /// The median time of `run`, and its result with a checksum of the outputs.
    fn time(
        &mut self,
        gpu: &mut Gpu,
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
        self.outputs
            .iter()
            .try_for_each(|output| device::add_checksum(gpu, output, &mut checksum))?;
        Ok((median(times.split_off(1)), (answer, gpu.download(&checksum)?)))
    }
}

fn beside_thrust(
    gpu: &mut Gpu,
    row: &str,
    keys: Keys,
    ours: Ours,
    caches_temp: bool,
) -> Result<Measurement> {
    let name = row.split_once(' ').map_or(row, |(name, _)| name);
    let mut arrays = Arrays::new(gpu, keys)?;
    let (ours, our_result) = arrays.time(gpu, |gpu, arrays| Ok(ours(gpu, arrays)?))?;
    let (theirs, their_result) = arrays.time(gpu, |gpu, Arrays { inputs, outputs }| {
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
        device::check(unsafe { thrust_algorithm(&mut call) }).map(|()| call.answer)
    })?;
    // SAFETY: no call of Thrust's is under way.
    unsafe { thrust_free_cache() };
    if our_result != their_result {
        return Err("the output differs from Thrust's".into());
    }
    let (copy, _) =
        arrays.time(gpu, |gpu, arrays| device::copy(gpu, &mut arrays.outputs).map(|()| 0))?;
    let need = (!caches_temp).then_some(Need::Ratio(0.95));
    let baselines = vec![("Thrust", theirs)];
    Ok(Measurement { len: LEN, ours, baselines, copy, need, plan: String::new() })
}

/// Thrust has no such algorithm, so the baseline is our own sort of all the positions.
fn top_k_beside_a_sort(
    gpu: &mut Gpu,
    len: usize,
    row_len: Option<usize>,
    need: Option<Need>,
) -> Result<Measurement> {
    const K: usize = 1024;
    let order = row_len.map(Segments::uniform).into_iter().fold(Sort::descending(), Sort::segments);
    let row_len = row_len.unwrap_or(len);
    let mut keys = [gpu.zeros::<f32>(len)?, gpu.zeros(len)?];
    device::generate(gpu, &mut keys[0], Input::Normal, 1)?;
    let (mut top, mut positions) =
        (gpu.zeros(len / row_len * K)?, gpu.zeros::<u32>(len / row_len * K)?);
    let mut sorted = gpu.zeros::<u32>(len)?;
    let mut time = |run: &mut dyn FnMut(&mut Gpu) -> Result<()>| {
        let times = (0..=ROUNDS).map(|_| device::time(gpu, &mut *run).map(|timed| timed.0));
        times.collect::<Result<Vec<_>>>().map(|mut times| median(times.split_off(1)))
    };
    let ours = time(&mut |gpu| Ok(top_k(gpu, &keys[0], &mut top, &mut positions, &order, K)?))?;
    let sort = time(&mut |gpu| Ok(order.indices(gpu, &keys[0], &mut sorted)?))?;
    let copy = time(&mut |gpu| device::copy(gpu, &mut keys))?;
    for (row, found) in gpu.download(&positions)?.chunks(K).enumerate() {
        if found != gpu.download(&sorted.slice(row * row_len..row * row_len + K))? {
            return Err("the output differs from the start of the sort".into());
        }
    }
    let baselines = vec![("Sort::indices", sort)];
    Ok(Measurement { len, ours, baselines, copy, need, plan: String::new() })
}
