//! The set operations, against a rule on each key's copies.

use super::ordered::sorted;
use super::{guarded, lengths, measured, output, padded};
use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::rows;
use crate::support::Distribution::*;
use crate::support::{Item, Nans, Order, Partition, Rule, assert_same, numbered, permuted};
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite: repeated_keys, floats, records, comparator, sources_with_counts);
    on_both!(suite: unsorted_keys_stay_in_bounds, short_outputs_are_refused);
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}
use Operation::*;
const ALL: [Operation; 4] = [Union, Intersection, Difference, SymmetricDifference];

/// The positions that are kept, where the first input is the keys before `split`.
fn expected<K: Item>(operation: Operation, order: &Order<K>, keys: &[K], split: usize) -> Vec<u32> {
    let merged = order.apply(keys, &Partition::Whole);
    let is_same = |a: &u32, b: &u32| order.compare(&keys[*a as usize], &keys[*b as usize]).is_eq();
    let kept = |copies: &[u32]| {
        let (first, second) = copies.split_at(copies.partition_point(|&at| (at as usize) < split));
        let matches = first.len().min(second.len());
        match operation {
            Union => [first, &second[matches..]].concat(),
            Intersection => first[..matches].to_vec(),
            Difference => first[matches..].to_vec(),
            SymmetricDifference => [&first[matches..], &second[matches..]].concat(),
        }
    };
    merged.chunk_by(is_same).flat_map(kept).collect()
}

/// Returns the keys that are kept and their positions, from outputs of `room` items.
fn by_key<E: Executor, K: Item>(
    e: &mut E,
    operation: Operation,
    sort: &Sort<'_, K>,
    (keys, split): (&[K], usize),
    room: usize,
) -> (Vec<K>, Vec<u32>) {
    let positions = numbered::<u32>(keys.len());
    let [a, b] = <[_; 2]>::from(keys.split_at(split)).map(|part| guarded(e, part));
    let [x, y] = <[_; 2]>::from(positions.split_at(split)).map(|part| guarded(e, part));
    let (mut kept, mut places) = (output(e, room), output(e, room));
    let count = measured(e, &mut |e| {
        let (a, x, b, y) = (&a.view(), &x.view(), &b.view(), &y.view());
        let (kept, places) = (&mut kept.view_mut(), &mut places.view_mut());
        match operation {
            Union => set_union_by_key(e, a, x, b, y, kept, places, sort),
            Intersection => set_intersection_by_key(e, a, x, b, kept, places, sort),
            Difference => set_difference_by_key(e, a, x, b, y, kept, places, sort),
            SymmetricDifference => {
                set_symmetric_difference_by_key(e, a, x, b, y, kept, places, sort)
            }
        }
    });
    (kept.read(e, "keys")[..count].to_vec(), places.read(e, "values")[..count].to_vec())
}

fn of_keys<E: Executor, K: Item>(
    e: &mut E,
    operation: Operation,
    [a, b]: [&impl Source<E, Value = K>; 2],
    kept: &mut impl Sink<E, Value = K>,
    sort: &Sort<'_, K>,
) -> Result<usize> {
    match operation {
        Union => set_union(e, a, b, kept, sort),
        Intersection => set_intersection(e, a, b, kept, sort),
        Difference => set_difference(e, a, b, kept, sort),
        SymmetricDifference => set_symmetric_difference(e, a, b, kept, sort),
    }
}

fn check<E: Executor, K: Item>(e: &mut E, order: &Order<K>, draw: impl Fn(usize) -> Vec<K>) {
    for (len, thirds) in
        lengths().chain([5887, 5888, 11_774]).zip([1, 2, 1, 0, 3].into_iter().cycle())
    {
        let (keys, split) = (draw(len), len * thirds / 3);
        let keys = [sorted(order, &keys[..split]), sorted(order, &keys[split..])].concat();
        for operation in ALL {
            let what = format!("{operation:?} of {split} and {}, {}", len - split, order.name);
            let positions = expected(operation, order, &keys, split);
            let found = by_key(e, operation, &order.sort, (&keys, split), positions.len());
            assert_same(&found.1, &positions, &what);
            assert_same(&found.0, &permuted(&keys, &positions), &what);

            let [a, b] = <[_; 2]>::from(keys.split_at(split)).map(|part| guarded(e, part));
            let mut kept = output(e, len);
            let count =
                of_keys(e, operation, [&a.view(), &b.view()], &mut kept.view_mut(), &order.sort);
            assert_eq!(count.unwrap(), positions.len(), "{what}");
            kept.assert_holds(e, &padded::<E, K>(&found.0, len), &what);
        }
    }
}

fn repeated_keys(e: &mut impl Executor) {
    for distribution in [Tied, FewDistinct, AllEqual, OneHeavy] {
        check(e, &Order::<u32>::ascending(), |len| distribution.keys(len));
    }
}

fn floats(e: &mut impl Executor) {
    let rule = Rule { descending: true, nans: Nans::Last };
    check(e, &Order::<f64>::whole(rule), |len| Extremes.keys(len));
}

fn records(e: &mut impl Executor) {
    check(e, &by_three_ints(), rows);
}

fn comparator(e: &mut impl Executor) {
    check(e, &by_remainder(1000), |len| Uniform.keys(len));
}

fn sources_with_counts(e: &mut impl Executor) {
    let wide = device_fn!(|&(i, step): &(u64, u64)| [i * step; 6]);
    let order = Sort::by(device_fn!(|a: &[u64; 6], b: &[u64; 6]| a[5] < b[5]));
    for live in [0, 5000] {
        let count = e.upload(&[live]).unwrap();
        let multiples = |step| {
            let numbers = lazy::take(lazy::counting(0..9000), &count);
            lazy::map((numbers, lazy::constant(step, 9000)), &wide)
        };
        let mut common = output(e, 2000);
        let count =
            set_intersection(e, &multiples(2), &multiples(3), &mut common.view_mut(), &order);
        let expected = Vec::from_iter((0..2 * live).step_by(6).map(|number: u64| [number; 6]));
        assert_eq!(count.unwrap(), expected.len());
        common.assert_starts(e, expected, "multiples of 6");
    }
}

fn unsorted_keys_stay_in_bounds(e: &mut impl Executor) {
    let no_order = Sort::by(device_fn!(|a: &u32, b: &u32| (a ^ b) % 3 == 0));
    for (sort, distribution) in
        [(&Sort::ascending(), FewDistinct), (&Sort::ascending(), Reversed), (&no_order, Uniform)]
    {
        for (len, operation) in lengths().flat_map(|len| ALL.map(|each| (len, each))) {
            let keys = distribution.keys::<u32>(len);
            let (kept, positions) = by_key(e, operation, sort, (&keys, len / 2), len);
            assert_same(&kept, &permuted(&keys, &positions), "each key is with its value");
        }
    }
}

fn short_outputs_are_refused(e: &mut impl Executor) {
    let (a, b) = (e.upload(&[1u32, 2, 3, 4]).unwrap(), e.upload(&[3, 4, 5]).unwrap());
    let (mut kept, order) = (output(e, 1), Sort::ascending());
    for operation in ALL {
        let result = of_keys(e, operation, [&a, &b], &mut kept.view_mut(), &order);
        assert_refused!(result, LengthMismatch, "output");
        kept.assert_starts(e, [], "a refused call");
    }
    assert_eq!(set_union(e, &a, &b, &mut lazy::discard(), &order).unwrap(), 5);
}
