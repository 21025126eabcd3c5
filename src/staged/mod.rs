//! Sorts ordinary host slices on a GPU, however little of them fits in its memory.
//!
//! Data that fits is uploaded once and downloaded once. Larger data crosses the bus twice each
//! way, in batches: one is uploaded while another is sorted and a third is downloaded. Keys that
//! are already in order are never uploaded. The result is that of [`Sort::keys`] or
//! [`Sort::pairs`], bit for bit.
//!
//! ```no_run
//! use thrustle::staged::{self, Options};
//! use thrustle::{Gpu, Sort};
//!
//! let (mut keys, mut values) = (vec![7u32; 1 << 30], vec![0.5f32; 1 << 30]);
//! let options = Options::new().budget(2 << 30).progress(|done| eprint!("\r{:.0}%", done * 100.0));
//! staged::sort_pairs(&mut Gpu::new(0)?, &Sort::ascending(), &mut keys, &mut values, options)?;
//! # thrustle::Result::Ok(())
//! ```
//!
//! A call takes host memory for one more copy of the data, and up to 64 MiB of pinned buffers. The
//! threads of the current rayon pool copy through those. It frees all that it allocates, and does
//! not use the scratch of the [`Gpu`].
//!
//! On the device it takes at most the budget, and at most 15/16 of what is free. Where the GPU shares the
//! host's memory, it takes half of what the host's copy leaves. Data fits if it is a little under half of that.
//!
//! If a call fails, or its callback panics, the slices still hold every pair, with equal keys in
//! their original order. That holds after a CUDA fault too.

mod batches;
mod budget;
mod cut;
mod links;
mod merge;
mod pipeline;
#[cfg(test)]
mod tests;

use crate::base::{Element, Error, Result, Span};
use crate::executor::{Buffers, EraseMut, Executor, Scratch, Values, with_scratch};
use crate::gpu::{Gpu, PinnedLinks};
use crate::host::Host;
use crate::request::{Input, Ordering, Survey, Test};
use crate::sort::{Shape, Sort};
use batches::Batches;
use links::Links;
use pipeline::Pipeline;

/// The device-memory budget and the progress callback of a staged sort.
#[derive(Default)]
#[must_use]
pub struct Options<'a> {
    budget: Option<usize>,
    progress: Option<Box<dyn FnMut(f64) + 'a>>,
}

impl<'a> Options<'a> {
    /// Uses as much of the free device memory as helps, and reports nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allocates at most `bytes` of device memory, and less if less is free.
    ///
    /// The data can be up to about 250 times the budget. Past that a call fails, and names the
    /// bytes that it needs.
    pub fn budget(self, bytes: usize) -> Self {
        Self { budget: Some(bytes), ..self }
    }

    /// Calls `report` on the calling thread with the fraction of the work that is done. It rises,
    /// and is 1.0 in the last call of a sort that succeeds.
    pub fn progress(self, report: impl FnMut(f64) + 'a) -> Self {
        Self { progress: Some(Box::new(report)), ..self }
    }
}

impl std::fmt::Debug for Options<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut output = formatter.debug_struct("Options");
        output.field("budget", &self.budget).field("progress", &self.progress.is_some()).finish()
    }
}

/// Sorts `keys` by `order`, using `gpu`.
///
/// # Errors
/// As for [`sort_pairs`].
pub fn sort_keys<K: Element>(
    gpu: &mut Gpu,
    order: &Sort<'_, K>,
    keys: &mut [K],
    options: Options<'_>,
) -> Result<()> {
    // SAFETY: `keys` is borrowed exclusively.
    unsafe { run(gpu, order, &[keys.erased_mut().current], options) }
}

/// Sorts `keys` by `order`, using `gpu`, and moves `values` with them: one slice or a tuple of
/// slices, each as long as `keys`.
///
/// # Errors
/// As for [`Sort::pairs`]. Also if `order` has segments, if the budget is too small, or inside
/// [`Gpu::enqueue`].
pub fn sort_pairs<K: Element>(
    gpu: &mut Gpu,
    order: &Sort<'_, K>,
    keys: &mut [K],
    values: &mut (impl Values<Host> + ?Sized),
    options: Options<'_>,
) -> Result<()> {
    let mut buffers = Buffers::new();
    buffers.push(keys.erased_mut());
    values.push_buffers(&mut buffers);
    let arrays: Vec<Span> = buffers.iter().map(|buffer| buffer.current).collect();
    // SAFETY: `keys` and `values` are borrowed exclusively.
    unsafe { run(gpu, order, &arrays, options) }
}

