//! Tests all of staging except the pinned buffers, with the host in the place of a GPU.

use super::cut::take_smallest;
use super::links::Links;
use super::{Device, Options, budget, run};
use crate::base::{Element, Error, Result};
use crate::executor::EraseMut;
use crate::gpu::Transfer;
use crate::{Host, Segments, Sort, device_fn, field};
use rand::prelude::*;
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const LEN: usize = 20_011;
/// Less than `LEN` pairs take.
const SMALL_BUDGET: usize = 60_000;

/// Copies with `memcpy`, counts, and fails on request.
#[derive(Default)]
pub(super) struct Wire {
    exchanges: AtomicUsize,
    uploaded: AtomicUsize,
    downloaded: AtomicUsize,
    fails_from: Option<usize>,
}

thread_local! {
    static WIRE: RefCell<Arc<Wire>> = RefCell::default();
    static USABLE: Cell<usize> = const { Cell::new(usize::MAX) };
    /// The free memory and the page cache, if the device shares the host's memory.
    static SHARED: Cell<Option<[usize; 2]>> = const { Cell::new(None) };
}

/// Installs the links that this thread's next sorts use.
fn connect(fails_from: Option<usize>) -> Arc<Wire> {
    WIRE.set(Arc::new(Wire { fails_from, ..Wire::default() }));
    WIRE.with_borrow(Arc::clone)
}

impl Links for Arc<Wire> {
    fn count(&self) -> usize {
        3
    }

    /// Odd, so that pieces end inside items.
    fn piece_bytes(&self) -> usize {
        1001
    }

    unsafe fn exchange(&self, _: usize, up: Transfer, down: Transfer) -> Result<()> {
        assert!(up.host.bytes().max(down.host.bytes()) <= self.piece_bytes());
        self.uploaded.fetch_add(up.host.bytes(), Relaxed);
        self.downloaded.fetch_add(down.host.bytes(), Relaxed);
        let number = self.exchanges.fetch_add(1, Relaxed);
        // SAFETY: the caller lends the memory.
        unsafe {
            if self.fails_from.is_some_and(|first| number >= first) {
                down.host.pointer.write_bytes(0xee, down.host.bytes());
                return Err(Error::Cuda { call: "a test", code: 999, message: "broken".into() });
            }
            up.device.pointer.copy_from_nonoverlapping(up.host.pointer, up.host.bytes());
            down.host.pointer.copy_from_nonoverlapping(down.device.pointer, down.host.bytes());
        }
        Ok(())
    }
}

impl Device for Host {
    type Links = Arc<Wire>;

    fn usable_bytes(&self, host_bytes: usize) -> Result<usize> {
        Ok(SHARED.get().map_or(USABLE.get(), |[free, cached]| {
            let meminfo = format!("MemAvailable: {} kB", (free + cached) / 1024);
            budget::on_integrated_gpu(free, &meminfo, host_bytes)
        }))
    }

    fn links(&self, _: usize) -> Result<Arc<Wire>> {
        Ok(WIRE.with_borrow(Arc::clone))
    }
}

/// Keys, with their first positions as values.
struct Pairs<K>(Vec<K>, Vec<u32>);

impl<K: Element> Pairs<K> {
    fn new(keys: &[K]) -> Self {
        Self(keys.to_vec(), (0..keys.len() as u32).collect())
    }

    fn sort(&mut self, order: &Sort<'_, K>, options: Options<'_>) -> Result<()> {
        let arrays = [self.0.erased_mut().current, self.1.erased_mut().current];
        // SAFETY: both are borrowed exclusively.
        unsafe { run(&mut Host::new(), order, &arrays, options) }
    }

    /// Asserts that each of `input` is here once, beside its own position.
    fn assert_intact(&self, input: &[K])
    where
        K: PartialEq,
    {
        assert!(self.0.iter().zip(&self.1).all(|(key, &at)| *key == input[at as usize]));
        let mut positions = self.1.clone();
        positions.sort();
        assert!(positions.into_iter().eq(0..input.len() as u32));
    }
}

fn small() -> Options<'static> {
    Options::new().budget(SMALL_BUDGET)
}

fn random_keys(len: usize, distinct: u32) -> Vec<u32> {
    let mut rng = SmallRng::seed_from_u64(len as u64);
    (0..len).map(|_| rng.random_range(0..distinct)).collect()
}

#[track_caller]
fn check<K: Element + PartialEq, R: Ord>(order: &Sort<'_, K>, keys: &[K], rank: impl Fn(&K) -> R) {
    let mut expected = Pairs::new(keys).1;
    expected.sort_by_key(|&at| rank(&keys[at as usize]));
    for options in [Options::new(), small()] {
        let mut pairs = Pairs::new(keys);
        pairs.sort(order, options).unwrap();
        assert!(pairs.1 == expected, "{order:?} of {} keys", keys.len());
        pairs.assert_intact(keys);
    }
}

