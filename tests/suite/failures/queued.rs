//! Queued and captured work reports a failure once, at the next call that waits.

use super::{odd_part, unless_bad, with_bad_items};
use crate::harness::Suite;
use crate::support::driver::{self, Stream};
use thrustle::{
    DeviceVec, Error, Executor, Gpu, Result, SliceMut, Sum, device_fn, fill, gather, gather_rows,
    lazy, reduce, scatter, scatter_if, scatter_reduce, scratch_bytes, shuffle, transform,
    transform_in_place,
};

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.gpu:
        the_next_waiting_call_reports_and_does_nothing, each_queued_move_reports_its_index,
        later_work_does_not_loop_on_a_failed_item,
    );
    on!(suite.gpu_alone:
        a_graph_reports_to_whoever_launches_it, a_graph_of_the_callers_reports_too,
        a_dropped_gpu_leaves_its_failure_to_no_other,
    );
}

const LEN: usize = 10_000;

/// Prepares and queues `calls`.
fn queue(gpu: &mut Gpu, mut calls: impl FnMut(&mut Gpu) -> Result<()>) {
    let needed = scratch_bytes(gpu, &mut calls).unwrap();
    let bytes = gpu.zeros(needed).unwrap();
    gpu.replace_scratch(thrustle::Scratch::fixed(bytes));
    // SAFETY: each test waits before its arrays are dropped, or dropping them does.
    unsafe { gpu.enqueue(calls) }.unwrap();
}

/// Items of which one is bad, and room for as many.
fn arrays(gpu: &mut Gpu) -> [DeviceVec<u32>; 2] {
    [gpu.upload(&with_bad_items(LEN, [77])).unwrap(), gpu.zeros(LEN).unwrap()]
}

#[track_caller]
fn assert_earlier<R>(outcome: Result<R>, words: &str) {
    let error = outcome.map(drop).unwrap_err();
    assert!(matches!(error, Error::Failed { is_earlier: true, .. }), "{error}");
    assert!(["earlier", words].iter().all(|words| error.to_string().contains(words)), "{error}");
}

fn the_next_waiting_call_reports_and_does_nothing(gpu: &mut Gpu) {
    type Call = fn(&mut Gpu, &mut DeviceVec<u32>) -> Result<()>;
    let calls: [Call; 7] = [
        |gpu, _| gpu.synchronize(),
        |gpu, other| fill(gpu, other, 9),
        |gpu, other| thrustle::sort(gpu, other),
        |gpu, other| shuffle(gpu, other, 1),
        |gpu, other| reduce(gpu, other, 0, Sum).map(drop),
        |gpu, other| gpu.upload_into(&[9; 8], other),
        |gpu, other| gpu.download(other).map(drop),
    ];
    let ([items, mut output], untouched) = (arrays(gpu), [8, 7, 6, 5, 4, 3, 2, 1]);
    for call in calls {
        let mut other = gpu.upload(&untouched).unwrap();
        queue(gpu, |gpu| transform(gpu, &items, &mut output, &unless_bad()));
        gpu.replace_scratch(thrustle::Scratch::growing());
        assert_earlier(call(gpu, &mut other), "a bad item");
        assert_eq!(gpu.download(&other).unwrap(), untouched);
        call(gpu, &mut other).unwrap();
    }
}

fn each_queued_move_reports_its_index(gpu: &mut Gpu) {
    let (indices, items) = (gpu.upload(&[1i32, -5]).unwrap(), gpu.upload(&[7u32, 8]).unwrap());
    let (rows, mut output) = (gpu.zeros::<u32>(6).unwrap(), gpu.zeros::<u32>(6).unwrap());
    let (computed, always) = (lazy::reversed(&indices), device_fn!(|item: &u32| *item > 0));
    let mut check = |len, call: &dyn Fn(&mut Gpu, &mut DeviceVec<u32>) -> Result<()>| {
        queue(gpu, |gpu| call(gpu, &mut output));
        assert_earlier(
            gpu.synchronize(),
            &format!("index -5 is out of range for a length of {len}"),
        );
    };
    check(2, &|gpu, output| gather(gpu, &indices, &items, output));
    check(2, &|gpu, output| gather(gpu, &computed, &items, output));
    check(2, &|gpu, output| gather_rows(gpu, &indices, &rows, output, 3));
    check(6, &|gpu, output| scatter(gpu, &items, &indices, output));
    check(6, &|gpu, output| scatter(gpu, &items, &computed, output));
    check(6, &|gpu, output| scatter_if(gpu, &items, &indices, &items, output, &always));
    check(6, &|gpu, output| scatter_reduce(gpu, &items, &indices, output, Sum));
    let floats = lazy::constant(1f32, 2);
    check(6, &|gpu, output| {
        scatter_reduce(gpu, &floats, &indices, &mut output.view_as_mut()?, Sum)
    });
}

