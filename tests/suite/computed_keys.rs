//! `Sort::by_key`, and sorts from sources into sinks.

use crate::harness::Suite;
use crate::support::{Distribution, Guarded, POISON, assert_same, each_capped, numbered, permuted};
use thrustle::*;

pub(crate) fn register(suite: &mut Suite) {
    on_both!(suite:
        by_a_computed_number, by_a_tuple_with_nans_last, in_segments_and_double_buffers,
        with_eight_small_arrays, sources_into_sinks, refusals,
    );
    on!(suite.gpu: a_staged_sort_by_a_computed_key, a_plan_prepares_a_queued_sort);
}

#[device]
fn spread(mut x: u32) -> u32 {
    x = (x | x << 16) & 0x0300_00ff;
    x = (x | x << 8) & 0x0300_f00f;
    x = (x | x << 4) & 0x030c_30c3;
    (x | x << 2) & 0x0924_9249
}

fn by_morton_code() -> Sort<'static, [u32; 3]> {
    Sort::by_key(device_fn!(|p: &[u32; 3]| spread(p[0] % 32) << 2
        | spread(p[1] % 32) << 1
        | spread(p[2] % 32)))
}

fn morton_code(point: &[u32; 3]) -> u32 {
    (0..5)
        .rev()
        .flat_map(|bit| point.map(|axis| axis >> bit & 1))
        .fold(0, |code, bit| code << 1 | bit)
}

fn points(len: usize) -> Vec<[u32; 3]> {
    Distribution::Uniform
        .keys::<u64>(len)
        .iter()
        .map(|&bits| [0, 16, 32].map(|low| (bits >> low) as u32))
        .collect()
}

fn sorted_positions<T, K: Ord>(items: &[T], key: impl Fn(&T) -> K) -> Vec<u32> {
    let mut positions = Vec::from_iter(0..items.len() as u32);
    positions.sort_by_key(|&at| key(&items[at as usize]));
    positions
}

/// Installs poisoned scratch of just that size.
fn install(e: &mut impl Executor, bytes: usize) {
    let bytes = e.upload(&vec![POISON; bytes]).unwrap();
    e.replace_scratch(Scratch::fixed(bytes));
}

fn by_a_computed_number(e: &mut impl Executor) {
    for len in each_capped([0, 1, 2, 5000, 300_007]) {
        let (input, order) = (points(len), by_morton_code());
        let expected = sorted_positions(&input, morton_code);
        let (mut keys, mut values) =
            (Guarded::new(e, &input, 1, false), e.zeros::<u32>(len).unwrap());
        install(e, order.plan(e, Shape::keys(len).indices::<u32>()).unwrap().scratch_bytes());
        order.indices(e, &keys.view(), &mut values).unwrap();
        assert_same(&e.download(&values).unwrap(), &expected, "indices");
        install(e, order.plan(e, Shape::keys(len).values::<u32>()).unwrap().scratch_bytes());
        sequence(e, &mut values).unwrap();
        order.pairs(e, &mut keys.view_mut(), &mut values).unwrap();
        keys.assert_holds(e, &permuted(&input, &expected), "the keys");
        assert_same(&e.download(&values).unwrap(), &expected, "the values");
    }
}

fn by_a_tuple_with_nans_last(e: &mut impl Executor) {
    let input = Distribution::Uniform.keys::<u16>(9000);
    let key = device_fn!(|n: &u16| (n % 2 == 0, ((n % 7) as f32 - 2.0).sqrt(), (*n as i8, 5u128)));
    let mut keys = e.upload(&input).unwrap();
    Sort::by_key_descending(key).nans_last().keys(e, &mut keys).unwrap();
    let expected =
        sorted_positions(&input, |n| std::cmp::Reverse((n % 2 == 0, (n % 7).max(1), *n as i8)));
    assert_same(&e.download(&keys).unwrap(), &permuted(&input, &expected), "the keys");
}

fn in_segments_and_double_buffers(e: &mut impl Executor) {
    const LEN: usize = 20_000;
    let (input, count) = (points(LEN), e.upload(&[12_345u32]).unwrap());
    for (segments, ends) in [
        (Segments::uniform(7000), vec![7000, 14_000, LEN]),
        (Segments::prefix(&count), vec![12_345]),
    ] {
        let mut expected = input.clone();
        ends.iter().fold(0, |start, &end| (expected[start..end].sort_by_key(morton_code), end).1);
        let (mut keys, order) =
            (Guarded::new(e, &input, 0, true), by_morton_code().segments(segments));
        lend!(keys, |keys| order.keys(e, keys)).unwrap();
        keys.assert_holds(e, &expected, "the keys");
    }
}

/// The keys travel as a ninth array, and all nine are narrow enough to be moved in every pass.
fn with_eight_small_arrays(e: &mut impl Executor) {
    for len in each_capped([100, 50_000]) {
        let input = Distribution::Uniform.keys::<u16>(len);
        let expected = sorted_positions(&input, |key| key % 1234);
        let tags = Vec::from_iter((0..len).map(|at| at as u8));
        let mut keys = e.upload(&input).unwrap();
        let mut arrays = [(); 8].map(|()| e.upload(&tags).unwrap());
        let [a, b, c, d, f, g, h, i] = &mut arrays;
        Sort::by_key(device_fn!(|key: &u16| key % 1234))
            .pairs(e, &mut keys, &mut (a, b, c, d, f, g, h, i))
            .unwrap();
        assert_same(&e.download(&keys).unwrap(), &permuted(&input, &expected), "the keys");
        for array in &arrays {
            assert_same(&e.download(array).unwrap(), &permuted(&tags, &expected), "the values");
        }
    }
}

