//! `Gpu::capture`.

use crate::harness::Suite;
use crate::support::driver::{
    self, Allocation, Stream, delay_default_stream, free_bytes, queue_copy, with_stream_allocation,
};
use crate::support::{Distribution, Guarded, MILLION, assert_same, capped, numbered, permuted};
use std::panic::{AssertUnwindSafe, catch_unwind};
use thrustle::{
    DoubleBuffer, Executor, Gpu, Scratch, Segments, Sort, device_fn, gather, scratch_bytes,
    sequence, sort,
};

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.gpu_alone:
        a_pipeline_is_replayed_on_new_data,
        capturing_runs_nothing_and_flips_once,
        a_failed_capture_leaves_the_gpu_usable,
        what_cannot_capture_or_launch,
        other_threads_may_use_the_default_stream,
        a_stream_that_was_taken_earlier_is_recorded,
        a_graph_may_allocate_its_own_scratch,
    );
}

fn a_graph_may_allocate_its_own_scratch(gpu: &mut Gpu) {
    let mut input = Distribution::Uniform.keys::<u32>(capped(300_007));
    let mut keys = gpu.upload(&input).unwrap();
    let needed = scratch_bytes(gpu, |gpu| sort(gpu, &mut keys)).unwrap();
    // SAFETY: the scratch is removed before it is freed, and the keys outlive the launch.
    let graph = unsafe {
        driver::Graph::capture(gpu, |gpu| {
            with_stream_allocation(gpu, needed, |gpu, pointer| {
                let own = gpu.replace_scratch(Scratch::from_raw_parts(pointer, needed)?);
                let outcome = sort(gpu, &mut keys);
                gpu.replace_scratch(own);
                outcome
            })
        })
    };
    graph.unwrap().launch(gpu);
    input.sort();
    assert_same(&gpu.download(&keys).unwrap(), &input, "keys");
}

fn a_pipeline_is_replayed_on_new_data(gpu: &mut Gpu) {
    let len = capped(300_007);
    let (mut keys, mut count) = (gpu.zeros::<u32>(len).unwrap(), gpu.zeros::<u32>(1).unwrap());
    let [mut places, mut by_digit] = [0, 1].map(|shift| Guarded::output(gpu, len, shift));
    // No other test has this comparator, so the capture must compile it.
    let last_digit = Sort::by(device_fn!(|a: &u32, b: &u32| a % 10 + 77 < b % 10 + 77));
    // SAFETY: the arrays outlive the graph, and each launch is waited for.
    let mut graph = unsafe {
        gpu.capture(|gpu| {
            sequence(gpu, &mut places.view_mut())?;
            gather(gpu, &places.view(), &keys, &mut by_digit.view_mut())?;
            last_digit.keys(gpu, &mut by_digit.view_mut())?;
            let live = Sort::descending().segments(Segments::prefix(&count));
            live.pairs(gpu, &mut keys, &mut places.view_mut())
        })
    }
    .unwrap();

    // The graph needs neither the scratch of its `Gpu`, nor that `Gpu`.
    gpu.replace_scratch(Scratch::growing());
    let other = &mut Gpu::new(0).unwrap();
    for (distribution, live) in Distribution::ALL.into_iter().zip([len, 9000, 0, len / 2]) {
        let input = distribution.keys::<u32>(len);
        other.upload_into(&input, &mut keys).unwrap();
        other.upload_into(&[live as u32], &mut count).unwrap();
        if live == len {
            graph.launch(other).unwrap();
        } else {
            // SAFETY: the downloads wait for the graph.
            unsafe { other.enqueue(|gpu| graph.launch(gpu)) }.unwrap();
        }

        let (mut expected, mut digits) = (numbered::<u32>(len), input.clone());
        expected[..live].sort_by_key(|&at| !input[at as usize]);
        digits.sort_by_key(|key| key % 10);
        places.assert_holds(other, &expected, "places");
        by_digit.assert_holds(other, &digits, "keys by their last digit");
        assert_same(&other.download(&keys).unwrap(), &permuted(&input, &expected), "keys");
    }
}

fn capturing_runs_nothing_and_flips_once(gpu: &mut Gpu) {
    let input = Distribution::Uniform.keys::<u8>(capped(100_003));
    let source = gpu.upload(&input).unwrap();
    let mut halves = [(); 2].map(|()| gpu.zeros::<u8>(input.len()).unwrap());
    let first_half = halves[0].as_mut_ptr();
    let [ping, pong] = &mut halves;
    let mut keys = DoubleBuffer::new(ping, pong).unwrap();
    // SAFETY: the arrays outlive the graph, and are as long as the copy.
    let mut graph = unsafe {
        gpu.capture(|gpu| {
            queue_copy(gpu.as_raw_stream(), source.as_ptr(), first_half, input.len());
            sort(gpu, &mut keys)
        })
    }
    .unwrap();
    let selector = keys.selector();
    assert!(halves.iter().all(|half| gpu.download(half).unwrap().iter().all(|&key| key == 0)));

    let mut sorted = input;
    sorted.sort();
    for _ in 0..2 {
        graph.launch(gpu).unwrap();
        assert_same(&gpu.download(&halves[selector]).unwrap(), &sorted, "the current half");
    }
}

