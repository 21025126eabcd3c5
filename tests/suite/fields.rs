//! `Sort::by_fields`.

use crate::harness::Suite;
use crate::records::{Nested, Packed, Padded, Records, Row, Wide, rows};
use crate::support::Distribution::*;
use crate::support::{
    Case, Distribution, Form, Item, Mix, Nans, Order, Partition, Rule, Tested, capped, each_capped,
    spread,
};
use thrustle::field;

pub(crate) fn register(suite: &mut Suite) {
    on_both_for_each!(suite, [Uniform, Narrow, OneHeavy, Sorted] => interleaved_pairs, large_rows);
    on_both!(suite:
        rows_by_any_fields, padded, packed, nested, wider_than_128_bits, nans_last,
        a_record_far_larger_than_its_key, rows_of_small_matrices, no_fields_move_nothing,
    );
}

/// An order by fields, each as `RULE path`.
macro_rules! fields {
    ($record:ty: $($rule:ident ($($path:tt)+)),+) => {
        Order::<$record>::by_fields("by")$(.then(
            stringify!($($path)+), field!($record, $($path)+), $rule, |record| record.$($path)+,
        ))+
    };
}

const UP: Rule = Rule::UP;
const DOWN: Rule = Rule::DOWN;

pub(crate) fn by_three_ints() -> Order<Row> {
    fields!(Row: UP(val1), DOWN(val2), UP(val3))
}

/// Flat and segmented, at each size.
fn check<R: Item>(executor: &mut impl Tested, order: &Order<R>, records: fn(usize) -> Vec<R>) {
    for len in spread() {
        Case::new(order, &Partition::Whole, "mixed", records(len)).check_all(executor);
    }
    let len = capped(100_003);
    for partition in [Partition::Uniform(7), Mix::PowerLaw.partition(len, Form::RangesI32)] {
        Case::new(order, &partition, "mixed", records(len)).check_all(executor);
    }
}

fn interleaved_pairs<E: Tested>(executor: &mut E, distribution: Distribution) {
    let by_x = Order::<[u32; 2]>::by_fields("by").then("x", field!([u32; 2], [0]), UP, |p| p[0]);
    let by_y = Order::<[u32; 2]>::by_fields("by").then("y", field!([u32; 2], [1]), DOWN, |p| p[1]);
    let input = format!("{distribution:?}");
    for len in each_capped([1500, 70_001, E::LARGE / 2]) {
        let pairs = Records::<[u32; 2]>::new(len).with(distribution, |pair, x| pair[0] = x).0;
        Case::new(&by_x, &Partition::Whole, &input, pairs).check_keys(executor);
        let pairs = Records::<[u32; 2]>::new(len).with(distribution, |pair, y| pair[1] = y).0;
        Case::new(&by_y, &Partition::Whole, &input, pairs).check_keys(executor);
    }
}

fn large_rows<E: Tested>(executor: &mut E, distribution: Distribution) {
    let rows = Records(rows(capped(E::LARGE / 2)), 0);
    let rows = rows.with(distribution, |row, value| row.val1 = value).0;
    let order = by_three_ints();
    let case = Case::new(&order, &Partition::Whole, &format!("{distribution:?}"), rows);
    case.check_keys(executor);
    case.check_indices::<u32>(executor);
}

fn rows_by_any_fields(executor: &mut impl Tested) {
    check(executor, &by_three_ints(), rows);
    check(executor, &fields!(Row: DOWN(val3)), rows);
    check(executor, &fields!(Row: UP(val2), UP(val1)), rows);
    check(executor, &fields!(Row: DOWN(val2), UP(val2), DOWN(rowid)), rows);
}

fn padded(executor: &mut impl Tested) {
    check(executor, &fields!(Padded: DOWN(count), UP(weight), UP(tag)), |len| {
        let records = Records::<Padded>::new(len).with(FewDistinct, |r, count| r.count = count);
        records.with(Extremes, |r, weight| r.weight = weight).0
    });
}

fn packed(executor: &mut impl Tested) {
    let records = |len| {
        let records = Records::<Packed>::new(len).with(Extremes, |r, score| r.score = score);
        records.with(TwoDistinct, |r, count| r.count = count).with(Tied, |r, id| r.id = id).0
    };
    check(executor, &fields!(Packed: UP(id)), records);
    check(executor, &fields!(Packed: UP(count), DOWN(score), DOWN(tag), UP(id)), records);
}

fn nested_records(len: usize) -> Vec<Nested> {
    let records = Records::<Nested>::new(len).with(Extremes, |r, x| r.corners[1].x = x);
    records.with(Normal, |r, y| r.position.y = y).with(Extremes, |r, x| r.position.x = x).0
}

fn nested(executor: &mut impl Tested) {
    check(executor, &fields!(Nested: UP(corners[1].x), DOWN(position.y)), nested_records);
}

fn wider_than_128_bits(executor: &mut impl Tested) {
    let order = fields!(Wide: UP(parts[2]), DOWN(hash), UP(time), DOWN(parts[1]), UP(parts[0]));
    check(executor, &order, |len| {
        Records::<Wide>::new(len)
            .with(TwoDistinct, |r, part| r.parts[2] = part)
            .with(Extremes, |r, hash| r.hash = hash)
            .with(Extremes, |r, time| r.time = time)
            .with(OuterBits, |r, part| r.parts[1] = part)
            .0
    });
}

fn nans_last(executor: &mut impl Tested) {
    let [up, down] = [UP, DOWN].map(|rule| Rule { nans: Nans::Last, ..rule });
    let order = fields!(Nested: down(position.x), up(corners[1].x)).with_nans(Nans::Last);
    check(executor, &order, nested_records);
}

fn a_record_far_larger_than_its_key(executor: &mut impl Tested) {
    type Record = [u16; 45];
    let order = Order::<Record>::by_fields("by").then("[44]", field!(Record, [44]), UP, |r| r[44]);
    check(executor, &order, |len| Records::<Record>::new(len).with(Tied, |r, key| r[44] = key).0);
}

fn rows_of_small_matrices(executor: &mut impl Tested) {
    let order = Order::<[f32; 4]>::by_fields("by")
        .then("[0]", field!([f32; 4], [0]), UP, |row| row[0])
        .then("[1]", field!([f32; 4], [1]), UP, |row| row[1]);
    for (rows, len) in [(4, capped(400_000)), (3, 10_000), (16, 10_001)] {
        let records = Records::<[f32; 4]>::new(len).with(Extremes, |row, x| row[0] = x).0;
        Case::new(&order, &Partition::Uniform(rows), "Extremes", records)
            .check_pairs::<[f32; 3]>(executor);
    }
}

fn no_fields_move_nothing(executor: &mut impl Tested) {
    Case::new(&Order::by_fields("by nothing"), &Partition::Whole, "mixed", rows(5000))
        .check_all(executor);
}
