//! The last rank is at fault. Each test ends with a sort, which shows that no rank was left behind.

use crate::World;
use crate::results::{check_plain, random_keys};
use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives};
use thrustle::{Executor, Scratch, Segments, Shape, Sort, device_fn};
use thrustle_mpi::{Error, Result, sort_keys, sort_pairs};

const LEN: usize = 1000;

fn is_last(world: &World) -> bool {
    world.rank() == world.size() - 1
}

#[track_caller]
fn assert_last_failed<T>(world: &World, outcome: Result<T>, words: &str) {
    let error = outcome.map(drop).unwrap_err();
    assert!(error.to_string().contains(words), "no {words:?} in: {error}");
    let blamed = if let Error::Remote { rank, .. } = error { rank } else { world.rank() };
    assert_eq!(blamed, world.size() - 1);
}

pub(crate) fn bad_input_on_one_rank_is_an_error_on_all(
    world: &World,
    executor: &mut impl Executor,
) {
    let (good, mut input) = (Sort::ascending(), random_keys(LEN, 99));
    let mut keys = executor.upload(&input).unwrap();

    let mut values = executor.zeros::<u8>(LEN - usize::from(is_last(world))).unwrap();
    assert_last_failed(
        world,
        sort_pairs(world, executor, &good, &mut keys, &mut values),
        "999 items",
    );
    let segmented = good.clone().segments(Segments::uniform(2));
    let table = [3u8, 1];
    let looked_up = Sort::by_key(device_fn!([table] |key: &u32| table[*key as usize % 2]));
    let wide = good.clone().bits(0..33);
    let failing = Sort::by_key(device_fn!(|key: &u32| 7 / (key % 2)));
    for (bad, words) in [
        (failing, "divided by zero"),
        (wide, "`bits`"),
        (segmented, "`segments`"),
        (looked_up, "table"),
    ] {
        let order = if is_last(world) { &bad } else { &good };
        assert_last_failed(world, sort_keys(world, executor, order, &mut keys), words);
    }
    let mut kept = executor.download(&keys).unwrap();
    kept.sort();
    input.sort();
    assert!(kept == input);

    // The last rank has scratch for the samples, but not for what it receives.
    if world.size() > 1 {
        let len = if is_last(world) { 0 } else { 1000 * LEN };
        let mut keys = executor.upload(&random_keys(len, 99)).unwrap();
        let plan = good.plan(executor, Shape::keys(LEN).indices::<usize>()).unwrap();
        let bytes = executor.zeros(plan.scratch_bytes()).unwrap();
        executor.replace_scratch(if is_last(world) {
            Scratch::fixed(bytes)
        } else {
            Scratch::growing()
        });
        assert_last_failed(world, sort_keys(world, executor, &good, &mut keys), "`scratch`");
        executor.replace_scratch(Scratch::growing());
    }
    check_plain(world, executor);
}

pub(crate) fn ranks_that_disagree_all_fail(world: &World, executor: &mut impl Executor) {
    let mut keys = executor.upload(&random_keys(LEN, 99)).unwrap();
    let mut wide = executor.zeros::<u64>(LEN).unwrap();
    let outcomes = if is_last(world) {
        [
            sort_keys(world, executor, &Sort::ascending(), &mut wide).map(drop),
            sort_pairs(world, executor, &Sort::ascending(), &mut keys, &mut wide).map(drop),
            sort_keys(world, executor, &Sort::descending(), &mut keys).map(drop),
        ]
    } else {
        [(); 3].map(|()| sort_keys(world, executor, &Sort::ascending(), &mut keys).map(drop))
    };
    for (outcome, words) in outcomes.into_iter().zip(["of a key", "of a value", "the order"]) {
        let Err(Error::Mismatch { rank, what, .. }) = outcome else { panic!("{outcome:?}") };
        assert!(rank == world.size() - 1 && what.contains(words), "rank {rank}, {what}");
    }

    // A comparator that is no order still loses nothing.
    let erratic = Sort::by(device_fn!(|a: &u32, b: &u32| (a * 7 + b) % 3 == 0));
    let part = sort_keys(world, executor, &erratic, &mut keys).unwrap();
    let (own, mut sum) = (executor.download(&part).unwrap().iter().sum::<u32>(), 0);
    world.all_reduce_into(&own, &mut sum, SystemOperation::sum());
    assert_eq!(sum, random_keys(LEN, 99).iter().sum::<u32>() * world.size() as u32);
    check_plain(world, executor);
}
