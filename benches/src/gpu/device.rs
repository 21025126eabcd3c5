//! Input generation, checksums, copies and event timing, from `cpp/device.cu`.

use super::input::Input;
use crate::Result;
use crate::report::median;
use std::ffi::{CStr, c_char, c_void};
use thrustle::{DeviceSlice, DeviceSliceMut, Element, Executor, Gpu, Slice, SliceMut};

type Stream = *mut c_void;

unsafe extern "C" {
    fn bench_generate(
        data: *mut c_void,
        len: usize,
        word_bytes: usize,
        spacing: usize,
        input: Input,
        seed: u64,
        stream: Stream,
    ) -> i32;
    fn bench_add_checksum(
        data: *const c_void,
        len: usize,
        word_bytes: usize,
        total: *mut u64,
        stream: Stream,
    ) -> i32;
    fn bench_clear(data: *mut c_void, bytes: usize, stream: Stream) -> i32;
    fn bench_copy(from: *const c_void, to: *mut c_void, bytes: usize, stream: Stream) -> i32;
    fn bench_start_timer(stream: Stream) -> i32;
    fn bench_stop_timer(stream: Stream, milliseconds: &mut f32) -> i32;
    safe fn bench_error_text(status: i32) -> *const c_char;
    safe fn bench_device_name() -> *const c_char;
    safe fn bench_cub_version() -> i32;
}

pub(crate) fn check(status: i32) -> Result<()> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: CUDA returns a static C string for any status.
    Err(unsafe { CStr::from_ptr(bench_error_text(status)) }.to_string_lossy().into())
}

pub(crate) fn description() -> String {
    // SAFETY: the name is a static C string.
    let name = unsafe { CStr::from_ptr(bench_device_name()) }.to_string_lossy();
    let version = bench_cub_version();
    format!("{name}, CUB {}.{}.{}", version / 100_000, version / 100 % 1000, version % 100)
}

/// Items of 8 bytes are one word. Others are as many words of 4, 2 or 1 bytes as divide them.
fn word_bytes<T>() -> usize {
    if size_of::<T>() == 8 { 8 } else { 1 << size_of::<T>().trailing_zeros().min(2) }
}

/// Draws every word of every item.
pub(crate) fn generate<T: Element>(
    gpu: &Gpu,
    array: &mut impl SliceMut<Executor = Gpu, Item = T>,
    input: Input,
    seed: u64,
) -> Result<()> {
    let (data, word) = (array.slice_mut(..).as_mut_ptr().cast(), word_bytes::<T>());
    let words = array.len() * size_of::<T>() / word;
    // SAFETY: the words are the array's, whose later uses are on the same stream.
    check(unsafe { bench_generate(data, words, word, 1, input, seed, gpu.as_raw_stream()) })
}

/// Draws only the first `field_bytes` of each item.
pub(crate) fn generate_field<T: Element>(
    gpu: &Gpu,
    array: &mut DeviceSliceMut<'_, T>,
    field_bytes: usize,
    input: Input,
    seed: u64,
) -> Result<()> {
    assert!(field_bytes <= align_of::<T>().min(size_of::<T>()));
    let (data, len, stream) = (array.as_mut_ptr().cast(), array.len(), gpu.as_raw_stream());
    let spacing = size_of::<T>() / field_bytes;
    // SAFETY: each field is within its item, and the array's later uses are on the same stream.
    check(unsafe { bench_generate(data, len, field_bytes, spacing, input, seed, stream) })
}

/// Adds to `total[0]` a hash of the items and their order.
pub(crate) fn add_checksum<T: Element>(
    gpu: &Gpu,
    array: &impl Slice<Executor = Gpu, Item = T>,
    total: &mut impl SliceMut<Executor = Gpu, Item = u64>,
) -> Result<()> {
    let (data, word) = (array.slice(..).as_ptr().cast(), word_bytes::<T>());
    let (words, total) = (array.len() * size_of::<T>() / word, total.slice_mut(..1).as_mut_ptr());
    // SAFETY: the words are the array's, `total` has an item, and the later uses of both are on the
    // same stream.
    check(unsafe { bench_add_checksum(data, words, word, total, gpu.as_raw_stream()) })
}

/// Queues the zeroing of `totals`.
pub(crate) fn clear(gpu: &Gpu, totals: &mut DeviceSliceMut<'_, u64>) -> Result<()> {
    let bytes = totals.len() * size_of::<u64>();
    // SAFETY: the bytes are the array's, whose later uses are on the same stream.
    check(unsafe { bench_clear(totals.as_mut_ptr().cast(), bytes, gpu.as_raw_stream()) })
}

/// Queues a copy of `from` to the start of `to`.
pub(crate) fn copy_to<T: Element>(
    gpu: &Gpu,
    from: DeviceSlice<'_, T>,
    to: &mut impl SliceMut<Executor = Gpu, Item = T>,
) -> Result<()> {
    let (to, bytes) = (to.slice_mut(..from.len()).as_mut_ptr(), from.len() * size_of::<T>());
    // SAFETY: both views have this many bytes, and their later uses are on the same stream.
    check(unsafe { bench_copy(from.as_ptr().cast(), to.cast(), bytes, gpu.as_raw_stream()) })
}

/// Queues a copy of the first half to the second.
pub(crate) fn copy<T: Element>(
    gpu: &Gpu,
    [from, to]: &mut [impl SliceMut<Executor = Gpu, Item = T>; 2],
) -> Result<()> {
    copy_to(gpu, from.slice(..), to)
}

/// The milliseconds between device events on either side of `run`, all of whose work is done when
/// this returns.
pub(crate) fn time<R>(gpu: &mut Gpu, run: impl FnOnce(&mut Gpu) -> Result<R>) -> Result<(f64, R)> {
    let (stream, mut milliseconds) = (gpu.as_raw_stream(), 0.0);
    // SAFETY: the stream is live, and only the main thread uses the timer.
    check(unsafe { bench_start_timer(stream) })?;
    let result = run(gpu);
    // SAFETY: as above.
    check(unsafe { bench_stop_timer(stream, &mut milliseconds) })?;
    Ok((milliseconds.into(), result?))
}

/// Timed rounds, after one that warms up.
pub(crate) const ROUNDS: usize = 15;

pub(crate) fn median_time(
    gpu: &mut Gpu,
    mut run: impl FnMut(&mut Gpu) -> Result<()>,
) -> Result<f64> {
    let times = (0..=ROUNDS).map(|_| time(gpu, &mut run).map(|timed| timed.0));
    times.collect::<Result<Vec<_>>>().map(|mut times| median(times.split_off(1)))
}

/// For calls that are only queued, as CUB's are.
pub(crate) fn median_queued(
    gpu: &mut Gpu,
    mut calls: impl FnMut(&mut Gpu) -> thrustle::Result<()>,
) -> Result<f64> {
    calls(gpu)?;
    // SAFETY: the calls borrow their arrays, and the timer waits for their work.
    median_time(gpu, |gpu| Ok(unsafe { gpu.enqueue(&mut calls) }?))
}

pub(crate) fn checksum<T: Element>(
    gpu: &mut Gpu,
    array: &impl Slice<Executor = Gpu, Item = T>,
) -> Result<u64> {
    let mut total = gpu.zeros(1)?;
    add_checksum(gpu, array, &mut total)?;
    Ok(gpu.download(&total)?[0])
}
