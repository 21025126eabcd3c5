//! `Sort::by`: the merge sort. Each comparator compiles a kernel on a GPU, so they are few.

use crate::harness::Suite;
use crate::records::{Packed, Padded, Records, Row, rows};
use crate::support::Distribution::{self, *};
use crate::support::{
    Case, Form, Guarded, Item, Key, MILLION, Mix, Order, Partition, Rule, Tested, assert_same,
    capped, numbered, permuted, spread, tile_boundaries,
};
use thrustle::{Gpu, Sort, device_fn};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        large, tile_boundaries_of_pairs, segments, wide_values, rows_by_a_tuple, padded_records,
        packed_records, big_records, single_bytes, captured_scalars,
        less_or_equal_yields_a_permutation, always_true_yields_a_permutation,
        less_on_nans_yields_a_permutation, a_coin_toss_yields_a_permutation,
    );
    on!(suite.gpu: eight_threads_on_eight_streams);
}

/// Any modulus shares one kernel, since it is captured.
pub(crate) fn by_remainder(modulus: u32) -> Order<u32> {
    let sort = Sort::by(device_fn!(move |a: &u32, b: &u32| a % modulus < b % modulus));
    Order::new(&format!("by % {modulus}"), sort, move |key| (key % modulus).rank())
}

fn large<E: Tested>(executor: &mut E) {
    let order = by_remainder(u32::MAX);
    Case::flat(&order, Tied, capped(E::LARGE)).check_all(executor);
    for keys in [Sorted, Reversed, AllEqual, TwoDistinct, Rotated] {
        Case::flat(&order, keys, capped(E::LARGE / 8)).check_pairs::<u32>(executor);
    }
}

fn tile_boundaries_of_pairs(executor: &mut impl Tested) {
    let order = by_remainder(1000);
    for len in tile_boundaries(capped(1 << 17)) {
        let case = Case::flat(&order, Uniform, len);
        case.check_keys(executor);
        case.check_pairs::<u32>(executor);
    }
}

fn segments(executor: &mut impl Tested) {
    let (order, len) = (by_remainder(1000), capped(100_003));
    let listed = Mix::ALL.into_iter().zip(Form::ALL.into_iter().cycle());
    let uniform = [1, 2, 4, 33, 1024, 2049, 30_000, len + 1].map(Partition::Uniform);
    for partition in listed.map(|(mix, form)| mix.partition(len, form)).chain(uniform) {
        Case::drawn(&order, &partition, Uniform, len).check_all(executor);
    }
}

fn wide_values(executor: &mut impl Tested) {
    let order = by_remainder(1000);
    for len in spread() {
        let case = Case::flat(&order, Uniform, len);
        case.check_pairs::<[u32; 16]>(executor);
        case.check_pairs::<[u8; 3]>(executor);
        case.check_indices::<u64>(executor);
    }
}

fn check_records<R: Item>(
    executor: &mut impl Tested,
    order: Order<R>,
    records: fn(usize) -> Vec<R>,
) {
    for len in spread() {
        for partition in [Partition::Whole, Mix::PowerLaw.partition(len, Form::RangesI32)] {
            let case = Case::new(&order, &partition, "mixed", records(len));
            case.check_keys(executor);
            case.check_pairs::<u32>(executor);
        }
    }
}

fn rows_by_a_tuple(executor: &mut impl Tested) {
    let sort = Sort::by(device_fn!(|a: &Row, b: &Row| (a.val1, b.val2) < (b.val1, a.val2)));
    let rank = |row: &Row| row.val1.rank() << 32 | (!row.val2).rank();
    check_records(executor, Order::new("by (val1, -val2)", sort, rank), rows);
}

fn padded_records(executor: &mut impl Tested) {
    let sort = Sort::by(device_fn!(|a: &Padded, b: &Padded| a.weight > b.weight));
    let order = Order::new("by -weight", sort, |record| Rule::DOWN.rank(record.weight));
    check_records(executor, order, |len| {
        Records::<Padded>::new(len).with(AroundZero, |record, weight| record.weight = weight).0
    });
}

fn packed_records(executor: &mut impl Tested) {
    let sort = Sort::by(device_fn!(|a: &Packed, b: &Packed| a.id < b.id));
    check_records(executor, Order::new("by id", sort, |record| record.id.into()), |len| {
        Records::<Packed>::new(len).with(Tied, |record, id| record.id = id).0
    });
}