/// What staging needs of a GPU. Tests put the host in its place.
trait Device: Executor {
    type Links: Links;

    /// The device memory that a sort may take, once it has taken `host_bytes` on the host.
    fn usable_bytes(&self, host_bytes: usize) -> Result<usize>;

    /// Opens enough links to move a batch of `bytes`.
    fn links(&self, bytes: usize) -> Result<Self::Links>;
}

impl Device for Gpu {
    type Links = PinnedLinks;

    fn usable_bytes(&self, host_bytes: usize) -> Result<usize> {
        let free = self.free_bytes()?;
        if !self.shares_host_memory()? {
            return Ok(budget::on_discrete_gpu(free));
        }
        let meminfo = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
        Ok(budget::on_integrated_gpu(free, &meminfo, host_bytes))
    }

    fn links(&self, bytes: usize) -> Result<Self::Links> {
        let (count, piece_bytes) = links::dimensions(bytes);
        PinnedLinks::new(self, count, piece_bytes)
    }
}

/// # Safety
/// `arrays` must be live host memory, borrowed exclusively. The first holds keys of type `K`.
unsafe fn run<K: Element>(
    device: &mut impl Device,
    order: &Sort<'_, K>,
    arrays: &[Span],
    options: Options<'_>,
) -> Result<()> {
    let len = arrays[0].len;
    arrays.iter().try_for_each(|array| Error::check_len("values", array.len, len))?;
    if order.has_segments() {
        let problem = "a staged sort takes none; sort each segment's part of the slices by itself";
        return Err(Error::invalid("segments", problem));
    }
    if order.has_tables() {
        let problem = "it reads a table, which the host and the GPU cannot share; sort by a key \
                       that holds what it looks up";
        return Err(Error::invalid("order", problem));
    }
    let mut progress = options.progress.unwrap_or_else(|| Box::new(|_| ()));
    let usable = device.usable_bytes(arrays.iter().map(|array| array.bytes()).sum())?;
    let ordering = &order.ordering()?;
    if len > 1 && ordering.by.get().is_some() {
        let scratch_bytes = |len| {
            let shape = Shape::keys(len).erased_values(&arrays[1..]);
            order.plan(device, shape).map(|plan| plan.scratch_bytes())
        };
        let batches = Batches::within(options.budget, usable, arrays, &scratch_bytes)?;
        if device.is_measuring() {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        let keys = unsafe { Input::items("keys", arrays[0]) };
        // Checking for sorted keys costs a fraction of one upload, and stops at the first descent.
        if Survey::first(&mut Host::new(), &keys, Test::Descends(ordering, None))?.is_some() {
            // SAFETY: the caller's promise, and an order with tables was refused above.
            unsafe { stage(device, order, ordering, arrays, &batches, &mut progress) }?;
        }
    }
    progress(1.0);
    Ok(())
}

/// # Safety
/// As for [`run`], and `ordering` must be that of `order`, which has no tables.
unsafe fn stage<K: Element, D: Device>(
    device: &mut D,
    order: &Sort<'_, K>,
    ordering: &Ordering<'_>,
    arrays: &[Span],
    batches: &Batches,
    progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let mut device_memory = device.zeros::<u8>(batches.device_bytes())?;
    let mut host_memory = Host::new().zeros::<u8>(batches.host_bytes())?;
    let links = device.links(batches.batch_bytes())?;
    let (slots, scratch) = batches.on_device(device_memory.erased_mut().current);
    let runs = batches.on_host(host_memory.erased_mut().current);

    // SAFETY: the scratch and each batch are parts of `device_memory`, apart from each other.
    let mut sort = |batch: &[Span]| unsafe {
        with_scratch(device, Scratch::raw(scratch), |device| order.arrays(device, batch)).0
    };
    let pipeline = Pipeline { links: &links, slots: &slots, sort: &mut sort, progress };
    // SAFETY: the caller lends `arrays`, and the rest is allocated above.
    unsafe { merge::sort(pipeline, ordering, arrays, &runs, batches.ranges()) }
}
