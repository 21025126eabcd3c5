//! Where algorithms run.

use super::primitives::{Compact, ForEach, Primitives};
use super::slice::View;
use super::{
    Arguments, Element, Flips, Home, Move, Offsets, Plan, Result, Scratch, SegmentSummary, Slice,
    SliceMut, SortRequest, Span, room,
};

/// A place to run algorithms, with memory of its own: [`Gpu`](crate::Gpu) or
/// [`Host`](crate::Host). Code that is generic over it runs on both, with the same results.
#[expect(private_bounds, reason = "it seals the trait, and hides its own methods")]
pub trait Executor: Backend + Sized + 'static {
    /// An owned array.
    type Vec<T: Element>: SliceMut<Executor = Self, Item = T> + Send + Sync + 'static;
    /// A shared view.
    type Slice<'a, T: Element>: Slice<Executor = Self, Item = T> + Copy + View;
    /// A mutable view.
    type SliceMut<'a, T: Element>: SliceMut<Executor = Self, Item = T> + View;

    /// Allocates `len` items with every bit zero.
    fn zeros<T: Element>(&mut self, len: usize) -> Result<Self::Vec<T>>;

    /// Copies host data into a new array.
    fn upload<T: Element>(&mut self, data: &[T]) -> Result<Self::Vec<T>>;

    /// Copies items to the host.
    fn download<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
    ) -> Result<Vec<T>>;

    /// Copies host data to the start of `output`, and allocates no array.
    ///
    /// ```
    /// use thrustle::{Executor, Host, sort};
    ///
    /// let (mut executor, mut sorted) = (Host::new(), [0; 3]);
    /// let mut keys = executor.zeros(3)?;
    /// for frame in [[3, 1, 2], [6, 5, 4]] {
    ///     executor.upload_into(&frame, &mut keys)?;
    ///     sort(&mut executor, &mut keys)?;
    ///     executor.download_into(&keys, &mut sorted)?;
    /// }
    /// assert_eq!(sorted, [4, 5, 6]);
    /// # thrustle::Result::Ok(())
    /// ```
    ///
    /// # Errors
    /// If `output` is shorter than `data`, or inside [`Gpu::enqueue`](crate::Gpu::enqueue).
    fn upload_into<T: Element>(
        &mut self,
        data: &[T],
        output: &mut (impl SliceMut<Executor = Self, Item = T> + ?Sized),
    ) -> Result<()> {
        let data = Span::new(data.as_ptr(), data.len(), Home::Host);
        let output = room("output", output.erased_mut().current, data.len)?;
        Arguments::default().writes("output", output).check(self)?;
        // SAFETY: both are borrowed, `output` exclusively, and it is the executor's.
        unsafe { self.run_transfer(data, output) }
    }

    /// Copies items to the start of `output`, on the host, and allocates no array.
    ///
    /// # Errors
    /// As for [`upload_into`](Self::upload_into).
    fn download_into<T: Element>(
        &mut self,
        data: &(impl Slice<Executor = Self, Item = T> + ?Sized),
        output: &mut [T],
    ) -> Result<()> {
        let (data, output) =
            (data.erased(), Span::new(output.as_mut_ptr(), output.len(), Home::Host));
        let output = room("output", output, data.len)?;
        self.home().admit("data", data.home)?;
        // SAFETY: both are borrowed, `output` exclusively, and `data` is the executor's.
        unsafe { self.run_transfer(data, output) }
    }

    /// Installs `scratch` for later calls, and returns the previous one.
    fn replace_scratch(&mut self, scratch: Scratch<Self>) -> Scratch<Self>;
}

/// Seals [`Executor`], and takes requests whose arguments have been checked.
///
/// The `unsafe` methods share one condition: each span in the request is live memory at
/// [`Backend::home`], and nothing else touches those that are written until the work is done.
pub(crate) trait Backend {
    fn home(&self) -> Home;

    fn primitives(&mut self) -> &mut dyn Primitives;

    /// Loads the kernels of `request`, and looks at no address in it.
    fn plan_for_each(&self, request: &ForEach<'_>) -> Result<()>;

    /// Whether the outputs of `request` may be its inputs.
    fn compacts_in_place(&self, request: &Compact<'_>) -> bool;

    /// Makes the scratch hold `bytes`, and returns those, unless calls are only measured.
    fn reserve(&mut self, bytes: usize) -> Result<Option<Span>>;

    /// While this is on, a primitive may return before its work is done. Turning it off waits.
    fn defer_waits(&mut self, _defers: bool) -> Result<()> {
        Ok(())
    }

    /// The scratch memory, if the caller supplied it.
    fn callers_scratch(&self) -> Option<Span>;

    /// Whether calls are inside `scratch_bytes`.
    fn is_measuring(&self) -> bool;

    /// Whether calls are inside `Gpu::enqueue`.
    fn is_enqueuing(&self) -> bool;

    /// Chooses a route and prepares it. Looks at no address in the request.
    fn plan_sort(&self, request: &SortRequest<'_>) -> Result<Plan>;

    /// # Safety
    /// See the trait.
    unsafe fn run_sort(&mut self, request: &SortRequest<'_>) -> Result<Flips>;

    /// # Safety
    /// See the trait.
    unsafe fn summarize_segments(&mut self, offsets: Offsets) -> Result<SegmentSummary>;

    /// # Safety
    /// See the trait.
    unsafe fn run_move(&mut self, request: &Move) -> Result<()>;

    /// Copies between two spans of one shape, and waits.
    ///
    /// # Safety
    /// See the trait, but one of the two is on the host.
    unsafe fn run_transfer(&mut self, from: Span, to: Span) -> Result<()>;

    /// Writes 0, 1, 2 and so on to `output`, whose items are integers of 4 or 8 bytes. It starts
    /// again after each `row`.
    ///
    /// # Safety
    /// See the trait.
    unsafe fn run_sequence(&mut self, output: Span, row: Option<usize>) -> Result<()>;
}
