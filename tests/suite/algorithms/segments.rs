//! `reduce_segments` and `expand`, on every mix of lengths.

use super::{guarded, measured, output, padded};
use crate::harness::Suite;
use crate::support::{Distribution, capped, seeded};
use rand::Rng;
use std::ops::Range;
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        listed_segments, uniform_segments_and_prefixes, exact_totals_at_every_length,
        expansions, wild_offsets_stay_in_bounds,
    );
}

/// Lists of lengths.
fn mixes() -> Vec<Vec<usize>> {
    let mut rng = seeded("mixes");
    let mut skewed = |count| {
        Vec::from_iter((0..count).map(|_| rng.random_range(0..1 << 14) >> rng.random_range(0..15)))
    };
    vec![
        vec![],
        vec![0; 9000],
        vec![1; 20_000],
        vec![4; 5000],
        vec![8192, 8192, 16_384, 1, 8191],
        vec![70_001, 300_000, 3],
        [vec![32; 99], vec![0; 100_000], vec![32; 300], vec![0; 5]].concat(),
        [vec![2200; 300], vec![0], vec![2100; 300]].concat(),
        skewed(200),
    ]
}

/// The ranges of `lengths`, from `start`, with a gap after every `period`-th.
fn ranges(lengths: &[usize], start: usize, period: usize) -> Vec<Range<usize>> {
    let place = |next: &mut usize, (number, length): (usize, &usize)| {
        let range = *next..*next + length;
        *next = range.end
            + if (number + 1) % period == 0 {
                number % 37 + length.min(&1) * (number % 7 / 6 * 900)
            } else {
                0
            };
        Some(range)
    };
    lengths.iter().enumerate().scan(start, place).collect()
}

fn check<E: Executor>(e: &mut E, len: usize, segments: Segments<'_>, ranges: &[Range<usize>]) {
    let values = Distribution::Uniform.keys::<u32>(len);
    let sums = |live: usize| {
        let sum = |range: &Range<usize>| {
            values[range.start.min(live)..range.end.min(live)]
                .iter()
                .copied()
                .fold(7, u32::wrapping_add)
        };
        padded::<E, _>(&Vec::from_iter(ranges.iter().map(sum)), ranges.len() + 1)
    };
    let (input, mut totals) = (guarded(e, &values), output(e, ranges.len() + 1));
    measured(e, &mut |e| {
        reduce_segments(e, &input.view(), &mut totals.view_mut(), segments, 7, Sum)
    });
    totals.assert_holds(e, &sums(len), "an array");
    // A GPU gives its threads fewer items of each of these.
    let table = input.view();
    let looked_up = lazy::map(lazy::counting(0..len), device_fn!([table] |at: &usize| table[*at]));
    let mut others = output(e, ranges.len() + 1);
    reduce_segments(e, &looked_up, &mut others.view_mut(), segments, 7, Sum).unwrap();
    others.assert_holds(e, &sums(len), "a source with a table");
    let looping = lazy::map(
        input.view(),
        device_fn!(|value: &u32| {
            let mut rest = *value;
            while rest > 1 << 31 {
                rest -= 1 << 30;
            }
            rest + (value - rest)
        }),
    );
    let mut others = output(e, ranges.len() + 1);
    reduce_segments(e, &looping, &mut others.view_mut(), segments, 7, Sum).unwrap();
    others.assert_holds(e, &sums(len), "a heavy source");
    for live in [0, len * 2 / 3] {
        let count = e.upload(&[live]).unwrap();
        let taken = lazy::take(input.view(), &count);
        measured(e, &mut |e| reduce_segments(e, &taken, &mut totals.view_mut(), segments, 7, Sum));
        totals.assert_holds(e, &sums(live), "a source with a count");
    }
}

fn listed_segments(e: &mut impl Executor) {
    for lengths in mixes() {
        for (start, spare) in [(0, 0), (9000, 9000)] {
            let whole = ranges(&lengths, start, usize::MAX);
            let offsets =
                Vec::from_iter([start].into_iter().chain(whole.iter().map(|range| range.end)));
            let listed = e.upload(&offsets).unwrap();
            let segments = Segments::from_offsets(e, &listed).unwrap();
            check(e, offsets[lengths.len()] + spare, segments, &whole);
        }
        let apart = ranges(&lengths, 5, 3);
        let (begins, ends): (Vec<_>, Vec<_>) =
            apart.iter().map(|range| (range.start as i32, range.end as i32)).unzip();
        let (len, [begins, ends]) = (
            apart.last().map_or(0, |last| last.end) + 1,
            [begins, ends].map(|it| e.upload(&it).unwrap()),
        );
        let segments = Segments::from_ranges(e, &begins, &ends).unwrap();
        check(e, len, segments, &apart);
    }
}

