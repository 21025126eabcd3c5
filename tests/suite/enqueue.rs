//! `Gpu::enqueue`, on a stream and captured in a CUDA graph.

use crate::comparators::by_remainder;
use crate::fields::by_three_ints;
use crate::harness::Suite;
use crate::records::rows;
use crate::support::Distribution::{self, *};
use crate::support::driver::{Graph, queue_copy};
use crate::support::{
    Case, Count, Form, Guarded, Item, MILLION, Mix, Order, POISON, Partition, Setup, assert_same,
    capped, numbered,
};
use thrustle::{
    DeviceVec, DoubleBuffer, Engine, Executor, Gpu, Scratch, Segments, Shape, Sort, device_fn,
    gather, sequence,
};

pub(crate) fn register(suite: &mut Suite) {
    for keys in [Uniform, Narrow, OneHeavy, AllEqual, Clustered, Sorted] {
        suite.gpu(module_path!(), &format!("queued::{keys:?}"), move |gpu| queued(gpu, keys));
    }
    on!(suite.gpu: a_queued_pipeline, a_queued_bad_index_stays_in_bounds, what_cannot_be_queued);
    on!(suite.gpu: a_queued_count_changes_between_sorts);
    on!(suite.gpu_alone:
        graph_of_a_flat_sort, graph_of_segments, graph_of_fields, graph_of_a_comparator,
        graph_reads_unchecked_offsets_when_it_runs, graph_needs_fixed_scratch,
        graph_reads_a_count_when_it_runs,
    );
}

/// Runs `calls` enqueued, and waits for them. What they borrow outlives this.
fn enqueued<R>(gpu: &mut Gpu, calls: impl FnOnce(&mut Gpu) -> R) -> R {
    // SAFETY: nothing else runs before the wait.
    let result = unsafe { gpu.enqueue(calls) };
    gpu.synchronize().unwrap();
    result
}

fn prepare<K: Item>(gpu: &mut Gpu, sort: &Sort<'_, K>, shape: Shape) -> String {
    let plan = sort.plan(gpu, shape).unwrap();
    let bytes = gpu.upload(&vec![POISON; plan.scratch_bytes()]).unwrap();
    gpu.replace_scratch(Scratch::fixed(bytes));
    plan.to_string()
}

/// A queued call cannot look at the keys first, so its routes differ from a waiting call's.
fn queued(gpu: &mut Gpu, distribution: Distribution) {
    let order = Order::<u64>::ascending();
    let [long, uneven_len] = [1 << 20, MILLION].map(capped);
    let uneven = Mix::PowerLaw.partition(uneven_len, Form::UncheckedU32);
    for (len, partition) in
        [(8192, &Partition::Whole), (long, &Partition::Whole), (uneven_len, &uneven)]
    {
        let case = Case::drawn(&order, partition, distribution, len);
        let setup = Setup { fixed_scratch: true, ..case.setups(gpu, "queued")[0] };
        let mut keys = Guarded::new(gpu, &case.keys, setup.shift, setup.double_keys);
        let mut ids = Guarded::new(gpu, &numbered::<u32>(len), setup.shift, setup.double_values);
        let what =
            case.run(gpu, setup, "queued", case.shape().values::<u32>(), &mut |gpu, sort| {
                enqueued(gpu, |gpu| {
                    lend!(keys, |keys| lend!(ids, |ids| sort.pairs(gpu, keys, ids)))
                })
            });
        keys.assert_holds(gpu, &case.sorted, &format!("{what}: keys"));
        ids.assert_holds(gpu, &case.positions, &format!("{what}: values"));
    }
}

fn a_queued_pipeline(gpu: &mut Gpu) {
    let order = Order::<f32>::ascending();
    let case = Case::flat(&order, Normal, 100_003);
    let [input, mut keys, mut gathered] = [(); 3].map(|()| gpu.upload(&case.keys).unwrap());
    let mut ids = gpu.zeros::<u32>(input.len()).unwrap();
    prepare(gpu, &order.sort, case.shape().values::<u32>());
    enqueued(gpu, |gpu| {
        sequence(gpu, &mut ids)?;
        order.sort.pairs(gpu, &mut keys, &mut ids)?;
        gather(gpu, &ids, &input, &mut gathered)
    })
    .unwrap();
    assert_same(&gpu.download(&gathered).unwrap(), &case.sorted, "gathered");
}

/// Each count is written on the stream, with no wait between it and the sorts around it.
fn a_queued_count_changes_between_sorts(gpu: &mut Gpu) {
    let (order, len) = (Order::<u32>::ascending(), capped(MILLION));
    let (input, counts) = (Tied.keys(len), [len as i32 / 2, 100, -3, i32::MAX, 9000]);
    let mut arrays = counts.map(|_| gpu.upload(&input).unwrap());
    let (all_counts, mut count) = (gpu.upload(&counts).unwrap(), gpu.zeros::<i32>(1).unwrap());
    let numbers = [0u32, 1, 2, 3, 4].map(|number| gpu.upload(&[number]).unwrap());
    prepare(gpu, &order.sort.clone().segments(Segments::prefix(&count)), Shape::keys(len));
    enqueued(gpu, |gpu| {
        arrays.iter_mut().zip(&numbers).try_for_each(|(keys, number)| {
            gather(gpu, number, &all_counts, &mut count)?;
            order.sort.clone().segments(Segments::prefix(&count)).keys(gpu, keys)
        })
    })
    .unwrap();
    for (keys, count) in arrays.iter().zip(counts) {
        let partition = Partition::Prefix(Count::I32(count));
        let case = Case::new(&order, &partition, "queued", input.clone());
        assert_same(&gpu.download(keys).unwrap(), &case.sorted, &case.label);
    }
}

