//! Device memory and streams that belong to someone else.

use crate::comparators::by_remainder;
use crate::harness::Suite;
use crate::scratch::check_sorted_or_refused;
use crate::support::Distribution::Tied;
use crate::support::driver::{Allocation, Stream, queue_copy};
use crate::support::{Case, MILLION, Order, POISON, Setup, assert_same, numbered, spread};
use std::ptr::null_mut;
use thrustle::{
    DeviceSliceMut, DoubleBuffer, Element, Executor, Gpu, Scratch, Segments, Slice, sort,
    sort_by_key,
};

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.gpu:
        sorts_foreign_memory_on_any_stream, raw_scratch_needs_no_alignment, overlaps_are_refused,
        bad_pointers_are_named, null_scratch_never_skips_the_sort, null_offsets_are_no_segments,
    );
    on!(suite.gpu_alone: sorts_on_part_of_the_device, a_gpu_moves_between_streams);
}

/// Each test keeps its allocations until its views are gone. Views overlap only in refused calls.
fn view<'a, T: Element>(pointer: *mut T, len: usize) -> thrustle::Result<DeviceSliceMut<'a, T>> {
    // SAFETY: see above.
    unsafe { DeviceSliceMut::from_raw_parts(pointer, len) }
}

fn install_scratch(gpu: &mut Gpu, pointer: *mut u8, bytes: usize) -> thrustle::Result<()> {
    // SAFETY: each test makes no call with this scratch after its memory is gone.
    let scratch = unsafe { Scratch::from_raw_parts(pointer.cast(), bytes) }?;
    gpu.replace_scratch(scratch);
    Ok(())
}

fn sorts_foreign_memory_on_any_stream(_: &mut Gpu) {
    let (order, stream) = (Order::<u32>::ascending(), Stream::new());
    let case = Case::flat(&order, Tied, MILLION);
    for stream in [stream.0, null_mut()] {
        // SAFETY: both streams outlive the `Gpu`.
        let mut gpu = unsafe { Gpu::from_raw_stream(0, stream) }.unwrap();
        assert_eq!(gpu.as_raw_stream(), stream);
        let memory =
            Allocation::new(&[numbered(MILLION), case.keys.clone(), vec![0; MILLION]].concat());
        let [values, input, keys] =
            [0, 1, 2].map(|third| memory.pointer::<u32>().wrapping_add(third * MILLION));

        // The sort must come after work that is queued on its stream.
        // SAFETY: both are in `memory`, and the sort waits for the stream.
        unsafe { queue_copy(stream, input, keys, MILLION) };
        let [mut keys, mut values] = [keys, values].map(|pointer| view(pointer, MILLION).unwrap());
        sort_by_key(&mut gpu, &mut keys, &mut values).unwrap();
        assert_same(&gpu.download(&keys).unwrap(), &case.sorted, "keys");
        assert_same(&gpu.download(&values).unwrap(), &case.positions, "values");
    }
}

/// There, far fewer blocks run at once than a sort launches.
fn sorts_on_part_of_the_device(_: &mut Gpu) {
    let stream = Stream::on_part_of_the_device();
    // SAFETY: the stream outlives the `Gpu`, and its context is never destroyed.
    let mut gpu = unsafe { Gpu::from_raw_stream(0, stream.0) }.unwrap();
    Case::flat(&Order::<u128>::ascending(), Tied, MILLION).check_pairs::<u32>(&mut gpu);
    Case::flat(&Order::<u32>::ascending(), Tied, MILLION).check_pairs::<u32>(&mut gpu);
}

fn a_gpu_moves_between_streams(gpu: &mut Gpu) {
    let (other, green) = (Stream::new(), Stream::on_part_of_the_device());
    let order = Order::<u32>::ascending();
    let case = Case::flat(&order, Tied, MILLION);
    let memory = Allocation::new(&[case.keys.clone(), vec![0; MILLION]].concat());
    let [input, keys] = [0, 1].map(|half| memory.pointer::<u32>().wrapping_add(half * MILLION));
    // SAFETY: the streams outlive the `Gpu`, both arrays are in `memory`, and the sort waits.
    unsafe {
        assert_refused!(gpu.set_raw_stream(other.0), InvalidArgument, "from_raw_stream");
        let mut moved = Gpu::from_raw_stream(0, null_mut()).unwrap();
        assert_refused!(moved.set_raw_stream(green.0), InvalidArgument, "another context");
        assert_refused!(moved.enqueue(|it| it.set_raw_stream(other.0)), CannotEnqueue, "stream");
        moved.set_raw_stream(other.0).unwrap();
        assert_eq!(moved.as_raw_stream(), other.0);

        queue_copy(other.0, input, keys, MILLION);
        let mut keys = view(keys, MILLION).unwrap();
        assert_eq!(keys.device(), Some(0));
        thrustle::sort(&mut moved, &mut keys).unwrap();
        assert_same(&moved.download(&keys).unwrap(), &case.sorted, "keys");
    }
}

