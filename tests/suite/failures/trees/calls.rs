//! The algorithms that take the random trees, each with its model.

use super::terms::{Item, Sink, Source, sink, source};
use crate::support::{assert_same, capped};
use rand::prelude::*;
use std::ops::Range;
use thrustle::{
    Error, Executor, LazyMut, Max, Result, Segments, Sort, copy, copy_if, device_fn, find_if,
    inclusive_scan, lazy, reduce_by_key, reduce_into, reduce_segments, scatter_if,
    unique_by_key_copy,
};

pub(super) const COUNT: usize = 10;
const SINK_DEPTH: u32 = 2;

/// Makes call number `call` on new trees, and returns whether it failed, as it had to.
pub(super) fn check<E: Executor>(e: &mut E, call: usize, random: &mut SmallRng) -> bool {
    let longest = [3, 100, 100, 5000, 5000, 80_000][random.random_range(0..6)];
    let len = capped(random.random_range(1..longest));
    let Source { lazy: input, items } = source(e, random, len, 4);
    let (order, all_pass) = (Sort::ascending(), !items.contains(&None));
    // One item that fails stands for the whole output of a call that reads them all.
    let values = Vec::from_iter(items.iter().flatten().copied());
    let of_all = |output: Vec<u32>| {
        if all_pass { output.into_iter().map(Some).collect() } else { vec![None] }
    };
    let larger = device_fn!(|a: &u32, b: &u32| {
        assert!(*a > 0 && *b > 0);
        a.max(b)
    });
    let (is_odd, fifths) = (device_fn!(|x: &u32| x % 2 == 1), device_fn!(|at: &usize| at / 5));
    let keys = lazy::map(lazy::counting(0..len), fifths);
    let greatest = |items: &[Item]| items.iter().try_fold(1, |most, item| Some(most.max((*item)?)));

    let mut run =
        |expected: Vec<Item>, call: Call<'_, E>| into_sink(e, random, len, &expected, call);
    match call {
        0 => run(items.clone(), &|e, output| copy(e, &input, output)),
        1 => run(vec![greatest(&items)], &|e, output| reduce_into(e, &input, output, 1, &larger)),
        2 => {
            let running = values.iter().scan(0, |most, &item| {
                *most = item.max(*most);
                Some(*most)
            });
            run(of_all(running.collect()), &|e, output| inclusive_scan(e, &input, output, Max))
        }
        3 => {
            let odd = values.iter().copied().filter(|item| item % 2 == 1).collect();
            run(of_all(odd), &|e, output| copy_if(e, &input, output, &is_odd).map(drop))
        }
        4 => {
            let mut sorted = values.clone();
            sorted.sort();
            run(of_all(sorted), &|e, output| order.keys_into(e, &input, output))
        }
        5 => run(items.chunks(5).map(greatest).collect(), &|e, output| {
            let order = &Sort::ascending();
            reduce_by_key(e, &keys, &input, &mut lazy::discard(), output, order, &larger).map(drop)
        }),
        // The calls from here on use only some of the items.
        6 => run(items.iter().copied().step_by(5).collect(), &|e, output| {
            // Values that are only discarded are never read.
            let output = &mut (output, lazy::discard());
            let (values, order) =
                (lazy::map(&input, device_fn!(|x: &u32| (*x, *x))), Sort::ascending());
            unique_by_key_copy(e, &keys, &values, &mut lazy::discard(), output, &order).map(drop)
        }),
        7 => {
            let ranges = [len / 8..len / 4, len / 2..len / 2, len / 2..len * 7 / 8];
            let live =
                |it: &Range<usize>| &items[it.start.min(items.len())..it.end.min(items.len())];
            run(ranges.iter().map(|range| greatest(live(range))).collect(), &|e, output| {
                let begins = e.upload(&ranges.clone().map(|range| range.start))?;
                let ends = e.upload(&ranges.clone().map(|range| range.end))?;
                let segments = Segments::from_ranges(e, &begins, &ends)?;
                reduce_segments(e, &input, output, segments, 1, Max)
            })
        }
        8 => {
            let placed =
                (0..len).map(|at| items.get(at).filter(|_| at % 2 == 1).map_or(Some(1), |it| *it));
            run(placed.collect(), &|e, output| {
                let (mut placed, all) = (e.upload(&vec![1; len])?, lazy::counting(0..len as u32));
                scatter_if(e, &input, &all, &all, &mut placed, &is_odd)?;
                copy(e, &placed, output)
            })
        }
        _ => {
            let wanted = values.get(values.len() * 3 / 4).copied().unwrap_or(0);
            let stop = items.iter().position(|item| item.is_none_or(|item| item == wanted));
            let code = |found: Option<usize>| found.map_or(1, |at| at as u32 % 999 + 2);
            let expected = stop.map_or(Some(1), |at| items[at].map(|_| code(stop)));
            run(vec![expected], &|e, output| {
                let found = find_if(e, &input, &device_fn!(|x: &u32| *x == wanted))?;
                copy(e, &lazy::constant(code(found), 1), output)
            })
        }
    }
}

type Call<'a, E> = &'a dyn Fn(&mut E, &mut LazyMut<'_, E, u32>) -> Result<()>;

/// `call` should write `expected` to a sink, or fail if any of those does.
fn into_sink<E: Executor>(
    e: &mut E,
    random: &mut SmallRng,
    len: usize,
    expected: &[Item],
    call: Call<'_, E>,
) -> bool {
    let room = len.max(expected.len()).max(3);
    let mut arrays = Vec::from_iter((0..1 << SINK_DEPTH).map(|_| e.zeros::<u32>(room).unwrap()));
    let Sink { lazy: mut output, arrays: contents, fails } =
        sink::<E>(random, expected, &mut arrays.iter_mut(), SINK_DEPTH);
    let outcome = call(e, &mut output);
    drop(output);
    if fails {
        assert!(matches!(outcome, Err(Error::Failed { .. })), "{outcome:?} is no failure");
        return true;
    }
    outcome.unwrap();
    for (array, written) in arrays.iter().zip(contents) {
        let expected = written.into_iter().flatten().chain(std::iter::repeat(0)).take(room);
        assert_same(&e.download(array).unwrap(), &Vec::from_iter(expected), "an array of the sink");
    }
    false
}
