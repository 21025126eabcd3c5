//! The rows of tensors: segments that fit a warp or a block, and sorts into outputs.

use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::rows;
use crate::support::Distribution::{self, *};
use crate::support::{
    Case, Count, Form, Guarded, Key, Mix, Nans, Order, Partition, Rule, Tested, capped, permuted,
};
use thrustle::{Executor, Sort, device_fn, lazy};

pub(crate) fn register(suite: &mut Suite) {
    on_both_for_each!(suite, Distribution::ALL => any_keys);
    on_both_for_each!(suite, Mix::ALL => into_outputs);
    on_both!(suite: a_busy_device::<f32>, a_busy_device::<i64>, a_busy_device::<u8>);
    on_both!(suite: every_route, offsets_without_gaps, records_and_odd_values, lazy_arguments);
    on_both!(suite: refusals_write_nothing);
}

/// On both sides of each size of network and of tile.
const LENGTHS: [usize; 12] = [3, 32, 129, 256, 257, 512, 1000, 1024, 1025, 4096, 4097, 16_384];

const AS_IN_PYTORCH: Rule = Rule { descending: true, nans: Nans::First };

fn any_keys(executor: &mut impl Tested, keys: Distribution) {
    fn check<K: Key>(executor: &mut impl Tested, keys: Distribution, lengths: &[usize]) {
        let order = Order::<K>::whole(AS_IN_PYTORCH);
        for &length in lengths {
            let (rows, len) = (Partition::Uniform(length), capped(2500 + length * 3 / 2));
            Case::drawn(&order, &rows, keys, len).check_keys_and_indices::<i64>(executor);
        }
    }
    check::<f32>(executor, keys, &LENGTHS);
    check::<u64>(executor, keys, &[7, 256, 1000, 3000, 8192]);
    check::<i16>(executor, keys, &[100, 1024, 9000]);
    check::<i128>(executor, keys, &[100, 1024, 5000]);
}

/// With enough rows to fill a GPU, it takes other kernels, and stages the items later.
fn a_busy_device<K: Key>(executor: &mut impl Tested) {
    let order = Order::<K>::whole(Rule::DOWN).auto_only();
    for length in [4, 100, 129, 500, 1024, 1100, 3000, 8192] {
        let len =
            capped(if length > 1024 { 150 * length } else { 1_200_007 }).min(4 * large(executor));
        let rows = Partition::Uniform(length);
        let case = Case::drawn(&order, &rows, Tied, len);
        case.check_keys_and_indices::<u32>(executor);
        case.check_pairs::<u32>(executor);
    }
}

/// `Host` sorts a row in the same way however many there are.
fn large<E: Tested>(_: &E) -> usize {
    if E::ENGINES.len() > 1 { E::LARGE } else { 10_000 }
}

fn into_outputs(executor: &mut impl Tested, mix: Mix) {
    let (order, len) = (Order::<f32>::whole(Rule::UP), capped(40_009));
    for form in [Form::OffsetsI64, Form::RangesI32, Form::UncheckedU32] {
        let partition = mix.partition(len, form);
        let case = Case::drawn(&order, &partition, Tied, len);
        case.check_keys_and_indices::<u64>(executor);
        case.check_pairs_into::<u16>(executor);
    }
}

fn every_route(executor: &mut impl Tested) {
    fn check<K: Key>(executor: &mut impl Tested, order: Order<K>) {
        for len in [0, 1, 2, 8192, capped(100_003)] {
            let prefix = Partition::Prefix(Count::Usize(len / 2));
            for partition in [Partition::Whole, Partition::Uniform(30_000), prefix] {
                let case = Case::drawn(&order, &partition, Tied, len);
                case.check_keys_and_indices::<i64>(executor);
                case.check_keys_and_indices::<u32>(executor);
                case.check_indices::<i64>(executor);
                case.check_pairs_into::<u64>(executor);
            }
        }
    }
    check(executor, Order::<f32>::whole(AS_IN_PYTORCH));
    check(executor, Order::<u16>::ascending());
    check(executor, Order::<i64>::whole(Rule::DOWN));
    check(executor, Order::<u32>::bits(Rule::UP, 3..3));
    check(executor, by_remainder(1000));
    let by_digit = Sort::by_key(device_fn!(|key: &u32| key % 10));
    check(executor, Order::new("by a key", by_digit, |key| (key % 10).into()));
}

