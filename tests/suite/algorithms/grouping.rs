//! `scatter_reduce` and the histograms.

mod exact_floats;

use super::{guarded, lengths, measured, output};
use crate::harness::Suite;
use crate::support::Distribution::{self, *};
use crate::support::{Item, Key, assert_same, capped, seeded};
use rand::prelude::*;
use std::ops::RangeInclusive;
use thrustle::*;

pub(super) fn register(suite: &mut Suite) {
    on_both!(suite:
        integers_and_extremes, float_sums_are_nearly_exact, float_sums_that_are_not_finite,
        few_floats_take_little_scratch, one_index_out_of_range_is_found, items_that_turn_frequent,
        even_bins_of_integers, even_bins_of_floats, bins_by_edges, bad_bins_are_refused,
    );
    exact_floats::register(suite);
    on!(suite.gpu_alone: a_graph_of_the_calls_that_return_nothing);
    on!(suite.gpu: no_range_or_length_needs_another_kernel);
}

/// Half are among the first ten. For one `len` in three, some are out of range.
fn indices(len: usize, items: usize) -> Vec<i32> {
    let mut rng = seeded((len, items));
    let beyond = i32::from(len % 3 == 1);
    let ends = [items.min(10), items].map(|end| end.max(1) as i32 + beyond);
    (0..len).map(|at| rng.random_range(-beyond..ends[at % 2])).collect()
}

/// The call must fail just if an index is out of range, and must combine the others.
fn scattered<T: RadixKey + Item>(
    e: &mut impl Executor,
    values: &[T],
    indices: &[i32],
    items: &[T],
    operator: impl AtomicOperator<T> + Copy,
) -> Vec<T> {
    let (count, mut reported) = (items.len(), None);
    let strays = Vec::from_iter(indices.iter().filter(|&&index| index as usize >= count));
    let (values, indices, mut items) = (guarded(e, values), guarded(e, indices), guarded(e, items));
    measured(e, &mut |e| match scatter_reduce(
        e,
        &values.view(),
        &indices.view(),
        &mut items.view_mut(),
        operator,
    ) {
        Err(Error::Failed { cause: Cause::IndexOutOfRange { index, len, .. }, .. }) => {
            reported = Some((index as i32, len));
            Ok(())
        }
        outcome => outcome,
    });
    match reported {
        Some((index, len)) => assert!(strays.contains(&&index) && len == count),
        None => assert!(strays.is_empty()),
    }
    items.read(e, "scatter_reduce")
}

fn check<T: Key>(
    e: &mut impl Executor,
    operator: impl AtomicOperator<T> + Copy,
    oracle: fn(T, T) -> T,
) {
    // Around what fits a block, once for each lane and at all.
    let sizes = [0, 1, 128, 257, 4096, 4097, 8192, 8193, 100_003];
    for (len, count) in
        lengths().zip(sizes.into_iter().cycle()).chain(sizes.map(|it| (capped(70_001), it)))
    {
        let (values, indices, mut items) =
            (Uniform.keys(len), indices(len, count), Tied.keys(count));
        let found = scattered(e, &values, &indices, &items, operator);
        for (&value, &index) in values.iter().zip(&indices) {
            items.get_mut(index as usize).into_iter().for_each(|item| *item = oracle(*item, value));
        }
        assert_same(&found, &items, &format!("{len} values into {count}"));
    }
}

fn integers_and_extremes(e: &mut impl Executor) {
    check(e, Sum, u32::wrapping_add);
    check(e, Sum, i64::wrapping_add);
    check(e, Min, i32::min);
    check(e, Max, u64::max);
    check(e, Max, |a: f32, b| std::cmp::max_by(a, b, f32::total_cmp));
    check(e, Min, |a: f64, b| std::cmp::min_by(a, b, f64::total_cmp));
}

