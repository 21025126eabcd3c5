//! `Gpu` as an executor.

use super::runtime::queue::after_first_write;
use super::runtime::{Queue, transfer};
use super::{DeviceSlice, DeviceSliceMut, DeviceVec, Gpu, movement, sort};
use crate::base::{Carver, Element, Error, Flips, Home, Result, Span, allocation};
use crate::executor::{Executor, Scratch, Slice};
use crate::ffi::kernels::IndexArray;
use crate::request::{Backend, Direction, Move, Offsets, Order, Plan, SegmentSummary, SortRequest};

impl Executor for Gpu {
    type Vec<T: Element> = DeviceVec<T>;
    type Slice<'a, T: Element> = DeviceSlice<'a, T>;
    type SliceMut<'a, T: Element> = DeviceSliceMut<'a, T>;

    fn zeros<T: Element>(&mut self, len: usize) -> Result<DeviceVec<T>> {
        self.queue.waiting_call("allocate", || {
            let zeros = DeviceVec::allocate(&self.queue, len)?;
            // SAFETY: the memory is new, and the call waits.
            unsafe { self.queue.zero(zeros.span) }.map(|()| zeros)
        })
    }

    fn upload<T: Element>(&mut self, data: &[T]) -> Result<DeviceVec<T>> {
        let allocate = || DeviceVec::allocate(&self.queue, data.len());
        let copy = self.queue.waiting_call("upload", allocate)?;
        // SAFETY: the memory is new, and as long as `data`.
        unsafe { self.transfer(Span::new(data.as_ptr(), data.len(), Home::Host), copy.span) }?;
        Ok(copy)
    }

    fn download<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
    ) -> Result<Vec<T>> {
        let source = data.erased();
        self.home().admit("data", source.home)?;
        let mut copy = allocation::room_for::<T>(source.len)?;
        // SAFETY: `copy` has room, and once it is written, any bits are valid items.
        unsafe {
            self.transfer(source, Span::new(copy.as_mut_ptr(), source.len, Home::Host))?;
            copy.set_len(source.len);
        }
        Ok(copy)
    }

    fn duplicate<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
    ) -> Result<DeviceVec<T>> {
        let source = data.erased();
        self.home().admit("data", source.home)?;
        self.queue.waiting_call("duplicate", || {
            let copy = DeviceVec::allocate(&self.queue, source.len)?;
            // SAFETY: the source is borrowed, the copy is new and as long, and the call waits.
            unsafe { self.queue.copy(source, copy.span.pointer) }.map(|()| copy)
        })
    }

    fn truncate<T: Element>(&self, array: &mut DeviceVec<T>, len: usize) {
        array.span.len = array.span.len.min(len);
    }

    fn replace_scratch(&mut self, scratch: Scratch<Self>) -> Scratch<Self> {
        let scratch = scratch.moved_to(self.home());
        std::mem::replace(&mut self.scratch, scratch)
    }
}

impl Backend for Gpu {
    fn home(&self) -> Home {
        Home::Device(self.queue.context.device)
    }

    fn reserve(&mut self, bytes: usize) -> Result<Option<Span>> {
        let (home, Self { queue, scratch, .. }) = (self.home(), self);
        let lend = |scratch: Carver| Ok(Some(scratch.bytes(bytes, home)));
        scratch.call(queue, "reserve", |scratch| scratch.launch(queue, bytes, lend))
    }

    fn defer_waits(&mut self, defers: bool) -> Result<()> {
        let ends = self.queue.defers_waits && !defers;
        let waited = if ends { self.queue.call("wait", || Ok(())) } else { Ok(()) };
        self.queue.defers_waits = defers;
        waited
    }

    fn is_enqueuing(&self) -> bool {
        self.queue.enqueuing
    }

    fn callers_scratch(&self) -> Option<Span> {
        self.scratch.callers()
    }

    fn is_measuring(&self) -> bool {
        self.scratch.measured().is_some()
    }

    fn plan_sort(&self, request: &SortRequest<'_>) -> Result<Plan> {
        self.queue.inspect(|| sort::plan(&self.queue, request))
    }

