//! Keys that are far from uniform, which a sample must not be misled by.

use crate::harness::Suite;
use crate::support::{
    Case, Distribution, Form, Key, Order, Partition, Rule, Tested, capped, seeded,
};
use rand::Rng;

pub(crate) fn register(suite: &mut Suite) {
    on_both_for_each!(suite, FEW => very_long);
    on_both_for_each!(suite, Distribution::ALL => integers, floats, on_chip, two_levels);
}

/// A GPU sizes its blocks differently for a listed segment and for a whole array. `Host` has one way.
fn ways<E: Tested>(len: usize) -> impl Iterator<Item = Partition> {
    let one_segment = Vec::from_iter(std::iter::once(0..capped(len)));
    [Partition::Listed(one_segment, Form::RangesI32), Partition::Whole]
        .into_iter()
        .take(E::ENGINES.len())
}

/// For lengths that are slow for the oracle.
const FEW: [Distribution; 3] =
    [Distribution::Tied, Distribution::NarrowFarFromZero, Distribution::OneOutlier];

fn integers<E: Tested>(executor: &mut E, distribution: Distribution) {
    for partition in ways::<E>(E::LARGE) {
        check::<u32>(executor, distribution, E::LARGE, &partition);
        check::<u64>(executor, distribution, E::LARGE, &partition);
    }
    check::<i64>(executor, distribution, E::LARGE / 8, &Partition::Whole);
    check::<i32>(executor, distribution, E::LARGE / 8, &Partition::Whole);
    check::<i128>(executor, distribution, E::LARGE / 16, &Partition::Whole);
}

fn floats<E: Tested>(executor: &mut E, distribution: Distribution) {
    for partition in ways::<E>(E::LARGE / 2) {
        check::<f32>(executor, distribution, E::LARGE / 2, &partition);
        check::<f64>(executor, distribution, E::LARGE / 2, &partition);
    }
}

/// So many keys take two levels on any GPU.
fn two_levels(executor: &mut impl Tested, distribution: Distribution) {
    let rule = if seeded(distribution).random() { Rule::UP } else { Rule::DOWN };
    check_long::<_, i64>(executor, distribution, rule, 4_300_003);
}

/// Here a GPU looks for sorted input first, and each block takes many tasks.
fn very_long(executor: &mut impl Tested, distribution: Distribution) {
    check_long::<_, i32>(executor, distribution, Rule::DOWN, 50_400_017);
    check_long::<_, i64>(executor, distribution, Rule::UP, (1 << 25) + 1);
}

/// `Host` has no routes that need such a length.
fn check_long<E: Tested, K: Key>(
    executor: &mut E,
    distribution: Distribution,
    rule: Rule,
    len: usize,
) {
    let len = if E::LARGE > 1 << 20 { len } else { E::LARGE / 8 };
    let order = Order::<K>::whole(rule).auto_only();
    Case::flat(&order, distribution, len).check_pairs::<u32>(executor);
}

/// Arrays and segments that one block can hold, or nearly.
fn on_chip(executor: &mut impl Tested, distribution: Distribution) {
    for len in [700, 8000, 30_000] {
        check::<u32>(executor, distribution, len, &Partition::Whole);
        check::<f64>(executor, distribution, len, &Partition::Whole);
    }
    for length in [30, 250, 2000, 16_000, 40_000] {
        check::<f32>(executor, distribution, 70_001, &Partition::Uniform(length));
    }
}

fn check<K: Key>(
    executor: &mut impl Tested,
    distribution: Distribution,
    len: usize,
    partition: &Partition,
) {
    let len = capped(len);
    // Input that is in order, or exactly against it, has a shortcut in each direction.
    let rules = match distribution {
        Distribution::Sorted | Distribution::Reversed => &[Rule::UP, Rule::DOWN][..],
        _ if seeded((distribution, len, size_of::<K>())).random() => &[Rule::UP],
        _ => &[Rule::DOWN],
    };
    for &rule in rules {
        let order = Order::<K>::whole(rule).auto_only();
        let case = Case::drawn(&order, partition, distribution, len);
        case.check_keys(executor);
        case.check_pairs::<u32>(executor);
    }
}
