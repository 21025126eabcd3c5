//! Each way in which a function fails, and what the error says of it.

use super::{odd_part, unless_bad, with_bad_items};
use crate::harness::Suite;
use crate::support::capped;
use std::panic::catch_unwind;
use thrustle::{
    Cause, DeviceFn, Error, Executor, Host, Result, Slice, Sum, copy, copy_if, device, device_fn,
    inclusive_scan, lazy, reduce, transform,
};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        each_cause_is_named, the_error_locates_the_function, a_gather_names_its_index,
        the_first_cause_in_a_chain_is_reported, a_captured_quotient_fails_where_it_is_used,
        no_loop_runs_for_ever_on_a_failed_item, a_discarded_result_still_fails,
    );
    on!(suite.host: a_helper_panics_as_plain_rust, calls_on_other_threads_are_not_blamed);
}

fn apply(
    e: &mut impl Executor,
    function: &DeviceFn<impl Fn(&i32) -> i32 + Sync>,
    item: i32,
) -> Result<i32> {
    let (input, mut output) = (e.upload(&[item])?, e.zeros(1)?);
    transform(e, &input, &mut output, function)?;
    Ok(e.download(&output)?[0])
}

fn each_cause_is_named<E: Executor>(e: &mut E) {
    let table = e.upload(&[10, 11, 12]).unwrap();
    // The tens choose the operation, and the ones are its operand.
    let function = device_fn!([table] |item: &i32| {
        let (operand, mut pair) = (item % 10, [5, 6]);
        match item / 10 {
            0 => table[operand as usize],
            1 => pair[operand as usize],
            2 => {
                pair[operand as usize] = 7;
                pair[0]
            }
            3 => {
                let _unused = &table[operand as usize];
                0
            }
            4 => 9 / operand,
            5 => 9 % operand,
            6 => (operand - 1).ilog2() as i32,
            7 => {
                assert!(operand < 5);
                assert_eq!((operand % 2, 0), (0, 0));
                assert_ne!(operand, 2, "two is taken");
                operand
            }
            _ => (1.0 / operand as f32).is_finite() as i32,
        }
    });
    for (item, result) in
        [(2, 12), (11, 6), (20, 7), (32, 0), (42, 4), (52, 1), (69, 3), (74, 4), (80, 0)]
    {
        assert_eq!(apply(e, &function, item).unwrap(), result);
    }
    for (item, words) in [
        (3, "index 3 is out of range for a length of 3"),
        (-1, "index 18446744073709551615 is out of range"),
        (12, "index 2 is out of range for a length of 2"),
        (29, "index 9 is out of range for a length of 2"),
        (34, "index 4 is out of range for a length of 3"),
        (40, "divided by zero"),
        (50, "divided by zero"),
        (60, "`ilog2`"),
        (61, "`ilog2`"),
        (76, "assertion failed: operand < 5"),
        (73, "assertion failed: (operand % 2, 0) == (0, 0)"),
        (72, "assertion failed: two is taken"),
    ] {
        assert_refused!(apply(e, &function, item), Failed, words);
    }
}

const LINE_OF_SHARE: u32 = line!() + 2;
#[device]
fn share(parts: i32) -> i32 {
    100 / parts
}

fn the_error_locates_the_function(e: &mut impl Executor) {
    // These two are equal, and so share a kernel.
    let first = (line!(), apply(e, &device_fn!(|n: &i32| 7 / n), 0));
    let second = (line!(), apply(e, &device_fn!(|n: &i32| 7 / n), 0));
    let in_helper = (LINE_OF_SHARE, apply(e, &device_fn!(|n: &i32| 7 / share(*n)), 0));
    for (line, outcome) in [first, second, in_helper] {
        let error = outcome.unwrap_err();
        assert!(error.to_string().contains(&format!("{}:{line},", file!())), "{error}");
        let Error::Failed { cause: Cause::DivisionByZero, function: Some(at), is_earlier, .. } =
            error
        else {
            panic!("{error:?}")
        };
        assert_eq!((at.file(), at.line(), is_earlier), (file!(), line, false));
    }
}

fn a_helper_panics_as_plain_rust(host: &mut Host) {
    let panic = catch_unwind(|| share(0)).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("divided by zero"));
    assert_eq!((share(4), apply(host, &device_fn!(|n: &i32| share(*n)), 5).unwrap()), (25, 20));
}

fn a_gather_names_its_index(e: &mut impl Executor) {
    let (items, count) = (e.upload(&[1u32, 2, 3]).unwrap(), e.upload(&[2u32]).unwrap());
    for wild in [-1, 2, i32::MIN, i32::MAX] {
        let indices = e.upload(&[0, wild, 1]).unwrap();
        let error = reduce(e, &lazy::gather(&indices, lazy::take(&items, &count)), 0, Sum);
        let Err(Error::Failed {
            cause: Cause::IndexOutOfRange { index, len, .. }, function, ..
        }) = error
        else {
            panic!("{error:?}")
        };
        assert_eq!((index, len, function), (wild.into(), 2, None));
    }
}

