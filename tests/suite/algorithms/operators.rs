//! Operators of a user's, tuples of operators, and the built-in ones on every width.

use super::{guarded, lengths, measured, output};
use crate::harness::Suite;
use crate::support::{Distribution, Item, Key, numbered};
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        operands_stay_in_order, the_largest_operand, a_tuple_of_operators, narrow_and_wide_numbers,
        published_cases,
    );
}

/// Checks each fold against a sequential one. `values` must not be empty.
fn check<E: Executor, T: Item>(
    e: &mut E,
    values: &[T],
    operator: impl Operator<T> + Copy,
    combine: impl Fn(T, T) -> T,
) {
    const RUN: usize = 333;
    let (len, initial) = (values.len(), values[values.len() / 2]);
    let from = |total: Option<T>, run: &[T]| -> Vec<T> {
        let next = |total: &mut Option<T>, &value| {
            Some(*total.insert(total.map_or(value, |it| combine(it, value))))
        };
        run.iter().scan(total, next).collect()
    };
    let total = |run: &[T]| from(Some(initial), run)[run.len() - 1];
    let (mut items, mut totals) = (guarded(e, values), output(e, len.div_ceil(RUN)));
    let found = measured(e, &mut |e| reduce(e, &items.view(), initial, operator));
    assert!(found.same(&total(values)), "{found:?} of {len}");
    let rows = Segments::uniform(RUN);
    measured(e, &mut |e| {
        reduce_segments(e, &items.view(), &mut totals.view_mut(), rows, initial, operator)
    });
    totals.assert_holds(e, &Vec::from_iter(values.chunks(RUN).map(total)), "reduce_segments");

    let keys = &e.upload(&Vec::from_iter((0..len).map(|at| (at / RUN) as u16))).unwrap();
    let (order, mut running) = (&Sort::ascending(), output(e, len));
    measured(e, &mut |e| {
        reduce_by_key(
            e,
            keys,
            &items.view(),
            &mut lazy::discard(),
            &mut totals.view_mut(),
            order,
            operator,
        )
    });
    let expected = values.chunks(RUN).map(|run| from(None, run)[run.len() - 1]);
    totals.assert_holds(e, &Vec::from_iter(expected), "reduce_by_key");
    measured(e, &mut |e| {
        exclusive_scan_by_key(
            e,
            keys,
            &items.view(),
            &mut running.view_mut(),
            order,
            initial,
            operator,
        )
    });
    let exclusive =
        |run: &[T]| [initial].into_iter().chain(from(Some(initial), &run[..run.len() - 1]));
    running.assert_holds(e, &Vec::from_iter(values.chunks(RUN).flat_map(exclusive)), "by key");
    measured(e, &mut |e| inclusive_scan_in_place(e, &mut items.view_mut(), operator));
    items.assert_holds(e, &from(None, values), "inclusive_scan_in_place");
}

/// Composes `x * a[0] + a[1]` and then `b`, and keeps the first tag.
#[device]
fn compose(a: &[u32; 3], b: &[u32; 3]) -> [u32; 3] {
    [a[0] * b[0], a[1] * b[0] + b[1], a[2]]
}

fn operands_stay_in_order(e: &mut impl Executor) {
    let then = |a: [u32; 3], b: [u32; 3]| {
        [a[0].wrapping_mul(b[0]), a[1].wrapping_mul(b[0]).wrapping_add(b[1]), a[2]]
    };
    for len in lengths().filter(|&len| len > 0) {
        let maps = numbered::<[u32; 3]>(len).into_iter().map(|[a, b, c]| [b | 1, c, a]);
        check(
            e,
            &Vec::from_iter(maps),
            &device_fn!(|a: &[u32; 3], b: &[u32; 3]| compose(a, b)),
            then,
        );
    }
}

fn the_largest_operand(e: &mut impl Executor) {
    let add = &device_fn!(|a: &[u64; 64], b: &[u64; 64]| {
        let mut sum = *a;
        for at in 1..64 {
            sum[at] += b[at];
        }
        sum
    });
    let oracle = |a: [u64; 64], b: [u64; 64]| {
        std::array::from_fn(|at| if at == 0 { a[0] } else { a[at].wrapping_add(b[at]) })
    };
    check(e, &numbered(9000), add, oracle);
    let (larger, first) = (e.zeros(1).unwrap(), device_fn!(|a: &[u8; 513], _: &[u8; 513]| *a));
    assert_refused!(reduce(e, &larger, [0; 513], &first), TooLarge, "operator", "512");
}