fn a_failed_capture_leaves_the_gpu_usable(gpu: &mut Gpu) {
    let input = Vec::from_iter((0..MILLION as u32).rev());
    let mut keys = gpu.upload(&input).unwrap();
    scratch_bytes(gpu, |gpu| sort(gpu, &mut keys)).unwrap();
    let free = free_bytes();
    for failing_pass in [1, 2] {
        for panics in [false, true] {
            let mut pass = 0;
            let calls = |gpu: &mut Gpu| {
                sort(gpu, &mut keys)?;
                pass += 1;
                match (pass == failing_pass, panics) {
                    (false, _) => Ok(()),
                    (true, false) => gpu.download(&keys).map(drop),
                    (true, true) => std::panic::resume_unwind(Box::new(())),
                }
            };
            // SAFETY: no graph is launched.
            match catch_unwind(AssertUnwindSafe(|| unsafe { gpu.capture(calls) })) {
                Ok(outcome) => assert_refused!(outcome, CannotEnqueue, "download"),
                Err(_) => assert!(panics),
            }
            assert_same(&gpu.download(&keys).unwrap(), &input, "keys");
        }
    }
    assert!(free_bytes() + 4 * MILLION > free, "a graph's scratch was lost");
    sort(gpu, &mut keys).unwrap();
    assert_same(&gpu.download(&keys).unwrap(), &numbered(MILLION), "sorted keys");
}

fn other_threads_may_use_the_default_stream(gpu: &mut Gpu) {
    let (input, [from, to]) =
        (gpu.upload(&[3u32, 1, 2]).unwrap(), [(); 2].map(|()| Allocation::new(&[0u32])));
    let (mut keys, places) = (
        gpu.zeros::<u32>(3).unwrap(),
        [&from, &to].map(|it| it.pointer::<u32>().expose_provenance()),
    );
    // SAFETY: both outlive the test, and the downloads wait for the default stream.
    let use_default_stream = || unsafe {
        let [from, to] = places.map(std::ptr::with_exposed_provenance_mut::<u32>);
        queue_copy(std::ptr::null_mut(), from, to, 1)
    };
    for _ in 0..2 {
        // SAFETY: the keys outlive the graph, and its launch is waited for.
        let graph = unsafe {
            gpu.capture(|gpu| {
                // This is the stream that is being recorded, and asking for it changes nothing.
                assert!(!gpu.as_raw_stream().is_null());
                std::thread::scope(|scope| drop(scope.spawn(use_default_stream)));
                sort(gpu, &mut keys)
            })
        };
        let mut graph = graph.unwrap();
        for is_replayed in [true, false] {
            gpu.upload_into(&[0; 3], &mut keys).unwrap();
            delay_default_stream();
            // SAFETY: both have three items, and the next call waits for the default stream.
            unsafe { queue_copy(std::ptr::null_mut(), input.as_ptr(), keys.as_mut_ptr(), 3) };
            if is_replayed { graph.launch(gpu) } else { sort(gpu, &mut keys) }.unwrap();
            assert_eq!(gpu.download(&keys).unwrap(), [1, 2, 3]);
        }
    }
}

fn a_stream_that_was_taken_earlier_is_recorded(gpu: &mut Gpu) {
    let (stream, source) = (gpu.as_raw_stream(), gpu.upload(&[7u32]).unwrap());
    let mut copy = gpu.zeros::<u32>(1).unwrap();
    // SAFETY: both have one item, and outlive the graph.
    let graph = unsafe {
        gpu.capture(|_| {
            queue_copy(stream, source.as_ptr(), copy.as_mut_ptr(), 1);
            Ok(())
        })
    };
    assert_eq!(gpu.download(&copy).unwrap(), [0]);
    graph.unwrap().launch(gpu).unwrap();
    assert_eq!(gpu.download(&copy).unwrap(), [7]);
}

fn what_cannot_capture_or_launch(gpu: &mut Gpu) {
    let green = Stream::on_part_of_the_device();
    // SAFETY: the graph has no calls, and the streams outlive their `Gpu`s.
    unsafe {
        assert_refused!(gpu.enqueue(|gpu| gpu.capture(|_| Ok(()))), CannotEnqueue, "capture");
        let legacy = &mut Gpu::from_raw_stream(0, std::ptr::null_mut()).unwrap();
        assert_refused!(legacy.capture(|_| Ok(())), InvalidArgument, "legacy");

        let mut graph = gpu.capture(|_| Ok(())).unwrap();
        graph.launch(legacy).unwrap();
        let elsewhere = &mut Gpu::from_raw_stream(0, green.0).unwrap();
        assert_refused!(graph.launch(elsewhere), InvalidArgument, "context");
    }
}
