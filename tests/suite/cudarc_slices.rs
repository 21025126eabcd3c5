//! cudarc's streams, contexts, slices and views.

use crate::comparators::by_remainder;
use crate::harness::Suite;
use crate::support::Distribution::Tied;
use crate::support::{Case, MILLION, Order, assert_same, numbered};
use cudarc::driver::sys::{CUgraphInstantiate_flags, CUresult, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DriverError, result};
use std::sync::Arc;
use thrustle::{
    DoubleBuffer, Engine, Executor, Gpu, Scratch, Segments, Sort, gather, sort, sort_by_key,
};

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.gpu: every_kind_of_stream, views_go_into_every_argument);
    #[cfg(feature = "algorithms")]
    on!(suite.gpu: slices_go_into_the_other_algorithms);
    // A new cudarc context waits for the whole device, and the delays must be these tests' own.
    on!(suite.gpu_alone:
        a_call_waits_for_a_writer, a_call_waits_for_a_reader, a_queued_call_waits_on_its_stream,
        a_stored_error_skips_no_wait, a_capturing_stream_is_refused, a_context_of_its_own,
        slices_go_into_a_graph,
    );
}

fn new_streams<const N: usize>() -> [Arc<CudaStream>; N] {
    let context = CudaContext::new(0).unwrap();
    [(); N].map(|()| context.new_stream().unwrap())
}

fn check_sorts_on(stream: &Arc<CudaStream>) {
    let mut gpu = Gpu::from_cudarc(stream.clone()).unwrap();
    assert_eq!(gpu.as_raw_stream(), stream.cu_stream().cast());
    for (order, engine) in [
        (Order::ascending(), Engine::Auto),
        (Order::ascending(), Engine::Cub),
        (by_remainder(1000), Engine::Auto),
    ] {
        let case = Case::flat(&order, Tied, MILLION);
        let mut keys = stream.clone_htod(&case.keys).unwrap();
        let mut ids = stream.clone_htod(&numbered::<u32>(MILLION)).unwrap();
        order.sort.clone().engine(engine).pairs(&mut gpu, &mut keys, &mut ids).unwrap();
        assert_same(&stream.clone_dtoh(&keys).unwrap(), &case.sorted, &case.label);
        assert_same(&stream.clone_dtoh(&ids).unwrap(), &case.positions, &case.label);
    }
}

fn every_kind_of_stream(_: &mut Gpu) {
    let context = CudaContext::new(0).unwrap();
    check_sorts_on(&context.default_stream());
    check_sorts_on(&context.per_thread_stream());
    check_sorts_on(&context.new_stream().unwrap());
}

fn a_context_of_its_own(primary: &mut Gpu) {
    for _ in 0..2 {
        let stream = CudaContext::new_non_primary(0, 0).unwrap().default_stream();
        check_sorts_on(&stream);

        let mut keys = stream.clone_htod(&[2u32, 3, 1]).unwrap();
        let mut gpu = Gpu::from_cudarc(stream).unwrap();
        CudaContext::new(0).unwrap();
        let callers = result::ctx::get_current().unwrap();
        sort(&mut gpu, &mut keys).unwrap();
        assert_eq!(result::ctx::get_current().unwrap(), callers);
        assert_eq!(gpu.download(&keys).unwrap(), [1, 2, 3]);

        // The last owner of the context is an array of ours.
        let survivor = gpu.upload(&[7u8]).unwrap();
        drop((keys, gpu));
        assert_eq!(primary.download(&survivor).unwrap(), [7]);
    }
}

/// The `Gpu` is not made from a cudarc stream, which changes nothing.
fn views_go_into_every_argument(gpu: &mut Gpu) {
    let [stream] = new_streams();
    let mut both = stream.clone_htod(&[3u32, 1, 2, 30, 10, 20]).unwrap();
    let (mut keys, mut values) = both.split_at_mut(3);
    sort_by_key(gpu, &mut keys, &mut values).unwrap();
    assert_eq!(gpu.download(&both.slice(2..)).unwrap(), [3, 10, 20, 30]);

    let offsets = stream.clone_htod(&[0u32, 2, 6]).unwrap();
    let order = Sort::descending().segments(Segments::from_offsets(gpu, &offsets).unwrap());
    let (mut permutation, mut spare) =
        (stream.alloc_zeros::<u32>(6).unwrap(), gpu.zeros(6).unwrap());
    order.indices(gpu, &both.as_view(), &mut permutation).unwrap();
    gather(gpu, &permutation, &both, &mut spare).unwrap();
    assert_eq!(gpu.download(&spare).unwrap(), [2, 1, 30, 20, 10, 3]);

    let mut keys = DoubleBuffer::new(&mut both, &mut spare).unwrap();
    order.keys(gpu, &mut keys).unwrap();
    assert_eq!(gpu.download(&keys).unwrap(), [2, 1, 30, 20, 10, 3]);
    sort(gpu, &mut stream.null::<u32>().unwrap()).unwrap();
}

