//! Inputs that other GPU sorts have got wrong, each also tiled, since many faults need two tiles.

use crate::harness::Suite;
use crate::support::Distribution::Normal;
use crate::support::{
    Case, Form, Item, MILLION, Order, Partition, Rule, Setup, Tested, assert_same, capped,
    each_capped,
};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        negative_nans_come_first_at_every_size, zeros_of_either_sign_tie,
        a_nan_in_each_segment_loses_nothing, gaps_hold_no_stale_scratch, only_the_bit_range_counts,
    );
}

/// Holds the oracle to `expected`, and then the executor to the oracle.
fn check<K: Item>(executor: &mut impl Tested, case: &Case<'_, K>, expected: &[K]) {
    assert_same(&case.sorted, expected, "the oracle");
    case.check_all(executor);
}

fn tiled<T: Copy>(items: &[T], len: usize) -> Vec<T> {
    items.repeat(len / items.len())
}

fn negative_nans_come_first_at_every_size(executor: &mut impl Tested) {
    let order = Order::ascending();
    for len in [32, 128, 129, capped(1_000_000)] {
        let mut keys: Vec<f32> = (0..len).map(|position| position as f32).collect();
        keys[..6].fill(f32::from_bits(0xffc0_0123));
        for partition in [Partition::Whole, Partition::Uniform(len)] {
            check(executor, &Case::new(&order, &partition, "NaNs, 6..", keys.clone()), &keys);
        }
    }
}

fn zeros_of_either_sign_tie(executor: &mut impl Tested) {
    for order in &Order::both_directions() {
        for len in [4, capped(MILLION)] {
            let keys = tiled(&[0.0f32, -0.0], len);
            check(executor, &Case::new(order, &Partition::Whole, "zeros", keys.clone()), &keys);
        }
    }
}

fn a_nan_in_each_segment_loses_nothing(executor: &mut impl Tested) {
    let order = Order::ascending();
    for len in each_capped([100_000, 1_000_000]) {
        let count = len / 100;
        let mut keys = Normal.keys::<f32>(count * 100);
        (0..count).for_each(|segment| keys[segment * 100 + segment % 100] = f32::NAN);
        let ranges = Partition::Uniform(100).ranges(keys.len());
        for partition in [Partition::Uniform(100), Partition::Listed(ranges, Form::OffsetsU32)] {
            Case::new(&order, &partition, "a NaN each", keys.clone()).check_pairs::<u32>(executor);
        }
    }
}

fn gaps_hold_no_stale_scratch(executor: &mut impl Tested) {
    let order = Order::ascending();
    for len in [6, capped(MILLION)] {
        let ranges =
            (0..len / 6).flat_map(|tile| [0, 4].map(|at| tile * 6 + at..tile * 6 + at + 2));
        let partition = Partition::Listed(ranges.collect(), Form::RangesI32);
        let case = Case::new(&order, &partition, "gapped", tiled(&[3u64, 1, 99, 98, 5, 4], len));
        assert_same(&case.sorted, &tiled(&[1, 3, 99, 98, 4, 5], len), "the oracle");
        for engine in case.engines(executor) {
            case.check_pairs_in::<u32>(&Setup::every_buffering(engine)[..2], executor);
        }
    }
}

fn only_the_bit_range_counts(executor: &mut impl Tested) {
    let [low_digit, nothing] = [0..4, 0..0].map(|bits| Order::<u32>::bits(Rule::UP, bits));
    for tiles in [1, capped(MILLION) / 3] {
        let keys = [0x21, 0x12, 0x11].repeat(tiles);
        let expected = [[0x21, 0x11].repeat(tiles), [0x12].repeat(tiles)].concat();
        check(executor, &Case::new(&low_digit, &Partition::Whole, "hex", keys.clone()), &expected);
        check(executor, &Case::new(&nothing, &Partition::Whole, "hex", keys.clone()), &keys);
    }
}
