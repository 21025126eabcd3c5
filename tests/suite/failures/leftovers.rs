//! What a call that fails leaves in its arrays.

use super::{BAD, odd_part, unless_bad, with_bad_items};
use crate::algorithms::guarded;
use crate::harness::Suite;
use crate::support::{assert_same, capped, numbered, seeded};
use rand::seq::SliceRandom;
use thrustle::{
    DoubleBuffer, Executor, Gpu, Sort, Sum, device_fn, lazy, scatter_reduce, sort,
    stable_partition, staged, transform_binary_in_place, transform_in_place,
};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        a_sort_keeps_every_pair, a_partition_keeps_every_item, a_failed_item_stays_as_it_was,
        values_from_a_loop_are_still_combined,
    );
    on!(suite.gpu: a_staged_sort_keeps_every_pair);
}

fn values_from_a_loop_are_still_combined(e: &mut impl Executor) {
    let len = capped(3_000_017);
    let indices = e.upload(&Vec::from_iter((0..len).map(|at| u32::from(at == 0)))).unwrap();
    let values = lazy::map(lazy::constant(12, len), odd_part());
    let floats = lazy::map(&values, device_fn!(|value: &u32| *value as f64));
    let (mut sum, mut float_sum) = (e.zeros::<u32>(1).unwrap(), e.zeros::<f64>(1).unwrap());
    assert_refused!(scatter_reduce(e, &values, &indices, &mut sum, Sum), Failed, "index 1");
    assert_refused!(scatter_reduce(e, &floats, &indices, &mut float_sum, Sum), Failed, "index 1");
    let expected = 3 * (len as u32 - 1);
    assert_eq!(e.download(&sum).unwrap(), [expected]);
    assert_eq!(e.download(&float_sum).unwrap(), [f64::from(expected)]);
}

fn shuffled_with_a_bad_item(len: usize) -> Vec<u32> {
    let mut keys = with_bad_items(len, [0]);
    keys.shuffle(&mut seeded(len));
    keys
}

fn failing_orders() -> [Sort<'static, u32>; 3] {
    // Once the bad item has failed, its loop makes it give up on all the others too.
    let looping = device_fn!(|a: &u32, b: &u32| {
        assert!(*a != BAD && *b != BAD, "a bad item");
        let mut shift = 31;
        while shift > 0 && a >> shift == b >> shift {
            shift -= 1;
        }
        a >> shift < b >> shift
    });
    let less = device_fn!(|a: &u32, b: &u32| {
        assert!(*a != BAD && *b != BAD, "a bad item");
        a < b
    });
    [Sort::by(less), Sort::by(looping), Sort::by_key(unless_bad())]
}

/// The values were the positions of the keys in `input`.
#[track_caller]
fn assert_pairs_kept(input: &[u32], keys: &[u32], mut values: Vec<u32>) {
    assert!(keys.iter().zip(&values).all(|(&key, &at)| input[at as usize] == key));
    values.sort();
    assert_same(&values, &numbered(input.len()), "values");
}

fn a_sort_keeps_every_pair(e: &mut impl Executor) {
    for order in failing_orders() {
        for len in [2, 100, 5000, 20_000, 70_001, 1_200_007].map(capped) {
            let input = shuffled_with_a_bad_item(len);
            let (mut keys, mut values) = (guarded(e, &input), guarded(e, &numbered::<u32>(len)));
            let outcome = order.pairs(e, &mut keys.view_mut(), &mut values.view_mut());
            assert_refused!(outcome, Failed, "a bad item");
            assert_pairs_kept(&input, &keys.read(e, "keys"), values.read(e, "values"));

            let [mut a, mut b] = [&input, &numbered(len)].map(|it| e.upload(it).unwrap());
            let [mut c, mut d] = [(); 2].map(|()| e.zeros(len).unwrap());
            let mut keys = DoubleBuffer::new(&mut a, &mut c).unwrap();
            let mut values = DoubleBuffer::new(&mut b, &mut d).unwrap();
            assert_refused!(order.pairs(e, &mut keys, &mut values), Failed);
            assert_pairs_kept(&input, &e.download(&keys).unwrap(), e.download(&values).unwrap());

            sort(e, &mut keys).unwrap();
            assert!(e.download(&keys).unwrap().is_sorted(), "the executor is usable");
        }
    }
}

fn a_staged_sort_keeps_every_pair(gpu: &mut Gpu) {
    const LEN: u32 = 1 << 20;
    // Each half sorts by itself, so that it is the merge of the batches that fails.
    let across_halves = Sort::by(device_fn!(|a: &u32, b: &u32| {
        assert!(a % 2 == b % 2);
        a < b
    }));
    let halves = (0..LEN).map(|at| (at.wrapping_mul(0x9e37_79b9) << 1) | (at / (LEN / 2)));
    let orders = failing_orders().map(|order| (order, shuffled_with_a_bad_item(LEN as usize)));
    for (order, input) in orders.into_iter().chain([(across_halves, halves.collect())]) {
        let (mut keys, mut values) = (input.clone(), numbered::<u32>(input.len()));
        let options = staged::Options::new().budget(6 << 20);
        assert_refused!(staged::sort_pairs(gpu, &order, &mut keys, &mut values, options), Failed);
        assert_pairs_kept(&input, &keys, values);
    }
}

fn a_partition_keeps_every_item(e: &mut impl Executor) {
    let mut input = shuffled_with_a_bad_item(capped(100_003));
    let mut items = guarded(e, &input);
    let is_odd = device_fn!(|item: &u32| {
        assert!(*item != BAD);
        item % 2 == 1
    });
    assert_refused!(stable_partition(e, &mut items.view_mut(), &is_odd), Failed);
    let mut left = items.read(e, "items");
    [&mut left, &mut input].into_iter().for_each(|items| items.sort());
    assert_same(&left, &input, "items");
}

fn a_failed_item_stays_as_it_was(e: &mut impl Executor) {
    let len = capped(300_007);
    let input = with_bad_items(len, [0, 1, 300, len / 2, len - 1]);
    let odd = |item: u32| item >> item.trailing_zeros();

    // It loops, and still every other item is done.
    let function = device_fn!(|item: &u32| {
        assert!(*item != BAD);
        let mut rest = *item;
        while rest % 2 == 0 {
            rest /= 2;
        }
        rest + 1
    });
    let mut items = guarded(e, &input);
    assert_refused!(transform_in_place(e, &mut items.view_mut(), &function), Failed);
    let expected = input.iter().map(|&item| if item == BAD { BAD } else { odd(item) + 1 });
    items.assert_holds(e, &Vec::from_iter(expected), "items");

    let (second, mut items) = (e.upload(&input).unwrap(), guarded(e, &vec![5u32; len]));
    let second = lazy::map(lazy::map(&second, unless_bad()), odd_part());
    let times = device_fn!(|item: &u32, factor: &u32| item * factor);
    assert_refused!(transform_binary_in_place(e, &mut items.view_mut(), &second, &times), Failed);
    let expected = input.iter().map(|&item| if item == BAD { 5 } else { 5 * odd(item) });
    items.assert_holds(e, &Vec::from_iter(expected), "items with a second source");

    // No item is computed twice, which here would fail.
    let once = device_fn!(|item: &u32| {
        assert!(*item == 5);
        item + 1
    });
    for len in [1, 33, 700, 4100] {
        let mut items = guarded(e, &vec![5u32; len]);
        transform_in_place(e, &mut items.view_mut(), &once).unwrap();
        items.assert_holds(e, &vec![6; len], "items that do not fail");
    }
}
