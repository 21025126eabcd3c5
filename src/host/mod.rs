//! `Host`: the algorithms on rayon.
//!
//! A sort picks a [`route`], lays out its scratch, and hands each batch of [`segments`] to the
//! [`driver`]. That moves [`lanes`] of keys and payloads through [`radix`] or [`merge`] sort.
//! Every other algorithm is one of the [`primitives`].

mod columns;
mod comparator;
mod driver;
mod integers;
mod key;
mod lanes;
mod less;
mod memory;
mod merge;
mod moves;
mod primitives;
mod radix;
mod route;
mod segments;
#[cfg(test)]
mod tests;

pub(crate) use comparator::TypedComparator;
pub(crate) use driver::copy;
#[cfg(feature = "algorithms")]
pub(crate) use primitives::TypedFold;
pub(crate) use primitives::precedes;

use crate::base::{Buffer, Carver, Element, Flips, Home, Result, Span, failure, parallel};
use crate::executor::{Buffers, Executor, Scratch, Slice, View};
use crate::request::{
    Backend, Move, Offsets, Order, Permutation, Plan, SegmentSummary, SortRequest, Target,
};
use integers::Integers;
use route::HostRoute;
use std::ops::Range;

/// Miri is too slow for long inputs, so its tests get small blocks and a small cache.
const UNDER_MIRI: bool = cfg!(all(test, miri));

/// Runs algorithms on the CPU, on ordinary slices, arrays and `Vec`s.
///
/// Large calls use the current [rayon](https://docs.rs/rayon) thread pool: the global one, unless
/// the call is inside `ThreadPool::install`. Keep a `Host` between calls to reuse its scratch.
///
/// A process that was forked from one with several threads gets a pool in the place of the global
/// one. If rayon cannot start its threads, the calling thread does all the work. On Linux, 64 KiB of stack
/// are enough: with under 768 KiB left, a thread moves to a spare stack of 2 MiB, which it keeps.
///
/// ```
/// use thrustle::{Host, sort_by_key};
///
/// let (mut keys, mut values) = (vec![3u32, 1, 2], vec![0.3f32, 0.1, 0.2]);
/// sort_by_key(&mut Host::new(), &mut keys, &mut values)?;
/// assert_eq!(values, [0.1, 0.2, 0.3]);
/// # thrustle::Result::Ok(())
/// ```
#[derive(Debug)]
pub struct Host {
    scratch: Scratch<Self>,
}

impl Host {
    /// An executor whose scratch starts empty and grows.
    pub fn new() -> Self {
        Self { scratch: Scratch::growing() }
    }

    /// Runs `work` on the pieces of scratch that `take` takes.
    fn with_pieces<P, R: Default>(
        &mut self,
        take: impl Fn(&mut Carver) -> P,
        work: impl FnOnce(P) -> R,
    ) -> Result<R> {
        let mut measured = Carver::measuring();
        take(&mut measured);
        self.lend(measured.needed(), |mut scratch| failure::catching(|| work(take(&mut scratch))))
    }

    /// All work runs through here, on `bytes` of scratch.
    fn lend<R: Default>(
        &mut self,
        bytes: usize,
        work: impl FnOnce(Carver) -> Result<R>,
    ) -> Result<R> {
        self.scratch
            .lend(bytes, memory::zeros, |scratch| parallel::with_ample_stack(|| work(scratch)))
    }

    /// Gets the scratch, calls `fill` and sorts. So if the scratch is refused, nothing is written.
    /// If `permutation` has rows, its positions then count from the start of their row.
    ///
    /// # Safety
    /// As for [`Backend::run_sort`]. Its target may not be outputs with arrays.
    unsafe fn sort(
        &mut self,
        request: &SortRequest<'_>,
        permutation: Option<Permutation>,
        fill: impl FnOnce(),
    ) -> Result<Flips> {
        // SAFETY: the caller vouches for the request, and the scratch has the planned size.
        self.lend(HostRoute::new(request).scratch_bytes(), |scratch| unsafe {
            fill();
            let (flips, failure) = failure::with_inherited(None, || sort_on(request, scratch));
            if let Some(failure) = failure {
                request.copies_back(flips).for_each(|(from, to)| copy(from, to));
                return Err(failure.into_error(false));
            }
            if let Some(Permutation { span, row: row @ Some(_) }) = permutation {
                parallel::for_each_block(0..span.len, &|block| Integers(span).wrap(block, row));
            }
            Ok(flips)
        })
    }

    fn without_scratch<R: Default>(&mut self, work: impl FnOnce() -> R) -> Result<R> {
        self.with_pieces(|_| (), |()| work())
    }
}

