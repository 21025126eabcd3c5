//! The algorithms that find or compare items.

use super::ordered::sorted;
use super::{guarded, lengths, measured, output};
use crate::comparators::by_remainder;
use crate::harness::Suite;
use crate::support::Distribution::*;
use crate::support::{Item, Nans, Order, Rule, capped};
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite: by_predicates, by_orders, finding_stops_early, counts_end_the_input);
}

fn by_predicates(e: &mut impl Executor) {
    // The last length makes each of a GPU's blocks take several tiles.
    for len in lengths().chain([capped(5_000_011)]) {
        for first in [0, len / 2, len.saturating_sub(1), len] {
            let items =
                Vec::from_iter((0..len).map(|at| u32::from(at == first || at > first + 70)));
            let (array, found) = (guarded(e, &items), (first < len).then_some(first));
            let (is_one, is_zero) = (device_fn!(|n: &u32| *n == 1), device_fn!(|n: &u32| *n == 0));
            let array = &array.view();
            assert_eq!(measured(e, &mut |e| find_if(e, array, &is_one)), found);
            assert_eq!(find_if_not(e, array, &is_zero).unwrap(), found);
            assert_eq!(partition_point(e, array, &is_zero).unwrap(), first);
            assert_eq!(all_of(e, array, &is_zero).unwrap(), found.is_none());
            assert_eq!(any_of(e, array, &is_one).unwrap(), found.is_some());
            assert_eq!(none_of(e, array, &is_one).unwrap(), found.is_none());
        }
    }
}

fn by_orders(e: &mut impl Executor) {
    for len in lengths() {
        check(e, &Order::<u32>::ascending(), &Tied.keys(len), 7);
        let rule = Rule { descending: true, nans: Nans::Last };
        check(e, &Order::<f32>::whole(rule), &Extremes.keys(len), -f32::NAN);
        check(e, &by_remainder(1000), &Uniform.keys(len), 999);
    }
    let (short, order) = (e.upload(&[1u32]).unwrap(), Sort::ascending());
    assert_refused!(equal(e, &short, &lazy::counting(1..3), &order), LengthMismatch, "second");
}

fn check<K: Item>(e: &mut impl Executor, order: &Order<K>, keys: &[K], other: K) {
    let (len, sort, what) = (keys.len(), &order.sort, format!("{} of {}", order.name, keys.len()));
    let differ = |a: &K, b: &K| order.compare(a, b).is_ne();
    let mut changed = keys.to_vec();
    changed[len * 2 / 3..].fill(other);
    let (first, second) = (guarded(e, keys), guarded(e, &changed));
    let (first, second) = (&first.view(), &second.view());

    let expected = keys.iter().zip(&changed).position(|(a, b)| differ(a, b));
    assert_eq!(measured(e, &mut |e| mismatch(e, first, second, sort)), expected, "{what}");
    assert_eq!(equal(e, first, second, sort).unwrap(), expected.is_none(), "{what}");
    assert!(equal(e, first, first, sort).unwrap(), "{what}");
    for wanted in keys.last().copied().into_iter().chain([other]) {
        let expected = keys.iter().position(|key| !differ(key, &wanted));
        assert_eq!(find(e, first, sort, wanted).unwrap(), expected, "{what}");
    }
    let compare = |a: &usize, b: &usize| order.compare(&keys[*a], &keys[*b]);
    let expected = (0..len).min_by(compare).zip((0..len).rev().max_by(compare));
    assert_eq!(measured(e, &mut |e| minmax_element(e, first, sort)), expected, "{what}");

    let nearly = [&sorted(order, &keys[..len / 2]), &keys[len / 2..]].concat();
    let expected = (1..len).find(|&at| order.compare(&nearly[at], &nearly[at - 1]).is_lt());
    let array = guarded(e, &nearly);
    assert_eq!(is_sorted_until(e, &array.view(), sort).unwrap(), expected.unwrap_or(len), "{what}");

    let (haystack, array) = (&nearly[..len / 2], &array.view());
    let range_of = |needle| {
        let start = haystack.partition_point(|key| order.compare(key, needle).is_lt());
        (start as i64, haystack.partition_point(|key| order.compare(key, needle).is_le()) as i64)
    };
    let (starts, ends): (Vec<_>, Vec<_>) = keys.iter().map(range_of).unzip();
    let (mut lows, mut highs, mut flags) = (output(e, len), output(e, len), output(e, len));
    let haystack = &array.slice(..len / 2);
    measured(e, &mut |e| {
        equal_range(e, haystack, first, &mut lows.view_mut(), &mut highs.view_mut(), sort)
    });
    measured(e, &mut |e| binary_search(e, haystack, first, &mut flags.view_mut(), sort));
    lows.assert_holds(e, &starts, &what);
    highs.assert_holds(e, &ends, &what);
    let found = starts.iter().zip(&ends).map(|(start, end)| u8::from(start < end));
    flags.assert_holds(e, &Vec::from_iter(found), &what);
}

/// All of these would take hours.
fn finding_stops_early(e: &mut impl Executor) {
    let is_slowly_found = device_fn!(|&n: &u64| {
        let mut mixed = n;
        for _ in 0..n >> 20 {
            mixed = random(mixed, 1);
        }
        mixed == 1234
    });
    assert_eq!(find_if(e, &lazy::counting(0..1 << 36), &is_slowly_found).unwrap(), Some(1234));
}

fn counts_end_the_input(e: &mut impl Executor) {
    let (order, keys) = (Sort::ascending(), e.upload(&[1u32, 2, 3, 0, 9]).unwrap());
    for live in [0, 3] {
        let count = e.upload(&[live]).unwrap();
        let taken = &lazy::take(&keys, &count);
        assert_eq!(is_sorted_until(e, taken, &order).unwrap(), live);
        assert_eq!(partition_point(e, taken, &device_fn!(|key: &u32| *key > 0)).unwrap(), live);
        assert_eq!(mismatch(e, &lazy::counting(1..6), taken, &order).unwrap(), None);
        assert_eq!(minmax_element(e, taken, &order).unwrap(), (live > 0).then_some((0, 2)));
    }
}
