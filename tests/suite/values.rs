//! Values of every size and alignment, alone and in tuples.

use crate::harness::Suite;
use crate::records::{Aligned, Padded};
use crate::support::Distribution::{Narrow, Tied};
use crate::support::Form;
use crate::support::{
    Case, Guarded, Item, Mix, Order, Partition, Rule, Setup, Tested, capped, numbered, permuted,
    spread,
};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        moves::<()>, moves::<u8>, moves::<u16>, moves::<[u8; 3]>, moves::<[u8; 4]>,
        moves::<[u16; 3]>, moves::<[u8; 7]>, moves::<u64>, moves::<[u32; 2]>, moves::<[u8; 8]>,
        moves::<[f32; 3]>, moves::<u128>, moves::<[u32; 4]>, moves::<[u64; 3]>, moves::<[u8; 33]>,
        moves::<[u32; 16]>, moves::<[u64; 25]>, moves::<Padded>, moves::<Aligned>,
        values_larger_than_shared_memory, every_mix_of_double_buffers, three_arrays, eight_arrays,
    );
}

fn moves<V: Item>(executor: &mut impl Tested) {
    let (narrow, wide) = (Order::<f32>::ascending(), Order::<u64>::whole(Rule::DOWN));
    for len in spread() {
        Case::flat(&narrow, Tied, len).check_pairs::<V>(executor);
        Case::flat(&wide, Tied, len).check_pairs::<V>(executor);
    }
    let len = capped(50_000);
    for partition in [Partition::Uniform(4), Mix::PowerLaw.partition(len, Form::RangesI32)] {
        Case::drawn(&narrow, &partition, Tied, len).check_pairs::<V>(executor);
    }
    let len = capped((8 << 20) / size_of::<V>().max(24));
    Case::flat(&wide.auto_only(), Tied, len).check_pairs::<V>(executor);
}

fn values_larger_than_shared_memory(executor: &mut impl Tested) {
    let order = Order::<u32>::ascending();
    let case = Case::flat(&order, Tied, 37);
    case.check_pairs_in::<[u32; 13_001]>(&case.setups(executor, "")[..1], executor);
}

fn every_mix_of_double_buffers(executor: &mut impl Tested) {
    // An odd and an even number of passes, which end in different halves.
    for order in [Order::<u32>::bits(Rule::UP, 0..20), Order::ascending()] {
        for len in [100, 20_000] {
            let case = Case::flat(&order, Narrow, len);
            for engine in case.engines(executor) {
                case.check_pairs_in::<u32>(&Setup::every_buffering(engine), executor);
                case.check_pairs_in::<[f32; 3]>(&Setup::every_buffering(engine), executor);
            }
        }
    }
}

/// A guarded array of numbered items, and what a sort should make of it.
struct Passenger<E: Tested, T: Item>(Guarded<E, T>, Vec<T>);

impl<E: Tested, T: Item> Passenger<E, T> {
    fn new(executor: &mut E, positions: &[u32], shift: usize, double: bool) -> Self {
        let input = numbered(positions.len());
        Self(Guarded::new(executor, &input, shift, double), permuted(&input, positions))
    }

    #[track_caller]
    fn check(&self, executor: &mut E, what: &str) {
        self.0.assert_holds(executor, &self.1, &format!("{what}: {}", std::any::type_name::<T>()));
    }
}

fn tuple_cases(order: &Order<u16>, mut check: impl FnMut(&Case<'_, u16>)) {
    for len in spread() {
        for partition in [Partition::Whole, Mix::PowerLaw.partition(len, Form::RangesU64)] {
            check(&Case::drawn(order, &partition, Tied, len));
        }
    }
}

/// The unit in the middle must not confuse which buffer ends in which half.
fn three_arrays(executor: &mut impl Tested) {
    tuple_cases(&Order::ascending(), |case| {
        for setup in case.setups(executor, "three") {
            let (shift, double, positions) = (setup.shift, setup.double_values, &case.positions);
            let mut keys = Guarded::new(executor, &case.keys, shift, setup.double_keys);
            let mut ids = Passenger::<_, u32>::new(executor, positions, shift, double);
            let mut units = executor.zeros::<()>(positions.len()).unwrap();
            let mut points = Passenger::<_, [f32; 3]>::new(executor, positions, shift, double);

            let shape = case.shape().values::<u32>().values::<()>().values::<[f32; 3]>();
            let what = case.run(executor, setup, "three arrays", shape, &mut |executor, sort| {
                lend!(keys, |keys| lend!(ids.0, |ids| lend!(points.0, |points| {
                    sort.pairs(executor, keys, &mut (&mut *ids, &mut units, &mut *points))
                })))
            });
            keys.assert_holds(executor, &case.sorted, &what);
            ids.check(executor, &what);
            points.check(executor, &what);
        }
    });
}

fn eight_arrays(executor: &mut impl Tested) {
    macro_rules! check {
        ($case:ident, $setup:ident; $($array:ident: $item:ty),*) => {
            let mut keys = Guarded::new(executor, &$case.keys, $setup.shift, false);
            $(let mut $array =
                Passenger::<_, $item>::new(executor, &$case.positions, $setup.shift, false);)*
            let shape = $case.shape()$(.values::<$item>())*;
            let what = $case.run(executor, $setup, "eight arrays", shape, &mut |executor, sort| {
                sort.pairs(executor, &mut keys.view_mut(), &mut ($($array.0.view_mut()),*))
            });
            keys.assert_holds(executor, &$case.sorted, &what);
            $($array.check(executor, &what);)*
        };
    }
    tuple_cases(&Order::whole(Rule::DOWN), |case| {
        for setup in case.setups(executor, "eight") {
            let setup = Setup { double_keys: false, double_values: false, ..setup };
            check!(case, setup;
                a: u8, b: [u32; 16], c: u16, d: u32, e: [u8; 3], f: u64, g: u128, h: [f32; 3]);
        }
    });
}
