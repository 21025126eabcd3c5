//! The algorithms on lazy tuples with a count, in computed orders, into sinks.

use super::{lengths, measured, output, padded};
use crate::harness::Suite;
use crate::support::{Distribution, Guarded, numbered};
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        questions, runs, selections, searches_and_merges, top_of_a_source, large_computed_keys,
        the_sketched_pipeline,
    );
    on!(suite.gpu_alone: a_pipeline_with_counts_is_one_graph);
}

type Key = (u8, f32);

/// Sorted keys in two arrays, of which a count leaves the last out.
struct Keys<E: Executor> {
    live: Vec<Key>,
    capacity: usize,
    arrays: (E::Vec<u8>, E::Vec<f32>),
    count: E::Vec<i64>,
}

/// What all the orders here compare: only some bits of the byte, and the float from the largest.
fn rank((class, score): &Key) -> (u8, i32) {
    (class / 16, -*score as i32)
}

fn orders() -> [Sort<'static, Key>; 2] {
    [
        Sort::by_key(device_fn!(|(class, score): &Key| (class / 16, -score))),
        Sort::by(device_fn!(|a: &Key, b: &Key| (a.0 / 16, b.1) < (b.0 / 16, a.1))),
    ]
}

impl<E: Executor> Keys<E> {
    fn new(e: &mut E, len: usize) -> Self {
        let key = |bits: u32| (bits as u8, ((bits >> 8) % (1 + len as u32 / 50)) as f32);
        let mut live = Vec::from_iter(Distribution::Uniform.keys(len).into_iter().map(key));
        live.sort_by_key(rank);
        let (classes, scores): (Vec<_>, Vec<_>) =
            live.iter().copied().chain([(0, 9e9); 300]).unzip();
        let arrays = (e.upload(&classes).unwrap(), e.upload(&scores).unwrap());
        Self { live, capacity: classes.len(), arrays, count: e.upload(&[len as i64]).unwrap() }
    }

    fn source(&self) -> Lazy<'_, E, Key> {
        lazy::take((&self.arrays.0, &self.arrays.1), &self.count)
    }

    fn positions(&self) -> Lazy<'static, E, u32> {
        lazy::counting(0..self.capacity as u32)
    }
}

/// Outputs for keys.
struct Written<E: Executor>(Guarded<E, u8>, Guarded<E, f32>);

impl<E: Executor> Written<E> {
    fn new(e: &mut E, len: usize) -> Self {
        Self(output(e, len), output(e, len))
    }

    fn sink(&mut self) -> impl Sink<E, Value = Key> {
        (self.0.view_mut(), self.1.view_mut())
    }

    #[track_caller]
    fn assert_starts(&self, e: &mut E, keys: impl IntoIterator<Item = Key>, what: &str) {
        let (classes, scores): (Vec<_>, Vec<_>) = keys.into_iter().unzip();
        self.0.assert_starts(e, classes, what);
        self.1.assert_starts(e, scores, what);
    }
}

fn questions(e: &mut impl Executor) {
    for (len, order) in lengths().flat_map(|len| orders().map(|order| (len, order))) {
        let keys = Keys::new(e, len);
        let (source, live) = (keys.source(), &keys.live);
        let last_run = live.last().map(|last| live.partition_point(|key| rank(key) < rank(last)));
        assert_eq!(max_element(e, &source, &order).unwrap(), last_run);
        let first_run =
            live.first().map(|first| live.partition_point(|key| rank(key) == rank(first)));
        let least = min_element(e, &lazy::reversed(&source), &order).unwrap();
        assert_eq!(least, first_run.map(|first_run| len - first_run));
        assert!(is_sorted(e, &source, &order).unwrap());
        let is_one_run = first_run.is_none_or(|first_run| first_run == len);
        assert_eq!(is_sorted(e, &lazy::reversed(&source), &order).unwrap(), is_one_run);
        let singly = order.segments(Segments::uniform(1));
        assert!(is_sorted(e, &lazy::reversed(&source), &singly).unwrap());
    }
}