fn a_queued_bad_index_stays_in_bounds(gpu: &mut Gpu) {
    let indices = gpu.upload(&[1i64, 4, -1, 1 << 40]).unwrap();
    let source = gpu.upload(&[5u32, 6, 7, 8]).unwrap();
    let mut output = Guarded::new(gpu, &[0u32; 4], 0, false);
    // SAFETY: the next call waits.
    unsafe { gpu.enqueue(|gpu| thrustle::scatter(gpu, &source, &indices, &mut output.view_mut())) }
        .unwrap();
    assert_refused!(gpu.synchronize(), Failed, "for a length of 4");
    assert_eq!(output.read(gpu, "scatter"), [0, 5, 0, 0]);
    // SAFETY: as above.
    unsafe { gpu.enqueue(|gpu| gather(gpu, &indices, &source, &mut output.view_mut())) }.unwrap();
    assert_refused!(gpu.synchronize(), Failed, "for a length of 4");
    assert_eq!(output.read(gpu, "gather")[0], 6);
}

fn what_cannot_be_queued(gpu: &mut Gpu) {
    let input = Uniform.keys::<u32>(100_000);
    let (mut keys, offsets) = (gpu.upload(&input).unwrap(), gpu.upload(&[0u32, 9]).unwrap());
    // Kernels are kept for the whole process, so no other test may use this expression.
    let unplanned = Sort::by(device_fn!(|a: &u32, b: &u32| (a / 3 % 5, a) < (b / 3 % 5, b)));
    enqueued(gpu, |gpu| {
        assert_refused!(gpu.zeros::<u8>(1), CannotEnqueue);
        assert_refused!(gpu.upload(&[1u8]), CannotEnqueue);
        assert_refused!(gpu.download(&keys), CannotEnqueue);
        assert_refused!(Segments::from_offsets(gpu, &offsets), CannotEnqueue);
        // The scratch would have to grow.
        assert_refused!(Sort::ascending().keys(gpu, &mut keys), CannotEnqueue);
    });
    let bytes = gpu.zeros(1 << 24).unwrap();
    gpu.replace_scratch(Scratch::fixed(bytes));
    assert_refused!(enqueued(gpu, |gpu| unplanned.keys(gpu, &mut keys)), CannotEnqueue, "plan");
    assert_same(&gpu.download(&keys).unwrap(), &input, "after refused calls");
}

fn overwrite<T: Item>(gpu: &mut Gpu, array: *mut T, items: &[T]) {
    let source = gpu.upload(items).unwrap();
    // SAFETY: each caller's array is as long as `items`, and the copy is waited for.
    unsafe { queue_copy(gpu.as_raw_stream(), source.as_ptr(), array, items.len()) };
    gpu.synchronize().unwrap();
}

