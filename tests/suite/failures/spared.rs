//! No false alarms: what a call does not use cannot make it fail.

use super::{BAD, unless_bad, with_bad_items};
use crate::harness::Suite;
use crate::support::{assert_same, capped, each_capped, seeded};
use rand::Rng;
use std::ops::Range;
use thrustle::{
    DeviceFn, Executor, Segments, Sort, Sum, all_of, device_fn, exclusive_scan,
    exclusive_scan_by_key, exclusive_scan_segments, find_if, inclusive_scan,
    inclusive_scan_segments, is_sorted, is_sorted_until, lazy, lower_bound, merge, min_element,
    mismatch, reduce, reduce_by_key, reduce_segments, scatter_if, set_union, top_k, unique_count,
};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        an_operator_gets_only_neighbours, an_operator_gets_only_neighbours_in_a_segment,
        an_order_gets_no_key_from_a_gap, a_comparator_gets_no_padding,
        items_past_the_answer_do_not_count, items_that_scatter_if_leaves_out_do_not_count,
    );
}

/// The start and the end of a range of positions.
type Stretch = [u32; 2];

/// An initial value, which may stand before any stretch.
const OPEN: Stretch = [BAD; 2];

fn joined() -> DeviceFn<impl Fn(&Stretch, &Stretch) -> Stretch + Send + Sync> {
    device_fn!(|a: &Stretch, b: &Stretch| {
        assert!(a[0] == BAD || a[1] == b[0], "they are no neighbours");
        [a[0], b[1]]
    })
}

fn stretches(positions: Range<usize>) -> Vec<Stretch> {
    positions.map(|at| [at as u32, at as u32 + 1]).collect()
}

fn lengths() -> Vec<usize> {
    each_capped([1, 2, 31, 257, 512, 4095, 4096, 4097, 200_003])
}

fn an_operator_gets_only_neighbours(e: &mut impl Executor) {
    let join = &joined();
    for len in lengths() {
        let (items, end) = (e.upload(&stretches(0..len)).unwrap(), len as u32);
        let (mut totals, mut sums) = (e.zeros(len).unwrap(), e.zeros::<f32>(len).unwrap());
        assert_eq!(reduce(e, &items, [0, 0], join).unwrap(), [0, end]);

        inclusive_scan(e, &items, &mut totals, join).unwrap();
        assert!(e.download(&totals).unwrap().into_iter().eq((1..=end).map(|end| [0, end])));
        // Beside a sum of floats, a scan takes another path.
        let pairs = (lazy::constant(1f32, len), &items);
        exclusive_scan(e, &pairs, &mut (&mut sums, &mut totals), (0.0, [0, 0]), (Sum, join))
            .unwrap();
        assert!(e.download(&totals).unwrap().into_iter().eq((0..end).map(|end| [0, end])));

        // Stretches of different runs are not neighbours.
        let runs = Vec::from_iter((0..end).map(|at| (at / 3).isqrt()));
        let apart = (0..end).zip(&runs).map(|(at, run)| [at + run, at + run + 1]);
        let (items, keys) = (e.upload(&Vec::from_iter(apart)).unwrap(), e.upload(&runs).unwrap());
        let order = Sort::ascending();
        exclusive_scan_by_key(e, &keys, &items, &mut totals, &order, OPEN, join).unwrap();
        let count =
            reduce_by_key(e, &keys, &items, &mut lazy::discard(), &mut totals, &order, join);
        let last = runs[len - 1];
        assert_eq!(count.unwrap(), last as usize + 1);
        assert_eq!(
            e.download(&totals).unwrap()[last as usize],
            [3 * last * last + last, end + last]
        );
    }
}

/// Some are empty, some meet, and some span tiles.
fn ranges_with_gaps(len: usize) -> Vec<Range<usize>> {
    let (mut random, mut end) = (seeded(len), 0);
    let mut size = || {
        let longest = [1, 4, 40, 400, 12_000][random.random_range(0..5)].min(len / 3 + 2);
        random.random_range(0..longest)
    };
    let next = || {
        let begin = end + size();
        end = begin + size();
        (end <= len).then_some(begin..end)
    };
    std::iter::from_fn(next).collect()
}

fn bounds<E: Executor>(e: &mut E, ranges: &[Range<usize>]) -> [E::Vec<usize>; 2] {
    let (begins, ends): (Vec<_>, Vec<_>) = ranges.iter().map(|it| (it.start, it.end)).unzip();
    [begins, ends].map(|offsets| e.upload(&offsets).unwrap())
}

fn an_operator_gets_only_neighbours_in_a_segment(e: &mut impl Executor) {
    let join = &joined();
    for len in lengths() {
        let (listed, count) = (ranges_with_gaps(len), e.upload(&[len / 2]).unwrap());
        let uniform = (0..len).step_by(5000).map(|begin| begin..len.min(begin + 5000));
        let [begins, ends] = bounds(e, &listed);
        for (segments, ranges) in [
            (Segments::from_ranges(e, &begins, &ends).unwrap(), listed),
            (Segments::uniform(5000), uniform.collect()),
            (Segments::prefix(&count), Vec::from_iter(Some(0..len / 2))),
        ] {
            // Each segment counts from 0, and nothing follows what is in a gap.
            let mut items = vec![[7, BAD - 1]; len];
            ranges.iter().for_each(|it| items[it.clone()].copy_from_slice(&stretches(0..it.len())));
            let (items, mut totals) = (e.upload(&items).unwrap(), e.zeros(len + 9).unwrap());
            exclusive_scan_segments(e, &items, &mut totals, segments, [0, 0], join).unwrap();
            inclusive_scan_segments(e, &items, &mut totals, segments, join).unwrap();
            let mut totals = e.zeros(ranges.len()).unwrap();
            reduce_segments(e, &items, &mut totals, segments, [0, 0], join).unwrap();
            let expected = Vec::from_iter(ranges.iter().map(|range| [0, range.len() as u32]));
            assert_same(&e.download(&totals).unwrap(), &expected, "totals");
        }
    }
}

