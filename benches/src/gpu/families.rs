//! More of `algorithms/`, beside Thrust with an allocator that keeps its temporary storage, or CUB.

use super::beside_thrust::{AlgorithmCall, Keys, LEN, Ours, Rival, Run, calls};
use super::contest::Entry;
use crate::report::Need;
use thrustle::*;

const HALF: usize = LEN / 2;

unsafe extern "C" {
    fn thrust_query(call: &mut AlgorithmCall) -> i32;
    fn thrust_rearrangement(call: &mut AlgorithmCall) -> i32;
    fn thrust_set_operation(call: &mut AlgorithmCall) -> i32;
    fn cub_histogram(call: &mut AlgorithmCall) -> i32;
}

fn halves(array: &DeviceVec<u32>) -> [DeviceSlice<'_, u32>; 2] {
    [array.slice(..HALF), array.slice(HALF..)]
}

/// Calls a set operation on the halves of one array, or with values, of two.
macro_rules! on_halves {
    ($operation:ident($gpu:ident, $a:ident, $($rest:ident),*)) => {{
        let [first, second] = &halves($a);
        $operation($gpu, first, second, $($rest),*)
    }};
    ($operation:ident($gpu:ident, ($a:ident, $b:ident), $($rest:ident),*)) => {{
        let ([first, second], [of_first, of_second]) = (&halves($a), &halves($b));
        $operation($gpu, first, of_first, second, of_second, $($rest),*)
    }};
}