    unsafe fn run_sort(&mut self, request: &SortRequest<'_>) -> Result<Flips> {
        let Self { queue, scratch, .. } = self;
        let name = match request.order {
            Order::Columns(_) => "radix sort",
            Order::Comparator { .. } => "merge sort",
        };
        let mut flips = Flips::default();
        // SAFETY: the caller's promise.
        let sort =
            |scratch: &mut _| unsafe { sort::run(queue, scratch, request) }.map(|it| flips = it);
        let outcome = scratch.call(queue, name, sort);
        if let Err(Error::Failed { is_earlier: false, .. }) = outcome {
            // SAFETY: these are the two halves of a buffer of the request's.
            let copy = |(from, to): (Span, Span)| unsafe { queue.copy(from, to.pointer) };
            queue.call(name, || request.copies_back(flips).try_for_each(copy))?;
        }
        outcome.map(|()| flips)
    }

    unsafe fn summarize_segments(&mut self, offsets: Offsets) -> Result<SegmentSummary> {
        let Self { queue, report, .. } = self;
        // SAFETY: the caller's promise.
        queue.waiting_call("check offsets", || unsafe { report.check_offsets(queue, offsets) })
    }

    unsafe fn run_move(&mut self, request: &Move) -> Result<()> {
        let Self { queue, report, scratch, .. } = self;
        let name = match request.direction {
            Direction::Gather => "gather",
            Direction::Scatter => "scatter",
        };
        // SAFETY: the caller's promise. The kernel skips bad indices, checked or not.
        let launch = |_| unsafe {
            if queue.enqueuing {
                return movement::run(queue, request, queue.watch_for_failure()?.address());
            }
            report.check_indices(queue, request)?;
            movement::run(queue, request, 0)
        };
        scratch.call(queue, name, |scratch| scratch.launch(queue, 0, launch))
    }

    unsafe fn run_transfer(&mut self, from: Span, to: Span) -> Result<()> {
        if self.is_measuring() {
            return self.queue.waiting_call(transfer::name(to), || Ok(()));
        }
        // SAFETY: the caller's promise.
        unsafe { self.transfer(from, to) }
    }

    unsafe fn run_sequence(&mut self, output: Span, row: Option<usize>) -> Result<()> {
        let Self { queue, scratch, .. } = self;
        // SAFETY: the caller's promise.
        let launch =
            |_| unsafe { movement::copy_indices(queue, IndexArray::SEQUENCE, output, row) };
        scratch.call(queue, "sequence", |scratch| scratch.launch(queue, 0, launch))
    }
}

impl Scratch<Gpu> {
    /// [`Queue::call`], for `work` that queues nothing outside [`launch`](Self::launch). So when it
    /// is only measured, there is nothing of its own to wait for.
    pub(super) fn call<R>(
        &mut self,
        queue: &Queue,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        if self.measured().is_some() {
            queue.inspect(|| work(self))
        } else {
            queue.call(name, || work(self))
        }
    }

    /// [`lend`](Self::lend), by the rules of `Gpu::enqueue`.
    pub(super) fn launch<R: Default>(
        &mut self,
        queue: &Queue,
        needed: usize,
        launch: impl FnOnce(Carver) -> Result<R>,
    ) -> Result<R> {
        const REMEDY: &str =
            "install `Scratch::fixed`, of `scratch_bytes` or `Plan::scratch_bytes`";
        if queue.enqueuing && needed > 0 && self.callers().is_none() && self.measured().is_none() {
            if self.capacity() < needed {
                queue
                    .refuse_if_enqueuing(&format!("grow the scratch to {needed} bytes"), REMEDY)?;
            }
            if queue.is_capturing()? {
                queue.refuse_if_enqueuing("be captured with scratch that may move", REMEDY)?;
            }
        }
        let allocate = |bytes| DeviceVec::allocate(queue, bytes);
        self.lend(needed, allocate, |scratch| launch(scratch).map_err(after_first_write))
    }
}