fn an_order_gets_no_key_from_a_gap(e: &mut impl Executor) {
    let len = capped(70_001);
    // Keys fall within a segment, and their top bits number it.
    let in_one_segment = Sort::by(device_fn!(|a: &u32, b: &u32| {
        assert!(*a != BAD && a >> 20 == b >> 20);
        a < b
    }));
    let (listed, count) = (ranges_with_gaps(len), e.upload(&[len / 2]).unwrap());
    let ([begins, ends], offsets) = (bounds(e, &listed), e.upload(&[5, 99, len - 7]).unwrap());
    for (segments, ranges) in [
        (Segments::from_ranges(e, &begins, &ends).unwrap(), listed),
        (Segments::from_offsets(e, &offsets).unwrap(), vec![5..99, 99..len - 7]),
        (Segments::prefix(&count), Vec::from_iter(Some(0..len / 2))),
    ] {
        let mut input = vec![BAD; len];
        for (number, range) in (0..).zip(&ranges) {
            range.clone().for_each(|at| input[at] = number << 20 | (len - at) as u32);
        }
        let mut sorted = input.clone();
        ranges.iter().for_each(|range| sorted[range.clone()].sort());
        for order in [in_one_segment.clone(), Sort::by_key(unless_bad())] {
            let (order, mut keys) = (order.segments(segments), e.upload(&input).unwrap());
            let [mut best, mut positions] = [(); 2].map(|()| e.zeros::<u32>(len).unwrap());
            order.indices(e, &lazy::map(&keys, unless_bad()), &mut positions).unwrap();
            top_k(e, &keys, &mut best, &mut positions, &order, 2).unwrap();
            order.keys(e, &mut keys).unwrap();
            assert_same(&e.download(&keys).unwrap(), &sorted, "keys");
            assert!(is_sorted(e, &lazy::map(&keys, unless_bad()), &order).unwrap());
        }
    }
}

fn a_comparator_gets_no_padding(e: &mut impl Executor) {
    // Neither zeros nor anything that memory held before ends in this byte.
    let order = Sort::by(device_fn!(|a: &u32, b: &u32| {
        assert!(a % 256 == 77 && b % 256 == 77);
        a < b
    }));
    for len in lengths() {
        let input = Vec::from_iter((0..len as u32).rev().map(|at| at << 8 | 77));
        let (mut keys, mut output) = (e.upload(&input).unwrap(), e.zeros::<u32>(2 * len).unwrap());
        assert_eq!(min_element(e, &keys, &order).unwrap(), Some(len - 1));
        order.keys(e, &mut keys).unwrap();
        assert_eq!(unique_count(e, &keys, &order).unwrap(), len);
        merge(e, &keys, &keys, &mut output, &order).unwrap();
        assert_eq!(set_union(e, &keys, &keys, &mut output, &order).unwrap(), len);
        lower_bound(e, &keys, &keys, &mut output, &order).unwrap();
    }
}

fn items_past_the_answer_do_not_count(e: &mut impl Executor) {
    let (len, order) = (capped(300_007), Sort::ascending());
    for bad in [1, 40, len / 2, len - 1] {
        let items = e.upload(&with_bad_items(len, [bad, len - 1])).unwrap();
        let items = lazy::map(&items, unless_bad());
        // The item at a position is one more than that.
        for answer in [0, bad - 1, bad, bad + 1] {
            let wanted = answer as u32 + 1;
            let others = device_fn!(|item: &u32| if *item == wanted { 0 } else { *item });
            let others = lazy::map(lazy::counting(1..len as u32 + 1), others);
            let outcomes = [
                find_if(e, &items, &device_fn!(|item: &u32| *item == wanted)),
                mismatch(e, &items, &others, &order),
                all_of(e, &items, &device_fn!(|item: &u32| *item != wanted)).map(|_| Some(answer)),
            ];
            for outcome in outcomes {
                match answer < bad {
                    true => assert_eq!(outcome.unwrap(), Some(answer)),
                    false => assert_refused!(outcome, Failed, "a bad item"),
                }
            }
        }
    }
    let items = e.upload(&[1, 3, 2, BAD]).unwrap();
    assert_eq!(is_sorted_until(e, &items, &Sort::by_key(unless_bad())).unwrap(), 2);
}

fn items_that_scatter_if_leaves_out_do_not_count(e: &mut impl Executor) {
    let len = capped(100_003);
    let input = with_bad_items(len, (0..len).step_by(3));
    let (items, mut placed) = (e.upload(&input).unwrap(), e.zeros(len + 1).unwrap());
    let checked = lazy::map(&items, unless_bad());
    let is_good = device_fn!(|item: &u32| *item != BAD);
    scatter_if(e, &checked, &checked, &items, &mut placed, &is_good).unwrap();
    let expected = [BAD].iter().chain(&input).map(|&item| if item == BAD { 0 } else { item });
    assert_same(&e.download(&placed).unwrap(), &Vec::from_iter(expected), "the destination");
}
