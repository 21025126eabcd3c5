//! The algorithms that take a `Sort`, for each kind of order.

use super::{guarded, lengths, measured, output, padded};
use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::{Row, rows};
use crate::support::Distribution::{self, *};
use crate::support::{
    Form, Item, Key, MILLION, Mix, Nans, Order, Partition, Rule, assert_same, capped, numbered,
    permuted,
};
use thrustle::{
    Executor, Sort, Sum, device_fn, inclusive_scan_by_key, is_sorted, lower_bound, max_element,
    merge, merge_by_key, min_element, reduce_by_key, run_length_encode, unique, unique_by_key,
    upper_bound,
};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        words_32, words_64, floats, other_widths, fields, comparators, large, segments_are_sorted,
        unsorted_input_stays_in_bounds, searches_of_uneven_keys, a_needle_has_no_say_in_the_others,
    );
    #[cfg(feature = "half")]
    on_both!(suite: half_floats);
}

fn drawn<K: Key>(executor: &mut impl Executor, order: Order<K>, distribution: Distribution) {
    lengths().for_each(|len| check(executor, &order, &distribution.keys(len)));
}

fn words_32(executor: &mut impl Executor) {
    drawn(executor, Order::<u32>::ascending(), Tied);
    drawn(executor, Order::<u32>::whole(Rule::DOWN), TwoDistinct);
    drawn(executor, Order::<u32>::bits(Rule::UP, 9..17), Uniform);
}

fn words_64(executor: &mut impl Executor) {
    drawn(executor, Order::<i64>::ascending(), AroundZero);
    drawn(executor, Order::<i64>::whole(Rule::DOWN), Extremes);
}

fn floats(executor: &mut impl Executor) {
    drawn(executor, Order::<f32>::ascending(), Extremes);
    drawn(executor, Order::<f32>::whole(Rule { descending: true, nans: Nans::Last }), Uniform);
    drawn(executor, Order::<f64>::whole(Rule::DOWN), Extremes);
}

#[cfg(feature = "half")]
fn half_floats(executor: &mut impl Executor) {
    drawn(executor, Order::<half::f16>::ascending(), Extremes);
    drawn(
        executor,
        Order::<half::bf16>::whole(Rule { descending: true, nans: Nans::Last }),
        Uniform,
    );
}

fn other_widths(executor: &mut impl Executor) {
    drawn(executor, Order::<i8>::ascending(), Uniform);
    drawn(executor, Order::<u128>::whole(Rule::DOWN), OuterBits);
}

fn fields(executor: &mut impl Executor) {
    for order in [by_three_ints(), Order::by_fields("no fields")] {
        lengths().for_each(|len| check(executor, &order, &rows(len)));
    }
}

fn comparators(executor: &mut impl Executor) {
    drawn(executor, by_remainder(1000), Uniform);
    let sort = Sort::by(device_fn!(|a: &Row, b: &Row| a.val3 > b.val3));
    let order = Order::new("by -val3", sort, |row| Rule::DOWN.rank(row.val3));
    lengths().for_each(|len| check(executor, &order, &rows(len)));
}

/// Long enough to be interpolated. Sorted needles narrow the range that a block searches.
fn searches_of_uneven_keys(executor: &mut impl Executor) {
    for distribution in [Uniform, LogUniform, OneHeavy, Clustered, OneOutlier, Extremes] {
        let (order, keys) = (Order::<u64>::ascending(), distribution.keys(capped(300_007)));
        let (needles, keys) =
            (keys[..keys.len() / 5].to_vec(), sorted(&order, &keys[keys.len() / 10..]));
        for needles in [
            &needles[..],
            &sorted(&order, &needles),
            &sorted(&order, &needles[..5000.min(needles.len())]),
        ] {
            check_searches(executor, &order, &keys, needles);
        }
    }
}

fn a_needle_has_no_say_in_the_others(e: &mut impl Executor) {
    let (keys, needles) = (guarded(e, &[1.0, 2.0, 3.0]), guarded(e, &[f32::NAN, 2.5, 9.0]));
    let (order, mut found) = (Sort::by(device_fn!(|a: &f32, b: &f32| a < b)), output(e, 3));
    lower_bound(e, &keys.view(), &needles.view(), &mut found.view_mut(), &order).unwrap();
    found.assert_holds(e, &[0u32, 2, 3], "bounds");
}

fn large(executor: &mut impl Executor) {
    check(executor, &Order::<u32>::ascending(), &Tied.keys(capped(3 * MILLION)));
}

pub(super) fn sorted<K: Item>(order: &Order<K>, keys: &[K]) -> Vec<K> {
    permuted(keys, &order.apply(keys, &Partition::Whole))
}