fn sources_into_sinks<E: Executor>(e: &mut E) {
    const LEN: usize = 70_000;
    let (words, rows) = (Distribution::Tied.keys::<u32>(LEN), numbered::<[u16; 5]>(LEN));
    let (a, b) = (e.upload(&words).unwrap(), e.upload(&rows).unwrap());
    let by_both = [
        Sort::by_key(device_fn!(|(word, row): &(u32, [u16; 5])| (*word, row[3] / 4096))),
        Sort::by(device_fn!(
            |a: &(u32, [u16; 5]), b: &(u32, [u16; 5])| (a.0, a.1[3] / 4096) < (b.0, b.1[3] / 4096)
        )),
    ];
    for live in [0, 1, 40_000, LEN] {
        let count = e.upload(&[live as u32]).unwrap();
        let and_rest =
            |sorted: Vec<u32>| [sorted, vec![Guarded::<E, u32>::poison(); LEN - live]].concat();
        let mut sorted = Guarded::output(e, LEN, 1);
        let mut call = |e: &mut E| {
            Sort::descending().keys_into(e, &lazy::take(&a, &count), &mut sorted.view_mut())
        };
        let needed = scratch_bytes(e, &mut call).unwrap();
        install(e, needed);
        call(e).unwrap();
        let expected = sorted_positions(&words[..live], |&word| !word);
        sorted.assert_holds(e, &and_rest(permuted(&words, &expected)), "keys_into");

        e.replace_scratch(Scratch::growing());
        let pairs = Vec::from_iter(words.iter().zip(&rows).take(live));
        let expected = sorted_positions(&pairs, |(word, row)| (**word, row[3] / 4096));
        for order in &by_both {
            let (mut ids, positions) =
                (Guarded::output(e, LEN, 0), lazy::take(lazy::counting(0..LEN as u32), &count));
            let outputs = &mut (sorted.view_mut(), lazy::discard());
            order.pairs_into(e, &(&a, &b), &positions, outputs, &mut ids.view_mut()).unwrap();
            ids.assert_holds(e, &and_rest(expected.clone()), "pairs_into");
            let halved = device_fn!(|at: &u64| *at as u32);
            order
                .indices(
                    e,
                    &lazy::take((&a, &b), &count),
                    &mut lazy::map_into(ids.view_mut(), halved),
                )
                .unwrap();
            ids.assert_holds(
                e,
                &Vec::from_iter(expected.iter().copied().chain(live as u32..LEN as u32)),
                "indices",
            );
        }
        sorted.assert_holds(e, &and_rest(permuted(&words, &expected)), "the keys of pairs_into");
    }
}

fn refusals(e: &mut impl Executor) {
    let [keys, short, long] =
        &mut [3, 2, 3].map(|len| e.upload(&Vec::from_iter((0..len).rev())).unwrap());
    let (by_half, order) = (Sort::by_key(device_fn!(|key: &u32| key / 2)), Sort::ascending());
    assert_refused!(by_half.pairs(e, keys, short), LengthMismatch, "values");
    assert_refused!(by_half.clone().bits(0..4).keys(e, keys), InvalidArgument, "computed key");
    assert_refused!(by_half.clone().engine(Engine::Cub).keys(e, keys), InvalidArgument, "engine");
    assert_refused!(order.keys_into(e, keys, short), LengthMismatch, "output");
    assert_refused!(
        order.pairs_into(e, keys, short, long, &mut lazy::discard()),
        LengthMismatch,
        "values"
    );
    let in_rows = order.clone().segments(Segments::uniform(2));
    assert_refused!(
        in_rows.keys_into(e, &lazy::take(&*keys, &*short), long),
        InvalidArgument,
        "segments"
    );
    // The keys would be copied first, so a sort that cannot run must be refused before that.
    assert_refused!(
        order.clone().bits(0..33).keys_into(e, &lazy::counting(5..8), long),
        InvalidArgument,
        "bits"
    );
    install(e, 0);
    assert_refused!(by_half.keys_into(e, &lazy::counting(5..8), long), ScratchTooSmall);
    assert_eq!([keys, long].map(|array| e.download(array).unwrap()), [[2, 1, 0]; 2]);
}

fn a_staged_sort_by_a_computed_key(gpu: &mut Gpu) {
    let mut keys = points(1_000_000);
    let expected = permuted(&keys, &sorted_positions(&keys, morton_code));
    staged::sort_keys(
        gpu,
        &by_morton_code(),
        &mut keys,
        staged::Options::default().budget(16 << 20),
    )
    .unwrap();
    assert_same(&keys, &expected, "the keys");
}

fn a_plan_prepares_a_queued_sort(gpu: &mut Gpu) {
    let order = Sort::by_key(device_fn!(|key: &u32| key % 1234));
    install(gpu, order.plan(gpu, Shape::keys(100_000)).unwrap().scratch_bytes());
    let mut keys = gpu.upload(&[1235, 1234, 2]).unwrap();
    // SAFETY: nothing touches the keys or the scratch until the download has waited.
    unsafe { gpu.enqueue(|gpu| order.keys(gpu, &mut keys)) }.unwrap();
    assert_eq!(gpu.download(&keys).unwrap(), [1234, 1235, 2]);
}