/// The values are multiples of a power of two, so integers give their exact sums.
fn float_sums_are_nearly_exact(e: &mut impl Executor) {
    let mut rng = seeded("sums");
    for (len, count, exponent) in
        [(0, 3, 0), (999, 50, -149), (capped(600_011), 9000, -30), (capped(70_001), 3, 40)]
    {
        let indices = indices(len, count);
        let wholes = Vec::from_iter(
            (0..len).map(|_| rng.random_range(-1i128 << 23..1 << 23) << rng.random_range(0..40)),
        );
        let (mut sums, mut peaks, unit) = (vec![0; count], vec![0; count], 2f64.powi(exponent));
        for (&whole, &index) in
            wholes.iter().zip(&indices).filter(|(_, index)| (0..count as i32).contains(index))
        {
            sums[index as usize] += whole;
            peaks[index as usize] = whole.abs().max(peaks[index as usize]);
        }
        let doubles = Vec::from_iter(wholes.iter().map(|&whole| whole as f64 * unit));
        let singles = Vec::from_iter(doubles.iter().map(|&value| value as f32));
        let of_singles = scattered(e, &singles, &indices, &vec![0.0; count], Sum);
        let of_doubles = scattered(e, &doubles, &indices, &vec![0.0; count], Sum);
        for at in 0..count {
            let (sum, peak) = (sums[at] as f64 * unit, peaks[at] as f64 * unit);
            assert!(
                (f64::from(of_singles[at]) - sum).abs()
                    <= f64::from(f32::EPSILON) * (peak + sum.abs() / 2.0)
            );
            assert!((of_doubles[at] - sum).abs() <= 4.0 * f64::EPSILON * (peak + sum.abs()));
        }
        let (doubles, indices): (Vec<_>, Vec<_>) = doubles.into_iter().zip(indices).rev().unzip();
        let reversed = scattered(&mut Host::new(), &doubles, &indices, &vec![0.0; count], Sum);
        assert_same(&of_doubles, &reversed, "the host's sums, in another order");
    }
}

fn float_sums_that_are_not_finite(e: &mut impl Executor) {
    let (infinity, nan, max, least) = (f64::INFINITY, f64::NAN, f64::MAX, f64::from_bits(1));
    let cases: [(&[f64], f64, f64); 9] = [
        (&[], -0.0, -0.0),
        (&[1.0, infinity, infinity], 1.0, infinity),
        (&[-infinity, max], 0.0, -infinity),
        (&[-infinity, infinity], 0.0, nan),
        (&[-nan, infinity], 0.0, nan),
        (&[max, max, -max], 0.0, max),
        (&[max, max], 0.0, infinity),
        (&[least, least], least, 3.0 * least),
        (&[0.0], 2.5, 2.5),
    ];
    let pairs = cases
        .iter()
        .zip(0..)
        .flat_map(|(case, index)| case.0.iter().map(move |&value| (value, index)));
    let (values, indices): (Vec<_>, Vec<_>) = pairs.unzip();
    let found = scattered(e, &values, &indices, &cases.map(|case| case.1), Sum);
    assert_same(&found, &cases.map(|case| case.2), "the sums");
}

fn few_floats_take_little_scratch(e: &mut impl Executor) {
    let mut sums = e.zeros::<f32>(1 << 20).unwrap();
    let mut needed = |len: u32, items: usize| {
        let (values, indices) = (lazy::constant(1f32, len as usize), lazy::counting(0..len));
        let call =
            |e: &mut _| scatter_reduce(e, &values, &indices, &mut sums.slice_mut(..items), Sum);
        scratch_bytes(e, call).unwrap()
    };
    assert!(needed(1000, 1 << 20) < 161 * 1000);
    assert!([1000, 7999, 8000, 8001, 1 << 20].map(|items| needed(1000, items)).is_sorted());
    assert!([1, 999, 1000, 1001, 8000].map(|len| needed(len, 8000)).is_sorted());
}

