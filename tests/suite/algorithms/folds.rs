//! Reductions and scans, with each operator on each type of value.

use super::{guarded, lengths, measured, output};
use crate::harness::Suite;
use crate::support::{Distribution, Key, seeded};
use rand::Rng;
use std::cmp::{max_by, min_by};
use thrustle::{
    Executor, Max, Min, Operator, Sort, Sum, exclusive_scan, exclusive_scan_by_key, inclusive_scan,
    inclusive_scan_by_key, reduce, reduce_by_key,
};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        of_u32, of_i32, of_u64, of_i64, of_f32, of_f64,
    );
}

/// Defines a test of the three operators. `$summand` draws values whose sums are exact.
macro_rules! of_type {
    ($($test:ident: $type:ty, $add:expr, $compare:ident, $summand:expr;)*) => {$(
        fn $test(executor: &mut impl Executor) {
            for len in lengths() {
                let mut values = Distribution::Uniform.keys::<$type>(len);
                check(executor, &Vec::from_iter(values.iter().map($summand)), Sum, $add);
                // Few values, so that the zeros, the NaNs and the limits meet each other.
                values[..len / 2].copy_from_slice(&Distribution::Extremes.keys(len / 2));
                check(executor, &values, Min, |a, b| min_by(a, b, <$type>::$compare));
                check(executor, &values, Max, |a, b| max_by(a, b, <$type>::$compare));
            }
        }
    )*};
}
of_type! {
    of_u32: u32, u32::wrapping_add, cmp, |&value| value;
    of_i32: i32, i32::wrapping_add, cmp, |&value| value;
    of_u64: u64, u64::wrapping_add, cmp, |&value| value;
    of_i64: i64, i64::wrapping_add, cmp, |&value| value;
    of_f32: f32, |a, b| a + b, total_cmp, |value| (value.to_bits() % 16) as f32 - 7.5;
    of_f64: f64, |a, b| a + b, total_cmp, |value| (value.to_bits() % 4096) as f64 - 7.5;
}

/// Keys of both widths that CUB takes, in runs of up to `longest`.
fn runs(len: usize, longest: usize) -> (Vec<u32>, Vec<i64>) {
    let mut rng = seeded((len, longest));
    let run = |number: u32| std::iter::repeat_n(number % 3, rng.random_range(1..=longest));
    (0..).flat_map(run).take(len).map(|key| (key, i64::from(key) << 40)).unzip()
}

/// The inclusive scan, and the exclusive one from `initial`.
fn scans<T: Key>(values: &[T], initial: T, combine: fn(T, T) -> T) -> [Vec<T>; 2] {
    let inclusive = values.iter().scan(None, |total, &value| {
        *total = Some(total.map_or(value, |total| combine(total, value)));
        *total
    });
    let exclusive = values
        .iter()
        .scan(initial, |total, &value| Some(std::mem::replace(total, combine(*total, value))));
    [inclusive.collect(), exclusive.collect()]
}

fn check<E: Executor, T: Key>(
    executor: &mut E,
    values: &[T],
    operator: impl Operator<T> + Copy,
    combine: fn(T, T) -> T,
) {
    let (len, initial) = (values.len(), T::from_integer(5));
    let (input, mut totals) = (guarded(executor, values), output(executor, len));
    let input = &input.view();
    let total = measured(executor, &mut |e| reduce(e, input, initial, operator));
    assert!(total.same(&values.iter().copied().fold(initial, combine)), "{total:?} of {len}");

    let [inclusive, exclusive] = scans(values, initial, combine);
    measured(executor, &mut |e| inclusive_scan(e, input, &mut totals.view_mut(), operator));
    totals.assert_holds(executor, &inclusive, "inclusive_scan");
    measured(executor, &mut |e| {
        exclusive_scan(e, input, &mut totals.view_mut(), initial, operator)
    });
    totals.assert_holds(executor, &exclusive, "exclusive_scan");

    for longest in [5, 150_000] {
        let (narrow, wide) = runs(len, longest);
        let mut rest = values;
        let of_runs: Vec<_> = narrow
            .chunk_by(u32::eq)
            .map(|run| scans(rest.split_off(..run.len()).unwrap(), initial, combine))
            .collect();
        let [inclusive, exclusive] =
            [0, 1].map(|scan| Vec::from_iter(of_runs.iter().flat_map(|run| &run[scan]).copied()));
        let sums = Vec::from_iter(of_runs.iter().map(|[run, _]| run[run.len() - 1]));
        macro_rules! by_key {
            ($keys:ident) => {
                let (keys, order) = (&executor.upload(&$keys).unwrap(), &Sort::ascending());
                measured(executor, &mut |e| {
                    inclusive_scan_by_key(e, keys, input, &mut totals.view_mut(), order, operator)
                });
                totals.assert_holds(executor, &inclusive, "inclusive_scan_by_key");
                measured(executor, &mut |e| {
                    let totals = &mut totals.view_mut();
                    exclusive_scan_by_key(e, keys, input, totals, order, initial, operator)
                });
                totals.assert_holds(executor, &exclusive, "exclusive_scan_by_key");
                let mut firsts = executor.zeros(len).unwrap();
                let mut reduced = output(executor, sums.len());
                let count = measured(executor, &mut |e| {
                    let reduced = &mut reduced.view_mut();
                    reduce_by_key(e, keys, input, &mut firsts, reduced, order, operator)
                });
                assert_eq!(count, sums.len());
                reduced.assert_holds(executor, &sums, "reduce_by_key");
            };
        }
        by_key!(narrow);
        by_key!(wide);
    }
}