/// Captures one sort of pairs in double buffers, and replays it on each case. `before_replay` is
/// told the number of the case.
fn replay<K: Item>(
    gpu: &mut Gpu,
    sort: &Sort<'_, K>,
    cases: &[Case<'_, K>],
    before_replay: &mut dyn FnMut(&mut Gpu, usize),
) {
    let len = cases[0].keys.len();
    let plan = prepare(gpu, sort, Shape::keys(len).values::<u32>().double_buffered());
    let mut key_halves: [DeviceVec<K>; 2] = [(); 2].map(|()| gpu.zeros(len).unwrap());
    let mut id_halves: [DeviceVec<u32>; 2] = [(); 2].map(|()| gpu.zeros(len).unwrap());
    let ([key_ping, key_pong], [id_ping, id_pong]) = (&mut key_halves, &mut id_halves);
    let (key_input, id_input) = (key_ping.as_mut_ptr(), id_ping.as_mut_ptr());
    let mut keys = DoubleBuffer::new(key_ping, key_pong).unwrap();
    let mut ids = DoubleBuffer::new(id_ping, id_pong).unwrap();

    // SAFETY: the buffers and the scratch outlive the graph.
    let graph = unsafe { Graph::capture(gpu, |gpu| sort.pairs(gpu, &mut keys, &mut ids)) };
    let graph = graph.expect(&plan);
    for (number, case) in cases.iter().enumerate() {
        overwrite(gpu, key_input, &case.keys);
        overwrite(gpu, id_input, &numbered(len));
        before_replay(gpu, number);
        graph.launch(gpu);
        let what = format!("replay {number} of {} [{plan}]", case.label);
        assert_same(&gpu.download(&keys).unwrap(), &case.sorted, &format!("{what}: keys"));
        assert_same(&gpu.download(&ids).unwrap(), &case.positions, &format!("{what}: values"));
    }
}

fn check_graph<K: Item>(
    gpu: &mut Gpu,
    order: &Order<K>,
    partition: &Partition,
    inputs: [Vec<K>; 2],
) {
    let cases = inputs.map(|keys| Case::new(order, partition, "replayed", keys));
    for engine in cases[0].engines(gpu) {
        partition.lend(gpu, &mut |gpu, segments| {
            let sort = segments.into_iter().fold(order.sort.clone(), Sort::segments);
            replay(gpu, &sort.engine(engine), &cases, &mut |_, _| {});
        });
    }
}

fn unlike_inputs(len: usize) -> [Vec<u32>; 2] {
    [OneHeavy.keys(len), Tied.keys(len)]
}

fn graph_of_a_flat_sort(gpu: &mut Gpu) {
    for len in [3000, capped(MILLION)] {
        check_graph(gpu, &Order::ascending(), &Partition::Whole, unlike_inputs(len));
    }
}

/// `cub::DeviceSegmentedSort` waits for the host above 500 segments.
fn graph_of_segments(gpu: &mut Gpu) {
    let (order, uniform) = (Order::ascending(), Partition::Uniform(128));
    for len in [500 * 128, 501 * 128, capped(8000 * 128)] {
        let listed = Partition::Listed(uniform.ranges(len), Form::OffsetsU32);
        check_graph(gpu, &order, &listed, unlike_inputs(len));
    }
    check_graph(gpu, &order, &uniform, unlike_inputs(501 * 128));
    let len = capped(200_000);
    check_graph(gpu, &order, &Mix::PowerLaw.partition(len, Form::RangesU64), unlike_inputs(len));
}

fn graph_of_fields(gpu: &mut Gpu) {
    let inputs = [rows(100_003), rows(100_004).split_off(1)];
    check_graph(gpu, &by_three_ints(), &Partition::Whole, inputs);
}

fn graph_of_a_comparator(gpu: &mut Gpu) {
    for partition in [Partition::Whole, Mix::PowerLaw.partition(100_003, Form::RangesI32)] {
        check_graph(gpu, &by_remainder(1000), &partition, unlike_inputs(100_003));
    }
}

fn graph_reads_unchecked_offsets_when_it_runs(gpu: &mut Gpu) {
    let lists = [[0..3, 3..10, 500..600], [7..7, 9..90_000, 90_001..100_000]];
    let partitions =
        lists.clone().map(|ranges| Partition::Listed(ranges.into(), Form::UncheckedU32));
    let order = Order::<u32>::ascending();
    let cases =
        partitions.each_ref().map(|partition| Case::drawn(&order, partition, Tied, 100_000));

    let [mut begins, mut ends] = [(); 2].map(|()| gpu.zeros::<usize>(3).unwrap());
    let (begins_pointer, ends_pointer) = (begins.as_mut_ptr(), ends.as_mut_ptr());
    // SAFETY: each list ascends within the keys, and is written only between replays.
    let segments = unsafe { Segments::from_ranges_unchecked(&begins, &ends) }.unwrap();
    for engine in [Engine::Auto, Engine::Cub] {
        let sort = Sort::ascending().segments(segments).engine(engine);
        replay(gpu, &sort, &cases, &mut |gpu, number| {
            overwrite(gpu, begins_pointer, &lists[number].clone().map(|range| range.start));
            overwrite(gpu, ends_pointer, &lists[number].clone().map(|range| range.end));
        });
    }
}

fn graph_reads_a_count_when_it_runs(gpu: &mut Gpu) {
    let counts = [5, 90_000, -1, 3000, 1 << 40, 0];
    let partitions = counts.map(|count| Partition::Prefix(Count::I64(count)));
    let mut count = gpu.zeros::<i64>(1).unwrap();
    let pointer = count.as_mut_ptr();
    for order in [Order::ascending(), by_remainder(1000)] {
        let cases = partitions.each_ref().map(|prefix| Case::drawn(&order, prefix, Tied, 100_000));
        for engine in cases[0].engines(gpu) {
            let sort = order.sort.clone().segments(Segments::prefix(&count)).engine(engine);
            replay(gpu, &sort, &cases, &mut |gpu, at| overwrite(gpu, pointer, &[counts[at]]));
        }
    }
}

/// Growing scratch could move between the capture and a launch.
fn graph_needs_fixed_scratch(gpu: &mut Gpu) {
    let (order, mut keys) = (Sort::ascending(), gpu.zeros::<u32>(100_000).unwrap());
    order.plan(gpu, Shape::keys(keys.len())).unwrap();
    order.keys(gpu, &mut keys).unwrap();
    // SAFETY: the graph is never launched.
    let graph = unsafe { Graph::capture(gpu, |gpu| order.keys(gpu, &mut keys)) };
    assert_refused!(graph, CannotEnqueue, "fixed");
}
