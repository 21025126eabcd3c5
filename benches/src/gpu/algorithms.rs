//! `algorithms/`: the algorithms around a sort, beside Thrust's, on `u32`s.
//!
//! Each has two rows. In the first Thrust allocates its temporary storage, as it does by default.
//! In the second, marked `cached`, it has an allocator that keeps it, as our executors do.

use super::beside_thrust::{AlgorithmCall, Keys, LEN, Rival, calls};
use super::contest::Entry;
use crate::report::Need;
use thrustle::{
    Slice, Sum, copy, copy_if, count_if, device_fn, exclusive_scan, exclusive_scan_by_key, fill,
    inclusive_scan, inclusive_scan_by_key, is_sorted, lower_bound, max_element, merge,
    merge_by_key, min_element, reduce, reduce_by_key, reverse, run_length_encode, stable_partition,
    transform, transform_binary, unique, unique_by_key, upper_bound,
};

const HALF: usize = LEN / 2;

unsafe extern "C" {
    fn thrust_algorithm(call: &mut AlgorithmCall) -> i32;
}

pub(crate) fn rows() -> Vec<Entry> {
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
        "lower_bound of sorted needles", SortedBoth: lower_bound(gpu, a, b, x, order).map(|()| 0);
        "lower_bound of skewed keys", SortedSkewed: lower_bound(gpu, a, b, x, order).map(|()| 0);
        "merge", SortedHalves: merge(gpu, &a.slice(..HALF), &a.slice(HALF..), x, order).map(|()| 0);
        "merge_by_key", SortedHalves: {
            let [[a, b], [c, d]] = [0..HALF, HALF..LEN].map(|half| [a.slice(half.clone()), b.slice(half)]);
            merge_by_key(gpu, &a, &b, &c, &d, x, y, order).map(|()| 0)
        };
    };
    let mut rows = Vec::new();
    for (caches_temp, mark) in [(false, ""), (true, ", cached")] {
        rows.extend(calls.map(|(row, keys, ours)| {
            let name = row.split_once(' ').map_or(row, |(name, _)| name);
            let rival = Rival { run: thrust_algorithm, name, caches_temp, item_words: 1 };
            let ratio = match row {
                "lower_bound" | "upper_bound" => 2.0,
                "lower_bound of sorted needles" => 1.5,
                _ => 0.95,
            };
            let need = (!caches_temp).then_some(Need::Ratio(ratio));
            rival.row(format!("algorithms/{row}{mark}/2^26"), keys, ours, need)
        }));
    }
    rows
}
