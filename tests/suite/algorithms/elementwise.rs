//! `fill`, `copy`, `reverse`, `transform`, and the algorithms that take a predicate.

use super::{guarded, lengths, measured, output, padded};
use crate::harness::Suite;
use crate::records::Padded;
use crate::support::{Distribution, Item, MILLION, each_capped, numbered};
use thrustle::{
    DeviceFn, Executor, copy, copy_if, count_if, device_fn, fill, reverse, stable_partition,
    transform, transform_binary,
};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        moves::<u8>, moves::<u16>, moves::<[u8; 3]>, moves::<u32>, moves::<Padded>, moves::<u128>,
        moves::<[u32; 300]>, moves::<()>,
        transforms, predicates_on_words, predicates_on_records,
    );
}

/// Leaves out the lengths at which large items would take long.
fn lengths_of<T>() -> impl Iterator<Item = usize> {
    lengths().filter(|len| len * size_of::<T>() < 8 << 20)
}

fn moves<T: Item>(executor: &mut impl Executor) {
    fn check<E: Executor, T: Item>(executor: &mut E, len: usize) {
        let (items, value) = (numbered::<T>(len), numbered::<T>(8)[7]);
        let (mut array, mut longer) = (guarded(executor, &items), output(executor, len + 2));
        measured(executor, &mut |e| copy(e, &array.view(), &mut longer.view_mut()));
        longer.assert_holds(executor, &padded::<E, T>(&items, len + 2), "copy");
        measured(executor, &mut |e| reverse(e, &mut array.view_mut()));
        array.assert_holds(executor, &Vec::from_iter(items.into_iter().rev()), "reverse");
        measured(executor, &mut |e| fill(e, &mut array.view_mut(), value));
        array.assert_holds(executor, &vec![value; len], "fill");
    }
    lengths_of::<T>().for_each(|len| check::<_, T>(executor, len));
}

fn transforms(executor: &mut impl Executor) {
    for len in lengths() {
        let (triples, floats) = (numbered::<[u8; 3]>(len), Distribution::Normal.keys::<f64>(len));
        let (first, second) = (guarded(executor, &triples), guarded(executor, &floats));

        let mut sums = output(executor, len);
        let add = device_fn!(|bytes: &[u8; 3]| bytes[0] as u16 + bytes[2] as u16);
        measured(executor, &mut |e| transform(e, &first.view(), &mut sums.view_mut(), &add));
        let expected = triples.iter().map(|bytes| bytes[0] as u16 + bytes[2] as u16);
        sums.assert_holds(executor, &Vec::from_iter(expected), "one input");

        let (scale, mut mixed) = (len as f64, output(executor, len));
        let mix = device_fn!(|bytes: &[u8; 3], x: &f64| bytes[1] as f64 + x * scale);
        measured(executor, &mut |e| {
            transform_binary(e, &first.view(), &second.view(), &mut mixed.view_mut(), &mix)
        });
        let expected = triples.iter().zip(&floats).map(|(bytes, x)| bytes[1] as f64 + x * scale);
        mixed.assert_holds(executor, &Vec::from_iter(expected), "two inputs");
    }
}

fn check_predicate<E: Executor, T: Item>(
    executor: &mut E,
    items: &[T],
    predicate: &DeviceFn<impl Fn(&T) -> bool + Sync>,
    oracle: impl Fn(&T) -> bool,
) {
    let (kept, rest): (Vec<T>, Vec<T>) = items.iter().partition(|item| oracle(item));
    let mut array = guarded(executor, items);
    assert_eq!(measured(executor, &mut |e| count_if(e, &array.view(), predicate)), kept.len());
    for room in [kept.len(), items.len()] {
        let mut copied = output(executor, room);
        let count = measured(executor, &mut |e| {
            copy_if(e, &array.view(), &mut copied.view_mut(), predicate)
        });
        assert_eq!(count, kept.len());
        copied.assert_holds(executor, &padded::<E, T>(&kept, room), "copy_if");
    }
    let count = measured(executor, &mut |e| stable_partition(e, &mut array.view_mut(), predicate));
    assert_eq!(count, kept.len());
    array.assert_holds(executor, &[kept, rest].concat(), "stable_partition");
}

fn predicates_on_words(executor: &mut impl Executor) {
    for len in each_capped(lengths().chain([3 * MILLION])) {
        let items = Distribution::Uniform.keys::<u32>(len);
        for limit in [0, 1 << 22, 1 << 31, 1 << 32] {
            let is_below = device_fn!(|item: &u32| (*item as u64) < limit);
            check_predicate(executor, &items, &is_below, |&item| u64::from(item) < limit);
        }
    }
}

fn predicates_on_records(executor: &mut impl Executor) {
    macro_rules! check {
        ($(|$item:ident: &$type:ty| $test:expr;)*) => {$(
            for len in lengths_of::<$type>() {
                let predicate = device_fn!(|$item: &$type| $test);
                check_predicate(executor, &numbered::<$type>(len), &predicate, |$item| $test);
            }
        )*};
    }
    check! {
        |item: &u8| *item % 7 < 3;
        |item: &[u8; 3]| item[0] > item[1];
        |item: &[u64; 2]| item[1] % 5 > 1;
        |item: &Padded| item.count < 0;
        |item: &[u32; 75]| item[74] % 3 > 0;
        |_item: &()| true;
    }
}
