//! Every rank makes the whole input, and holds its part of the result to std's stable sort.

use crate::World;
use bytemuck::AnyBitPattern;
use mpi::topology::Color;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use rand::prelude::*;
use std::cmp::Reverse;
use thrustle::{Element, Executor, Gpu, Host, Sort, device_fn, field};
use thrustle_mpi::{sort_keys, sort_pairs};

const LEN: usize = 30_011;

/// Where a rank's input starts, as a fraction of all, given its rank as a fraction of all.
type Spread = fn(f64) -> f64;

const EVEN: Spread = |rank| rank;
const UNEVEN: Spread = |rank| rank.powi(3);
const ALL_ON_THE_FIRST: Spread = f64::ceil;
const ALL_ON_THE_LAST: Spread = f64::floor;

pub(crate) fn random_keys(len: usize, distinct: u32) -> Vec<u32> {
    let mut rng = SmallRng::seed_from_u64(len as u64);
    (0..len).map(|_| rng.random_range(0..distinct)).collect()
}

/// `rank_of` restates the order.
#[track_caller]
pub(crate) fn check<K: Element, R: Ord>(
    world: &World,
    executor: &mut impl Executor,
    order: &Sort<'_, K>,
    (all, spread): (&[K], Spread),
    rank_of: impl Fn(&K) -> R,
) {
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    let start = |rank: usize| (spread(rank as f64 / ranks as f64) * all.len() as f64) as usize;
    let own = start(rank)..start(rank + 1);
    let mut keys = executor.upload(&all[own.clone()]).unwrap();
    let mut values = executor.upload(&Vec::from_iter(own.clone())).unwrap();
    let sorted = sort_pairs(world, executor, order, &mut keys, &mut values).unwrap();
    let origins = executor.download(&sorted.1).unwrap();

    let mut lens = vec![0usize; ranks];
    world.all_gather_into(&origins.len(), &mut lens[..]);
    let even = all.len() as f64 / ranks as f64;
    assert_eq!(lens.iter().sum::<usize>(), all.len());
    assert!((origins.len() as f64 - even).abs() < (even / 10.0).max(1.0), "uneven: {lens:?}");

    let mut expected = Vec::from_iter(0..all.len());
    expected.sort_by_key(|&origin| rank_of(&all[origin]));
    assert!(origins == expected[lens[..rank].iter().sum()..][..origins.len()], "{order:?}");
    expected.retain(|origin| own.contains(origin));
    assert!(executor.download(&values).unwrap() == expected, "the input's own pairs");

    let keys_alone = sort_keys(world, executor, order, &mut keys).unwrap();
    for found in [&sorted.0, &keys_alone] {
        let expected = origins.iter().map(|&origin| rank_of(&all[origin]));
        assert!(executor.download(found).unwrap().iter().map(&rank_of).eq(expected), "the keys");
    }
}

pub(crate) fn check_plain(world: &World, executor: &mut impl Executor) {
    check(world, executor, &Sort::ascending(), (&random_keys(LEN, 1000), UNEVEN), |&key| key);
}

pub(crate) fn any_keys_and_any_spread_end_sorted_and_even(
    world: &World,
    executor: &mut impl Executor,
) {
    let counting = Vec::from_iter(0..LEN as u32);
    let reversed = counting.iter().rev().copied().collect();
    let skewed = random_keys(LEN, u32::MAX).iter().map(|key| key.unbounded_shr(key % 64)).collect();
    let random = [1, 3, u32::MAX].map(|distinct| random_keys(LEN, distinct));
    let short = [0, 1, 4, 131, 803].map(|len| random_keys(len, 9));
    for keys in [counting, reversed, skewed].iter().chain(&random).chain(&short) {
        for spread in [EVEN, UNEVEN, ALL_ON_THE_FIRST, ALL_ON_THE_LAST] {
            check(world, executor, &Sort::ascending(), (keys, spread), |&key| key);
        }
    }
}

/// Has padding after `group`.
#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
struct Row {
    group: i8,
    score: u64,
}

pub(crate) fn every_kind_of_order_is_kept(world: &World, executor: &mut impl Executor) {
    let keys = random_keys(LEN, 1 << 12);
    let input = (&keys[..], UNEVEN);
    check(world, executor, &Sort::descending(), input, |&key| Reverse(key));
    check(world, executor, &Sort::ascending().bits(3..7), input, |key| key >> 3 & 15);
    check(world, executor, &Sort::by_fields([]), input, |_| ());
    let by_last_digit = Sort::by(device_fn!(|a: &u32, b: &u32| a % 10 < b % 10));
    check(world, executor, &by_last_digit, input, |key| key % 10);

    let row = |&key: &u32| Row { group: (key % 5) as i8 - 2, score: u64::from(key / 99) << 40 };
    let rows = Vec::from_iter(keys.iter().map(row));
    let fields = Sort::by_fields([field!(Row, group).descending(), field!(Row, score)]);
    check(world, executor, &fields, (&rows, UNEVEN), |row| (Reverse(row.group), row.score));

    let specials = [-f32::NAN, -1.0, -0.0, 0.0, 2.0, f32::NAN];
    let floats = Vec::from_iter(keys.iter().map(|&key| specials[key as usize % 6]));
    let rank_of = |key: &f32| if key.is_nan() { i32::MAX } else { *key as i32 };
    check(world, executor, &Sort::ascending().nans_last(), (&floats, UNEVEN), rank_of);
}

pub(crate) fn the_callers_communicator_and_messages_are_respected(
    world: &World,
    executor: &mut impl Executor,
) {
    let (rank, ranks) = (world.rank(), world.size());
    mpi::request::scope(|scope| {
        let pending = world.process_at_rank((rank + 1) % ranks).immediate_send(scope, &rank);
        check_plain(world, executor);
        assert_eq!(world.any_process().receive::<i32>().0, (rank + ranks - 1) % ranks);
        pending.wait();
    });
    let backwards = world.split_by_color_with_key(Color::with_value(rank % 2), -rank);
    check_plain(&backwards.unwrap(), executor);
}

pub(crate) fn ranks_may_mix_executors(world: &World) {
    if world.rank() % 2 == 0 {
        every_kind_of_order_is_kept(world, &mut Gpu::new(0).unwrap());
    } else {
        every_kind_of_order_is_kept(world, &mut Host::new());
    }
}
