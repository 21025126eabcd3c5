//! What an executor must be able to do.

use super::*;
use crate::base::{Flips, Home, Result, Span};

/// Seals `Executor`, and takes requests whose arguments have been checked.
///
/// The `unsafe` methods share one condition: each span in the request is live memory at
/// [`Backend::home`], and nothing else touches those that are written until the work is done.
pub(crate) trait Backend {
    fn home(&self) -> Home;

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

/// Each method prepares its kernels, and then does its work inside `Scratch::lend`.
///
/// It is `Sized` because a vtable would link every kernel into every program.
pub(crate) trait Primitives: Backend + Sized {
    /// Loads the kernels of `request`, and looks at no address in it.
    fn plan_for_each(&self, request: &ForEach<'_>) -> Result<()>;

    /// Whether the outputs of `request` may be its inputs.
    fn compacts_in_place(&self, request: &Compact<'_>) -> bool;

    fn for_each(&mut self, request: Checked<'_, ForEach<'_>>) -> Result<()>;
    fn scatter(&mut self, request: Checked<'_, Scatter<'_>>) -> Result<()>;
    fn scatter_reduce(&mut self, request: Checked<'_, ScatterReduce<'_>>) -> Result<()>;
    fn scatter_sum(&mut self, request: Checked<'_, ScatterSum<'_>>) -> Result<()>;
    fn reverse(&mut self, request: Checked<'_, Reverse<'_>>) -> Result<()>;
    fn survey(&mut self, request: Checked<'_, Survey<'_>>) -> Result<Option<usize>>;
    fn extremes(&mut self, request: Checked<'_, Extremes<'_>>) -> Result<Option<[usize; 2]>>;
    fn reduce(&mut self, request: Checked<'_, Reduce<'_>>) -> Result<()>;
    fn scan(&mut self, request: Checked<'_, Scan<'_>>) -> Result<()>;
    fn reduce_runs(&mut self, request: Checked<'_, ReduceRuns<'_>>) -> Result<usize>;
    fn compact(&mut self, request: Checked<'_, Compact<'_>>) -> Result<usize>;
    fn merge(&mut self, request: Checked<'_, Merge<'_>>) -> Result<()>;
    fn set_operation(&mut self, request: Checked<'_, SetOperation<'_>>) -> Result<usize>;
    fn search(&mut self, request: Checked<'_, Search<'_>>) -> Result<()>;
    fn expand(&mut self, request: Checked<'_, Expand<'_>>) -> Result<()>;
    #[cfg(feature = "algorithms")]
    fn top_k(&mut self, request: Checked<'_, TopK<'_>>) -> Result<()>;
}