fn big_records(executor: &mut impl Tested) {
    type Big = [u32; 300];
    let sort = Sort::by(device_fn!(|a: &Big, b: &Big| a[299] < b[299]));
    let order = Order::new("by [299]", sort, |record| record[299].rank());
    for (len, partition) in [(29, Partition::Whole), (9001, Partition::Uniform(5000))] {
        let records = Records::<Big>::new(len).with(Tied, |record, key| record[299] = key).0;
        let case = Case::new(&order, &partition, "Tied", records);
        case.check_keys(executor);
        case.check_pairs::<u32>(executor);
    }
}

fn single_bytes(executor: &mut impl Tested) {
    let sort = Sort::by(device_fn!(|a: &i8, b: &i8| a / 4 < b / 4));
    check_records(executor, Order::new("by / 4", sort, |key| (key / 4).rank()), |len| {
        Uniform.keys(len)
    });
}

fn captured_scalars(executor: &mut impl Tested) {
    for modulus in [1, 2, 10, 65_537] {
        Case::flat(&by_remainder(modulus), Uniform, 10_007).check_pairs::<u32>(executor);
    }
}

/// Each segment must keep its own pairs, in whatever order.
fn check_permutes<K: Key>(executor: &mut impl Tested, sort: Sort<'static, K>, small: &[K]) {
    let order = Order::new("by no strict weak order", sort, |_| 0);
    let random = |distribution: Distribution, len| distribution.keys::<K>(len);
    let tiled = small.repeat(capped(MILLION) / small.len());
    for input in [small.to_vec(), random(Extremes, 5000), random(Uniform, capped(200_003)), tiled] {
        let len = input.len();
        for partition in [Partition::Whole, Mix::PowerLaw.partition(len, Form::RangesI32)] {
            let case = Case::new(&order, &partition, "mixed", input.clone());
            let setup = case.setups(executor, "")[0];
            let mut keys = Guarded::new(executor, &input, setup.shift, setup.double_keys);
            let mut ids = Guarded::new(executor, &numbered(len), setup.shift, setup.double_values);
            let shape = case.shape().values::<u32>();
            let what = case.run(executor, setup, "pairs", shape, &mut |executor, sort| {
                lend!(keys, |keys| lend!(ids, |ids| sort.pairs(executor, keys, ids)))
            });

            let found: Vec<u32> = ids.read(executor, &what);
            let mut restored = found.clone();
            partition.ranges(len).into_iter().for_each(|segment| restored[segment].sort());
            assert_same(&restored, &case.positions, &format!("{what}: the values, sorted again"));
            keys.assert_holds(executor, &permuted(&input, &found), &format!("{what}: keys"));
        }
    }
}

fn less_or_equal_yields_a_permutation(executor: &mut impl Tested) {
    let sort = Sort::by(device_fn!(|a: &u32, b: &u32| a % 10 <= b % 10));
    check_permutes(executor, sort, &[11, 21, 1, 31]);
}

fn always_true_yields_a_permutation(executor: &mut impl Tested) {
    check_permutes(executor, Sort::by(device_fn!(|_a: &u32, _b: &u32| true)), &[11, 21, 1, 31]);
}

fn less_on_nans_yields_a_permutation(executor: &mut impl Tested) {
    let sort = Sort::by(device_fn!(|a: &f32, b: &f32| a < b));
    check_permutes(executor, sort, &[3.0, f32::NAN, 1.0, 4.0, f32::NAN, 2.0, 0.0]);
}

fn a_coin_toss_yields_a_permutation(executor: &mut impl Tested) {
    let sort = Sort::by(device_fn!(|a: &u32, b: &u32| (a.wrapping_mul(40_503) ^ b) & 64 == 0));
    check_permutes(executor, sort, &[11, 21, 1, 31, 77]);
}

fn eight_threads_on_eight_streams(_: &mut Gpu) {
    std::thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || {
                let (mut gpu, order) = (Gpu::new(0).unwrap(), by_remainder(1000 + thread));
                for len in [4, 5000, capped(MILLION)] {
                    let case = Case::flat(&order, Uniform, len);
                    (0..3).for_each(|_| case.check_pairs::<u32>(&mut gpu));
                }
            });
        }
    });
}
