//! Functions that write to `mut` tables, and helpers that take tables and variables.

use super::mapped;
use crate::harness::Suite;
use crate::support::{assert_same, capped, seeded};
use bytemuck::{Pod, Zeroable};
use rand::prelude::*;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicUsize};
use thrustle::{
    DeviceSlice, DeviceSliceMut, Executor, Gpu, Slice, device, device_fn, for_each, lazy,
    scratch_bytes,
};

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        each_item_runs_exactly_once,
        atomic_methods_do_what_stds_do,
        float_sums_keep_subnormals,
        racing_writes_to_neighbouring_fields_all_stay,
        a_race_leaves_one_of_the_values_in_each_word,
        a_hash_table_is_built_in_one_call,
        a_failed_item_writes_nothing_more,
        helpers_take_tables_and_variables,
        a_failed_source_writes_nothing,
        lending_and_assigning_keep_rusts_order,
        a_failure_ends_a_loop_that_only_continue_leaves,
        a_lent_index_is_still_checked,
        constants_are_as_literals,
    );
    on!(suite.host: helpers_with_tables_run_as_plain_rust);
    on!(suite.gpu: a_mut_table_may_overlap_nothing);
    on!(suite.gpu_alone: writes_can_be_captured);
}

fn each_item_runs_exactly_once(e: &mut impl Executor) {
    let count = e.upload(&[40u32]).unwrap();
    for len in [0, 1, 31, 33, 257, capped(100_003)] {
        let mut runs = e.zeros::<u32>(len).unwrap();
        let note = device_fn!([mut runs] |&i: &usize| runs[i].fetch_add(1, Relaxed));
        scratch_bytes(e, |e| for_each(e, &lazy::counting(0..len), &note)).unwrap();
        for_each(e, &lazy::counting(0..len), &note).unwrap();
        for_each(e, &lazy::take(lazy::counting(0..len), &count), note).unwrap();
        let expected = Vec::from_iter((0..len).map(|i| if i < 40 { 2 } else { 1 }));
        assert_same(&e.download(&runs).unwrap(), &expected, "runs");
    }
}

fn atomic_methods_do_what_stds_do(e: &mut impl Executor) {
    macro_rules! check {
        ($($integer:ty: $atomic:ty),*) => {$({
            let mut random = seeded("atomics");
            let cases = Vec::from_iter((0..500).map(|_| random.random::<[i64; 2]>().map(|it| it as $integer)));
            let mut items = e.upload(&Vec::from_iter(cases.iter().map(|case| [case[0]; 13]))).unwrap();
            let (input, mut olds) = (e.upload(&cases).unwrap(), e.zeros::<[$integer; 12]>(500).unwrap());
            let apply = device_fn!([mut items, mut olds] |&([old, x], i): &([$integer; 2], usize)| {
                items[i][12].store(x, Release);
                olds[i] = [
                    items[i][0].load(Acquire),
                    items[i][1].swap(x, AcqRel),
                    items[i][2].fetch_add(x, SeqCst),
                    items[i][3].fetch_sub(x, Relaxed),
                    items[i][4].fetch_and(x, Release),
                    items[i][5].fetch_nand(x, Acquire),
                    items[i][6].fetch_or(x, Relaxed),
                    items[i][7].fetch_xor(x, Relaxed),
                    items[i][8].fetch_min(x, Relaxed),
                    items[i][9].fetch_max(x, Relaxed),
                    items[i][10].compare_and_swap(old, x, AcqRel),
                    items[i][11].compare_and_swap(!old, x, Release),
                ];
            });
            for_each(e, &(&input, lazy::counting(0..500usize)), apply).unwrap();
            let expected = cases.iter().map(|&[old, x]| {
                let after = |method: fn(&$atomic, $integer, _) -> $integer| {
                    let item = <$atomic>::new(old);
                    method(&item, x, Relaxed);
                    item.into_inner()
                };
                let [add, sub, and, nand, or, xor, min, max] = [
                    <$atomic>::fetch_add, <$atomic>::fetch_sub, <$atomic>::fetch_and, <$atomic>::fetch_nand,
                    <$atomic>::fetch_or, <$atomic>::fetch_xor, <$atomic>::fetch_min, <$atomic>::fetch_max,
                ]
                .map(after);
                [old, x, add, sub, and, nand, or, xor, min, max, x, old, x]
            });
            assert_eq!(e.download(&items).unwrap(), Vec::from_iter(expected));
            assert_eq!(e.download(&olds).unwrap(), Vec::from_iter(cases.iter().map(|case| [case[0]; 12])));
        })*};
    }
    check!(u32: AtomicU32, i32: AtomicI32, i64: AtomicI64, usize: AtomicUsize);
}

