//! `Segments::prefix`: one segment, whose count is read when the sort runs.

use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::rows;
use crate::support::Distribution::{OneHeavy, Tied};
use crate::support::{
    Case, Count, FEW_TILES, Order, Partition, Rule, Setup, Tested, capped, tile_boundaries,
};
use thrustle::{Executor, Gpu, Host, Segments, Shape, Sort};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite: any_count, around_tiles, long_arrays, wide_items, every_buffering, refusals);
    #[cfg(feature = "algorithms")]
    on_both!(suite: only_the_prefix_must_be_sorted);
    on!(suite.gpu: a_count_of_another_executor);
}

fn radix_and_comparator() -> [Order<u32>; 2] {
    [Order::ascending(), by_remainder(1000)]
}

fn any_count(executor: &mut impl Tested) {
    for order in radix_and_comparator() {
        for len in [0, 1, 2, 300, FEW_TILES] {
            for count in Count::extremes(len) {
                Case::drawn(&order, &Partition::Prefix(count), Tied, len).check_all(executor);
            }
        }
    }
}

fn around_tiles(executor: &mut impl Tested) {
    for order in radix_and_comparator() {
        for count in tile_boundaries(FEW_TILES) {
            let prefix = Partition::Prefix(Count::Usize(count));
            Case::drawn(&order, &prefix, Tied, FEW_TILES).check_pairs::<u32>(executor);
        }
    }
}

fn long_arrays<E: Tested>(executor: &mut E) {
    let len = capped(E::LARGE);
    for count in [0, 77, len / 50, len - len / 7] {
        let prefix = Partition::Prefix(Count::U32(count as u32));
        for order in radix_and_comparator() {
            Case::drawn(&order.auto_only(), &prefix, Tied, len).check_all(executor);
        }
        Case::drawn(&Order::<f64>::whole(Rule::DOWN).auto_only(), &prefix, OneHeavy, len)
            .check_pairs::<u64>(executor);
    }
}

/// These sort positions, and gather.
fn wide_items(executor: &mut impl Tested) {
    let len = capped(50_021);
    for count in [-1, 40, 16_500] {
        let prefix = Partition::Prefix(Count::I32(count));
        Case::new(&by_three_ints(), &prefix, "rows", rows(len)).check_all(executor);
        for order in radix_and_comparator() {
            Case::drawn(&order, &prefix, Tied, len).check_pairs::<[u32; 16]>(executor);
        }
    }
}

/// After an odd number of passes the prefix is in the other half, and the rest must be too.
fn every_buffering(executor: &mut impl Tested) {
    let narrow = [4, 8, 12, 24].map(|end| Order::<u32>::bits(Rule::UP, 0..end));
    for order in narrow.into_iter().chain(radix_and_comparator()) {
        for count in [0, 700, 9000, 30_000] {
            let prefix = Partition::Prefix(Count::I64(count));
            let case = Case::drawn(&order, &prefix, Tied, 31_000);
            for engine in case.engines(executor) {
                case.check_pairs_in::<u32>(&Setup::every_buffering(engine), executor);
            }
        }
    }
}

fn refusals(executor: &mut impl Tested) {
    let (mut keys, empty) =
        (executor.upload(&[2u8, 1]).unwrap(), executor.zeros::<u32>(0).unwrap());
    let sort = Sort::ascending().segments(Segments::prefix(&empty));
    assert_refused!(sort.keys(executor, &mut keys), InvalidArgument, "`count`", "empty");
    assert_refused!(sort.plan(executor, Shape::keys(0)), InvalidArgument, "`count`");
    assert_eq!(executor.download(&keys).unwrap(), [2, 1]);

    let narrow = executor.upload(&[1i32]).unwrap();
    let sort = Sort::<u8>::ascending().segments(Segments::prefix(&narrow));
    sort.plan(executor, Shape::keys((1 << 31) - 1)).unwrap();
    assert_refused!(sort.plan(executor, Shape::keys(1 << 31)), TooLarge, "`count`");
}

#[cfg(feature = "algorithms")]
fn only_the_prefix_must_be_sorted(executor: &mut impl Tested) {
    let keys = Vec::from_iter((0..FEW_TILES as u32).map(|position| position % 9000));
    let keys = executor.upload(&keys).unwrap();
    for (count, expected) in [(-1, true), (0, true), (9000, true), (9001, false), (i32::MAX, false)]
    {
        let count = executor.upload(&[count]).unwrap();
        let sort = Sort::ascending().segments(Segments::prefix(&count));
        assert_eq!(thrustle::is_sorted(executor, &keys, &sort).unwrap(), expected);
    }
}

fn a_count_of_another_executor(gpu: &mut Gpu) {
    let (on_host, on_gpu) = ([2u32], gpu.upload(&[2u32]).unwrap());
    let mut keys = gpu.upload(&[2u32, 1]).unwrap();
    let sort = Sort::ascending().segments(Segments::prefix(&on_host));
    assert_refused!(sort.keys(gpu, &mut keys), InvalidArgument, "`count`", "the host");
    let sort = Sort::ascending().segments(Segments::prefix(&on_gpu));
    assert_refused!(sort.keys(&mut Host::new(), &mut [2u32, 1]), InvalidArgument, "`count`");
}
