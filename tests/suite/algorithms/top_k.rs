//! `top_k`, against the start of std's stable sort.

use super::{guarded, measured, output, padded};
use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::{Row, rows};
use crate::support::Distribution::{self, *};
use crate::support::{
    Count, Form, Item, Key, MILLION, Mix, Order, Partition, Rule, capped, permuted,
};
use thrustle::{Executor, Segments, Sort, device_fn, field, lower_bound_segments, top_k};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite: floats, wide_keys, narrow_keys, records, comparator, uniform_segments, large);
    on_both!(suite: prefixes, positions_in_rows);
    on_both_for_each!(suite, Mix::ALL => listed_segments);
    #[cfg(feature = "half")]
    on_both!(suite: half_floats);
}

fn check<E: Executor, K: Item>(
    executor: &mut E,
    order: &Order<K>,
    partition: &Partition,
    keys: &[K],
    counts: &[usize],
) {
    let (sorted, ranges) = (order.apply(keys, partition), partition.ranges(keys.len()));
    let array = guarded(executor, keys);
    // Many segments with a long row each would take gigabytes.
    for &k in counts.iter().filter(|&&k| k * ranges.len() < 4 * MILLION) {
        let (mut expected_keys, mut expected_positions) = (Vec::new(), Vec::new());
        for range in &ranges {
            let first = &sorted[range.clone()][..k.min(range.len())];
            expected_keys.extend(padded::<E, K>(&permuted(keys, first), k));
            let first = Vec::from_iter(first.iter().map(|&position| u64::from(position)));
            expected_positions.extend(padded::<E, u64>(&first, k));
        }
        let slots = k * ranges.len();
        let (mut top, mut positions) = (output(executor, slots), output(executor, slots));
        partition.lend(executor, &mut |executor, segments| {
            let sort = segments.into_iter().fold(order.sort.clone(), Sort::segments);
            measured(executor, &mut |e| {
                top_k(e, &array.view(), &mut top.view_mut(), &mut positions.view_mut(), &sort, k)
            });
        });
        let what = format!("{k} of {}, {}, {partition}", keys.len(), order.name);
        positions.assert_holds(executor, &expected_positions, &what);
        top.assert_holds(executor, &expected_keys, &what);
    }
}

/// Lengths that take one block and several, and each `k` from none to more than all.
fn flat<K: Item>(executor: &mut impl Executor, order: &Order<K>, draw: impl Fn(usize) -> Vec<K>) {
    for len in [0, 1, 2, 777, 20_011, 150_001] {
        let counts = [0, 1, 50, 1024, len / 2, len + 1];
        check(
            executor,
            order,
            &Partition::Whole,
            &draw(len),
            &counts[..if len > 99_999 { 5 } else { 6 }],
        );
    }
}

fn drawn<K: Key>(executor: &mut impl Executor, order: Order<K>, distributions: &[Distribution]) {
    distributions.iter().for_each(|each| flat(executor, &order, |len| each.keys(len)));
}

fn floats(executor: &mut impl Executor) {
    drawn(executor, Order::<f32>::whole(Rule::DOWN), &[Normal, Extremes, AllEqual, Sorted]);
    drawn(executor, Order::<f32>::whole(Rule { descending: true, nans_last: true }), &[Uniform]);
}

#[cfg(feature = "half")]
fn half_floats(executor: &mut impl Executor) {
    drawn(executor, Order::<half::bf16>::whole(Rule::DOWN), &[Normal, Extremes]);
    drawn(executor, Order::<half::f16>::whole(Rule { nans_last: true, ..Rule::UP }), &[Uniform]);
}

fn wide_keys(executor: &mut impl Executor) {
    drawn(executor, Order::<u64>::ascending(), &[Tied, Narrow, OneHeavy]);
    drawn(executor, Order::<u64>::bits(Rule::DOWN, 37..50), &[Uniform]);
    drawn(executor, Order::<u64>::bits(Rule::UP, 3..3), &[Uniform]);
}