/// # Safety
/// As for [`Backend::run_sort`], and `scratch` must have the bytes that the request's route takes.
unsafe fn sort_on(request: &SortRequest<'_>, scratch: Carver) -> Flips {
    // SAFETY: the caller vouches for the request and the scratch, and each sort gets its own order.
    unsafe {
        match request.order {
            Order::Columns(columns) => columns::run(request, columns, scratch),
            Order::Comparator { less, .. } => less.sort_on_host(request, scratch),
        }
    }
}

impl Default for Host {
    fn default() -> Self {
        Self::new()
    }
}

impl Executor for Host {
    type Vec<T: Element> = Vec<T>;
    type Slice<'a, T: Element> = &'a [T];
    type SliceMut<'a, T: Element> = &'a mut [T];

    fn zeros<T: Element>(&mut self, len: usize) -> Result<Vec<T>> {
        memory::zeros(len)
    }

    fn upload<T: Element>(&mut self, data: &[T]) -> Result<Vec<T>> {
        memory::copy_of(data)
    }

    fn download<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
    ) -> Result<Vec<T>> {
        // SAFETY: `data` holds items of `T` on the host, and is borrowed while they are copied.
        memory::copy_of(unsafe { <&[T]>::from_span(data.erased()) })
    }

    fn duplicate<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
    ) -> Result<Vec<T>> {
        self.download(data)
    }

    fn truncate<T: Element>(&self, array: &mut Vec<T>, len: usize) {
        array.truncate(len);
    }

    fn replace_scratch(&mut self, scratch: Scratch<Self>) -> Scratch<Self> {
        std::mem::replace(&mut self.scratch, scratch)
    }
}

impl Backend for Host {
    fn home(&self) -> Home {
        Home::Host
    }

    fn reserve(&mut self, bytes: usize) -> Result<Option<Span>> {
        self.scratch
            .lend(bytes, memory::zeros, |scratch| Ok(Some(scratch.bytes(bytes, Home::Host))))
    }

    fn is_enqueuing(&self) -> bool {
        false
    }

    fn callers_scratch(&self) -> Option<Span> {
        self.scratch.callers()
    }

    fn is_measuring(&self) -> bool {
        self.scratch.measured().is_some()
    }

    fn plan_sort(&self, request: &SortRequest<'_>) -> Result<Plan> {
        Ok(HostRoute::new(request).plan())
    }

    unsafe fn run_sort(&mut self, request: &SortRequest<'_>) -> Result<Flips> {
        if request.moved().is_empty() || matches!(request.target, Target::Arrays(_)) {
            // SAFETY: the caller vouches for the request, whose target is not outputs with arrays.
            return unsafe { self.sort(request, request.permutation(), || ()) };
        }
        // The inputs are copied to the outputs and sorted there, with positions as one more array.
        let (permutation, outputs) = (request.permutation(), request.moved().iter());
        let outputs =
            outputs.map(|array| request.destination(array)).chain(permutation.map(|it| it.span));
        // SAFETY: the caller's outputs are as long as the inputs, and apart from them.
        let fill = || unsafe {
            request
                .moved()
                .iter()
                .filter_map(|it| Some(it.current).zip(it.alternate))
                .for_each(|(from, to)| copy(from, to));
            if let Some(Permutation { span, .. }) = permutation {
                parallel::for_each_block(0..span.len, &|block| {
                    Integers(span).write_sequence(block)
                });
            }
        };
        // SAFETY: the outputs are the caller's, and are now the arrays of an in-place request.
        request.with_arrays(&outputs.map(Buffer::single).collect::<Buffers>(), |in_place| unsafe {
            self.sort(in_place, permutation, fill)
        })
    }

    unsafe fn summarize_segments(&mut self, offsets: Offsets) -> Result<SegmentSummary> {
        // SAFETY: the caller vouches for the offsets.
        unsafe { segments::summarize(offsets) }
    }

    unsafe fn run_move(&mut self, request: &Move) -> Result<()> {
        // SAFETY: the caller vouches for the request.
        self.lend(0, |_| unsafe { moves::run(request) })
    }

    unsafe fn run_transfer(&mut self, from: Span, to: Span) -> Result<()> {
        // SAFETY: the caller lends both, so they are apart.
        self.without_scratch(|| unsafe { copy(from, to) })
    }

    unsafe fn run_sequence(&mut self, output: Span, row: Option<usize>) -> Result<()> {
        // SAFETY: the caller lends `output`, and the blocks are disjoint parts of it.
        let write = |block: Range<usize>| unsafe {
            Integers(output).write_sequence(block.clone());
            Integers(output).wrap(block, row);
        };
        self.without_scratch(|| parallel::for_each_block(0..output.len, &write))
    }
}