#[test]
fn cuts_follow_the_stable_merge() {
    let mut rng = SmallRng::seed_from_u64(1);
    for distinct in [1, 2, 10, 1000].repeat(50) {
        let (mut keys, mut runs) = (Vec::new(), Vec::new());
        for _ in 0..rng.random_range(1..9) {
            let start = keys.len();
            keys.extend((0..rng.random_range(0..40)).map(|_| rng.random_range(0..distinct)));
            keys[start..].sort();
            runs.push(start..keys.len());
        }
        let mut merged = Vec::from_iter(0..keys.len());
        merged.sort_by_key(|&at| keys[at]);
        for expected in merged.chunks_mut(rng.random_range(1..60)) {
            let fronts = take_smallest(&mut runs, expected.len(), &|a, b| keys[a] < keys[b]);
            expected.sort();
            assert_eq!(Vec::from_iter(fronts.into_iter().flatten()), expected);
        }
    }
}

#[test]
fn every_shape_of_keys_is_sorted_stably() {
    let counting = Vec::from_iter(0..LEN as u32);
    let reversed = counting.iter().rev().copied().collect();
    let skewed = random_keys(LEN, u32::MAX).iter().map(|key| key >> (key % 32)).collect();
    let random = [1, 2, 100, u32::MAX].map(|distinct| random_keys(LEN, distinct));
    let short = [0, 1, 2, 17, 4097].map(|len| random_keys(len, 9));
    let equal_but_one = (0..LEN).map(|at| u32::from(at == LEN / 2)).collect();
    for keys in [counting, reversed, skewed, equal_but_one].iter().chain(&random).chain(&short) {
        check(&Sort::ascending(), keys, |&key| key);
        check(&Sort::descending(), keys, |&key| Reverse(key));
    }
}

#[test]
fn every_kind_of_order_is_merged_as_it_sorts() {
    let keys = random_keys(LEN, 1 << 12);
    check(&Sort::ascending().bits(3..7), &keys, |key| key >> 3 & 15);
    check(&Sort::by(device_fn!(|a: &u32, b: &u32| a % 10 < b % 10)), &keys, |key| key % 10);
    check(&Sort::by_fields([]), &keys, |_| ());

    let rows = Vec::from_iter(keys.iter().map(|&key| [key as i16 % 5 - 2, key as i16 / 99, 7]));
    let fields = Sort::by_fields([field!([i16; 3], [0]).descending(), field!([i16; 3], [1])]);
    check(&fields, &rows, |row| (Reverse(row[0]), row[1]));
}

#[test]
fn zeros_tie_and_nans_keep_their_places_across_runs() {
    let floats = [-f32::NAN, -1.0, -0.0, 0.0, f32::INFINITY, f32::NAN];
    let picks = random_keys(LEN, 6);
    let keys = Vec::from_iter(picks.iter().map(|&pick| floats[pick as usize]));
    let nans_last = Sort::descending().nans_last();
    for (order, ranks) in [(Sort::ascending(), [0, 1, 2, 2, 3, 4]), (nans_last, [3, 2, 1, 1, 0, 3])]
    {
        let (mut pairs, mut expected) = (Pairs::new(&keys), Pairs::new(&keys).1);
        pairs.sort(&order, small()).unwrap();
        expected.sort_by_key(|&at| ranks[picks[at as usize] as usize]);
        assert!(pairs.1 == expected, "{order:?}");
    }
}

#[test]
fn a_comparator_that_is_no_order_loses_nothing() {
    let keys = random_keys(LEN, 1000);
    let erratic = Sort::by(device_fn!(|a: &u32, b: &u32| (a * 7 + b) % 3 == 0));
    for order in [erratic, Sort::by(device_fn!(|a: &u32, b: &u32| a % 2 <= b % 2))] {
        let mut pairs = Pairs::new(&keys);
        pairs.sort(&order, small()).unwrap();
        pairs.assert_intact(&keys);
    }
}

#[test]
fn data_crosses_once_each_way_if_it_fits_and_twice_if_not() {
    for (usable, budget, trips) in [(1 << 30, 1 << 30, 1), (1 << 30, 1 << 17, 2), (1 << 17, !0, 2)]
    {
        USABLE.set(usable);
        let (wire, mut pairs) = (connect(None), Pairs::new(&random_keys(LEN, 99)));
        pairs.sort(&Sort::ascending(), Options::new().budget(budget)).unwrap();
        let moved = [&wire.uploaded, &wire.downloaded].map(|bytes| bytes.load(Relaxed));
        assert_eq!(moved, [trips * LEN * 8; 2]);
    }
}