fn uniform_segments_and_prefixes(e: &mut impl Executor) {
    for (len, length) in [
        (0usize, 3),
        (20_001, 1),
        (20_001, 4),
        (70_000, 1000),
        (70_000, 8192),
        (300_001, 150_000),
        (300_000, 150_000),
        (20_000, 4),
        (1_200_001, 2048),
        (9, usize::MAX),
    ] {
        let rows = Vec::from_iter(
            (0..len).step_by(length).map(|start| start..len.min(start.saturating_add(length))),
        );
        check(e, len, Segments::uniform(length), &rows);
    }
    for count in [-1i32, 0, 9000, 99_999] {
        let (prefix, listed) = (0..count.clamp(0, 20_000) as usize, e.upload(&[count]).unwrap());
        check(e, 20_000, Segments::prefix(&listed), &[prefix]);
    }
    let (items, mut short) = (e.upload(&[1u32; 5]).unwrap(), e.zeros(2).unwrap());
    assert_refused!(
        reduce_segments(e, &items, &mut short, Segments::uniform(2), 0, Sum),
        LengthMismatch,
        "pass 3"
    );
    let offsets = e.upload(&[0, 6]).unwrap();
    let longer = Segments::from_offsets(e, &offsets).unwrap();
    assert_refused!(
        reduce_segments(e, &items, &mut short, longer, 0, Sum),
        InvalidArgument,
        "0..5"
    );
}

/// A GPU has kernels of their own for these: for short segments, for long ones, and for their parts.
fn exact_totals_at_every_length<E: Executor>(e: &mut E) {
    let len = capped(1_000_003);
    let (narrow, wide) =
        (Distribution::Uniform.keys::<i32>(len), Distribution::Uniform.keys::<u64>(len));
    let (narrow_input, wide_input) = (guarded(e, &narrow), guarded(e, &wide));
    let short = [2, 3, 4, 5, 16, 17, 100, 128, 129, 512];
    for length in short.into_iter().chain([513, 2048, 4096, 10_000, 70_001, 500_000, len]) {
        let (segments, count) = (Segments::uniform(length), len.div_ceil(length));
        let (mut least, mut sums) = (output(e, count + 1), output(e, count + 1));
        measured(e, &mut |e| {
            reduce_segments(e, &narrow_input.view(), &mut least.view_mut(), segments, 1 << 30, Min)
        });
        measured(e, &mut |e| {
            reduce_segments(e, &wide_input.view(), &mut sums.view_mut(), segments, 7, Sum)
        });
        let minima = narrow.chunks(length).map(|it| it.iter().copied().fold(1 << 30, i32::min));
        least.assert_holds(e, &padded::<E, _>(&Vec::from_iter(minima), count + 1), "minima");
        let totals = wide.chunks(length).map(|it| it.iter().copied().fold(7, u64::wrapping_add));
        sums.assert_holds(e, &padded::<E, _>(&Vec::from_iter(totals), count + 1), "sums");
    }
}

fn expansions<E: Executor>(e: &mut E) {
    for (lengths, start) in mixes().into_iter().zip([0, 3].into_iter().cycle()) {
        let whole = ranges(&lengths, start, usize::MAX);
        let offsets = Vec::from_iter(
            [start].into_iter().chain(whole.iter().map(|range| range.end)).map(|at| at as i32),
        );
        let pairs = lengths
            .iter()
            .zip(0..)
            .flat_map(|(&length, segment)| (0..length as i32).map(move |place| (segment, place)));
        let (segments, places): (Vec<i32>, Vec<i32>) = pairs.unzip();
        let listed = guarded(e, &offsets);
        for room in [segments.len() / 2, segments.len() + 5000] {
            let (mut a, mut b) = (output(e, room), output(e, room));
            measured(e, &mut |e| expand(e, &listed.view(), &mut (a.view_mut(), b.view_mut())));
            for (array, items) in [(a, &segments), (b, &places)] {
                let after_gap = [&padded::<E, _>(&[], start)[..], items].concat();
                array.assert_holds(e, &padded::<E, _>(&after_gap, room), "expand");
            }
        }
    }
}

fn wild_offsets_stay_in_bounds<E: Executor>(e: &mut E) {
    const ROOM: usize = 70_000;
    let small = Distribution::Uniform.keys::<i64>(5000).into_iter().map(|offset| offset % 80_000);
    for mut offsets in [Distribution::Uniform.keys::<i64>(5000), small.collect()] {
        (offsets[0], offsets[4999]) = (i64::MIN, i64::MAX);
        let (listed, mut segments) = (guarded(e, &offsets), output(e, ROOM));
        expand(e, &listed.view(), &mut (segments.view_mut(), lazy::discard())).unwrap();
        let unwritten = padded::<E, i64>(&[], 1)[0];
        let found = segments.read(e, "expand");
        assert!(found.iter().all(|&segment| segment == unwritten || (0..4999).contains(&segment)));
    }
}
