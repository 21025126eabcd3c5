//! Plans, and the scratch that they size.

use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::rows;
use crate::support::Distribution::{self, OneHeavy, Tied};
use crate::support::{
    Case, Item, MILLION, Order, POISON, Partition, Setup, Tested, capped, driver, each_capped,
    tile_boundaries,
};
use thrustle::{Algorithm, Engine, Error, Executor, Gpu, Scratch, Segments, Shape, Sort, sort};

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        a_plan_covers_shorter_arrays, a_plan_covers_shorter_segmented_arrays,
        a_plan_covers_shorter_records, a_plan_covers_shorter_merges, a_plan_covers_any_keys,
        plans_never_shrink_as_arrays_grow, too_little_names_the_bytes_needed,
        empty_scratch_never_skips_the_sort, a_plan_names_its_algorithm,
    );
    on!(suite.gpu: double_buffers_leave_little_scratch);
    on!(suite.gpu_alone: repeated_calls_hold_no_more_memory);
}

/// Plans once for `len` pairs, and then sorts each input in that same scratch.
fn check_one_plan<E: Tested, K: Item>(
    executor: &mut E,
    (order, partition): (&Order<K>, &Partition),
    len: usize,
    inputs: impl IntoIterator<Item = Vec<K>>,
) {
    let cases: Vec<_> =
        inputs.into_iter().map(|keys| Case::new(order, partition, "planned once", keys)).collect();
    for engine in cases[0].engines(executor) {
        for setup in &Setup::every_buffering(engine)[..2] {
            let shape = Shape::keys(len).values::<u32>();
            let shape = if setup.double_keys { shape.double_buffered() } else { shape };
            partition.lend(executor, &mut |executor, segments| {
                let sort = segments.into_iter().fold(order.sort.clone(), Sort::segments);
                let plan = sort.engine(engine).plan(executor, shape.clone()).unwrap();
                let bytes = executor.upload(&vec![POISON; plan.scratch_bytes()]).unwrap();
                executor.replace_scratch(Scratch::fixed(bytes));
            });
            for case in &cases {
                case.check_pairs_in::<u32>(&[Setup { fixed_scratch: false, ..*setup }], executor);
            }
        }
    }
}

fn lengths_up_to(len: usize) -> impl Iterator<Item = usize> {
    let len = capped(len);
    tile_boundaries(len / 2).into_iter().filter(|len| !(2..2000).contains(len)).chain([len])
}

fn a_plan_covers_shorter_arrays(executor: &mut impl Tested) {
    let lengths = each_capped(lengths_up_to(200_000).chain([MILLION]));
    let inputs = lengths.into_iter().map(|len| Tied.keys::<u32>(len));
    check_one_plan(executor, (&Order::ascending(), &Partition::Whole), MILLION, inputs);
}

fn a_plan_covers_shorter_segmented_arrays(executor: &mut impl Tested) {
    let inputs = lengths_up_to(100_000).step_by(3).map(|len| Tied.keys::<u64>(len));
    check_one_plan(executor, (&Order::ascending(), &Partition::Uniform(30_000)), 100_000, inputs);
}

fn a_plan_covers_shorter_records(executor: &mut impl Tested) {
    let inputs = lengths_up_to(100_000).map(rows);
    check_one_plan(executor, (&by_three_ints(), &Partition::Whole), 100_000, inputs);
}

fn a_plan_covers_shorter_merges(executor: &mut impl Tested) {
    let inputs = lengths_up_to(100_000).map(|len| Tied.keys(len));
    check_one_plan(executor, (&by_remainder(1000), &Partition::Whole), 100_000, inputs);
}

fn a_plan_covers_any_keys(executor: &mut impl Tested) {
    let (order, len) = (Order::ascending().auto_only(), capped(100_003));
    let inputs = Distribution::ALL.map(|keys| keys.keys::<u64>(len));
    check_one_plan(executor, (&order, &Partition::Whole), len, inputs);
}

