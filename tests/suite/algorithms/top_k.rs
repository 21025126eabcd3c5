//! `top_k`, against the start of std's stable sort.

use super::{guarded, measured, output, padded};
use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::{Row, rows};
use crate::support::Distribution::{self, *};
use crate::support::{
    Count, Form, Item, Key, MILLION, Mix, Nans, Order, Partition, Rule, capped, permuted,
};
use thrustle::{
    Executor, Host, Scratch, Segments, Slice, SliceMut, Sort, device_fn, field, scratch_bytes,
    top_k,
};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite: floats, wide_keys, narrow_keys, records, comparator, uniform_segments, large);
    on_both!(suite: prefixes, positions_in_rows, trends, long_among_short, no_strict_weak_order);
    on_both!(suite: many_rows::<f32>, many_rows::<i64>, many_rows::<u8>, a_large_k::<f32>, a_large_k::<u64>);
    on_both!(suite: scratch_serves_shorter_calls);
    on_both_for_each!(suite, Distribution::ALL => any_keys);
    on!(suite.host: scratch_follows_k, scratch_suits_any_pool);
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
    drawn(executor, Order::<f32>::whole(Rule { descending: true, nans: Nans::Last }), &[Uniform]);
}

#[cfg(feature = "half")]
fn half_floats(executor: &mut impl Executor) {
    drawn(executor, Order::<half::bf16>::whole(Rule::DOWN), &[Normal, Extremes]);
    drawn(executor, Order::<half::f16>::whole(Rule { nans: Nans::Last, ..Rule::UP }), &[Uniform]);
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
    for length in [1, 7, 16, 17, 100, 1024, 1025, 2049, 8193, 40_000, 128_256, usize::MAX] {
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

/// No groups, one level of them and two, each with rows that start anywhere in a group.
fn any_keys(executor: &mut impl Executor, keys: Distribution) {
    let order = Order::<f32>::whole(Rule { descending: true, nans: Nans::First });
    let rows = Partition::Uniform(capped(140_003) / 2);
    check(executor, &order, &rows, &keys.keys(capped(140_003)), &[1, 70, 600, 2048, 5000]);
    check(
        executor,
        &Order::<i64>::ascending(),
        &Partition::Uniform(5001),
        &keys.keys(12_000),
        &[9, 500],
    );
}

/// A GPU's blocks then find the minima of their own rows, and have as few threads as they can.
fn many_rows<K: Key>(executor: &mut impl Executor) {
    let (order, keys) = (Order::<K>::whole(Rule::DOWN), Tied.keys(capped(1_500_007)));
    for (length, counts) in [(61, [1, 61]), (513, [3, 20]), (1999, [64, 800]), (4099, [200, 1500])]
    {
        check(executor, &order, &Partition::Uniform(length), &keys, &counts);
    }
}

/// On both sides of what a GPU's block holds, and with two levels of groups.
fn a_large_k<K: Key>(executor: &mut impl Executor) {
    let (order, len) = (Order::<K>::ascending(), capped(1_100_003));
    for keys in [Tied, Reversed] {
        let keys = keys.keys(len);
        check(executor, &order, &Partition::Whole, &keys, &[700, 6144, 6145, 13_000]);
        check(executor, &order, &Partition::Uniform(len / 2 - 2), &keys, &[7000, 10_500, 13_000]);
        check(executor, &order, &Partition::Prefix(Count::Usize(len / 100)), &keys, &[13_000]);
    }
}

fn scratch_serves_shorter_calls<E: Executor>(executor: &mut E) {
    let keys = executor.zeros::<f32>(1 << 22).unwrap();
    let (mut top, mut at) =
        (executor.zeros(1 << 23).unwrap(), executor.zeros::<u32>(1 << 23).unwrap());
    let lengths = (0..22).flat_map(|power| [1 << power, (1 << power) + 1, 3 << power >> 1]);
    let lengths = std::collections::BTreeSet::from_iter(lengths);
    for (row, k) in [
        (None, 50),
        (None, 3000),
        (None, 9000),
        (Some(400), 300),
        (Some(9000), 64),
        (Some(1 << 20), 20_000),
    ] {
        let order = row.map(Segments::uniform).into_iter().fold(Sort::descending(), Sort::segments);
        let needs = Vec::from_iter(lengths.iter().map(|&len| {
            let call = |e: &mut E| {
                top_k(e, &keys.slice(..len), &mut top.slice_mut(..), &mut at, &order, k)
            };
            scratch_bytes(executor, call).unwrap()
        }));
        assert!(needs.is_sorted(), "shorter keys need more for {k} of {row:?}: {needs:?}");
    }
}

/// Keys that keep beating the best so far, in both directions.
fn trends(executor: &mut impl Executor) {
    let (len, noise) = (capped(300_007) as u32, Uniform.keys::<u32>(300_007));
    let shapes: [&dyn Fn(u32) -> u32; 5] = [
        &|at| at,
        &|at| at / 1000,
        &|at| at.min(len - at),
        &|at| at % 50_000 + noise[at as usize] % 4096,
        &|at| if noise[at as usize].is_multiple_of(10) { at } else { 0 },
    ];
    for shape in shapes {
        let keys = Vec::from_iter((0..len).map(shape));
        for rule in [Rule::UP, Rule::DOWN] {
            let counts = [10, 33, 200, 5000, keys.len() / 2];
            check(executor, &Order::whole(rule), &Partition::Whole, &keys, &counts);
        }
    }
}

/// Rows that several threads share, and a last one that they do not.
fn long_among_short(executor: &mut impl Executor) {
    let (rows, keys) = (Partition::Uniform(270_000), Uniform.keys::<i128>(300_007));
    check(executor, &Order::ascending(), &rows, &keys, &[3, 100, 2000, 29_000]);
}

/// Each winner is a different key, beside its own position.
fn no_strict_weak_order<E: Executor>(executor: &mut E) {
    let keys = Uniform.keys::<u32>(20_011);
    let array = executor.upload(&keys).unwrap();
    let always = Sort::by(device_fn!(|a: &u32, b: &u32| *a != *b));
    let symmetric = Sort::by(device_fn!(|a: &u32, b: &u32| (a ^ b) % 3 == 1));
    // Half of the keys precede any bound, so no sample is of use.
    let circular = Sort::by(device_fn!(|a: &u32, b: &u32| a.wrapping_sub(*b) < 1 << 31));
    for order in [always, symmetric, circular] {
        for k in [5, 50, 3000] {
            let (mut top, mut at) = (executor.zeros(k).unwrap(), executor.zeros::<u32>(k).unwrap());
            top_k(executor, &array, &mut top, &mut at, &order, k).unwrap();
            let (top, mut at) = (executor.download(&top).unwrap(), executor.download(&at).unwrap());
            assert_eq!(top, permuted(&keys, &at));
            at.sort();
            assert!(at.is_sorted_by(|a, b| a < b), "a key has won twice");
        }
    }
}

fn scratch_follows_k(host: &mut Host) {
    let keys = vec![0u32; 1 << 24];
    let mut bytes = |len: usize, k: usize| {
        let (mut top, mut at) = (vec![0; k], vec![0u32; k]);
        let order = Sort::ascending();
        scratch_bytes(host, |host| top_k(host, &keys[..len], &mut top, &mut at, &order, k)).unwrap()
    };
    for k in [1, 10, 17, 100, 1000, 100_000] {
        let needs = Vec::from_iter((0..=24).map(|power| bytes(1 << power, k)));
        assert!(needs.is_sorted(), "shorter keys need more for {k}: {needs:?}");
        // A heap for each of 64 threads, or else the sort of a few times `k` pairs.
        assert!(
            needs[24] < 16_384 + if k <= 1000 { 1200 * k } else { 64 * k },
            "{} bytes for {k}",
            needs[24]
        );
    }
}

fn scratch_suits_any_pool(host: &mut Host) {
    let keys = Tied.keys::<u32>(600_011);
    let sorted = Order::ascending().apply(&keys, &Partition::Whole);
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for k in [10, 300, 40_000] {
        let (mut top, mut at) = (vec![0; k], vec![0u32; k]);
        let mut call =
            |host: &mut Host| top_k(host, &keys, &mut top, &mut at, &Sort::ascending(), k);
        let bytes = pool(1).install(|| scratch_bytes(host, &mut call)).unwrap();
        host.replace_scratch(Scratch::fixed(vec![0xa5; bytes]));
        pool(7).install(|| call(host)).unwrap();
        assert_eq!(at, sorted[..k]);
    }
}
