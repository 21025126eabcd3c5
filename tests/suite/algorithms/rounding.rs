//! The order in which values combine, which is the same on each executor, and what follows from it.

use super::{guarded, lengths, measured, output};
use crate::harness::Suite;
use crate::support::{Distribution, Key, MILLION, assert_same, each_capped, seeded};
use rand::Rng;
use std::collections::HashMap;
use std::ops::{Add, Range};
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        sums_are_pairwise::<f32>, sums_are_pairwise::<f64>, any_operator_gives_the_hosts_bits,
        short_segments_are_pairwise, a_running_sum_never_falls, a_sum_is_within_its_bound, a_sum_that_is_no_number,
    );
}

/// The documented order, written as it is said.
struct Pairwise<'a, T>(&'a [T], HashMap<Range<usize>, T>);

impl<T: Copy + Add<Output = T>> Pairwise<'_, T> {
    fn total(&mut self, range: Range<usize>) -> T {
        if range.len() == 1 {
            return self.0[range.start];
        }
        let is_subtree = range.len() > 8 && range.len().is_power_of_two();
        if let Some(&known) = is_subtree.then(|| self.1.get(&range)).flatten() {
            return known;
        }
        let mut cuts =
            (0..=range.end.ilog2()).rev().map(|zeros| ((range.start >> zeros) + 1) << zeros);
        let cut = cuts.find(|&cut| cut < range.end).unwrap();
        let total = self.total(range.start..cut) + self.total(cut..range.end);
        self.1.extend(is_subtree.then_some((range, total)));
        total
    }
}

/// Runs of many lengths, and a key for each item.
fn runs(len: usize) -> (Vec<Range<usize>>, Vec<u32>) {
    let (mut rng, mut runs) = (seeded(len), vec![]);
    while let start = runs.last().map_or(0, |run: &Range<usize>| run.end)
        && start < len
    {
        let longest = 1 << rng.random_range(0..18);
        runs.push(start..len.min(start + rng.random_range(1..=longest)));
    }
    let keys =
        runs.iter().zip(0..).flat_map(|(run, key)| std::iter::repeat_n(key, run.len())).collect();
    (runs, keys)
}

fn sums_are_pairwise<T: Key + Add<Output = T>>(e: &mut impl Executor) {
    // The longest has more than 32 tiles, so that totals pass through two levels.
    for len in each_capped(lengths().chain([300_007])).into_iter().filter(|&len| len > 0) {
        let (values, initial) = (Distribution::Normal.keys::<T>(len), T::from_real(0.3));
        let (mut oracle, input) = (Pairwise(&values, HashMap::new()), guarded(e, &values));
        let (input, mut running) = (&input.view(), output(e, len));
        let total = measured(e, &mut |e| reduce(e, input, initial, Sum));
        assert_same(&[total], &[initial + oracle.total(0..len)], "reduce");
        measured(e, &mut |e| inclusive_scan(e, input, &mut running.view_mut(), Sum));
        running.assert_holds(e, &Vec::from_iter((1..=len).map(|end| oracle.total(0..end))), "scan");

        let ((runs, keys), order) = (runs(len), &Sort::ascending());
        let keys = &e.upload(&keys).unwrap();
        measured(e, &mut |e| {
            exclusive_scan_by_key(e, keys, input, &mut running.view_mut(), order, initial, Sum)
        });
        let prefixes = runs.iter().flat_map(|run| run.clone().map(|end| run.start..end));
        let expected = prefixes
            .map(|prefix| if prefix.is_empty() { initial } else { initial + oracle.total(prefix) });
        running.assert_holds(e, &Vec::from_iter(expected), "exclusive_scan_by_key");

        let totals = Vec::from_iter(runs.iter().map(|run| oracle.total(run.clone())));
        let (mut firsts, mut sums) = (e.zeros(len).unwrap(), output(e, runs.len()));
        measured(e, &mut |e| {
            reduce_by_key(e, keys, input, &mut firsts, &mut sums.view_mut(), order, Sum)
        });
        sums.assert_holds(e, &totals, "reduce_by_key");
        let offsets =
            e.upload(&Vec::from_iter(runs.iter().map(|run| run.start).chain([len]))).unwrap();
        let segments = Segments::from_offsets(e, &offsets).unwrap();
        measured(e, &mut |e| {
            reduce_segments(e, input, &mut sums.view_mut(), segments, initial, Sum)
        });
        sums.assert_holds(
            e,
            &Vec::from_iter(totals.iter().map(|&total| initial + total)),
            "segments",
        );
    }
}

/// An odd length meets every alignment.
fn short_segments_are_pairwise(e: &mut impl Executor) {
    const LEN: usize = 70_000;
    let values = Distribution::Normal.keys::<f32>(LEN);
    let (mut oracle, input) = (Pairwise(&values, HashMap::new()), e.upload(&values).unwrap());
    for length in (1..=34).chain([63, 64, 65, 127, 128, 129, 255, 256, 257]) {
        let ranges = (0..LEN).step_by(length).map(|start| start..LEN.min(start + length));
        let expected = Vec::from_iter(ranges.map(|range| 0.3 + oracle.total(range)));
        let (mut sums, segments) = (output(e, expected.len()), Segments::uniform(length));
        reduce_segments(e, &input, &mut sums.view_mut(), segments, 0.3, Sum).unwrap();
        sums.assert_holds(e, &expected, &format!("segments of {length}"));
    }
}