fn later_work_does_not_loop_on_a_failed_item(gpu: &mut Gpu) {
    let ([items, mut output], [mut cards, mut last]) = (arrays(gpu), arrays(gpu));
    // SAFETY: the arrays outlive the graph, and its launch is waited for.
    let graph = unsafe { gpu.capture(|gpu| transform(gpu, &output, &mut last, &odd_part())) };
    let mut graph = graph.unwrap();
    queue(gpu, |gpu| {
        transform(gpu, &items, &mut output, &unless_bad())?;
        graph.launch(gpu)?;
        transform_in_place(gpu, &mut last, &odd_part())?;
        shuffle(gpu, &mut cards, 1)
    });
    assert_earlier(gpu.synchronize(), "a bad item");
    gpu.synchronize().unwrap();
    let sums = [&cards, &items]
        .map(|array| gpu.download(array).unwrap().into_iter().map(u64::from).sum::<u64>());
    assert_eq!(sums[0], sums[1], "a shuffle loses no item");
}

fn a_graph_reports_to_whoever_launches_it(gpu: &mut Gpu) {
    let ([mut items, mut output], mut maker) = (arrays(gpu), Gpu::new(0).unwrap());
    // SAFETY: the arrays outlive the graph, and each launch is waited for.
    let graph = unsafe { maker.capture(|gpu| transform(gpu, &items, &mut output, &unless_bad())) };
    let mut graph = graph.unwrap();
    let outcome = graph.launch(gpu);
    assert!(matches!(outcome, Err(Error::Failed { is_earlier: false, .. })), "{outcome:?}");
    queue(gpu, |gpu| graph.launch(gpu));
    maker.synchronize().unwrap();
    drop(maker);
    assert_earlier(graph.launch(gpu), "a bad item");

    gpu.upload_into(&with_bad_items(LEN, []), &mut items).unwrap();
    graph.launch(gpu).unwrap();
    gpu.upload_into(&with_bad_items(LEN, [0]), &mut items).unwrap();
    queue(gpu, |gpu| graph.launch(gpu));
    drop(graph);
    assert_earlier(gpu.synchronize(), "a bad item");
    gpu.synchronize().unwrap();
}

fn a_graph_of_the_callers_reports_too(gpu: &mut Gpu) {
    let ([items, mut output], mut maker) = (arrays(gpu), Gpu::new(0).unwrap());
    let mut call = |gpu: &mut Gpu| transform(gpu, &items, &mut output, &unless_bad());
    scratch_bytes(&mut maker, &mut call).unwrap();
    // SAFETY: the arrays outlive the graph.
    let graph = unsafe { driver::Graph::capture(&mut maker, call) }.unwrap();
    for _ in 0..2 {
        graph.queue_launch(&maker);
        assert_earlier(maker.synchronize(), "a bad item");
        maker.synchronize().unwrap();
    }

    // The graph still has its record, so the next `Gpu` gets another.
    drop(maker);
    let next = &mut Gpu::new(0).unwrap();
    graph.queue_launch(next);
    transform(next, &lazy::counting(0..9), &mut output, &unless_bad()).unwrap();
}

fn a_dropped_gpu_leaves_its_failure_to_no_other(gpu: &mut Gpu) {
    let ([items, mut output], stream) = (arrays(gpu), Stream::new());
    // SAFETY: the stream outlives the `Gpu`s.
    let on_stream = || unsafe { Gpu::from_raw_stream(0, stream.0) }.unwrap();
    queue(&mut on_stream(), |gpu| transform(gpu, &items, &mut output, &unless_bad()));
    transform(&mut on_stream(), &lazy::counting(0..9), &mut output, &unless_bad()).unwrap();

    let (good, mut parts) = (gpu.upload(&[12u32]).unwrap(), gpu.zeros::<u32>(1).unwrap());
    // SAFETY: the arrays outlive the graph, and each launch is waited for.
    let graph = unsafe { gpu.capture(|gpu| transform(gpu, &good, &mut parts, &odd_part())) };
    let mut graph = graph.unwrap();
    queue(&mut on_stream(), |gpu| {
        transform(gpu, &items, &mut output, &unless_bad()).and_then(|()| graph.launch(gpu))
    });
    graph.launch(gpu).unwrap();
    assert_eq!(gpu.download(&parts).unwrap(), [3]);
}
