//! Host slices, sorted through a GPU. The crate's own tests cover batching and failure without one.

use crate::harness::Suite;
use crate::records::{Aligned, Padded};
use crate::support::{
    Distribution, Item, MILLION, Nans, Order, Partition, Rule, assert_same, capped, numbered,
    permuted,
};
use std::panic::{AssertUnwindSafe, catch_unwind};
use thrustle::staged::{Options, sort_keys, sort_pairs};
use thrustle::{Executor, Gpu, Scratch, Segments, Sort, device_fn, field};

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.gpu:
        every_distribution_is_sorted_stably,
        floats_fields_and_comparators_keep_their_order,
        batches_of_many_pieces_carry_a_tuple_of_values,
        a_panicking_callback_loses_nothing,
        refusals_leave_the_data_and_the_scratch,
    );
    on!(suite.gpu_alone: the_budget_holds_and_is_given_back);
}

/// Less than the keys of the tests below take.
fn small() -> Options<'static> {
    Options::new().budget(3 * capped(1 << 20))
}

fn check<K: Item>(gpu: &mut Gpu, order: &Order<K>, input: &[K]) {
    let expected = order.apply(input, &Partition::Whole);
    for options in [Options::new, small] {
        let what = format!("{} of {} with {:?}", order.name, input.len(), options());
        let (mut keys, mut values) = (input.to_vec(), numbered::<u32>(input.len()));
        sort_pairs(gpu, &order.sort, &mut keys, &mut values, options()).unwrap();
        assert_same(&values, &expected, &what);
        assert_same(&keys, &permuted(input, &expected), &what);

        let mut alone = input.to_vec();
        sort_keys(gpu, &order.sort, &mut alone, options()).unwrap();
        assert_same(&alone, &keys, &what);
    }
}

fn every_distribution_is_sorted_stably(gpu: &mut Gpu) {
    for distribution in Distribution::ALL {
        check(gpu, &Order::<u32>::ascending(), &distribution.keys(capped(MILLION)));
    }
    for len in [0, 1, 2, 1000] {
        check(gpu, &Order::<u8>::whole(Rule::DOWN), &Distribution::Tied.keys(len));
    }
}

fn floats_fields_and_comparators_keep_their_order(gpu: &mut Gpu) {
    let weights: Vec<f64> = Distribution::Extremes.keys(capped(MILLION));
    check(gpu, &Order::ascending(), &weights);
    check(gpu, &Order::whole(Rule { descending: true, nans: Nans::Last }), &weights);

    let tags: Vec<u8> = Distribution::Uniform.keys(capped(MILLION));
    let record = |(&tag, &weight)| Padded { tag, weight, count: 1 };
    let order = Order::by_fields("by")
        .then("weight", field!(Padded, weight), Rule::DOWN, |record| record.weight)
        .then("tag", field!(Padded, tag), Rule::UP, |record| record.tag);
    check(gpu, &order, &Vec::from_iter(tags.iter().zip(&weights).map(record)));

    let by_digit = Sort::by(device_fn!(|a: &u32, b: &u32| a % 10 < b % 10));
    let order = Order::new("by last digit", by_digit, |key| (key % 10).into());
    check(gpu, &order, &Distribution::Uniform.keys(capped(MILLION)));
}

fn batches_of_many_pieces_carry_a_tuple_of_values(gpu: &mut Gpu) {
    let (len, order) = (3 * MILLION, Order::<i64>::ascending());
    let mut keys = Distribution::OneHeavy.keys(len);
    let expected = order.apply(&keys, &Partition::Whole);
    let mut values = (numbered::<Aligned>(len), vec![(); len], numbered::<[u8; 3]>(len));
    let options = Options::new().budget(128 << 20);
    sort_pairs(gpu, &order.sort, &mut keys, &mut values, options).unwrap();
    assert_same(&values.0, &permuted(&numbered(len), &expected), "wide values");
    assert_same(&values.2, &permuted(&numbered(len), &expected), "odd values");
}

fn a_panicking_callback_loses_nothing(gpu: &mut Gpu) {
    let (order, input) = (Order::<u32>::ascending(), Distribution::Tied.keys(capped(MILLION)));
    let (mut keys, mut values) = (input.clone(), numbered::<u32>(input.len()));
    for last in [0.25, 0.75] {
        let options = small().progress(|done| assert!(done < last, "this panic is expected"));
        let sort = || sort_pairs(gpu, &order.sort, &mut keys, &mut values, options);
        assert!(catch_unwind(AssertUnwindSafe(sort)).is_err());
        assert_same(&keys, &permuted(&input, &values), "the keys after a panic");
    }
    sort_pairs(gpu, &order.sort, &mut keys, &mut values, small()).unwrap();
    assert_same(&values, &order.apply(&input, &Partition::Whole), "a sort after a panic");
}

fn refusals_leave_the_data_and_the_scratch(gpu: &mut Gpu) {
    let (order, mut keys) = (Sort::ascending(), [3u32, 1, 2]);
    let scratch = gpu.zeros(7).unwrap();
    gpu.replace_scratch(Scratch::fixed(scratch));

    let outcome = sort_keys(gpu, &order, &mut keys, Options::new().budget(1));
    assert_refused!(outcome, InvalidArgument, "`budget`", "at least");
    assert_refused!(sort_pairs(gpu, &order, &mut keys, &mut [0u8], small()), LengthMismatch);
    let segmented = order.clone().segments(Segments::uniform(2));
    assert_refused!(sort_keys(gpu, &segmented, &mut keys, small()), InvalidArgument, "segments");
    // SAFETY: nothing is queued.
    let outcome = unsafe { gpu.enqueue(|gpu| sort_keys(gpu, &order, &mut keys, small())) };
    assert_refused!(outcome, CannotEnqueue);
    assert_eq!(keys, [3, 1, 2]);

    sort_keys(gpu, &order, &mut keys, small()).unwrap();
    assert_eq!(keys, [1, 2, 3]);
    assert!(format!("{gpu:?}").contains("bytes: 7, fixed: true"), "{gpu:?}");
}

fn the_budget_holds_and_is_given_back(gpu: &mut Gpu) {
    const BUDGET: usize = 64 << 20;
    /// CUDA allocates in pages of 2 MiB, and takes a few for new streams.
    const SLACK: usize = 8 << 20;
    let free_bytes = crate::support::driver::free_bytes;
    let mut keys: Vec<u64> = Distribution::Uniform.keys(16 * MILLION);
    sort_keys(gpu, &Sort::descending(), &mut keys, Options::new().budget(BUDGET)).unwrap();

    let (before, mut least) = (free_bytes(), usize::MAX);
    let options = Options::new().budget(BUDGET).progress(|_| least = least.min(free_bytes()));
    sort_keys(gpu, &Sort::ascending(), &mut keys, options).unwrap();
    assert!(keys.is_sorted());
    assert!((1..=BUDGET + SLACK).contains(&(before - least)), "it took {}", before - least);
    assert!(free_bytes() + SLACK >= before);
}