fn raw_scratch_needs_no_alignment(gpu: &mut Gpu) {
    const GUARD: usize = 4096;
    let order = Order::<u64>::ascending();
    for (len, skipped) in spread().into_iter().chain([MILLION]).zip([1, 255, 3, 130, 1]) {
        let case = Case::flat(&order, Tied, len);
        for engine in case.engines(gpu) {
            let plan =
                order.sort.clone().engine(engine).plan(gpu, case.shape().values::<u32>()).unwrap();
            let scratch = GUARD + skipped..GUARD + skipped + plan.scratch_bytes();
            let mut memory = gpu.upload(&vec![POISON; scratch.end + GUARD]).unwrap();
            install_scratch(gpu, memory.as_mut_ptr().wrapping_add(scratch.start), scratch.len())
                .unwrap();

            let setup = Setup { fixed_scratch: false, ..Setup::every_buffering(engine)[0] };
            case.check_pairs_in::<u32>(&[setup], gpu);
            gpu.replace_scratch(Scratch::growing());
            for guard in [memory.slice(..scratch.start), memory.slice(scratch.end..)] {
                let what = format!("a guard of scratch at +{skipped} for {len} pairs [{plan}]");
                assert_same(&gpu.download(&guard).unwrap(), &vec![POISON; guard.len()], &what);
            }
        }
    }
}

fn overlaps_are_refused(gpu: &mut Gpu) {
    for len in [4, MILLION] {
        let input = Tied.keys::<u32>(8 * len);
        let memory = Allocation::new(&input);
        let at = |start: usize| view(memory.pointer::<u32>().wrapping_add(start), len).unwrap();

        for start in [0, 1, len - 1] {
            assert_refused!(DoubleBuffer::new(&mut at(0), &mut at(start)), Overlap, "`alternate`");
            assert_refused!(sort_by_key(gpu, &mut at(0), &mut at(start)), Overlap, "`values`");
        }
        let count = at(len - 1);
        let by_prefix = thrustle::Sort::ascending().segments(thrustle::Segments::prefix(&count));
        assert_refused!(by_prefix.keys(gpu, &mut at(0)), Overlap, "`count`");
        let (mut ping, mut pong) = (at(0), at(len));
        let mut keys = DoubleBuffer::new(&mut ping, &mut pong).unwrap();
        assert_refused!(sort_by_key(gpu, &mut keys, &mut at(2 * len - 1)), Overlap, "`alternate`");

        let last_byte_of_values = memory.pointer::<u8>().wrapping_add(8 * len - 1);
        install_scratch(gpu, last_byte_of_values, 24 * len).unwrap();
        assert_refused!(sort_by_key(gpu, &mut at(0), &mut at(len)), Overlap, "`scratch`");
        gpu.replace_scratch(Scratch::growing());

        let whole = view(memory.pointer::<u32>(), input.len()).unwrap();
        assert_same(&gpu.download(&whole).unwrap(), &input, "after refused calls");
    }
}

fn bad_pointers_are_named(gpu: &mut Gpu) {
    let (memory, mut on_host) = (Allocation::new(&[4u32, 3, 2, 1]), [0u32; 4]);
    let pointer = memory.pointer::<u32>();
    assert_refused!(view(null_mut::<u32>(), 4), InvalidArgument, "null");
    assert_refused!(view(on_host.as_mut_ptr(), 4), InvalidArgument, "host");
    assert_refused!(view(pointer.wrapping_byte_add(1), 2), InvalidArgument, "align");
    assert_refused!(install_scratch(gpu, on_host.as_mut_ptr().cast(), 16), InvalidArgument, "host");
    assert!(view(pointer, usize::MAX / 2).is_err(), "a length that overflows");

    let mut keys = view(pointer, 4).unwrap();
    sort(gpu, &mut keys).unwrap();
    assert_eq!(gpu.download(&keys).unwrap(), [1, 2, 3, 4]);
}

fn null_scratch_never_skips_the_sort(gpu: &mut Gpu) {
    assert_refused!(install_scratch(gpu, null_mut(), 1 << 20), InvalidArgument, "null");
    install_scratch(gpu, null_mut(), 0).unwrap();
    check_sorted_or_refused(gpu);
}

fn null_offsets_are_no_segments(gpu: &mut Gpu) {
    let (input, offsets) = (Tied.keys::<u32>(100_000), view(null_mut::<u32>(), 0).unwrap());
    let segments = Segments::from_offsets(gpu, &offsets).unwrap();
    for order in [Order::ascending(), by_remainder(1000)] {
        let mut keys = gpu.upload(&input).unwrap();
        order.sort.segments(segments).keys(gpu, &mut keys).unwrap();
        assert_same(&gpu.download(&keys).unwrap(), &input, &order.name);
    }
}