pub(crate) fn rows() -> Vec<Entry> {
    let queries = calls! { |gpu, a, b, x, y, order|
        "find_if of none", Runs: find_if(gpu, a, &device_fn!(|a: &u32| *a > 1 << 30)).map(|at| at.unwrap_or(LEN));
        "find_if of an early one", Uniform: find_if(gpu, a, &device_fn!(|a: &u32| *a < 1 << 16)).map(|at| at.unwrap_or(LEN));
        "find", Runs: find(gpu, a, order, 1 << 30).map(|at| at.unwrap_or(LEN));
        "all_of", Runs: all_of(gpu, a, &device_fn!(|a: &u32| *a < 1 << 30)).map(usize::from);
        "mismatch", Uniform: mismatch(gpu, a, x, order).map(|at| at.unwrap_or(LEN));
        "minmax_element", Uniform: minmax_element(gpu, a, order).map(|ends| ends.map_or(0, |(low, high)| low << 32 | high));
        "is_sorted_until", Sorted: is_sorted_until(gpu, a, order);
        "partition_point", Sorted: partition_point(gpu, a, &device_fn!(|a: &u32| *a < 1 << 30));
        "unique_count", Runs: unique_count(gpu, a, order);
        "transform_reduce", Uniform: transform_reduce(gpu, a, &device_fn!(|a: &u32| a * a), 0, Sum).map(|sum| sum as usize);
        "inner_product", Uniform: inner_product(gpu, a, b, 0).map(|sum| sum as usize);
        "binary_search", Sorted: binary_search(gpu, a, b, &mut x.view_as_mut()?, order).map(|()| 0);
        "lower_bound_segments of 4096", Sorted: {
            let rows = Segments::uniform(4096);
            lower_bound_segments(gpu, a, a, x, rows, &order.clone().segments(rows)).map(|()| 0)
        };
    };
    let rearrangements = calls! { |gpu, a, b, x, y, order|
        "remove_if", Uniform: remove_if(gpu, x, &device_fn!(|a: &u32| a % 2 == 1));
        "partition_copy", Uniform: partition_copy(gpu, a, x, y, &device_fn!(|a: &u32| a % 2 == 1));
        "unique_copy", Runs: unique_copy(gpu, a, x, order);
        "unique_by_key_copy", Runs: unique_by_key_copy(gpu, a, b, x, y, order);
        "adjacent_difference", Uniform: adjacent_difference(gpu, a, x, &device_fn!(|a: &u32, b: &u32| a - b)).map(|()| 0);
        "tabulate", Uniform: tabulate(gpu, x, &device_fn!(|i: &u32| i * i)).map(|()| 0);
        "scatter_if", Uniform: {
            let places = lazy::map(lazy::counting(0..LEN as u32), device_fn!(|i: &u32| i * 0x9e37_79b9 % (1 << 26)));
            scatter_if(gpu, a, &places, b, x, &device_fn!(|b: &u32| b % 2 == 1)).map(|()| 0)
        };
        "shuffle", Uniform: shuffle(gpu, x, 1).map(|()| 0);
        "inclusive_scan_segments of 1000", Uniform: inclusive_scan_segments(gpu, a, x, Segments::uniform(1000), Sum).map(|()| 0);
        "scatter_reduce into 2^8", Uniform:
            scatter_reduce(gpu, b, &lazy::map(&*a, device_fn!(|a: &u32| a >> 24)), &mut x.slice_mut(..1 << 8), Sum).map(|()| 0);
        "scatter_reduce into 2^20", Uniform:
            scatter_reduce(gpu, b, &lazy::map(&*a, device_fn!(|a: &u32| a >> 12)), &mut x.slice_mut(..1 << 20), Sum).map(|()| 0);
        "scatter_reduce of floats into 2^8", RunsOfSigns: {
            let indices = lazy::map(&*a, device_fn!(|a: &u32| a % 256));
            scatter_reduce(gpu, &b.view_as::<f32>()?, &indices, &mut x.slice_mut(..1 << 8).view_as_mut()?, Sum).map(|()| 0)
        };
    };
    let sets = calls! { |gpu, a, b, x, y, order|
        "set_union", Sets: on_halves!(set_union(gpu, a, x, order));
        "set_intersection", Sets: on_halves!(set_intersection(gpu, a, x, order));
        "set_difference", Sets: on_halves!(set_difference(gpu, a, x, order));
        "set_symmetric_difference", Sets: on_halves!(set_symmetric_difference(gpu, a, x, order));
        "set_union_by_key", Sets: on_halves!(set_union_by_key(gpu, (a, b), x, y, order));
        "set_difference_by_key", Sets: on_halves!(set_difference_by_key(gpu, (a, b), x, y, order));
    };
    let histograms = calls! { |gpu, a, b, x, y, order|
        "histogram of 256 bins", Uniform: histogram(gpu, a, &mut x.slice_mut(..256), 0..u32::MAX).map(|()| 0);
        "histogram of 256 bins, skewed", Zipf: histogram(gpu, a, &mut x.slice_mut(..256), 0..u32::MAX).map(|()| 0);
        "histogram of 65536 bins", Uniform: histogram(gpu, a, &mut x.slice_mut(..65_536), 0..u32::MAX).map(|()| 0);
        "histogram of 2^28 bytes", Uniform: histogram(gpu, &a.view_as::<u8>()?, &mut x.slice_mut(..256), ..).map(|()| 0);
        "histogram of floats", Signs: histogram(gpu, &a.view_as::<f32>()?, &mut x.slice_mut(..256), -2.0..2.0).map(|()| 0);
        "histogram_by_edges of 256 bins", SortedSkewed: {
            let mut edges = y.slice_mut(..257);
            tabulate(gpu, &mut edges, &device_fn!(|i: &u32| i * i * i * 255))?;
            histogram_by_edges(gpu, b, &edges, x).map(|()| 0)
        };
    };
    let family = |calls: &[(&'static str, Keys, Ours)], run: Run, ratio| {
        Vec::from_iter(calls.iter().map(|&(name, keys, ours)| {
            let rival = Rival { run, name, caches_temp: true, item_words: 1 };
            rival.row(
                format!("algorithms/{name}, cached/2^26"),
                keys,
                ours,
                Some(Need::Ratio(ratio)),
            )
        }))
    };
    let families = [
        family(&queries, thrust_query, 0.95),
        family(&rearrangements, thrust_rearrangement, 0.95),
        family(&sets, thrust_set_operation, 1.0),
        family(&histograms, cub_histogram, 0.95),
    ];
    families.into_iter().flatten().collect()
}
