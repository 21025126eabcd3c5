//! Every key type, direction, bit range and length.

use crate::harness::Suite;
use crate::support::Distribution::{Extremes, Normal, Tied, Uniform};
use crate::support::{
    Case, Key, Nans, Order, Partition, Rule, Tested, capped, spread, tile_boundaries,
};
use thrustle::{Engine, Sort, Unsigned};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite: long_tile_boundaries::<u64>, long_tile_boundaries::<u32>);
    on_both!(suite:
        short_tile_boundaries::<u8>, short_tile_boundaries::<i16>, short_tile_boundaries::<u32>,
        short_tile_boundaries::<u64>, short_tile_boundaries::<u128>,
        sorts::<u8>, sorts::<u16>, sorts::<u32>, sorts::<u64>, sorts::<u128>, sorts::<usize>,
        sorts::<i8>, sorts::<i16>, sorts::<i32>, sorts::<i64>, sorts::<i128>, sorts::<isize>,
        sorts::<f32>, sorts::<f64>, placed_nans::<f32>, placed_nans::<f64>, placed_nans::<i32>,
        bit_ranges::<u8>, bit_ranges::<u16>, bit_ranges::<u32>, bit_ranges::<u64>,
        bit_ranges::<u128>,
        every_index_type, floats_take_their_documented_places,
    );
    #[cfg(feature = "half")]
    on_both!(suite:
        sorts::<half::f16>, sorts::<half::bf16>, placed_nans::<half::f16>, placed_nans::<half::bf16>,
    );
}

/// Past this, tiles are many, and only the partial last one is new.
const SHORT: usize = 1 << 16;

fn sorts<K: Key>(executor: &mut impl Tested) {
    for order in &Order::<K>::both_directions() {
        for len in spread() {
            Case::flat(order, Tied, len).check_all(executor);
            Case::flat(order, Extremes, len).check_pairs::<u32>(executor);
        }
        let case = Case::flat(order, Uniform, capped(300_007));
        case.check_keys(executor);
        case.check_pairs::<u64>(executor);
    }
}

fn short_tile_boundaries<K: Key>(executor: &mut impl Tested) {
    check_lengths::<K>(executor, tile_boundaries(capped(SHORT)));
}

fn long_tile_boundaries<K: Key>(executor: &mut impl Tested) {
    let lengths = tile_boundaries(usize::MAX).into_iter().filter(|&len| len > SHORT + 1);
    check_lengths::<K>(executor, lengths.collect());
}

fn check_lengths<K: Key>(executor: &mut impl Tested, lengths: Vec<usize>) {
    let orders = Order::<K>::both_directions();
    for (len, order) in lengths.into_iter().zip(orders.iter().cycle()) {
        let case = Case::flat(order, Tied, len);
        case.check_keys(executor);
        case.check_pairs::<u32>(executor);
    }
}

fn placed_nans<K: Key>(executor: &mut impl Tested) {
    for (descending, nans) in
        [false, true].into_iter().flat_map(|it| [(it, Nans::First), (it, Nans::Last)])
    {
        let order = Order::<K>::whole(Rule { descending, nans });
        for len in spread() {
            Case::flat(&order, Extremes, len).check_all(executor);
        }
        Case::flat(&order, Uniform, capped(300_007)).check_all(executor);
        Case::drawn(&order, &Partition::Uniform(100), Extremes, 20_050).check_all(executor);
    }
}

fn bit_ranges<K: Key + Unsigned>(executor: &mut impl Tested) {
    let width = size_of::<K>() as u32 * 8;
    let half = width / 2;
    let ranges = [0..1, 0..half, half..width, half - 1..half + 2, 1..width - 1, width - 1..width];
    for bits in ranges.into_iter().chain([3..3, 0..width]) {
        for (len, rule) in spread().into_iter().zip([Rule::UP, Rule::DOWN, Rule::DOWN, Rule::UP]) {
            let order = Order::<K>::bits(rule, bits.clone());
            let case = Case::flat(&order, Uniform, len);
            // The other bits make stability visible without values.
            case.check_keys(executor);
            case.check_pairs::<u32>(executor);
        }
    }
    let order = Order::<K>::bits(Rule::DOWN, 3..width - 2);
    Case::flat(&order, Uniform, capped(400_009)).check_all(executor);
}

fn every_index_type(executor: &mut impl Tested) {
    let order = Order::<f32>::ascending();
    for len in [0, 1, 2].into_iter().chain(spread()) {
        let case = Case::flat(&order, Normal, len);
        case.check_indices::<u32>(executor);
        case.check_indices::<i32>(executor);
        case.check_indices::<u64>(executor);
        case.check_indices::<i64>(executor);
        case.check_indices::<usize>(executor);
    }
}

/// Written out, since the oracle could share a misreading with the library.
fn floats_take_their_documented_places(executor: &mut impl Tested) {
    let [nan, larger_nan] = [0x7fc0_0000, 0x7fc0_0001].map(f32::from_bits);
    let keys = [larger_nan, 0.0, -nan, 1.0, -0.0, -f32::INFINITY, nan, -larger_nan, f32::INFINITY];
    let keys = executor.upload(&keys).unwrap();
    let mut permutation = executor.zeros::<u32>(9).unwrap();
    for (sort, expected) in [
        (Sort::ascending(), [7, 2, 5, 1, 4, 3, 8, 6, 0]),
        (Sort::ascending().engine(Engine::Cub), [7, 2, 5, 1, 4, 3, 8, 6, 0]),
        (Sort::descending(), [0, 6, 8, 3, 1, 4, 5, 2, 7]),
        (Sort::ascending().nans_last(), [5, 1, 4, 3, 8, 0, 2, 6, 7]),
        (Sort::descending().nans_last(), [8, 3, 1, 4, 5, 0, 2, 6, 7]),
        (Sort::ascending().nans_last().nans_first(), [0, 2, 6, 7, 5, 1, 4, 3, 8]),
        (Sort::descending().nans_first(), [0, 2, 6, 7, 8, 3, 1, 4, 5]),
    ] {
        sort.indices(executor, &keys, &mut permutation).unwrap();
        assert_eq!(executor.download(&permutation).unwrap(), expected, "{sort:?}");
    }
}