fn check<K: Item>(executor: &mut impl Executor, order: &Order<K>, keys: &[K]) {
    let in_order = sorted(order, keys);
    for keys in [keys, &in_order] {
        check_answers(executor, order, keys);
        check_runs(executor, order, keys);
    }
    // Half of the needles are absent, unless keys repeat.
    check_searches(executor, order, &sorted(order, &keys[..keys.len() / 2]), keys);
    for split in [0, keys.len() / 3, keys.len()] {
        check_merges(
            executor,
            order,
            &sorted(order, &keys[..split]),
            &sorted(order, &keys[split..]),
        );
    }
}

fn check_answers<K: Item>(executor: &mut impl Executor, order: &Order<K>, keys: &[K]) {
    let (array, what) = (guarded(executor, keys), format!("{} of {}", order.name, keys.len()));
    let (array, sort) = (&array.view(), &order.sort);
    let compare = |a: &usize, b: &usize| order.compare(&keys[*a], &keys[*b]);
    let least = measured(executor, &mut |e| min_element(e, array, sort));
    assert_eq!(least, (0..keys.len()).min_by(compare), "{what}");
    let greatest = measured(executor, &mut |e| max_element(e, array, sort));
    assert_eq!(greatest, (0..keys.len()).rev().max_by(compare), "{what}");
    let expected = keys.is_sorted_by(|a, b| order.compare(a, b).is_le());
    assert_eq!(measured(executor, &mut |e| is_sorted(e, array, sort)), expected, "{what}");
}

fn check_runs<E: Executor, K: Item>(executor: &mut E, order: &Order<K>, keys: &[K]) {
    let (len, sort, what) = (keys.len(), &order.sort, |call| format!("{call}, {}", order.name));
    let positions = numbered::<u32>(len);
    let is_same = |a: &u32, b: &u32| order.compare(&keys[*a as usize], &keys[*b as usize]).is_eq();
    let runs = Vec::from_iter(positions.chunk_by(is_same));
    let starts = Vec::from_iter(runs.iter().map(|run| run[0]));
    let firsts = permuted(keys, &starts);
    let (array, values) = (guarded(executor, keys), guarded(executor, &positions));
    let (array, values) = (&array.view(), &values.view());

    let sums_of = |run: &[u32]| {
        Vec::from_iter(run.iter().scan(0u32, |sum, &value| {
            *sum = sum.wrapping_add(value);
            Some(*sum)
        }))
    };
    let mut totals = output(executor, len);
    measured(executor, &mut |e| {
        inclusive_scan_by_key(e, array, values, &mut totals.view_mut(), sort, Sum)
    });
    let expected = Vec::from_iter(runs.iter().flat_map(|run| sums_of(run)));
    totals.assert_holds(executor, &expected, &what("scan"));

    for room in [runs.len(), len] {
        let (mut heads, mut sums) = (output(executor, room), output(executor, room));
        let count = measured(executor, &mut |e| {
            reduce_by_key(e, array, values, &mut heads.view_mut(), &mut sums.view_mut(), sort, Sum)
        });
        assert_eq!(count, runs.len(), "{}", what("reduce_by_key"));
        heads.assert_holds(executor, &padded::<E, K>(&firsts, room), &what("reduce_by_key"));
        let expected = Vec::from_iter(runs.iter().map(|run| sums_of(run)[run.len() - 1]));
        sums.assert_holds(executor, &padded::<E, u32>(&expected, room), &what("reduce_by_key"));
    }

    macro_rules! encode_as {
        ($($length:ty),*) => {$(
            let mut heads = output(executor, runs.len());
            let mut lengths = output(executor, runs.len());
            let count = measured(executor, &mut |e| {
                run_length_encode(e, array, &mut heads.view_mut(), &mut lengths.view_mut(), sort)
            });
            assert_eq!(count, runs.len(), "{}", what("run_length_encode"));
            heads.assert_holds(executor, &firsts, &what("run_length_encode"));
            let expected = Vec::from_iter(runs.iter().map(|run| run.len() as $length));
            lengths.assert_holds(executor, &expected, &what("run_length_encode"));
        )*};
    }
    encode_as!(i32, u64);

    let kept = [&firsts, &keys[runs.len()..]].concat();
    let mut array = guarded(executor, keys);
    assert_eq!(measured(executor, &mut |e| unique(e, &mut array.view_mut(), sort)), runs.len());
    array.assert_holds(executor, &kept, &what("unique"));
    macro_rules! unique_with {
        ($($value:ty),*) => {$(
            let items = numbered::<$value>(len);
            let (mut array, mut values) = (guarded(executor, keys), guarded(executor, &items));
            let count = measured(executor, &mut |e| {
                unique_by_key(e, &mut array.view_mut(), &mut values.view_mut(), sort)
            });
            assert_eq!(count, runs.len(), "{}", what("unique_by_key"));
            array.assert_holds(executor, &kept, &what("unique_by_key"));
            let expected = [&permuted(&items, &starts), &items[count..]].concat();
            values.assert_holds(executor, &expected, &what("unique_by_key"));
        )*};
    }
    unique_with!(u32, u64, [u16; 3]);
}