fn narrow_keys(executor: &mut impl Executor) {
    drawn(executor, Order::<i8>::ascending(), &[Uniform]);
    check(executor, &Order::<i16>::ascending(), &Partition::Uniform(300), &Tied.keys(9001), &[8]);
    // The greatest word is also what pads a short list.
    let in_rows = Partition::Uniform(70_000);
    check(executor, &Order::ascending(), &in_rows, &vec![u32::MAX; 140_100], &[1000]);
}

fn records(executor: &mut impl Executor) {
    let in_one_word = Order::by_fields("two fields")
        .then("val1", field!(Row, val1), Rule::DOWN, |row| row.val1)
        .then("val3", field!(Row, val3), Rule::UP, |row| row.val3);
    flat(executor, &in_one_word, rows);
    flat(executor, &by_three_ints(), rows);
}

fn comparator(executor: &mut impl Executor) {
    drawn(executor, by_remainder(1000), &[Uniform]);
    check(executor, &by_remainder(7), &Partition::Uniform(5000), &Uniform.keys(12_345), &[3]);
}

fn uniform_segments(executor: &mut impl Executor) {
    let (order, keys) = (Order::<f32>::whole(Rule::DOWN), Tied.keys(400_009));
    for length in [1, 100, 1024, 1025, 2049, 8193, 40_000, 128_256, usize::MAX] {
        check(executor, &order, &Partition::Uniform(length), &keys, &[1, 32, 50, 1536, 3000]);
    }
}

fn positions_in_rows<E: Executor>(executor: &mut E) {
    for (length, k) in [(1, 1), (100, 8), (1025, 50), (3000, 1536), (9001, 5000), (40_000, 50)] {
        let keys: Vec<u32> = Tied.keys(3 * length);
        let array = guarded(executor, &keys);
        let by_key = Sort::by_key(device_fn!(|key: &u32| *key));
        for (sort, mask) in
            [(Sort::ascending(), !0), (by_key, !0), (Sort::ascending().bits(0..0), 0)]
        {
            let sort_row = |row: &[u32]| {
                let mut positions = Vec::from_iter(0..length as u32);
                positions.sort_by_key(|&at| row[at as usize] & mask);
                positions
            };
            let (sort, expected) =
                (sort.rows(length), Vec::from_iter(keys.chunks(length).map(sort_row)));
            let mut all = output(executor, keys.len());
            sort.indices(executor, &array.view(), &mut all.view_mut()).unwrap();
            all.assert_holds(executor, &expected.concat(), &format!("rows of {length}"));

            let (mut top, mut first) = (output(executor, 3 * k), output(executor, 3 * k));
            top_k(executor, &array.view(), &mut top.view_mut(), &mut first.view_mut(), &sort, k)
                .unwrap();
            let expected = Vec::from_iter(expected.iter().flat_map(|row| row[..k].to_vec()));
            first.assert_holds(executor, &expected, &format!("{k} of rows of {length}"));

            let (keys, rows) = (&array.view(), Segments::uniform(length));
            let refusal =
                lower_bound_segments(executor, keys, keys, &mut all.view_mut(), rows, &sort);
            assert!(refusal.unwrap_err().to_string().contains("not `rows`"));
        }
    }
}

fn listed_segments(executor: &mut impl Executor, mix: Mix) {
    let (order, keys) = (Order::<u32>::ascending(), Tied.keys(capped(300_007)));
    for form in [Form::OffsetsI64, Form::RangesI32, Form::UncheckedU32] {
        check(executor, &order, &mix.partition(keys.len(), form), &keys, &[1, 9, 700]);
    }
}

fn prefixes(executor: &mut impl Executor) {
    for len in [1, 777, capped(150_001)] {
        let keys = Tied.keys(len);
        for count in Count::extremes(len).into_iter().chain([Count::Usize(len / 3)]) {
            for order in [Order::<u32>::ascending(), by_remainder(1000)] {
                check(executor, &order, &Partition::Prefix(count), &keys, &[1, 900]);
            }
        }
    }
}

fn large(executor: &mut impl Executor) {
    let order = Order::<f32>::whole(Rule::DOWN);
    check(executor, &order, &Partition::Whole, &Normal.keys(5 * MILLION), &[1024]);
}