fn the_first_cause_in_a_chain_is_reported(e: &mut impl Executor) {
    let len = capped(100_003);
    let (items, mut output) =
        (e.upload(&with_bad_items(len, [len / 2])).unwrap(), e.zeros(len).unwrap());
    // Each later step would fail on zero bits.
    let reciprocal = device_fn!(|item: &u32| u32::MAX / item);
    let places = lazy::map(lazy::map(&items, unless_bad()), device_fn!(|item: &u32| item - 1));
    let chain = lazy::map(lazy::gather(places, lazy::counting(1..len as u32 + 1)), &reciprocal);
    let mut sink = lazy::map_into(&mut output, &reciprocal);
    assert_refused!(copy(e, &chain, &mut sink), Failed, "a bad item");
    assert_refused!(reduce(e, &chain, 0, Sum), Failed, "a bad item");
}

fn a_captured_quotient_fails_where_it_is_used(e: &mut impl Executor) {
    for parts in [0i32, 4] {
        let function = device_fn!(|item: &i32| {
            let (each, _rest) = (100 / parts, 100 % parts);
            let scale = 1.0 / parts as f32;
            let double: i32 = each * 2;
            match item {
                0 => 100 % parts + 1,
                1 => double,
                2 => (double - 60).abs(),
                3 if parts != 0 => 100 / parts,
                4 => 1 / 0,
                _ => scale.is_finite() as i32,
            }
        });
        let expected = match parts {
            0 => [None, None, None, Some(0), None, Some(0)],
            _ => [Some(1), Some(50), Some(10), Some(25), None, Some(1)],
        };
        for (item, expected) in (0..).zip(expected) {
            match expected {
                Some(result) => assert_eq!(apply(e, &function, item).unwrap(), result),
                None => assert_refused!(apply(e, &function, item), Failed, "divided by zero"),
            }
        }
    }
}

fn no_loop_runs_for_ever_on_a_failed_item(e: &mut impl Executor) {
    // Without the check on each index, this search would not end.
    let table = e.upload(&[1, 2, 3]).unwrap();
    let position = device_fn!([table] |wanted: &i32| {
        let mut at = 0;
        while table[at] != *wanted {
            at += 1;
        }
        at as i32
    });
    assert_refused!(apply(e, &position, 4), Failed, "index 3");
    let countdown = device_fn!(|parts: &i32| {
        let mut last = 0;
        for step in 0..share(*parts) as u64 - 1 {
            last ^= thrustle::random(last, step);
        }
        last as i32
    });
    assert_refused!(apply(e, &countdown, 0), Failed, "divided by zero");

    let len = capped(300_007);
    let (items, mut output) = (e.upload(&with_bad_items(len, [9])).unwrap(), e.zeros(len).unwrap());
    let checked = lazy::map(&items, unless_bad());
    assert_refused!(transform(e, &checked, &mut output, &odd_part()), Failed, "a bad item");
    let until_odd = device_fn!(|item: &u32| {
        let mut rest = *item;
        for _ in 0..u64::MAX {
            if rest % 2 == 1 {
                break;
            }
            rest /= 2;
        }
        rest
    });
    assert_refused!(transform(e, &checked, &mut output, &until_odd), Failed, "a bad item");
    // The padding of a tile is copies of the last item.
    let is_power = device_fn!(|item: &u32| {
        let mut rest = *item;
        while rest % 2 == 0 {
            rest /= 2;
        }
        rest == 1
    });
    let last = lazy::map(items.slice(..10), unless_bad());
    assert_refused!(copy_if(e, &last, &mut output, &is_power), Failed, "a bad item");
    // Here the zero reaches every later item, in other threads and blocks.
    let mut sink = lazy::map_into(&mut output, odd_part());
    assert_refused!(inclusive_scan(e, &checked, &mut sink, thrustle::Min), Failed, "a bad item");
}

fn a_discarded_result_still_fails(e: &mut impl Executor) {
    let items = e.upload(&with_bad_items(5, [4])).unwrap();
    assert_refused!(transform(e, &items, &mut lazy::discard(), &unless_bad()), Failed);
    assert_refused!(copy(e, &items, &mut lazy::map_into(lazy::discard(), unless_bad())), Failed);
}

/// They share a function, and the threads of a pool.
fn calls_on_other_threads_are_not_blamed(_: &mut Host) {
    use rayon::prelude::*;
    let (len, function) = (200_003, unless_bad());
    let inputs = [with_bad_items(len, []), with_bad_items(len, [7, len - 1])];
    (0..64).into_par_iter().for_each(|call: usize| {
        let items = lazy::map(&inputs[call % 2], &function);
        assert_eq!(reduce(&mut Host::new(), &items, 0, Sum).is_err(), call % 2 == 1);
    });
}
