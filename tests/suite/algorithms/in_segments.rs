//! Scans and searches within segments.

use super::{guarded, measured, output, padded};
use crate::harness::Suite;
use crate::support::Distribution::*;
use crate::support::{Count, Form, Mix, Order, Partition, assert_same, capped, permuted};
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite: scans, scans_round_as_by_key, searches, searches_in_rows);
    on_both!(suite: mismatched_segments_are_refused);
}

fn partitions(len: usize) -> impl Iterator<Item = Partition> {
    let listed = Mix::ALL.into_iter().zip(Form::ALL.into_iter().cycle());
    let among_empties = [vec![0..9, 9..40], vec![50..50; 5000], vec![50..51, 51..len - 1]].concat();
    (listed.map(move |(mix, form)| mix.partition(len, form)))
        .chain([1, 3, 32, 1000, 8192, usize::MAX].map(Partition::Uniform))
        .chain([Count::I32(-1), Count::U64(len as u64 / 2)].map(Partition::Prefix))
        .chain([among_empties, vec![]].map(|ranges| Partition::Listed(ranges, Form::RangesI32)))
}

fn scans<E: Executor>(e: &mut E) {
    let len = capped(200_003);
    let items = Uniform.keys::<u64>(len);
    let (array, then) = (guarded(e, &items), device_fn!(|a: &u64, b: &u64| a & 0xff00 | b & 0xff));
    for partition in partitions(len) {
        let mut expected = [(); 2].map(|()| padded::<E, u64>(&[], len));
        for range in partition.ranges(len) {
            let (mut sum, mut last) = (0u64, 0x7777);
            for at in range {
                sum = sum.wrapping_add(items[at]);
                (expected[0][at], expected[1][at], last) = (sum, last, 0x7700 | items[at] & 0xff);
            }
        }
        let (mut sums, mut lasts) = (output(e, len), output(e, len));
        partition.lend(e, &mut |e, segments| {
            let (input, segments) = (&array.view(), segments.unwrap());
            measured(e, &mut |e| {
                inclusive_scan_segments(e, input, &mut sums.view_mut(), segments, Sum)
            });
            measured(e, &mut |e| {
                exclusive_scan_segments(e, input, &mut lasts.view_mut(), segments, 0x7777, &then)
            });
        });
        sums.assert_holds(e, &expected[0], &format!("inclusive, {partition}"));
        lasts.assert_holds(e, &expected[1], &format!("exclusive, {partition}"));
    }
}

fn scans_round_as_by_key(e: &mut impl Executor) {
    let len = capped(200_003);
    let (items, order) = (Normal.keys::<f32>(len), Sort::ascending());
    let (array, mut sums, mut expected) = (guarded(e, &items), output(e, len), vec![0.0; len]);
    for length in [7, 1000, 90_001] {
        let rows = Vec::from_iter((0..len).map(|at| at / length));
        inclusive_scan_by_key(&mut Host::new(), &rows, &items, &mut expected, &order, Sum).unwrap();
        let segments = Segments::uniform(length);
        inclusive_scan_segments(e, &array.view(), &mut sums.view_mut(), segments, Sum).unwrap();
        sums.assert_holds(e, &expected, "float sums");
    }
}

fn searches<E: Executor>(e: &mut E) {
    let (len, order) = (capped(100_003), Order::<u32>::ascending());
    let keys = Tied.keys(len);
    for partition in partitions(len) {
        let (sorted, ranges) =
            (permuted(&keys, &order.apply(&keys, &partition)), partition.ranges(len));
        // Each segment has up to two needles, and then a gap of one.
        let of_needles = Vec::from_iter((0..ranges.len()).map(|at| 3 * at..3 * at + (at + 2) % 3));
        let needles = Vec::from_iter(
            (0..3 * ranges.len())
                .map(|at| keys[ranges[at / 3].start.min(len - 1)] ^ (at % 2) as u32),
        );
        let mut expected = [(); 2].map(|()| padded::<E, u32>(&[], needles.len()));
        for (range, at) in ranges
            .iter()
            .zip(&of_needles)
            .flat_map(|(range, own)| own.clone().map(move |at| (range, at)))
        {
            let keys = &sorted[range.clone()];
            expected[0][at] = (range.start + keys.partition_point(|&key| key < needles[at])) as u32;
            expected[1][at] =
                (range.start + keys.partition_point(|&key| key <= needles[at])) as u32;
        }
        let [mut lower, mut upper] = [(); 2].map(|()| output(e, needles.len()));
        let (sorted, needles) = (guarded(e, &sorted), guarded(e, &needles));
        partition.lend(e, &mut |e, of_keys| {
            Partition::Listed(of_needles.clone(), Form::RangesU64).lend(e, &mut |e, of_needles| {
                let (sorted, needles) = (&sorted.view(), &needles.view());
                let (of_needles, order) =
                    (of_needles.unwrap(), &Sort::ascending().segments(of_keys.unwrap()));
                lower_bound_segments(e, sorted, needles, &mut lower.view_mut(), of_needles, order)
                    .unwrap();
                upper_bound_segments(e, sorted, needles, &mut upper.view_mut(), of_needles, order)
                    .unwrap();
            });
        });
        lower.assert_holds(e, &expected[0], &format!("lower bounds, {partition}"));
        upper.assert_holds(e, &expected[1], &format!("upper bounds, {partition}"));
    }
}

fn searches_in_rows(e: &mut impl Executor) {
    let (rows, order) = (e.upload(&[10, 20, 20, 1, 2, 3, 7]).unwrap(), Sort::ascending().rows(3));
    let (needles, two_each) = (e.upload(&[20, 99, 0, 2, 7, 8]).unwrap(), Segments::uniform(2));
    let mut found = e.zeros::<u32>(6).unwrap();
    lower_bound_segments(e, &rows, &needles, &mut found, two_each, &order).unwrap();
    assert_eq!(e.download(&found).unwrap(), [1, 3, 0, 1, 0, 1]);
    upper_bound_segments(e, &rows, &needles, &mut found, two_each, &order).unwrap();
    assert_eq!(e.download(&found).unwrap(), [3, 3, 0, 2, 1, 1]);
}

fn mismatched_segments_are_refused(e: &mut impl Executor) {
    let (keys, mut found) = (&e.upload(&[1u32, 2, 3, 4]).unwrap(), e.upload(&[9u32; 4]).unwrap());
    let ([pairs, singles, none], order) = ([2, 1, 0].map(Segments::uniform), Sort::ascending());
    assert_refused!(
        lower_bound_segments(e, keys, keys, &mut found, pairs, &order),
        InvalidArgument
    );
    let result = upper_bound_segments(e, keys, keys, &mut found, singles, &order.segments(pairs));
    assert_refused!(result, LengthMismatch, "needle_segments");
    assert_refused!(inclusive_scan_segments(e, keys, &mut found, none, Sum), InvalidArgument);
    assert_same(&e.download(&found).unwrap(), &[9; 4], "refused calls");
}