/// An operator that is not associative at all shows any difference in the order.
fn any_operator_gives_the_hosts_bits(e: &mut impl Executor) {
    fn folds<E: Executor, T: crate::support::Item>(
        e: &mut E,
        values: &[T],
        operator: impl Operator<T> + Copy,
    ) -> Vec<T> {
        let (len, order) = (values.len(), &Sort::ascending());
        let (input, keys) = (&e.upload(values).unwrap(), &e.upload(&runs(len).1).unwrap());
        let mut all = e.zeros(5 * len + 1).unwrap();
        inclusive_scan(e, input, &mut all, operator).unwrap();
        exclusive_scan(e, input, &mut all.slice_mut(len..), values[0], operator).unwrap();
        inclusive_scan_by_key(e, keys, input, &mut all.slice_mut(2 * len..), order, operator)
            .unwrap();
        reduce_by_key(
            e,
            keys,
            input,
            &mut lazy::discard(),
            &mut all.slice_mut(3 * len..),
            order,
            operator,
        )
        .unwrap();
        reduce_segments(
            e,
            input,
            &mut all.slice_mut(4 * len..),
            Segments::uniform(9001),
            values[0],
            operator,
        )
        .unwrap();
        reduce_into(e, input, &mut all.slice_mut(5 * len..), values[0], operator).unwrap();
        e.download(&all).unwrap()
    }
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let narrow = &device_fn!(|a: &u32, b: &u32| (a ^ a >> 15) * 0x2c1b_3c6d + b * 3);
    let wide =
        &device_fn!(|a: &[u64; 3], b: &[u64; 3]| [a[1] * 5 + b[0], a[2] ^ b[1], a[0] - b[2] * 7]);
    // The longest has more than 1,024 of the wide tiles, so that totals pass through three levels.
    for len in each_capped([1, 33, 8193, 1_100_003]) {
        let words = Distribution::Uniform.keys::<u32>(len);
        let expected = one_thread.install(|| folds(&mut Host::new(), &words, narrow));
        assert_same(&folds(e, &words, narrow), &expected, "narrow");
        let triples = crate::support::numbered(len);
        let expected = one_thread.install(|| folds(&mut Host::new(), &triples, wide));
        assert_same(&folds(e, &triples, wide), &expected, "wide");
    }
}

fn running_sum(e: &mut impl Executor, values: &[f32]) -> Vec<f32> {
    let mut sums = e.upload(values).unwrap();
    inclusive_scan_in_place(e, &mut sums, Sum).unwrap();
    e.download(&sums).unwrap()
}

fn a_running_sum_never_falls(e: &mut impl Executor) {
    let large_first = [&[16_777_216.0][..], &[1.5; 99]].concat();
    for values in
        [large_first, [0.1, 0.0].repeat(MILLION / 2), Distribution::Exponential.keys(MILLION)]
    {
        let sums = running_sum(e, &values);
        for (pair, &value) in sums.windows(2).zip(&values[1..]) {
            assert!(pair[0] <= pair[1] && (value != 0.0 || pair[0] == pair[1]), "{pair:?}");
        }
    }
    let first = running_sum(e, &[0.1; 100_000]);
    (1..20).for_each(|_| assert_same(&running_sum(e, &[0.1; 100_000]), &first, "another run"));
}

fn a_sum_is_within_its_bound(e: &mut impl Executor) {
    let tenths = e.upload(&vec![0.1f32; 1_000_000]).unwrap();
    let sum = reduce(e, &tenths, 0.0, Sum).unwrap();
    assert!((f64::from(sum) - 100_000.001_5).abs() < 0.02, "{sum}");

    let values = Distribution::Exponential.keys::<f32>(MILLION);
    let mut exact = 0.0;
    for ((count, sum), &value) in (1usize..).zip(running_sum(e, &values)).zip(&values) {
        exact += f64::from(value);
        let bound = f64::from(count.next_power_of_two().ilog2()) * f64::from(f32::EPSILON) / 2.0;
        assert!((f64::from(sum) - exact).abs() <= bound * exact, "{sum} is far from {exact}");
    }
}

fn a_sum_that_is_no_number(e: &mut impl Executor) {
    let sums = running_sum(e, &[1.0, f32::INFINITY, f32::NEG_INFINITY]);
    let quiet = f32::from_bits(0x7fc0_0000);
    assert_same(&sums, &[1.0, f32::INFINITY, quiet], "the sums");
    let sums = e.upload(&sums).unwrap();
    let extremes = [reduce(e, &sums, 9.0, Min).unwrap(), reduce(e, &sums, 9.0, Max).unwrap()];
    assert_same(&extremes, &[1.0, quiet], "their extremes");
    assert_same(&running_sum(e, &[f32::from_bits(0xffa0_0001)]), &[quiet], "one item");
}
