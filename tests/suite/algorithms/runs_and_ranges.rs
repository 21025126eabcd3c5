//! Runs by head flags or predicates, and ranges that overlap.

use crate::harness::Suite;
use crate::support::{assert_same, capped, seeded};
use rand::prelude::*;
use std::sync::Arc;
use thrustle::{
    Executor, Index, Max, Runs, Scratch, Segments, Sort, Sum, device_fn, exclusive_scan_by_key,
    inclusive_scan_by_key, inclusive_scan_segments, lazy, reduce_by_key, reduce_segments,
    run_length_encode, scratch_bytes,
};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        runs_start_at_head_flags,
        a_predicate_sees_only_neighbours_in_order,
        a_rule_may_be_behind_a_pointer,
        ranges_may_overlap_and_come_in_any_order,
        bad_ranges_are_refused,
    );
}

fn runs_start_at_head_flags(e: &mut impl Executor) {
    let heads = e.upload(&[1u8, 0, 0, 1, 1, 0]).unwrap();
    let (values, mut totals) = (e.upload(&[1, 2, 3, 4, 5, 6]).unwrap(), e.zeros(6).unwrap());
    inclusive_scan_by_key(e, &heads, &values, &mut totals, &Runs::from_heads(), Sum).unwrap();
    assert_eq!(e.download(&totals).unwrap(), [1, 3, 6, 4, 5, 11]);
    let are_odd = lazy::map(&values, device_fn!(|x: &i32| x % 2 == 1));
    exclusive_scan_by_key(e, &are_odd, &values, &mut totals, &Runs::from_heads(), 9, Sum).unwrap();
    assert_eq!(e.download(&totals).unwrap(), [9, 10, 9, 12, 9, 14]);
}

fn a_predicate_sees_only_neighbours_in_order(e: &mut impl Executor) {
    let close = Runs::by(device_fn!(|before: &u32, time: &u32| {
        assert!(before < time && time - before < 10);
        time - before < 9
    }));
    let mut random = seeded("neighbours");
    for len in [0, 1, 2, 33, 5000, capped(300_007)] {
        let mut now = 0;
        let times = Vec::from_iter((0..len).map(|_| (now += random.random_range(1..10), now).1));
        let runs = Vec::from_iter(times.chunk_by(|before, time| time - before < 9));
        let keys = e.upload(&times).unwrap();
        let [mut firsts, mut lasts] = [(); 2].map(|()| e.zeros::<u32>(runs.len()).unwrap());
        let count = reduce_by_key(e, &keys, &keys, &mut firsts, &mut lasts, &close, Max).unwrap();
        assert_eq!(count, runs.len());
        assert!(e.download(&firsts).unwrap().iter().eq(runs.iter().map(|run| &run[0])));
        assert!(e.download(&lasts).unwrap().iter().eq(runs.iter().flat_map(|run| run.last())));

        let mut ranks = e.zeros::<u32>(len).unwrap();
        exclusive_scan_by_key(e, &keys, &lazy::constant(1, len), &mut ranks, &close, 0, Sum)
            .unwrap();
        let expected = Vec::from_iter(runs.iter().flat_map(|run| 0..run.len() as u32));
        assert_same(&e.download(&ranks).unwrap(), &expected, "ranks");
    }
}

fn a_rule_may_be_behind_a_pointer(e: &mut impl Executor) {
    let (keys, order) = (e.upload(b"aab").unwrap(), Arc::new(Sort::ascending()));
    let (mut firsts, mut lengths) = (e.zeros(3).unwrap(), e.zeros::<u32>(3).unwrap());
    assert_eq!(run_length_encode(e, &keys, &mut firsts, &mut lengths, &&order).unwrap(), 2);
}

fn ranges_may_overlap_and_come_in_any_order(e: &mut impl Executor) {
    fn check<I: Index + TryFrom<usize>>(
        e: &mut impl Executor,
        values: &[u64],
        ranges: &[[usize; 2]],
    ) {
        let bounds =
            |side: usize| Vec::from_iter(ranges.iter().flat_map(|it| I::try_from(it[side])));
        let [begins, ends] = [0, 1].map(|side| e.upload(&bounds(side)).unwrap());
        let (input, mut sums) = (e.upload(values).unwrap(), e.zeros::<u64>(ranges.len()).unwrap());
        let mut sum = |e: &mut _| {
            let segments = Segments::from_any_ranges(e, &begins, &ends)?;
            reduce_segments(e, &input, &mut sums, segments, 7, Sum)
        };
        let bytes = scratch_bytes(e, &mut sum).unwrap();
        let exact = Scratch::fixed(e.zeros(bytes).unwrap());
        let own = e.replace_scratch(exact);
        sum(e).unwrap();
        e.replace_scratch(own);
        let expected =
            ranges.iter().map(|&[begin, end]| 7 + values[begin..end].iter().sum::<u64>());
        assert_same(&e.download(&sums).unwrap(), &Vec::from_iter(expected), "sums");
    }
    let (mut random, len) = (seeded("ranges"), capped(50_000));
    let values = Vec::from_iter((0..len).map(|_| random.random_range(0..1 << 40)));
    let windows = Vec::from_iter((0..len - 20).map(|begin| [begin, begin + 20]));
    let scattered = Vec::from_iter((0..3000).map(|number| {
        let longest = [0, 0, 3, 300][number % 4] + if number % 1000 == 5 { len } else { 0 };
        let begin = random.random_range(0..=len);
        [begin, len.min(begin + random.random_range(0..=longest))]
    }));
    check::<u32>(e, &values, &windows);
    check::<i32>(e, &values, &scattered);
    check::<i64>(e, &values, &[[0, 256], [9, 9], [128, 256], [len, len]]);
    check::<usize>(e, &values, &[[5, 5]]);
    check::<u32>(e, &[], &[]);
}

fn bad_ranges_are_refused(e: &mut impl Executor) {
    let (values, mut sums) = (e.upload(&[1u32, 2, 3]).unwrap(), e.zeros::<u32>(3).unwrap());
    for bad in [[2, 1], [-1, 1], [-2, -1]] {
        let [begins, ends] = bad.map(|bound| e.upload(&[0, bound]).unwrap());
        assert_refused!(Segments::from_any_ranges(e, &begins, &ends), InvalidArgument, "segment 1");
    }
    let [begins, ends] = [[1, 0], [4, 2]].map(|bounds| e.upload(&bounds).unwrap());
    let past = Segments::from_any_ranges(e, &begins, &ends).unwrap();
    assert_refused!(
        reduce_segments(e, &values, &mut sums, past, 0, Sum),
        InvalidArgument,
        "end at 4"
    );
    let (count, inside) =
        (e.upload(&[2u32]).unwrap(), Segments::from_any_ranges(e, &begins, &begins).unwrap());
    let taken = lazy::take(&values, &count);
    assert_refused!(
        reduce_segments(e, &taken, &mut sums, inside, 0, Sum),
        InvalidArgument,
        "`take`"
    );
    let advice = "only `reduce_segments`";
    assert_refused!(
        inclusive_scan_segments(e, &values, &mut sums, past, Sum),
        InvalidArgument,
        advice
    );
    assert_refused!(Sort::ascending().segments(past).keys(e, &mut sums), InvalidArgument, advice);
    assert_eq!(e.download(&sums).unwrap(), [0; 3]);
}