fn runs<E: Executor>(e: &mut E) {
    for (len, order) in lengths().flat_map(|len| orders().map(|order| (len, order))) {
        let keys = Keys::new(e, len);
        let (source, positions, order) = (&keys.source(), &keys.positions(), &order);
        let runs = Vec::from_iter(keys.live.chunk_by(|a, b| rank(a) == rank(b)));
        let lengths = Vec::from_iter(runs.iter().map(|run| run.len() as u32));
        let (mut firsts, mut sizes) = (Written::new(e, runs.len()), output(e, runs.len()));
        let count = measured(e, &mut |e| {
            run_length_encode(e, source, &mut firsts.sink(), &mut sizes.view_mut(), order)
        });
        assert_eq!(count, runs.len());
        firsts.assert_starts(e, runs.iter().map(|run| run[0]), "run_length_encode");
        sizes.assert_holds(e, &lengths, "run_length_encode");

        let (room, mut count) = (runs.len() / 2, e.upload(&[-1i32]).unwrap());
        let (mut firsts, mut lasts) = (Written::new(e, room + 1), output(e, room));
        measured(e, &mut |e| {
            let (firsts, lasts) = (&mut firsts.sink(), &mut lasts.view_mut());
            reduce_by_key_into(e, source, positions, firsts, lasts, &mut count, order, Max)
        });
        assert_eq!(e.download(&count).unwrap(), [runs.len() as i32]);
        firsts.assert_starts(e, runs[..room].iter().map(|run| run[0]), "reduce_by_key_into");
        let ends = lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(*end - 1)
        });
        lasts.assert_holds(e, &Vec::from_iter(ends.take(room)), "reduce_by_key_into");

        let (ones, mut places) = (&lazy::constant(1u16, keys.capacity), output(e, keys.capacity));
        measured(e, &mut |e| {
            exclusive_scan_by_key(e, source, ones, &mut places.view_mut(), order, 5, Sum)
        });
        let expected = Vec::from_iter(lengths.iter().flat_map(|&length| 5..5 + length as u16));
        places.assert_holds(e, &padded::<E, _>(&expected, keys.capacity), "exclusive_scan_by_key");
    }
    let by_tens = Sort::by_key_descending(device_fn!(|key: &u32| key / 10));
    let (mut keys, mut values) =
        (e.upload(&[31, 35, 20, 7, 1]).unwrap(), e.upload(b"abcde").unwrap());
    assert_eq!(unique_by_key(e, &mut keys, &mut values, &by_tens).unwrap(), 3);
    assert_eq!(e.download(&keys).unwrap(), [31, 20, 7, 7, 1]);
    assert_eq!(e.download(&values).unwrap(), b"acdde");
}

fn selections<E: Executor>(e: &mut E) {
    let is_kept = &device_fn!(|((class, _), at): &(Key, u32)| (*class as u32 + at) % 3 > 0);
    for len in lengths() {
        let keys = Keys::new(e, len);
        let source = &(keys.source(), keys.positions());
        let kept = keys
            .live
            .iter()
            .copied()
            .zip(0..)
            .filter(|((class, _), at)| (u32::from(*class) + at) % 3 > 0);
        let (kept, positions): (Vec<Key>, Vec<u32>) = kept.unzip();
        assert_eq!(count_if(e, source, is_kept).unwrap(), kept.len());
        let mut all = Written::new(e, kept.len());
        let count =
            measured(e, &mut |e| copy_if(e, source, &mut (all.sink(), lazy::discard()), is_kept));
        assert_eq!(count, kept.len());
        all.assert_starts(e, kept.iter().copied(), "copy_if");
        for room in [0, kept.len() / 3, len + 1] {
            let (mut some, mut count) = (output(e, room), e.upload(&[9u64, 9]).unwrap());
            measured(e, &mut |e| {
                copy_if_into(
                    e,
                    source,
                    &mut (lazy::discard(), some.view_mut()),
                    &mut count,
                    is_kept,
                )
            });
            assert_eq!(e.download(&count).unwrap(), [kept.len() as u64, 9]);
            some.assert_holds(e, &padded::<E, _>(&positions, room), "copy_if_into");
        }
    }
    let (none, mut count) = (e.zeros::<u32>(0).unwrap(), e.upload(&[9u32]).unwrap());
    let is_odd = &device_fn!(|n: &u32| n % 2 == 1);
    copy_if_into(e, &none, &mut lazy::discard(), &mut count, is_odd).unwrap();
    assert_eq!(e.download(&count).unwrap(), [0]);
    let refused = copy_if_into(e, &none, &mut lazy::discard(), &mut count.slice_mut(..0), is_odd);
    assert_refused!(refused, InvalidArgument, "count", "empty");
    let (many, narrow) = (lazy::counting(0..1 << 31), &mut e.zeros::<i32>(1).unwrap());
    assert_refused!(
        copy_if_into(e, &many, &mut lazy::discard(), narrow, is_odd),
        TooLarge,
        "wider"
    );
}