/// The sizes take the paths of a few items, of a cache, and of a hash table of float sums.
fn one_index_out_of_range_is_found(e: &mut impl Executor) {
    let len = capped(70_001);
    for (count, at) in [(7, 0), (7, len - 1), (9000, len / 2), (9 * len, len - 1), (0, 0)] {
        for stray in [-1, i32::MIN, count as i32] {
            let mut indices = vec![0; len];
            indices[at] = stray;
            let sums = scattered(e, &vec![1u32; len], &indices, &vec![0; count], Sum);
            let floats = scattered(e, &vec![1f32; len], &indices, &vec![0.0; count], Sum);
            assert!(sums.iter().take(1).all(|&sum| sum as usize == len - 1));
            assert!(floats.iter().zip(sums).all(|(&float, sum)| float == sum as f32));
        }
    }
    let (wide, mut sums) = (e.upload(&[1u64, 1 << 32]).unwrap(), e.zeros::<u64>(2).unwrap());
    assert_refused!(scatter_reduce(e, &wide, &wide, &mut sums, Max), Failed, "index 4294967296");
    assert_eq!(e.download(&sums).unwrap(), [0, 1]);
}

/// The first values fill each block's cache, before a few items take over. A GPU's blocks then have
/// several tiles each.
fn items_that_turn_frequent(e: &mut impl Executor) {
    let (len, items) = (capped(6_000_011), 65_536);
    let mut rng = seeded("frequent");
    let values = Vec::from_iter((0..len).map(|at| (at % 5) as u32));
    let floats = Vec::from_iter(values.iter().map(|&value| value as f32));
    let indices = Vec::from_iter((0..len).map(|at| match at * 8 / len {
        0..4 => rng.random_range(0..items),
        4 => 77,
        5 => rng.random_range(0..8) * 4096,
        6 => [5, rng.random_range(0..items)][at % 2],
        _ => (at / 100) as i32 % items,
    }));
    let mut sums = vec![0; items as usize];
    values.iter().zip(&indices).for_each(|(value, &index)| sums[index as usize] += value);
    assert_same(&scattered(e, &values, &indices, &vec![0; sums.len()], Sum), &sums, "integers");
    let sums = Vec::from_iter(sums.into_iter().map(|sum| sum as f32));
    assert_same(&scattered(e, &floats, &indices, &vec![0.0; sums.len()], Sum), &sums, "floats");
}

fn counts_of(bins: usize, of_samples: impl Iterator<Item = usize>) -> Vec<u32> {
    let mut counts = vec![0; bins];
    of_samples.for_each(|bin| counts[bin] += 1);
    counts
}

fn check_integers<T: Key + Into<i128> + TryFrom<i128>>(
    e: &mut impl Executor,
    distribution: Distribution,
    range: RangeInclusive<T>,
) {
    let (low, high): (i128, i128) = ((*range.start()).into(), (*range.end()).into());
    for (len, bins) in lengths().zip([1, 3, 256, 1000, 9973].into_iter().cycle()) {
        // Each bin's first sample, and the one before.
        let firsts = (0..=bins as i128)
            .map(|bin| low + (bin * (high - low + 1) + bins as i128 - 1) / bins as i128);
        let edges =
            firsts.flat_map(|first| [first - 1, first]).filter_map(|it| T::try_from(it).ok());
        let samples = Vec::from_iter(distribution.keys::<T>(len).into_iter().chain(edges));
        let inside = samples.iter().map(|&it| it.into()).filter(|it| (low..=high).contains(it));
        let expected = counts_of(
            bins,
            inside.map(|it| ((it - low) * bins as i128 / (high - low + 1)) as usize),
        );
        let (samples, mut counts) = (guarded(e, &samples), output(e, bins));
        measured(e, &mut |e| histogram(e, &samples.view(), &mut counts.view_mut(), range.clone()));
        counts.assert_holds(e, &expected, &format!("{bins} bins of {low}..={high}"));
    }
}

fn even_bins_of_integers(e: &mut impl Executor) {
    check_integers(e, Uniform, 0..=u8::MAX);
    check_integers(e, Uniform, -300..=20_000i16);
    check_integers(e, AllEqual, 0..=u32::MAX);
    check_integers(e, Uniform, -7..=i32::MAX - 9);
    check_integers(e, Uniform, i64::MIN..=i64::MAX);
    check_integers(e, LogUniform, 5..=u64::MAX / 3);

    let (samples, mut counts) =
        (e.upload(&[-128i8, -1, 0, 4, 127]).unwrap(), e.zeros::<u64>(2).unwrap());
    histogram(e, &samples, &mut counts, ..).unwrap();
    assert_eq!(e.download(&counts).unwrap(), [2, 3]);
    histogram(e, &samples, &mut counts, -4..4).unwrap();
    assert_eq!(e.download(&counts).unwrap(), [1, 1]);
}