fn a_tuple_of_operators(e: &mut impl Executor) {
    const LEN: usize = 70_001;
    let (bytes, signed) =
        (Distribution::Uniform.keys::<u8>(LEN), Distribution::Uniform.keys::<i64>(LEN));
    let (a, b) = (e.upload(&bytes).unwrap(), e.upload(&signed).unwrap());
    let any = device_fn!(|a: &bool, b: &bool| *a || *b);
    let is_last = lazy::map(lazy::counting(0..LEN), device_fn!(|at: &usize| at + 1 == LEN));
    let source = (&a, (&b, lazy::constant(0.25f32, LEN)), is_last);
    let totals = reduce(e, &source, (3, (0, 1.0), false), (Sum, (Min, Sum), &any)).unwrap();
    let sum = bytes.iter().copied().fold(3, u8::wrapping_add);
    assert_eq!(totals, (sum, (*signed.iter().min().unwrap(), 1.0 + LEN as f32 / 4.0), true));

    let (mut a, mut b) = (e.upload(&[1u8, 2, 3]).unwrap(), e.upload(&[5i64, 9, 2]).unwrap());
    exclusive_scan_in_place(e, &mut (&mut a, &mut b), (10, 6), (Sum, Max)).unwrap();
    assert_eq!(
        (e.download(&a).unwrap(), e.download(&b).unwrap()),
        (vec![10, 11, 13], vec![6, 6, 9])
    );
}

fn narrow_and_wide_numbers(e: &mut impl Executor) {
    fn totals<T: Key>(
        e: &mut impl Executor,
        summands: &[T],
        sum: T,
        order: fn(&T, &T) -> std::cmp::Ordering,
    ) {
        let values = Distribution::Uniform.keys::<T>(summands.len());
        let (a, b) = (e.upload(summands).unwrap(), e.upload(&values).unwrap());
        let initial = (T::from_integer(0), values[0], values[0]);
        let found = reduce(e, &(&a, &b, &b), initial, (Sum, Min, Max)).unwrap();
        let extremes = [values.iter().copied().min_by(order), values.iter().copied().max_by(order)];
        crate::support::assert_same(
            &[found.0, found.1, found.2],
            &[sum, extremes[0].unwrap(), extremes[1].unwrap()],
            std::any::type_name::<T>(),
        );
    }
    macro_rules! integers {
        ($($type:ty),*) => {$(
            let summands = Distribution::Uniform.keys::<$type>(20_001);
            totals(e, &summands, summands.iter().copied().fold(0, <$type>::wrapping_add), Ord::cmp);
        )*};
    }
    integers!(u8, i8, u16, i16, u128, i128);
    #[cfg(feature = "half")]
    {
        use half::{bf16, f16};
        // Added in order, ones would stop counting at 2,048 and at 256.
        totals(e, &[f16::ONE; 1 << 14], f16::from_f32(16_384.0), f16::total_cmp);
        totals(e, &[bf16::ONE; 1 << 14], bf16::from_f32(16_384.0), bf16::total_cmp);
    }
}

/// Each is modelled on a report against another library.
fn published_cases(e: &mut impl Executor) {
    let mut offsets = e.upload(&[i64::MAX - 1, 1, 0]).unwrap();
    exclusive_scan_in_place(e, &mut offsets, 0, Sum).unwrap();
    assert_eq!(e.download(&offsets).unwrap(), [0, i64::MAX - 1, i64::MAX]);

    let mut products = e.upload(&[0.0f32, 0.5, 1.0, 1.5]).unwrap();
    inclusive_scan_in_place(e, &mut products, &device_fn!(|a: &f32, b: &f32| a * b)).unwrap();
    assert_eq!(e.download(&products).unwrap(), [0.0; 4]);

    let log_add = device_fn!(|a: &f32, b: &f32| {
        let (high, low) = (a.max(*b), a.min(*b));
        if low == f32::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
    });
    let mut logs = e.upload(&[2.0, 1.0, f32::NEG_INFINITY, 1.0, 3.0]).unwrap();
    inclusive_scan_in_place(e, &mut logs, &log_add).unwrap();
    for (found, expected) in
        e.download(&logs).unwrap().iter().zip([2.0, 2.3133, 2.3133, 2.5514, 3.4938])
    {
        assert!((found - expected).abs() < 1e-4, "{found} should be {expected}");
    }

    let (keys, records) =
        (e.upload(&[0, 0, 1]).unwrap(), e.upload(&[[1, 0], [2, 0], [5, 1]]).unwrap());
    let (add, mut sums) =
        (device_fn!(|a: &[i32; 2], b: &[i32; 2]| [a[0] + b[0], a[1]]), e.zeros(2).unwrap());
    reduce_by_key(e, &keys, &records, &mut lazy::discard(), &mut sums, &Sort::ascending(), &add)
        .unwrap();
    assert_eq!(e.download(&sums).unwrap(), [[3, 0], [5, 1]]);
}
