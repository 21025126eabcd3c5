//! A machine that has run out of device memory, or of threads.

use crate::comparators::by_remainder;
use crate::harness::Suite;
use crate::support::{Distribution, MILLION, assert_same};
use std::process::Command;
use thrustle::{
    DeviceVec, Engine, Error, Executor, Gpu, Host, Result, Scratch, Segments, Shape, Sort, sort,
};

/// Names the one of [`SCENES`] that this process is to play, in the place of the suite.
pub(crate) const SCENE_SWITCH: &str = "THRUSTLE_TEST_SCENE";

/// What can go wrong only the first time in a process.
pub(crate) const SCENES: &[(&str, fn())] = &[
    ("no threads", without_threads),
    ("no context", without_a_context),
    ("no kernels", without_kernels),
    ("no NVRTC", crate::without_nvrtc::scene),
];

pub(crate) fn register(suite: &mut Suite) {
    on!(suite.host: the_calling_thread_sorts_if_no_other_starts);
    on!(suite.gpu_filled:
        a_full_device_is_an_error_that_loses_nothing,
        first_calls_on_a_full_device_are_out_of_memory,
        a_refused_sort_keeps_the_scratch,
        room_for_cub_is_room_enough,
    );
}

pub(crate) fn play(scene: &str, variables: &[(&str, &str)]) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.env(SCENE_SWITCH, scene).envs(variables.iter().copied()).output().unwrap();
    assert!(output.status.success(), "{scene}: {}", String::from_utf8_lossy(&output.stderr));
}

/// Takes all but 2 MiB of the device's memory.
fn ballast(gpu: &mut Gpu) -> Vec<DeviceVec<u8>> {
    ballast_down_to(gpu, 2 << 20)
}

/// Leaves less than `smallest`, which is a power of two.
fn ballast_down_to(gpu: &mut Gpu, smallest: usize) -> Vec<DeviceVec<u8>> {
    let mut ballast = Vec::new();
    for bytes in (smallest.ilog2()..=36).rev().map(|power| 1 << power) {
        ballast.extend(std::iter::from_fn(|| gpu.zeros::<u8>(bytes).ok()));
    }
    ballast
}

/// The keys, and the same in order.
fn keys(len: usize) -> [Vec<u32>; 2] {
    let input = Distribution::Uniform.keys::<u32>(len);
    let mut sorted = input.clone();
    sorted.sort();
    [input, sorted]
}

fn the_calling_thread_sorts_if_no_other_starts(_: &mut Host) {
    // No address space holds such a stack.
    play("no threads", &[("RUST_MIN_STACK", &(1u64 << 60).to_string())]);
}

fn without_threads() {
    assert!(std::thread::Builder::new().spawn(|| ()).is_err());
    let [input, sorted] = keys(200_003);
    for order in [Sort::ascending(), by_remainder(u32::MAX).sort, Sort::ascending()] {
        let mut keys = input.clone();
        order.keys(&mut Host::new(), &mut keys).unwrap();
        assert_same(&keys, &sorted, "keys");
    }
}

fn a_full_device_is_an_error_that_loses_nothing(gpu: &mut Gpu) {
    let [input, sorted] = keys(1 << 23);
    let mut keys = gpu.upload(&input).unwrap();
    Sort::<u32>::ascending().plan(gpu, Shape::keys(input.len())).unwrap();

    let ballast = ballast(gpu);
    assert_refused!(sort(gpu, &mut keys), OutOfMemory, "bytes");
    assert_same(&gpu.download(&keys).unwrap(), &input, "the refused sort");
    play("no context", &[]);
    drop(ballast);

    sort(gpu, &mut keys).unwrap();
    assert_same(&gpu.download(&keys).unwrap(), &sorted, "the next sort");
}

fn without_a_context() {
    assert_refused!(Gpu::new(0), OutOfMemory);
}

type Call = fn(&mut Gpu, &mut DeviceVec<u32>) -> Result<()>;

/// One for each family of kernels. Each leaves the keys as they were, or sorted.
const FIRST_CALLS: &[Call] = &[
    |gpu, keys| sort(gpu, keys),
    |gpu, keys| Sort::ascending().segments(Segments::uniform(1 << 20)).keys(gpu, keys),
    |gpu, keys| Sort::ascending().engine(Engine::Cub).keys(gpu, keys),
    |gpu, _| Sort::<u64>::ascending().plan(gpu, Shape::keys(1 << 27)).map(drop),
    |gpu, keys| by_remainder(u32::MAX).sort.keys(gpu, keys),
    #[cfg(feature = "algorithms")]
    |gpu, keys| thrustle::reduce(gpu, keys, 0, thrustle::Sum).map(drop),
    #[cfg(feature = "algorithms")]
    |gpu, keys| {
        thrustle::reduce(gpu, &thrustle::Slice::view_as::<f32>(keys)?, 0.0, thrustle::Sum).map(drop)
    },
    #[cfg(feature = "algorithms")]
    |gpu, keys| thrustle::is_sorted(gpu, keys, &Sort::ascending()).map(drop),
    #[cfg(feature = "algorithms")]
    |gpu, keys| thrustle::unique_count(gpu, keys, &Sort::ascending()).map(drop),
    #[cfg(feature = "algorithms")]
    |gpu, keys| {
        on_thirds(gpu, keys, |gpu, a, b, c| thrustle::top_k(gpu, a, b, c, &Sort::ascending(), 9))
    },
    #[cfg(feature = "algorithms")]
    |gpu, keys| {
        on_thirds(gpu, keys, |gpu, a, b, c| {
            thrustle::run_length_encode(gpu, a, b, c, &Sort::ascending())
        })
    },
];