fn float_sums_keep_subnormals(e: &mut impl Executor) {
    // Every partial sum is exact, so the order has no say.
    let terms = [f32::from_bits(1), f32::MIN_POSITIVE, 0.5, 0.0];
    let (input, mut sums) =
        (e.upload(&terms).unwrap(), e.upload(&[0.0f32, 0.0, 0.0, -0.0]).unwrap());
    let mut wide = e.zeros::<f64>(1).unwrap();
    let add = device_fn!([input, mut sums, mut wide] |&i: &usize| {
        sums[i % 4].fetch_add(input[i % 4], Relaxed);
        wide[0].fetch_add(i as f64, Relaxed);
    });
    for_each(e, &lazy::counting(0..4000usize), add).unwrap();
    let found = Vec::from_iter(e.download(&sums).unwrap().into_iter().map(f32::to_bits));
    assert_eq!(found, terms.map(|term| (term * 1000.0).to_bits()));
    assert_eq!(e.download_item(&wide, 0).unwrap(), 3999.0 * 2000.0);
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Mixed {
    wide: u64,
    bytes: [u8; 3],
    flag: u8,
    halves: [u16; 2],
}

fn racing_writes_to_neighbouring_fields_all_stay(e: &mut impl Executor) {
    let len = capped(50_000);
    let (mut items, mut bytes) = (e.zeros::<Mixed>(len).unwrap(), e.zeros::<[u8; 3]>(len).unwrap());
    let write = device_fn!([mut items, mut bytes] |&at: &usize| {
        let (i, field) = (at % items.len(), at / items.len());
        match field {
            0..3 => (items[i].bytes[field], bytes[i][field]) = (at as u8, at as u8),
            3 => items[i].flag += items[i].bytes.len() as u8,
            4 => items[i].halves = [at as u16, 7],
            _ => items[i].wide = !(at as u64),
        }
    });
    for_each(e, &lazy::counting(0..6 * len), write).unwrap();
    let expected = Vec::from_iter((0..len).map(|i| Mixed {
        wide: !((5 * len + i) as u64),
        bytes: [0, 1, 2].map(|field| (field * len + i) as u8),
        flag: 3,
        halves: [(4 * len + i) as u16, 7],
    }));
    assert!(e.download(&items).unwrap() == expected);
    assert!(e.download(&bytes).unwrap().into_iter().eq(expected.iter().map(|it| it.bytes)));
}

fn a_race_leaves_one_of_the_values_in_each_word(e: &mut impl Executor) {
    let mut pair = e.zeros::<[u64; 2]>(1).unwrap();
    let write = device_fn!([mut pair] |&i: &u64| pair[0] = [i << 32 | i; 2]);
    for_each(e, &lazy::counting(1..50_000u64), write).unwrap();
    for word in e.download_item(&pair, 0).unwrap() {
        assert!(word >> 32 == word & 0xffff_ffff && (1..50_000).contains(&(word >> 32)));
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: u32,
    count: u32,
}

#[device]
fn insert(slots: &mut [Slot], key: u32) {
    let mut at = key as usize % slots.len();
    loop {
        let found = slots[at].key.compare_and_swap(0, key, Relaxed);
        if found == 0 || found == key {
            slots[at].count.fetch_add(1, Relaxed);
            return;
        }
        at = (at + 1) % slots.len();
    }
}

fn a_hash_table_is_built_in_one_call(e: &mut impl Executor) {
    let mut random = seeded("hash table");
    let mut keys =
        Vec::from_iter((0..capped(100_000)).map(|_| random.random_range(1..3000u32).pow(2)));
    let (input, mut slots) = (e.upload(&keys).unwrap(), e.zeros::<Slot>(4099).unwrap());
    for_each(e, &input, device_fn!([mut slots] |key: &u32| insert(&mut slots, *key))).unwrap();
    let slots = e.download(&slots).unwrap().into_iter().filter(|slot| slot.key != 0);
    let mut found = Vec::from_iter(slots.map(|slot| (slot.key, slot.count as usize)));
    found.sort();
    keys.sort();
    assert!(found.into_iter().eq(keys.chunk_by(u32::eq).map(|run| (run[0], run.len()))));
}

#[device]
fn mark(marks: &mut [u32]) {
    marks[1] = 1;
}

fn a_failed_item_writes_nothing_more(e: &mut impl Executor) {
    let mut marks = e.zeros::<u32>(4).unwrap();
    for (wild, words) in [(4, "index 4 is out of range for a length of 4"), (usize::MAX, "range")] {
        let write = device_fn!([mut marks] |&i: &usize| {
            marks[0] = 1;
            marks[i + wild].fetch_add(1, Relaxed);
            mark(marks);
            marks[2] = 1;
            marks[3].store(1, Relaxed);
        });
        assert_refused!(for_each(e, &lazy::counting(0..1usize), write), Failed, words);
        assert_eq!(e.download(&marks).unwrap(), [1, 0, 0, 0]);
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stack {
    items: [u32; 40],
    len: u32,
}

#[device]
fn step(count: &mut u32, by: i32) {
    *count += by as u32;
}

#[device]
fn top(stack: &Stack) -> u32 {
    stack.items[stack.len as usize - 1]
}

#[device]
fn push(stack: &mut Stack, item: u32) {
    stack.items[stack.len as usize] = item;
    step(&mut stack.len, 1);
}

#[device]
fn pop(stack: &mut Stack) -> u32 {
    let item = top(stack);
    step(&mut stack.len, -1);
    item
}

#[device]
fn keep_best(best: &mut (f32, u32), weights: &[f32], node: u32) {
    if weights[node as usize] > best.0 {
        *best = (weights[node as usize], node);
    }
}

/// The heaviest node at or below `root` in a binary heap, and the number of those nodes.
#[device]
fn heaviest(root: u32, weights: &[f32], count: &mut u32) -> (f32, u32) {
    let (mut stack, mut best) = (Stack { items: [0; 40], len: 0 }, (-1.0, 0));
    push(&mut stack, root);
    while stack.len > 0 {
        let node = pop(&mut stack);
        if (node as usize) < weights.len() {
            step(count, 1);
            keep_best(&mut best, weights, node);
            push(&mut stack, 2 * node + 1);
            push(&mut stack, 2 * node + 2);
        }
    }
    best
}

fn helpers_take_tables_and_variables(e: &mut impl Executor) {
    fn below(node: usize, len: usize) -> Vec<usize> {
        let children = || [1, 2].into_iter().flat_map(|child| below(2 * node + child, len));
        if node < len { children().chain([node]).collect() } else { Vec::new() }
    }
    let mut host_weights = Vec::from_iter((0..1000u16).map(f32::from));
    host_weights.shuffle(&mut seeded("weights"));
    let (unused, weights) = (e.upload(&[0u8]).unwrap(), e.upload(&host_weights).unwrap());
    let function = device_fn!([unused, weights] |&root: &u32| {
        let mut count = unused[0] as u32;
        let (_, node) = heaviest(root, weights, &mut count);
        [node, count]
    });
    let expected = (0..1000).map(|root| {
        let nodes = below(root, 1000);
        [
            *nodes.iter().max_by_key(|&&node| host_weights[node] as u32).unwrap() as u32,
            nodes.len() as u32,
        ]
    });
    assert_eq!(mapped(e, &Vec::from_iter(0..1000), &function), Vec::from_iter(expected));
}

fn a_failed_source_writes_nothing(e: &mut impl Executor) {
    let (indices, places) = (e.upload(&[9u32]).unwrap(), e.upload(&[1usize]).unwrap());
    let mut marks = e.zeros::<u32>(2).unwrap();
    let write = device_fn!([mut marks] |&i: &usize| marks[i] = 1);
    assert_refused!(for_each(e, &lazy::gather(&indices, &places), write), Failed, "index 9");
    assert_eq!(e.download(&marks).unwrap(), [0, 0]);
}

#[device]
fn next(count: &mut u32) -> u32 {
    *count += 1;
    *count
}

fn lending_and_assigning_keep_rusts_order(e: &mut impl Executor) {
    let in_a_branch = device_fn!(|&x: &u32| {
        let mut n = 0;
        let drawn = if x > 5 { next(&mut n) } else { 0 };
        drawn + n
    });
    assert_eq!(mapped(e, &[1, 9], &in_a_branch), [0, 2]);
    let the_rest = device_fn!(|&x: &u32| {
        let (mut rounds, mut counts, mut i) = (0, [0, 0], 0);
        for _ in 0..x {
            assert!(next(&mut rounds) > 0);
        }
        step(&mut counts[0], next(&mut counts[0]) as i32);
        (i, counts[i]) = (1, 7);
        [rounds, counts[0], counts[i]]
    });
    assert_eq!(mapped(e, &[3], &the_rest), [[3, 2, 7]]);
}

fn a_failure_ends_a_loop_that_only_continue_leaves(e: &mut impl Executor) {
    let (keys, mut found) = (e.upload(&[1u32, 2]).unwrap(), e.zeros::<u32>(1).unwrap());
    let search = device_fn!([keys, mut found] |&first: &u32| {
        'wanted: for wanted in first..first + 3 {
            for at in 0..usize::MAX {
                if keys[at] == wanted {
                    found[0] += 1;
                    continue 'wanted;
                }
            }
        }
    });
    assert_refused!(for_each(e, &keys.slice(..1), search), Failed, "index 2");
    assert_eq!(e.download(&found).unwrap(), [2]);
}

fn a_lent_index_is_still_checked(e: &mut impl Executor) {
    let function = device_fn!(|pair: &[u32; 2]| {
        let mut index = 0;
        step(&mut index, 2);
        pair[index as usize]
    });
    let (input, mut output) = (e.zeros::<[u32; 2]>(1).unwrap(), e.zeros::<u32>(1).unwrap());
    assert_refused!(thrustle::transform(e, &input, &mut output, &function), Failed, "index 2");
}

#[expect(non_snake_case, reason = "a variable may look like a constant")]
fn constants_are_as_literals(e: &mut impl Executor) {
    const LEN: usize = 60;
    const TABLE: [u32; LEN] = [3; LEN];
    for N in [2, 5] {
        let function = device_fn!(|&x: &u32| {
            let K = 7;
            TABLE[x as usize % LEN] * N + K + u32::MAX % (x + 1)
        });
        let expected = [0, 9, 1000].map(|x| 3 * N + 7 + u32::MAX % (x + 1));
        assert_eq!(mapped(e, &[0, 9, 1000], &function), expected);
    }
}

fn helpers_with_tables_run_as_plain_rust(_: &mut impl Executor) {
    let (mut slots, mut count) = ([Slot::zeroed(); 3], 0);
    [4, 7, 4].into_iter().for_each(|key| insert(&mut slots, key));
    assert_eq!(slots.map(|slot| (slot.key, slot.count)), [(0, 0), (4, 2), (7, 1)]);
    assert_eq!((heaviest(0, &[1.0, 5.0, 2.0], &mut count), count), ((5.0, 1), 3));
    assert!(std::panic::catch_unwind(|| mark(&mut [0])).is_err());
}

fn a_mut_table_may_overlap_nothing(gpu: &mut Gpu) {
    let mut all = gpu.upload(&[1u32, 2, 3]).unwrap();
    // SAFETY: the items are live, and the calls are refused before they touch any.
    let (read, mut written) = unsafe {
        let read = DeviceSlice::from_raw_parts(all.as_ptr(), 2).unwrap();
        (read, DeviceSliceMut::from_raw_parts(all.as_mut_ptr().add(1), 2).unwrap())
    };
    let write = device_fn!([mut written] |&x: &u32| written[0] = x);
    assert_refused!(for_each(gpu, &read, write), Overlap, "`mut` table");
    let copy = device_fn!([read, mut written] |&i: &usize| written[i] = read[i]);
    assert_refused!(for_each(gpu, &lazy::counting(0..2usize), copy), Overlap, "`mut` table");
    assert_eq!(gpu.download(&all).unwrap(), [1, 2, 3]);
}

fn writes_can_be_captured(gpu: &mut Gpu) {
    let mut total = gpu.zeros::<u64>(1).unwrap();
    let add = device_fn!([mut total] |&i: &u64| total[0].fetch_add(i, Relaxed));
    // SAFETY: the table outlives the graph, and each launch is waited for.
    let mut graph =
        unsafe { gpu.capture(|gpu| for_each(gpu, &lazy::counting(0..101u64), &add)) }.unwrap();
    (0..3).for_each(|_| graph.launch(gpu).unwrap());
    drop(add);
    assert_eq!(gpu.download_item(&total, 0).unwrap(), 3 * 5050);
}