/// Otherwise a plan could not cover every shorter length.
fn plans_never_shrink_as_arrays_grow(executor: &mut impl Tested) {
    let mut lengths = tile_boundaries(usize::MAX);
    lengths.extend((23..=33).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]));
    let shapes: [fn(usize) -> Shape; 4] = [
        Shape::keys,
        |len| Shape::keys(len).values::<u32>().double_buffered(),
        |len| Shape::keys(len).values::<[u32; 16]>().double_buffered(),
        |len| Shape::keys(len).indices::<u64>(),
    ];
    let flat = Sort::<u64>::ascending();
    let segmented = flat.clone().segments(Segments::uniform(30_000));
    for (sort, shape) in [&flat, &flat.clone().engine(Engine::Cub), &segmented]
        .into_iter()
        .flat_map(|sort| shapes.map(|shape| (sort, shape)))
    {
        let mut previous = 0;
        for &len in &lengths {
            let plan = match sort.plan(executor, shape(len)) {
                Err(Error::TooLarge { .. }) if len >= 1 << 31 => break,
                plan => plan.unwrap(),
            };
            assert!(
                plan.scratch_bytes() >= previous,
                "{:?} fell from {previous}: {plan}",
                shape(len)
            );
            previous = plan.scratch_bytes();
        }
    }
}

fn too_little_names_the_bytes_needed<E: Tested>(executor: &mut E) {
    let radix = E::ENGINES.iter().map(|&engine| Sort::ascending().engine(engine));
    for order in radix.chain([by_remainder(10).sort]) {
        for len in [100_000, MILLION] {
            let needed = order.plan(executor, Shape::keys(len)).unwrap().scratch_bytes();
            let bytes = executor.zeros(needed - 1).unwrap();
            executor.replace_scratch(Scratch::fixed(bytes));

            let input = Tied.keys::<u32>(len);
            let mut keys = executor.upload(&input).unwrap();
            assert_refused!(order.keys(executor, &mut keys), ScratchTooSmall, &needed.to_string());
            assert!(executor.download(&keys).unwrap() == input, "{order:?} changed the keys");
        }
    }
}

fn empty_scratch_never_skips_the_sort<E: Tested>(executor: &mut E) {
    let bytes = executor.zeros(0).unwrap();
    executor.replace_scratch(Scratch::fixed(bytes));
    check_sorted_or_refused(executor);
}

pub(crate) fn check_sorted_or_refused<E: Tested>(executor: &mut E) {
    for (&engine, tiles) in E::ENGINES.iter().flat_map(|engine| [(engine, 1), (engine, 500_000)]) {
        let input = [2u32, 1].repeat(tiles);
        let mut keys = executor.upload(&input).unwrap();
        let expected = match Sort::ascending().engine(engine).keys(executor, &mut keys) {
            Ok(()) => [[1].repeat(tiles), [2].repeat(tiles)].concat(),
            Err(Error::ScratchTooSmall { .. }) => input,
            Err(error) => panic!("{engine:?}, {tiles} tiles: {error}"),
        };
        assert!(executor.download(&keys).unwrap() == expected, "{engine:?}, {tiles} tiles");
    }
}

fn a_plan_names_its_algorithm(executor: &mut impl Tested) {
    let shape = || Shape::keys(10_000);
    for (plan, algorithm, words) in [
        (Sort::<f32>::descending().plan(executor, shape()), Algorithm::Radix, "radix sort"),
        (by_three_ints().sort.plan(executor, shape()), Algorithm::Radix, "radix sort"),
        (by_remainder(10).sort.plan(executor, shape()), Algorithm::Merge, "merge sort"),
    ] {
        let plan = plan.unwrap();
        assert_eq!(plan.algorithm(), algorithm, "{plan}");
        assert!(plan.to_string().contains(words), "{plan}");
    }
}

fn double_buffers_leave_little_scratch(gpu: &mut Gpu) {
    for (engine, percent) in [(Engine::Cub, 5), (Engine::Auto, 10)] {
        for len in [1 << 24, 1 << 28] {
            let shape = Shape::keys(len).double_buffered();
            let narrow =
                Sort::<u32>::ascending().engine(engine).plan(gpu, shape.clone().values::<u32>());
            let wide = Sort::<u64>::ascending().engine(engine).plan(gpu, shape.values::<u64>());
            for (plan, data) in [(narrow.unwrap(), len * 8), (wide.unwrap(), len * 16)] {
                assert!(plan.scratch_bytes() <= data / 100 * percent, "{data} bytes: {plan}");
            }
        }
    }
}

/// Another process on the same GPU can disturb this, so it allows a few attempts.
fn repeated_calls_hold_no_more_memory(gpu: &mut Gpu) {
    let mut keys = gpu.upload(&OneHeavy.keys::<u64>(capped(MILLION))).unwrap();
    sort(gpu, &mut keys).unwrap();
    let holds_steady = (0..3).any(|_| {
        let before = driver::free_bytes();
        (0..20).for_each(|_| sort(gpu, &mut keys).unwrap());
        driver::free_bytes() == before
    });
    assert!(holds_steady, "free memory changed between identical calls");
}