#[cfg(feature = "algorithms")]
fn slices_go_into_the_other_algorithms(gpu: &mut Gpu) {
    use thrustle::{Sum, device_fn, inclusive_scan, reduce, transform, unique};
    let [stream] = new_streams();
    let input = stream.clone_htod(&[2u32, 3, 4, 9]).unwrap();
    let [mut halves, mut sums] = [(); 2].map(|()| stream.alloc_zeros::<u32>(4).unwrap());
    transform(gpu, &input, &mut halves, &device_fn!(|item: &u32| item / 2)).unwrap();
    assert_eq!(unique(gpu, &mut halves, &Sort::ascending()).unwrap(), 3);
    inclusive_scan(gpu, &halves.slice(..3), &mut sums.slice_mut(1..), Sum).unwrap();
    assert_eq!(stream.clone_dtoh(&sums).unwrap(), [0, 1, 3, 7]);
    assert_eq!(reduce(gpu, &sums, 0, Sum).unwrap(), 11);
}

/// Three streams: one that owns the keys, one that is late with its work, and one that sorts.
struct Race {
    late: Arc<CudaStream>,
    gpu: Gpu,
    keys: CudaSlice<u32>,
    other: CudaSlice<u32>,
    ballast: CudaSlice<u8>,
}

impl Race {
    const UNSORTED: [u32; 3] = [3, 1, 2];

    fn new(keys: [u32; 3], other: [u32; 3]) -> Self {
        let [owner, late, sorting] = new_streams();
        let mut gpu = Gpu::from_cudarc(sorting).unwrap();
        // Loading kernels or growing the scratch would wait for the late stream by accident.
        let scratch = gpu.zeros(1 << 20).unwrap();
        gpu.replace_scratch(Scratch::fixed(scratch));
        sort(&mut gpu, &mut owner.clone_htod(&keys).unwrap()).unwrap();
        let (keys, other) = (owner.clone_htod(&keys).unwrap(), late.clone_htod(&other).unwrap());
        Self { ballast: late.alloc_zeros(1 << 30).unwrap(), late, gpu, keys, other }
    }

    /// Keeps the late stream busy for thousands of times as long as the sort takes.
    fn delay(&mut self) {
        (0..200).for_each(|_| self.late.memset_zeros(&mut self.ballast).unwrap());
    }

    fn with_a_late_writer() -> Self {
        let mut race = Self::new([0; 3], Self::UNSORTED);
        race.delay();
        race.late.memcpy_dtod(&race.other, &mut race.keys).unwrap();
        race
    }

    fn assert_sorted(&mut self) {
        assert_eq!(self.gpu.download(&self.keys).unwrap(), [1, 2, 3]);
    }
}

fn a_call_waits_for_a_writer(_: &mut Gpu) {
    let mut race = Race::with_a_late_writer();
    sort(&mut race.gpu, &mut race.keys).unwrap();
    race.assert_sorted();
}

fn a_call_waits_for_a_reader(_: &mut Gpu) {
    let mut race = Race::new(Race::UNSORTED, [0; 3]);
    race.delay();
    race.late.memcpy_dtod(&race.keys, &mut race.other).unwrap();
    sort(&mut race.gpu, &mut race.keys).unwrap();
    assert_eq!(race.late.clone_dtoh(&race.other).unwrap(), Race::UNSORTED);
    race.assert_sorted();
}

fn a_queued_call_waits_on_its_stream(_: &mut Gpu) {
    let mut race = Race::with_a_late_writer();
    let written = race.late.record_event(None).unwrap();
    // SAFETY: nothing else touches the keys before the wait.
    unsafe { race.gpu.enqueue(|gpu| sort(gpu, &mut race.keys)) }.unwrap();
    assert!(!written.is_complete(), "the queued call blocked its thread");
    race.gpu.synchronize().unwrap();
    race.assert_sorted();
}

fn a_stored_error_skips_no_wait(_: &mut Gpu) {
    let mut race = Race::with_a_late_writer();
    let stored = Err(DriverError(CUresult::CUDA_ERROR_INVALID_VALUE));
    race.late.context().record_err(stored);
    sort(&mut race.gpu, &mut race.keys).unwrap();
    assert_eq!(race.late.context().check_err(), stored);
    race.assert_sorted();
}

fn a_capturing_stream_is_refused(gpu: &mut Gpu) {
    let [stream] = new_streams();
    let mut keys = stream.clone_htod(&[2u32, 1]).unwrap();
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL).unwrap();
    let result = sort(gpu, &mut keys);
    stream.end_capture(CUgraphInstantiate_flags(0)).expect("the capture is not spoiled");
    assert_refused!(result, InvalidArgument, "keys", "Gpu::enqueue");
    assert_eq!(gpu.download(&keys).unwrap(), [2, 1]);
}

fn slices_go_into_a_graph(_: &mut Gpu) {
    let context = CudaContext::new(0).unwrap();
    // SAFETY: all work is on one stream.
    unsafe { context.disable_event_tracking() };
    let stream = context.new_stream().unwrap();
    let gpu = &mut Gpu::from_cudarc(stream.clone()).unwrap();
    let mut keys = stream.alloc_zeros::<u32>(3).unwrap();
    // SAFETY: the keys outlive the graph, and only its stream touches them.
    let mut graph = unsafe { gpu.capture(|gpu| sort(gpu, &mut keys)) }.unwrap();
    stream.memcpy_htod(&[3, 1, 2], &mut keys).unwrap();
    graph.launch(gpu).unwrap();
    assert_eq!(stream.clone_dtoh(&keys).unwrap(), [1, 2, 3]);
}
