//! Every form of `Segments`, and every mix of their sizes.

use crate::harness::Suite;
use crate::support::Distribution::{Extremes, OneHeavy, Tied};
use crate::support::{
    Case, Form, Key, Mix, Nans, Order, Partition, Rule, Setup, Tested, capped, tile_boundaries,
};

pub(crate) fn register(suite: &mut Suite) {
    on_both_for_each!(suite, Mix::ALL => large, every_key_width);
    on_both_for_each!(suite, Form::ALL => every_mix, degenerate_lists);
    on_both!(suite: uniform::<u32>, uniform::<f64>, giant_uniform, gaps_survive_any_pass_count);
    on_both!(suite: a_crowd_of_empty_segments);
}

fn uniform<K: Key>(executor: &mut impl Tested) {
    let orders = Order::<K>::both_directions();
    let longest = capped(1 << 16) / 2;
    let lengths = tile_boundaries(longest).into_iter().skip(1).chain([6, 12, 100, usize::MAX]);
    for (length, order) in lengths.zip(orders.iter().cycle()) {
        // The last segment is short, except for the tiny lengths that divide this.
        let len = 3000 + length.min(longest) * 5 / 2;
        let partition = Partition::Uniform(length);
        let case = Case::drawn(order, &partition, Tied, len);
        case.check_pairs::<u32>(executor);
        if length.is_power_of_two() {
            case.check_keys(executor);
        }
    }
}

fn giant_uniform<E: Tested>(executor: &mut E) {
    let len = capped(E::LARGE);
    for (length, keys) in [(len / 2, Tied), (len / 19, OneHeavy)] {
        Case::drawn(&Order::<u32>::ascending(), &Partition::Uniform(length), keys, len)
            .check_pairs::<u32>(executor);
    }
}

fn large<E: Tested>(executor: &mut E, mix: Mix) {
    let len = capped(E::LARGE / 2);
    let partition = mix.partition(len, Form::RangesI32);
    Case::drawn(&Order::<u32>::ascending().auto_only(), &partition, Tied, len).check_all(executor);
    Case::drawn(&Order::<i64>::whole(Rule::DOWN).auto_only(), &partition, OneHeavy, len)
        .check_pairs::<u32>(executor);
}

fn every_key_width(executor: &mut impl Tested, mix: Mix) {
    fn check<K: Key>(executor: &mut impl Tested, mix: Mix, rule: Rule, form: Form) {
        let (order, len) = (Order::<K>::whole(rule), capped(60_013));
        let partition = mix.partition(len, form);
        Case::drawn(&order, &partition, Tied, len).check_all(executor);
        Case::drawn(&order, &partition, Extremes, len).check_pairs::<u64>(executor);
    }
    check::<i8>(executor, mix, Rule::DOWN, Form::RangesI32);
    check::<u16>(executor, mix, Rule::UP, Form::RangesU64);
    check::<f32>(executor, mix, Rule::DOWN, Form::UncheckedU32);
    check::<f64>(executor, mix, Rule { descending: true, nans: Nans::Last }, Form::RangesI32);
    check::<i128>(executor, mix, Rule::UP, Form::OffsetsU32);
}

fn every_mix(executor: &mut impl Tested, form: Form) {
    let order = Order::<u64>::ascending();
    for mix in Mix::ALL {
        for len in [300, capped(50_021)] {
            Case::drawn(&order, &mix.partition(len, form), Tied, len).check_pairs::<u32>(executor);
        }
    }
}

fn degenerate_lists(executor: &mut impl Tested, form: Form) {
    let order = Order::<u16>::ascending();
    for len in [0, 1, 9000] {
        // No segments, empty ones at either end, one that covers everything, and one that does not.
        for (count, range) in [(0, 0..0), (3, 0..0), (2, len..len), (1, 0..len), (1, len / 2..len)]
        {
            let partition = Partition::Listed(vec![range; count], form);
            Case::drawn(&order, &partition, Tied, len).check_all(executor);
        }
    }
}

/// After an odd number of passes the items are in the other half, and the gaps must be too.
fn gaps_survive_any_pass_count(executor: &mut impl Tested) {
    let partition = Partition::Listed(vec![5..9, 20..700, 900..30_000], Form::RangesI32);
    for end in [4, 8, 12, 16, 24, 32] {
        let order = Order::<u32>::bits(Rule::UP, 0..end);
        let case = Case::drawn(&order, &partition, Tied, 31_000);
        for engine in case.engines(executor) {
            case.check_pairs_in::<u32>(&Setup::every_buffering(engine), executor);
        }
    }
}

/// More than one block takes in a turn, all at one position.
fn a_crowd_of_empty_segments(executor: &mut impl Tested) {
    const LEN: usize = 40_000;
    let short = |starts: std::ops::Range<usize>| starts.step_by(32).map(|start| start..start + 32);
    let empty = std::iter::repeat_n(LEN / 2..LEN / 2, 100_000);
    let ranges = short(0..LEN / 2).chain(empty).chain(short(LEN / 2..LEN));
    let partition = Partition::Listed(ranges.collect(), Form::OffsetsU32);
    let order = Order::<u32>::ascending();
    Case::drawn(&order, &partition, Tied, LEN).check_pairs::<u32>(executor);
}
