//! Long use: random requests, many threads, many calls, and a caller's stale error.
//!
//! These run briefly, unless `THRUSTLE_TEST_LONG` is set.

use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::rows;
use crate::support::{
    Case, Distribution, Form, Item, Key, Mix, Nans, Order, Partition, Rule, Tested, assert_same,
    capped, driver, numbered, seeded,
};
use rand::prelude::*;
use std::time::{Duration, Instant};
use thrustle::{Executor, Gpu, Unsigned, gather};

/// The random requests are split, so that they use every core.
const SHARDS: usize = 8;

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.gpu: eight_threads_with_a_gpu_each);
    on_both_for_each!(suite, 0..SHARDS => random_requests);
    on!(suite.gpu_alone: memory_stays_flat);
    #[cfg(cuda)]
    on!(suite.gpu: a_stale_error_is_not_blamed_on_a_sort);
}

fn short_or_long<T>(short: T, long: T) -> T {
    if std::env::var_os("THRUSTLE_TEST_LONG").is_some() { long } else { short }
}

fn random_requests(executor: &mut impl Tested, shard: usize) {
    for seed in (shard..short_or_long(400, 10_000)).step_by(SHARDS) {
        random_request(executor, seed);
    }
}

/// `Case` draws the rest: the engines, the kind of scratch, double buffers and misalignment.
fn random_request<E: Tested>(executor: &mut E, seed: usize) {
    let mut rng = seeded(("request", seed));
    // Each power of two is as likely, and only a few requests are slow for the oracle.
    let longest = capped(if rng.random_ratio(1, 8) { E::LARGE } else { 200_000 });
    let len = (longest as f64).powf(rng.random()) as usize - 1;
    let partition = match rng.random_range(0..4) {
        0 => Partition::Uniform((len as f64 + 2.0).powf(rng.random()) as usize),
        1 => pick(&Mix::ALL, &mut rng).partition(len, pick(&Form::ALL, &mut rng)),
        _ => Partition::Whole,
    };
    let rule = Rule { descending: rng.random(), nans: Nans::random(&mut rng) };
    let mut request = Request { executor, seed, rng, len, partition };
    match request.rng.random_range(0..10) {
        0 => request.by_bits::<u8>(rule),
        1 => request.by_bits::<u32>(rule),
        2 => request.by_bits::<u64>(rule),
        3 => request.of_numbers(Order::<i16>::whole(rule)),
        4 => request.of_numbers(Order::<u32>::whole(rule)),
        5 => request.of_numbers(Order::<f32>::whole(rule)),
        6 => request.of_numbers(Order::<f64>::whole(rule)),
        7 => request.of_numbers(Order::<i128>::whole(rule)),
        8 => request.of_numbers(by_remainder(seed as u32 + 1)),
        _ => request.check(by_three_ints(), rows(len)),
    }
}

fn pick<T: Copy>(choices: &[T], rng: &mut SmallRng) -> T {
    *choices.choose(rng).unwrap()
}

struct Request<'a, E> {
    executor: &'a mut E,
    seed: usize,
    rng: SmallRng,
    len: usize,
    partition: Partition,
}

impl<E: Tested> Request<'_, E> {
    /// Half of the time, by all the bits.
    fn by_bits<K: Key + Unsigned>(&mut self, rule: Rule) {
        let width = size_of::<K>() as u32 * 8;
        let mut ends = [(); 2].map(|()| self.rng.random_range(0..=width));
        ends.sort();
        let bits = if self.rng.random() { 0..width } else { ends[0]..ends[1] };
        self.of_numbers(Order::<K>::bits(rule, bits));
    }

    fn of_numbers<K: Key>(&mut self, order: Order<K>) {
        let keys = pick(&Distribution::ALL, &mut self.rng).keys_from(self.len, &mut self.rng);
        self.check(order, keys);
    }

    fn check<K: Item>(&mut self, order: Order<K>, keys: Vec<K>) {
        let case = Case::new(&order, &self.partition, &format!("seed {}", self.seed), keys);
        match self.rng.random_range(0..6) {
            0 => case.check_keys(self.executor),
            1 => case.check_indices::<u32>(self.executor),
            2 => case.check_pairs::<u32>(self.executor),
            3 => case.check_pairs::<u64>(self.executor),
            4 => case.check_pairs::<[u8; 7]>(self.executor),
            _ => case.check_pairs::<[u32; 16]>(self.executor),
        }
    }
}

