//! Removing, partitioning, scattering and shuffling items, and the transforms with a name of their own.

use super::{guarded, lengths, measured, output, padded};
use crate::harness::Suite;
use crate::support::Distribution::*;
use crate::support::{Item, assert_same, numbered, permuted};
use std::collections::HashMap;
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        removals_and_partitions::<1>, removals_and_partitions::<11>, copies_of_unique_keys,
        named_transforms, scatters_by_a_stencil, shuffles::<u32>, shuffles::<[u32; 20]>,
        a_count_ends_a_shuffle,
    );
    on!(suite.host: each_order_is_as_likely, neighbours_are_scattered);
}

fn removals_and_partitions<const WORDS: usize>(e: &mut impl Executor) {
    for len in lengths() {
        let items = Vec::from_iter(Uniform.keys::<u32>(len).into_iter().map(|key| [key; WORDS]));
        let is_picked = device_fn!(|item: &[u32; WORDS]| item[0] % 3 == 0);
        let (picked, others): (Vec<_>, Vec<_>) = items.iter().partition(|item| item[0] % 3 == 0);
        let mut array = guarded(e, &items);
        for rooms in [[picked.len(), others.len()], [len; 2]] {
            let [mut passed, mut failed] = rooms.map(|room| output(e, room));
            let count = measured(e, &mut |e| {
                partition_copy(
                    e,
                    &array.view(),
                    &mut passed.view_mut(),
                    &mut failed.view_mut(),
                    &is_picked,
                )
            });
            assert_eq!(count, picked.len());
            passed.assert_starts(e, picked.iter().copied(), "those that pass");
            failed.assert_starts(e, others.iter().copied(), "those that fail");
        }
        if let Some(room) = others.len().checked_sub(1) {
            let (mut passed, mut failed) = (output(e, len), output(e, room));
            let result = partition_copy(
                e,
                &array.view(),
                &mut passed.view_mut(),
                &mut failed.view_mut(),
                &is_picked,
            );
            assert_refused!(result, LengthMismatch, "failed");
            passed.assert_starts(e, [], "a refused call");
        }
        assert_eq!(
            measured(e, &mut |e| remove_if(e, &mut array.view_mut(), &is_picked)),
            others.len()
        );
        array.assert_holds(e, &[&others, &items[others.len()..]].concat(), "remove_if");
    }
}

fn copies_of_unique_keys<E: Executor>(e: &mut E) {
    for len in lengths() {
        let (keys, order) = (Extremes.keys::<f32>(len), Sort::ascending().nans_last());
        let is_same = |a: f32, b: f32| a == b || a.is_nan() && b.is_nan();
        let starts = (0..len).filter(|&at| at == 0 || !is_same(keys[at - 1], keys[at]));
        let starts = Vec::from_iter(starts.map(|at| at as u32));
        let (array, mut firsts, mut places) =
            (guarded(e, &keys), output(e, len), output(e, starts.len()));
        assert_eq!(unique_count(e, &array.view(), &order).unwrap(), starts.len());
        let count =
            measured(e, &mut |e| unique_copy(e, &array.view(), &mut firsts.view_mut(), &order));
        firsts.assert_holds(
            e,
            &padded::<E, _>(&permuted(&keys, &starts[..count]), len),
            "unique_copy",
        );
        let (positions, places_view) = (&lazy::counting(0..len as u32), &mut places.view_mut());
        let count = unique_by_key_copy(
            e,
            &array.view(),
            positions,
            &mut lazy::discard(),
            places_view,
            &order,
        );
        assert_eq!(count.unwrap(), starts.len());
        assert_same(&e.download(places_view).unwrap(), &starts, "unique_by_key_copy");
    }
}

fn named_transforms(e: &mut impl Executor) {
    for len in lengths() {
        let items = Uniform.keys::<u32>(len);
        let (array, mut results) = (guarded(e, &items), output(e, len + 1));
        let minus = device_fn!(|item: &u32, before: &u32| item - 2 * before);
        measured(e, &mut |e| {
            adjacent_difference(e, &array.view(), &mut results.view_mut(), &minus)
        });
        let steps = items.windows(2).map(|pair| pair[1].wrapping_sub(pair[0].wrapping_mul(2)));
        results.assert_starts(e, items.first().copied().into_iter().chain(steps), "differences");

        tabulate(e, &mut results.view_mut(), &device_fn!(|i: &i32| (i * 3) as u32)).unwrap();
        results.assert_starts(e, (0..=len as u32).map(|i| i * 3), "tabulate");
        let dot =
            items.iter().zip(1..).map(|(item, i)| item.wrapping_mul(i)).fold(5, u32::wrapping_add);
        assert_eq!(
            inner_product(e, &array.view(), &lazy::counting(1..len as u32 + 1), 5).unwrap(),
            dot
        );
        let (widen, total) =
            (device_fn!(|n: &u32| *n as u64), items.iter().map(|&n| n as u64).sum());
        assert_eq!(transform_reduce(e, &array.view(), &widen, 0, Sum).unwrap(), total);

        let (mut flags, is_odd) = (output(e, len), device_fn!(|n: &u32| n % 2 == 1));
        transform(e, &array.view(), &mut lazy::bools(flags.view_mut()), &is_odd).unwrap();
        flags.assert_starts(e, items.iter().map(|n| (n % 2) as u8), "bools");
    }
}