fn searches_and_merges<E: Executor>(e: &mut E) {
    for (len, order) in lengths().flat_map(|len| orders().map(|order| (len, order))) {
        let (first, second) = (Keys::new(e, len), Keys::new(e, len / 3 + 1));
        let (a, b, order) = (&first.source(), &second.source(), &order);
        let (mut doubled, double) =
            (output(e, second.capacity), device_fn!(|at: &u32| *at as u64 * 2));
        measured(e, &mut |e| {
            upper_bound(e, a, b, &mut lazy::map_into(doubled.view_mut(), &double), order)
        });
        let bound = |needle| 2 * first.live.partition_point(|key| rank(key) <= rank(needle)) as u64;
        let expected =
            padded::<E, _>(&Vec::from_iter(second.live.iter().map(bound)), second.capacity);
        doubled.assert_holds(e, &expected, "upper_bound");

        let capacity = first.capacity + second.capacity;
        let (mut keys, mut values) = (Written::new(e, capacity), output(e, capacity));
        let (positions, marks) = (&first.positions(), &lazy::constant(u32::MAX, second.capacity));
        measured(e, &mut |e| {
            merge_by_key(e, a, positions, b, marks, &mut keys.sink(), &mut values.view_mut(), order)
        });
        let marked = second.live.iter().map(|&key| (key, u32::MAX));
        let mut merged = Vec::from_iter(first.live.iter().copied().zip(0..).chain(marked));
        merged.sort_by_key(|(key, _)| rank(key));
        keys.assert_starts(e, merged.iter().map(|pair| pair.0), "merge_by_key");
        let expected = Vec::from_iter(merged.iter().map(|pair| pair.1));
        values.assert_holds(e, &padded::<E, _>(&expected, capacity), "merge_by_key");
    }
}

fn top_of_a_source<E: Executor>(e: &mut E) {
    const K: usize = 70;
    for (len, order) in
        [0, 31, 4097, 65_537].into_iter().flat_map(|len| orders().map(|order| (len, order)))
    {
        let keys = Keys::new(e, len);
        let mut expected = Vec::from_iter(keys.live.iter().copied().rev().zip(0..));
        expected.sort_by_key(|(key, _)| rank(key));
        let (best, at): (Vec<Key>, Vec<i32>) = expected.into_iter().take(K).unzip();
        let (source, mut top, mut positions) =
            (lazy::reversed(keys.source()), Written::new(e, K), output(e, K));
        measured(e, &mut |e| {
            top_k(e, &source, &mut top.sink(), &mut positions.view_mut(), &order, K)
        });
        top.assert_starts(e, best, "top_k");
        positions.assert_holds(e, &padded::<E, _>(&at, K), "top_k");
    }
    let (in_rows, mut positions) =
        (Sort::descending().segments(Segments::uniform(3)), e.upload(&[9u32; 4]).unwrap());
    top_k(e, &lazy::counting(0..4), &mut lazy::discard(), &mut positions, &in_rows, 2).unwrap();
    assert_eq!(e.download(&positions).unwrap(), [2, 1, 3, 9]);
}