/// Measures a call of one input and two outputs, which loads its kernels.
#[cfg(feature = "algorithms")]
fn on_thirds<R>(
    gpu: &mut Gpu,
    keys: &mut DeviceVec<u32>,
    call: impl Fn(&mut Gpu, &Third<'_>, &mut Third<'_>, &mut Third<'_>) -> Result<R>,
) -> Result<()> {
    let third = keys.len() / 3;
    let (input, mut rest) = keys.split_at_mut(third);
    let (mut first, mut second) = rest.split_at_mut(third);
    thrustle::scratch_bytes(gpu, |gpu| call(gpu, &input, &mut first, &mut second)).map(drop)
}

#[cfg(feature = "algorithms")]
type Third<'a> = thrustle::DeviceSliceMut<'a, u32>;

/// The number of the one of [`FIRST_CALLS`] that a process makes before the others.
const FIRST_CALL_SWITCH: &str = "THRUSTLE_TEST_FIRST_CALL";

fn first_calls_on_a_full_device_are_out_of_memory(_: &mut Gpu) {
    // CUB's sorts and its folds share what they learn at their first call.
    for first in ["0", "2", "5"] {
        play("no kernels", &[(FIRST_CALL_SWITCH, first)]);
    }
}

/// Each call loads kernels, with a little more room each time, until it works.
fn without_kernels() {
    let first = std::env::var(FIRST_CALL_SWITCH).unwrap().parse().unwrap();
    let (gpu, [input, sorted]) = (&mut Gpu::new(0).unwrap(), keys(100_003));
    let mut keys = gpu.upload(&input).unwrap();
    let mut steps = Vec::from_iter((0..256).map(|_| gpu.zeros::<u8>(2 << 20).unwrap()));
    let (mut ballast, mut refusals) = (Vec::new(), 0);
    for call in FIRST_CALLS.iter().cycle().skip(first).take(FIRST_CALLS.len()) {
        ballast.extend(ballast_down_to(gpu, 64 << 10));
        gpu.upload_into(&input, &mut keys).unwrap();
        while let Err(error) = call(gpu, &mut keys) {
            assert!(matches!(error, Error::OutOfMemory { .. }), "{error}");
            assert_same(&gpu.download(&keys).unwrap(), &input, "a refused call");
            steps.pop().expect("the call works once there is room");
            refusals += 1;
        }
        assert!([&input, &sorted].contains(&&gpu.download(&keys).unwrap()), "the call that worked");
    }
    assert!(refusals > 0);
    drop((ballast, steps));
    let gpu = &mut Gpu::new(0).unwrap();
    FIRST_CALLS.iter().for_each(|call| call(gpu, &mut keys).unwrap());
    assert_same(&gpu.download(&keys).unwrap(), &sorted, "the calls on a new `Gpu`");
}

fn a_refused_sort_keeps_the_scratch(gpu: &mut Gpu) {
    let [input, sorted] = keys(100_000);
    let (mut keys, mut longer) =
        (gpu.upload(&input).unwrap(), gpu.zeros::<u32>(32 * MILLION).unwrap());
    sort(gpu, &mut keys).unwrap();
    gpu.upload_into(&input, &mut keys).unwrap();

    let _ballast = ballast(gpu);
    assert_refused!(sort(gpu, &mut longer), OutOfMemory);
    // SAFETY: the download waits for the sort.
    unsafe { gpu.enqueue(|gpu| sort(gpu, &mut keys)) }.unwrap();
    assert_same(&gpu.download(&keys).unwrap(), &sorted, "the queued sort");
}

/// On an H100, `Engine::Auto` plans more scratch than CUB at the second length.
fn room_for_cub_is_room_enough(gpu: &mut Gpu) {
    for len in [1 << 26, 1 << 27] {
        sorts_in_the_room_of_cub(gpu, len);
    }
}

fn sorts_in_the_room_of_cub(gpu: &mut Gpu, len: u32) {
    // An odd factor permutes the numbers below a power of two.
    let input = Vec::from_iter((0..len).map(|at| at.wrapping_mul(0x9e37_79b9) % len));
    let mut keys = gpu.upload(&input).unwrap();
    let [ours, cubs] = [Engine::Auto, Engine::Cub].map(|engine| {
        let order = Sort::<u32>::ascending().engine(engine);
        order.plan(gpu, Shape::keys(keys.len())).unwrap().scratch_bytes()
    });

    gpu.replace_scratch(Scratch::growing());
    let room = gpu.zeros::<u8>(cubs).unwrap();
    let ballast = ballast(gpu);
    drop(room);
    assert!(ours < cubs + (4 << 20) || gpu.zeros::<u8>(ours).is_err(), "there is too much room");
    sort(gpu, &mut keys).unwrap();
    drop(ballast);
    assert!(gpu.download(&keys).unwrap().into_iter().eq(0..len));
}