/// Only where the offsets are known to cover every item can a GPU leave the outputs unfilled.
fn offsets_without_gaps(executor: &mut impl Tested) {
    let order = Order::<u32>::ascending();
    for cuts in [[0, 7, 7, 900, 5000], [0, 7, 7, 900, 4999], [1, 7, 7, 900, 5000]] {
        for (form, gap) in [(Form::OffsetsU32, 0), (Form::RangesI32, 0), (Form::RangesI32, 1)] {
            let mut ranges = Vec::from_iter(cuts.windows(2).map(|pair| pair[0]..pair[1]));
            ranges[3].start += gap;
            let partition = Partition::Listed(ranges, form);
            Case::drawn(&order, &partition, Tied, 5000).check_keys_and_indices::<u32>(executor);
        }
    }
}

fn records_and_odd_values(executor: &mut impl Tested) {
    for length in [50, 700, 3000, 20_000] {
        let (partition, len) = (Partition::Uniform(length), capped(2 * length + 1111));
        let by_fields = by_three_ints();
        let case = Case::new(&by_fields, &partition, "mixed", rows(len));
        case.check_keys_and_indices::<u32>(executor);
        case.check_all(executor);
        let order = Order::<u8>::ascending();
        let case = Case::drawn(&order, &partition, Uniform, len);
        case.check_pairs_into::<[u8; 3]>(executor);
        case.check_pairs_into::<[u32; 7]>(executor);
        case.check_pairs_into::<[u64; 8]>(executor);
    }
}

fn lazy_arguments<E: Executor>(executor: &mut E) {
    let keys: Vec<u32> = Tied.keys(3000);
    let halved = Vec::from_iter(keys.iter().map(|key| key / 2));
    let (array, count) = (executor.upload(&keys).unwrap(), executor.upload(&[1000u32]).unwrap());
    let mut sorted = Guarded::<E, u32>::output(executor, keys.len(), 1);
    let mut positions = Guarded::<E, u32>::output(executor, keys.len(), 0);

    let halves = lazy::map(&array, device_fn!(|key: &u32| key / 2));
    let in_rows = Sort::ascending().rows(100);
    in_rows
        .keys_and_indices(executor, &halves, &mut lazy::discard(), &mut positions.view_mut())
        .unwrap();
    let expected = Order::ascending().apply(&halved, &Partition::Uniform(100));
    positions.assert_holds(
        executor,
        &Vec::from_iter(expected.iter().map(|at| at % 100)),
        "in rows",
    );

    let (taken, mut outputs) =
        (lazy::take(&array, &count), (sorted.view_mut(), positions.view_mut()));
    Sort::ascending().keys_and_indices(executor, &taken, &mut outputs.0, &mut outputs.1).unwrap();
    let expected = Order::ascending().apply(&keys, &Partition::Prefix(Count::U32(1000)));
    let mut written = permuted(&keys, &expected[..1000]);
    written.resize(keys.len(), Guarded::<E, u32>::poison());
    drop(outputs);
    sorted.assert_holds(executor, &written, "the keys of a take");
    positions.assert_holds(executor, &expected, "the positions of a take");
}

fn refusals_write_nothing<E: Executor>(executor: &mut E) {
    let keys = executor.upload(&[3u32, 1, 2]).unwrap();
    for (of_keys, of_positions) in [(2, 3), (3, 2), (3, 4)] {
        let mut sorted = executor.upload(&vec![7u32; of_keys]).unwrap();
        let mut positions = executor.upload(&vec![7u32; of_positions]).unwrap();
        let call = Sort::ascending().keys_and_indices(executor, &keys, &mut sorted, &mut positions);
        assert_refused!(call, LengthMismatch);
        for output in [sorted, positions] {
            assert!(executor.download(&output).unwrap().iter().all(|&item| item == 7));
        }
    }
}