fn scatters_by_a_stencil<E: Executor>(e: &mut E) {
    let is_used = device_fn!(|stencil: &u8| *stencil == 1);
    for len in lengths() {
        let (items, stencil) =
            (numbered::<u64>(len), Vec::from_iter((0..len).map(|at| (at % 3) as u8)));
        let index =
            |at: usize| if at % 3 == 1 { (len - 1 - at) as i32 } else { [-1, 0, 0][at % 3] };
        let (source, stencil) = (guarded(e, &items), guarded(e, &stencil));
        let (indices, mut placed) =
            (guarded(e, &Vec::from_iter((0..len).map(index))), output(e, len));
        let (source, indices, stencil) = (&source.view(), &indices.view(), &stencil.view());
        let mut expected = padded::<E, u64>(&[], len);
        if len > 0 {
            let all = device_fn!(|_: &u8| true);
            let result = scatter_if(e, source, indices, stencil, &mut placed.view_mut(), &all);
            assert_refused!(result, IndexOutOfRange, "-1");
            placed.assert_holds(e, &expected, "a refused call");
        }
        measured(e, &mut |e| {
            scatter_if(e, source, indices, stencil, &mut placed.view_mut(), &is_used)
        });
        (1..len).step_by(3).for_each(|at| expected[len - 1 - at] = items[at]);
        placed.assert_holds(e, &expected, "scatter_if");
    }
}

fn order_on_host(len: usize, seed: u64) -> Vec<u32> {
    let mut order = numbered(len);
    shuffle(&mut Host::new(), &mut order, seed).unwrap();
    order
}

fn shuffles<T: Item>(e: &mut impl Executor) {
    for (len, seed) in lengths().zip(0..) {
        let (items, order) = (numbered::<T>(len), order_on_host(len, seed));
        let mut positions = order.clone();
        positions.sort();
        assert_eq!(positions, numbered::<u32>(len));
        let (mut array, mut copy) = (guarded(e, &items), output(e, len));
        measured(e, &mut |e| shuffle_copy(e, &array.view(), &mut copy.view_mut(), seed));
        measured(e, &mut |e| shuffle(e, &mut array.view_mut(), seed));
        [array, copy]
            .iter()
            .for_each(|it| it.assert_holds(e, &permuted(&items, &order), "a shuffle"));
    }
}

fn a_count_ends_a_shuffle(e: &mut impl Executor) {
    for live in [0, 1000] {
        let (count, mut order) = (e.upload(&[live]).unwrap(), output(e, 5000));
        let numbers = lazy::take(lazy::counting(0..5000u32), &count);
        shuffle_copy(e, &numbers, &mut order.view_mut(), 3).unwrap();
        order.assert_starts(e, order_on_host(live, 3), "a shuffle");
    }
}

/// Asserts that each of `kinds` outcomes is as likely, by Pearson's test at five deviations.
#[track_caller]
fn assert_even<T: Eq + std::hash::Hash>(outcomes: impl Iterator<Item = T>, kinds: usize) {
    let mut counts = HashMap::new();
    outcomes.for_each(|outcome| *counts.entry(outcome).or_insert(0.0) += 1.0);
    assert_eq!(counts.len(), kinds);
    let (mean, freedom) = (counts.values().sum::<f64>() / kinds as f64, kinds as f64 - 1.0);
    let chi_squared: f64 = counts.values().map(|count| (count - mean).powi(2) / mean).sum();
    assert!(chi_squared < freedom + 5.0 * (2.0 * freedom).sqrt(), "{chi_squared} for {kinds}");
}

fn each_order_is_as_likely(_: &mut Host) {
    assert_even((0..12_000).map(|seed| order_on_host(5, seed)), 120);
    // Where the positions fill the grid, so that none is tried again.
    let is_odd = |order: Vec<u32>| {
        (0..256)
            .flat_map(|at| (0..at).map(move |before| (before, at)))
            .filter(|&(a, b)| order[a] > order[b])
            .count()
            % 2
    };
    assert_even((0..400).map(|seed| is_odd(order_on_host(256, seed))), 2);
}

fn neighbours_are_scattered(_: &mut Host) {
    let order = order_on_host(1_000_000, 1);
    for distance in [1, 1024] {
        let pairs = || order.iter().zip(&order[distance..]);
        assert_even(pairs().map(|(a, b)| (a % 32, b % 32)), 1024);
        assert_even(pairs().map(|(a, b)| (a / 31_250, b / 31_250)), 1024);
    }
}