/// Keys that no thread holds are computed again wherever they are needed.
fn large_computed_keys(e: &mut impl Executor) {
    type Row = [u32; 12];
    const LEN: usize = 5000;
    let rows = Vec::from_iter(
        numbered::<Row>(LEN).into_iter().map(|mut row| (row[11] = row[0] / 3, row).1),
    );
    let (array, order) =
        (e.upload(&rows).unwrap(), &Sort::by(device_fn!(|a: &Row, b: &Row| a[11] < b[11])));
    let computed = &lazy::map(&array, device_fn!(|row: &Row| *row));
    let mut merged = output(e, 2 * LEN);
    merge(e, computed, &array, &mut merged.view_mut(), order).unwrap();
    let mut expected = [&rows[..], &rows].concat();
    expected.sort_by_key(|row| row[11]);
    merged.assert_holds(e, &expected, "merge");
    let mut kept = output(e, LEN / 2);
    copy_if(e, computed, &mut kept.view_mut(), &device_fn!(|row: &Row| row[0] % 2 == 1)).unwrap();
    kept.assert_holds(e, &Vec::from_iter(rows.iter().copied().skip(1).step_by(2)), "copy_if");
    assert_eq!(max_element(e, computed, order).unwrap(), Some(4998));
    let mut lengths = lazy::discard::<_, u32>();
    assert_eq!(
        run_length_encode(e, computed, &mut lazy::discard(), &mut lengths, order).unwrap(),
        1667
    );
}

/// Leaves the visible ids in the order of their depths, their number, and the greatest depth.
fn cull<E: Executor>(
    e: &mut E,
    depths: &E::Vec<f32>,
    (keys, far): &mut (E::Vec<f32>, E::Vec<f32>),
    [ids, count]: &mut [E::Vec<u32>; 2],
) -> Result<()> {
    let all = (depths, lazy::counting(0..depths.len() as u32));
    let is_visible = device_fn!(|(depth, _): &(f32, u32)| *depth > 0.0);
    copy_if_into(e, &all, &mut (&mut *keys, &mut *ids), count, &is_visible)?;
    Sort::ascending().segments(Segments::prefix(&*count)).pairs(e, keys, ids)?;
    let visible = lazy::gather(lazy::take(&*ids, &*count), depths);
    reduce_into(e, &visible, far, 0.0, &device_fn!(|a: &f32, b: &f32| a.max(*b)))
}

fn check_cull<E: Executor>(
    e: &mut E,
    depths: &[f32],
    far: &E::Vec<f32>,
    [ids, count]: &[E::Vec<u32>; 2],
) {
    let mut visible =
        Vec::from_iter((0..depths.len() as u32).filter(|&id| depths[id as usize] > 0.0));
    visible.sort_by(|&a, &b| depths[a as usize].total_cmp(&depths[b as usize]));
    assert_eq!(e.download(count).unwrap(), [visible.len() as u32]);
    assert_eq!(e.download(&ids.slice(..visible.len())).unwrap(), visible);
    assert_eq!(e.download(far).unwrap(), [depths.iter().copied().fold(0.0, f32::max)]);
}

const CULLED: usize = 100_000;

fn the_sketched_pipeline(e: &mut impl Executor) {
    let input = Distribution::Normal.keys::<f32>(CULLED);
    let (depths, mut floats) =
        (e.upload(&input).unwrap(), (e.zeros(CULLED).unwrap(), e.zeros(1).unwrap()));
    let mut words = [CULLED, 1].map(|len| e.zeros(len).unwrap());
    measured(e, &mut |e| cull(e, &depths, &mut floats, &mut words));
    check_cull(e, &input, &floats.1, &words);
}

fn a_pipeline_with_counts_is_one_graph(gpu: &mut Gpu) {
    let (mut depths, mut floats) =
        (gpu.zeros(CULLED).unwrap(), (gpu.zeros(CULLED).unwrap(), gpu.zeros(1).unwrap()));
    let mut words = [CULLED, 1].map(|len| gpu.zeros(len).unwrap());
    // SAFETY: the arrays outlive the graph, and each launch is waited for.
    let mut graph =
        unsafe { gpu.capture(|gpu| cull(gpu, &depths, &mut floats, &mut words)) }.unwrap();
    for shift in [0.0, -99.0, 99.0, -2.0] {
        let input = Vec::from_iter(
            Distribution::Normal.keys::<f32>(CULLED).iter().map(|depth| depth + shift),
        );
        gpu.upload_into(&input, &mut depths).unwrap();
        graph.launch(gpu).unwrap();
        check_cull(gpu, &input, &floats.1, &words);
    }
}