#[test]
fn a_third_of_shared_memory_is_sorted_in_batches() {
    // In the second case the page cache holds nearly all of it.
    for free in [3 * LEN * 8, 4096] {
        SHARED.set(Some([free, 3 * LEN * 8 - free]));
        let (wire, keys) = (connect(None), random_keys(LEN, 99));
        let mut pairs = Pairs::new(&keys);
        pairs.sort(&Sort::ascending(), Options::new()).unwrap();
        assert!(pairs.0.is_sorted());
        pairs.assert_intact(&keys);
        assert_eq!(wire.uploaded.load(Relaxed), 2 * LEN * 8);
    }
}

#[test]
fn keys_in_order_do_not_cross() {
    let (wire, keys) = (connect(None), Vec::from_iter((0..LEN as u32).map(|at| at / 3)));
    check(&Sort::ascending(), &keys, |&key| key);
    assert_eq!(wire.exchanges.load(Relaxed), 0);
    for last in [1, LEN - 1] {
        let mut keys = vec![1; LEN];
        keys[last] = 0;
        check(&Sort::ascending(), &keys, |&key| key);
    }
}

#[test]
fn a_failure_at_any_point_loses_nothing_and_keeps_ties_in_order() {
    let (keys, order) = (random_keys(LEN, 99), Sort::ascending());
    for budget in [usize::MAX, SMALL_BUDGET] {
        let (wire, mut sorted) = (connect(None), Pairs::new(&keys));
        sorted.sort(&order, Options::new().budget(budget)).unwrap();
        for first in (0..wire.exchanges.load(Relaxed)).rev().step_by(13) {
            let mut pairs = Pairs::new(&keys);
            connect(Some(first));
            let outcome = pairs.sort(&order, Options::new().budget(budget));
            assert!(matches!(outcome, Err(Error::Cuda { code: 999, .. })), "{outcome:?}");
            pairs.assert_intact(&keys);
            connect(None);
            pairs.sort(&order, Options::new()).unwrap();
            assert!(pairs.1 == sorted.1, "after exchange {first}");
        }
    }
}

#[test]
fn progress_rises_to_one_and_a_panic_in_it_loses_nothing() {
    let (keys, order, mut reports) = (random_keys(LEN, 99), Sort::ascending(), Vec::new());
    Pairs::new(&keys).sort(&order, small().progress(|done| reports.push(done))).unwrap();
    assert!(reports.len() > 32 && reports.is_sorted_by(|a, b| a < b), "{reports:?}");
    assert_eq!((reports[0], reports[reports.len() - 1]), (0.0, 1.0));

    for last in reports {
        let mut pairs = Pairs::new(&keys);
        let options = small().progress(|done| assert!(done < last));
        assert!(catch_unwind(AssertUnwindSafe(|| pairs.sort(&order, options))).is_err());
        pairs.assert_intact(&keys);
    }
}

#[test]
fn a_small_budget_is_refused_with_the_least_that_works() {
    let (keys, order) = (random_keys(LEN, 99), Sort::ascending());
    let mut pairs = Pairs::new(&keys);
    let message = pairs.sort(&order, Options::new().budget(0)).unwrap_err().to_string();
    let needed: usize = message.rsplit(' ').next().unwrap().parse().unwrap();
    assert!(pairs.sort(&order, Options::new().budget(needed - 1)).is_err());
    USABLE.set(needed - 1);
    assert!(matches!(pairs.sort(&order, Options::new()), Err(Error::OutOfMemory { .. })));
    assert!(pairs.0 == keys);

    USABLE.set(needed);
    pairs.sort(&order, Options::new().budget(needed)).unwrap();
    assert!(pairs.0.is_sorted());
    pairs.assert_intact(&keys);
}

#[test]
fn bad_arguments_are_refused() {
    let refusal = |order, values| {
        let mut pairs = Pairs(vec![2u32, 1], values);
        let message = pairs.sort(&order, Options::new()).unwrap_err().to_string();
        assert_eq!(pairs.0, [2, 1]);
        message
    };
    assert!(refusal(Sort::ascending(), vec![0]).contains("`values` has 1 items"));
    assert!(refusal(Sort::ascending().bits(0..33), vec![0, 1]).contains("`bits`"));
    let segmented = Sort::ascending().segments(Segments::uniform(2));
    assert!(refusal(segmented, vec![0, 1]).contains("`segments`"));
}