fn eight_threads_with_a_gpu_each(_: &mut Gpu) {
    let end = Instant::now() + Duration::from_secs(short_or_long(1, 60));
    let requests: usize = std::thread::scope(|scope| {
        let work = |thread: usize| {
            let mut gpu = Gpu::new(0).unwrap();
            let first = (thread + 1) << 24;
            random_request(&mut gpu, first);
            let seeds = (first + 1..).take_while(|_| Instant::now() < end);
            1 + seeds.map(|seed| random_request(&mut gpu, seed)).count()
        };
        let threads: Vec<_> = (0..8).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    println!("eight threads checked {requests} requests");
}

fn resident_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    kibibytes.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
}

/// Each route in turn, on the same unsorted keys.
fn memory_stays_flat(gpu: &mut Gpu) {
    const LEN: usize = 20_011;
    /// In the long run, a leak of the allocator's smallest block in each sort is three times this.
    const HOST_NOISE: usize = 1 << 20;
    let input = Distribution::Tied.keys::<u32>(LEN);
    let (source, everything) = (gpu.upload(&input).unwrap(), numbered::<u32>(LEN));
    let (everything, mut keys) = (gpu.upload(&everything).unwrap(), gpu.zeros(LEN).unwrap());
    let mut wide = gpu.zeros::<[u32; 16]>(LEN).unwrap();
    let ascending = Order::ascending().sort;
    let sorts = [
        ascending.clone(),
        ascending.clone().engine(thrustle::Engine::Cub),
        ascending.clone().segments(thrustle::Segments::uniform(100)),
        by_remainder(1000).sort,
    ];
    let mut run = |gpu: &mut Gpu, count: usize| {
        for _ in 0..count / (sorts.len() + 1) {
            for sort in &sorts {
                gather(gpu, &everything, &source, &mut keys).unwrap();
                sort.keys(gpu, &mut keys).unwrap();
            }
            ascending.pairs(gpu, &mut keys, &mut wide).unwrap();
        }
        (driver::free_bytes(), resident_bytes())
    };

    let count = short_or_long(2000, 100_000);
    let (free_before, resident_before) = run(gpu, 1000);
    let (free, resident) = run(gpu, count);
    let (device, host) =
        (free_before.saturating_sub(free), resident.saturating_sub(resident_before));
    println!("{count} sorts took {device} more bytes on the device, and {host} on the host");
    assert!(device == 0 && host < HOST_NOISE, "memory grew");
    let mut expected = input;
    expected.sort();
    assert_same(&gpu.download(&keys).unwrap(), &expected, "the last sort");
}

/// The runtime keeps a thread's last error, and CUB reads it after each launch.
#[cfg(cuda)]
fn a_stale_error_is_not_blamed_on_a_sort(gpu: &mut Gpu) {
    unsafe extern "C" {
        safe fn cudaSetDevice(device: i32) -> i32;
        safe fn cudaPeekAtLastError() -> i32;
    }
    for order in [Order::ascending(), by_remainder(1000)] {
        let case = Case::flat(&order, Distribution::Tied, capped(100_003));
        for engine in case.engines(gpu) {
            let mut keys = gpu.upload(&case.keys).unwrap();
            assert_ne!(cudaSetDevice(i32::MAX), 0);
            assert_ne!(cudaPeekAtLastError(), 0);
            order.sort.clone().engine(engine).keys(gpu, &mut keys).unwrap();
            assert_same(&gpu.download(&keys).unwrap(), &case.sorted, &case.label);
        }
    }
}