fn even_bins_of_floats(e: &mut impl Executor) {
    let special = [f32::NAN, -f32::NAN, f32::INFINITY, -0.0, -4.0, 4.0, -4.001];
    for len in lengths() {
        // Sixteenths are exact in every type.
        let sixteenths = Uniform.keys::<i8>(len).into_iter().map(|it| f32::from(it) / 16.0);
        let samples = Vec::from_iter(sixteenths.chain(special));
        let inside = samples.iter().filter(|it| (-4.0..4.0).contains(*it));
        let mut expected = counts_of(32, inside.map(|it| ((it + 4.0) * 4.0) as usize));
        let (array, mut counts) = (guarded(e, &samples), output(e, 32));
        histogram(e, &array.view(), &mut counts.view_mut(), -4.0..4.0).unwrap();
        counts.assert_holds(e, &expected, "without the top");
        expected[31] += samples.iter().filter(|&&it| it == 4.0).count() as u32;
        let doubles = lazy::map(array.view(), device_fn!(|it: &f32| *it as f64));
        histogram(e, &doubles, &mut counts.view_mut(), -4.0..=4.0).unwrap();
        counts.assert_holds(e, &expected, "with the top");
    }
    let mut counts = output(e, 2);
    histogram(e, &lazy::constant(1.5, 9), &mut counts.view_mut(), 1.5..=1.5).unwrap();
    counts.assert_holds(e, &[9u32, 0], "a range of one number");
    #[cfg(feature = "half")]
    {
        let [low, middle, high] = [0.0, 0.75, 1.0].map(half::bf16::from_f32);
        let (samples, mut counts) = (e.upload(&[low, middle, middle, high]).unwrap(), output(e, 2));
        histogram(e, &samples, &mut counts.view_mut(), low..high).unwrap();
        counts.assert_holds(e, &[1u32, 2], "bf16");
    }
}

fn bins_by_edges(e: &mut impl Executor) {
    for (len, bins) in lengths().zip([1, 2, 255, 9000].into_iter().cycle()) {
        let samples = [Normal.keys::<f32>(len), vec![f32::NAN, f32::NEG_INFINITY]].concat();
        let mut edges = Vec::from_iter(
            samples
                .iter()
                .copied()
                .filter(|it| it.is_finite())
                .chain([0.0, 1.0])
                .cycle()
                .take(bins + 1),
        );
        edges.sort_by(f32::total_cmp);
        let inside = samples.iter().filter(|it| (edges[0]..edges[bins]).contains(*it));
        let expected =
            counts_of(bins, inside.map(|it| edges.partition_point(|edge| edge <= it) - 1));
        let (samples, edges, mut counts) =
            (guarded(e, &samples), guarded(e, &edges), output(e, bins + 2));
        measured(e, &mut |e| {
            histogram_by_edges(e, &samples.view(), &edges.view(), &mut counts.view_mut())
        });
        counts.assert_starts(e, expected, "by edges");
    }
}

fn bad_bins_are_refused(e: &mut impl Executor) {
    let (floats, mut array) = (e.upload(&[1f32, 2.0, 3.0]).unwrap(), output::<_, i32>(e, 1));
    let (counts, numbers) = (&mut array.view_mut(), &lazy::counting(0..9u64));
    for range in [1.0..1.0, 2.0..1.0, 0.0..f32::INFINITY, f32::NAN..1.0, f32::NEG_INFINITY..0.0] {
        assert_refused!(histogram(e, &floats, counts, range), InvalidArgument, "range");
    }
    assert_refused!(histogram(e, &floats, counts, 0.0..), InvalidArgument, "range");
    assert_refused!(histogram(e, numbers, counts, ..0), InvalidArgument, "empty");
    assert_refused!(histogram(e, numbers, &mut counts.slice_mut(..0), ..), InvalidArgument, "bins");
    assert_refused!(histogram(e, &lazy::constant(0u128, 1), counts, ..), InvalidArgument, "128");
    assert_refused!(histogram(e, &lazy::constant(0u8, 1 << 31), counts, ..), TooLarge, "wider");
    assert_refused!(histogram_by_edges(e, &floats, &floats, counts), LengthMismatch, "counts");
    assert_refused!(histogram_by_edges(e, &floats, &floats.slice(..1), counts), InvalidArgument);
    assert_refused!(scatter_reduce(e, &lazy::constant(1, 8), numbers, counts, Sum), LengthMismatch);
    assert_same(
        &e.download(counts).unwrap(),
        &[crate::support::Guarded::<Host, i32>::poison()],
        "counts",
    );
}