fn check_searches<K: Item>(
    executor: &mut impl Executor,
    order: &Order<K>,
    keys: &[K],
    needles: &[K],
) {
    let needles = &needles[..needles.len().min(70_001)];
    let (sorted, sought) = (guarded(executor, keys), guarded(executor, needles));
    let (sorted, sought, sort) = (&sorted.view(), &sought.view(), &order.sort);
    let (mut lower, mut upper) = (output(executor, needles.len()), output(executor, needles.len()));
    measured(executor, &mut |e| lower_bound(e, sorted, sought, &mut lower.view_mut(), sort));
    measured(executor, &mut |e| upper_bound(e, sorted, sought, &mut upper.view_mut(), sort));
    let bounds = |needle| {
        let lower = keys.partition_point(|key| order.compare(key, needle).is_lt());
        (lower as u32, keys.partition_point(|key| order.compare(key, needle).is_le()) as i64)
    };
    let expected: (Vec<_>, Vec<_>) = needles.iter().map(bounds).unzip();
    lower.assert_holds(executor, &expected.0, &format!("lower_bound, {}", order.name));
    upper.assert_holds(executor, &expected.1, &format!("upper_bound, {}", order.name));
}

/// Returns the merged keys, and the position that came with each, in `first` and then `second`.
fn merge_with_positions<K: Item>(
    executor: &mut impl Executor,
    sort: &Sort<'_, K>,
    [first, second]: [&[K]; 2],
) -> (Vec<K>, Vec<u32>) {
    let items = numbered::<[u32; 3]>(first.len() + second.len());
    let [a, b] = [first, second].map(|keys| guarded(executor, keys));
    let [x, y] = <[_; 2]>::from(items.split_at(first.len())).map(|half| guarded(executor, half));
    let (mut keys, mut values) = (output(executor, items.len()), output(executor, items.len()));
    measured(executor, &mut |e| {
        let (keys, values) = (&mut keys.view_mut(), &mut values.view_mut());
        merge_by_key(e, &a.view(), &x.view(), &b.view(), &y.view(), keys, values, sort)
    });
    let values = values.read(executor, "merged values");
    let positions = Vec::from_iter(values.iter().map(|value| value[0]));
    assert_same(&values, &permuted(&items, &positions), "whole values");
    (keys.read(executor, "merged keys"), positions)
}

fn check_merges<K: Item>(
    executor: &mut impl Executor,
    order: &Order<K>,
    first: &[K],
    second: &[K],
) {
    let (both, what) = ([first, second].concat(), format!("merge, {}", order.name));
    let positions = order.apply(&both, &Partition::Whole);
    let expected = permuted(&both, &positions);
    let merged = merge_with_positions(executor, &order.sort, [first, second]);
    assert_same(&merged.0, &expected, &what);
    assert_same(&merged.1, &positions, &what);

    let [a, b] = [first, second].map(|keys| guarded(executor, keys));
    let mut keys = output(executor, both.len());
    measured(executor, &mut |e| merge(e, &a.view(), &b.view(), &mut keys.view_mut(), &order.sort));
    keys.assert_holds(executor, &expected, &what);
}

fn segments_are_sorted(executor: &mut impl Executor) {
    const LEN: usize = 150_001;
    let (order, keys) = (Order::<u32>::ascending(), Uniform.keys(LEN));
    let listed =
        Mix::ALL.iter().zip(Form::ALL.iter().cycle()).map(|(mix, &form)| mix.partition(LEN, form));
    for partition in listed.chain([Partition::Uniform(7), Partition::Whole]) {
        let mut keys = permuted(&keys, &order.apply(&keys, &partition));
        let longest = partition.ranges(LEN).into_iter().max_by_key(|range| range.len()).unwrap();
        for expected in [true, longest.len() < 2] {
            let array = executor.upload(&keys).unwrap();
            partition.lend(executor, &mut |executor, segments| {
                let sort = segments.into_iter().fold(order.sort.clone(), Sort::segments);
                assert_eq!(is_sorted(executor, &array, &sort).unwrap(), expected, "{partition}");
            });
            keys[longest.end.saturating_sub(2).max(longest.start)..longest.end].reverse();
        }
    }
}

fn unsorted_input_stays_in_bounds(executor: &mut impl Executor) {
    let no_order = Sort::by(device_fn!(|a: &u32, b: &u32| (a ^ b) % 3 == 0));
    for (sort, distribution) in
        [(&Sort::ascending(), Uniform), (&Sort::ascending(), Reversed), (&no_order, Uniform)]
    {
        for len in lengths() {
            let keys = distribution.keys::<u32>(len);
            let (merged, positions) =
                merge_with_positions(executor, sort, keys.split_at(len / 3).into());
            assert_same(&merged, &permuted(&keys, &positions), "each key is with its value");

            let (array, mut found) = (guarded(executor, &keys), output::<_, u32>(executor, len));
            lower_bound(executor, &array.view(), &array.view(), &mut found.view_mut(), sort)
                .unwrap();
            assert!(found.read(executor, "bounds").iter().all(|&at| at as usize <= len));
        }
    }
}