fn no_range_or_length_needs_another_kernel(gpu: &mut Gpu) {
    let samples = gpu.upload(&[0.3f32; 1000]).unwrap();
    let (mut counts, mut sums) = (gpu.zeros::<u32>(2).unwrap(), gpu.zeros::<f32>(1000).unwrap());
    let mut calls = |gpu: &mut Gpu, len: usize, high: f32| {
        histogram(gpu, &samples.slice(..len), &mut counts, 0.0..high)?;
        scatter_reduce(gpu, &samples.slice(..len), &lazy::constant(1, len), &mut sums, Sum)
    };
    let needed = scratch_bytes(gpu, |gpu| calls(gpu, 1000, 1.0)).unwrap();
    let bytes = gpu.zeros(needed).unwrap();
    gpu.replace_scratch(Scratch::fixed(bytes));
    // SAFETY: nothing touches the arrays or the scratch until `synchronize` returns.
    unsafe { gpu.enqueue(|gpu| calls(gpu, 2, 0.6)) }.unwrap();
    gpu.synchronize().unwrap();
    assert_eq!(gpu.download(&counts).unwrap(), [0, 2]);
    assert_eq!(gpu.download(&sums.slice(..3)).unwrap(), [0.0, 0.6, 0.0]);
}

/// Each step reads what earlier ones wrote, and the first array is the input.
fn steps<E: Executor>(e: &mut E, [input, a, b, c]: &mut [E::Vec<u32>; 4]) -> Result<()> {
    let (rows, order) = (Segments::uniform(1000), Sort::ascending());
    tabulate(e, a, &device_fn!(|i: &u32| i % 7))?;
    adjacent_difference(e, input, b, &device_fn!(|a: &u32, b: &u32| (a ^ b) % 5000))?;
    shuffle(e, b, 1)?;
    histogram(e, input, &mut a.slice_mut(..100), ..)?;
    exclusive_scan_segments(e, a, c, rows, 1, Sum)?;
    lower_bound_segments(e, c, b, a, rows, &order.clone().segments(rows))?;
    scatter_if(e, b, &lazy::counting(0..b.len()), a, c, &device_fn!(|a: &u32| a % 2 == 1))?;
    let roots = lazy::map(&*c, device_fn!(|c: &u32| (*c as f32).sqrt()));
    let places = lazy::map(&*b, device_fn!(|b: &u32| b % 5000));
    scatter_reduce(e, &roots, &places, &mut a.view_as_mut()?, Sum)
}

fn a_graph_of_the_calls_that_return_nothing(gpu: &mut Gpu) {
    let mut expected = [(); 4].map(|()| Uniform.keys::<u32>(capped(100_000)));
    let mut arrays = expected.each_ref().map(|items| gpu.upload(items).unwrap());
    let needed = scratch_bytes(gpu, |gpu| steps(gpu, &mut arrays)).unwrap();
    let bytes = gpu.zeros(needed).unwrap();
    gpu.replace_scratch(Scratch::fixed(bytes));
    // SAFETY: the arrays and the scratch outlive the launch.
    let graph =
        unsafe { crate::support::driver::Graph::capture(gpu, |gpu| steps(gpu, &mut arrays)) };
    graph.unwrap().launch(gpu);
    steps(&mut Host::new(), &mut expected).unwrap();
    for (array, expected) in arrays.iter().zip(&expected) {
        assert_same(&gpu.download(array).unwrap(), expected, "the graph");
    }
}
