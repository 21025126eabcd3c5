//! What each route of a sort does.

use crate::base::{Carver, Flips, Result};
use crate::gpu::runtime::{Limits, Queue};
use crate::request::SortRequest;

/// The name of one way to sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    OnChip,
    SampleSort,
    Cub,
    Merge,
    /// Into outputs, by another route.
    Outputs,
    /// Positions by another route, and then a gather of each array.
    Ranked,
}

/// Receives a sort that a route delegates to another.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&dyn Sorter, &SortRequest<'_>) -> Result<()>;

/// Only `launch` may depend on an address, and only `request.len` says how many items there are. So
/// a request can be measured at other lengths.
pub(super) trait Sorter {
    fn route(&self) -> Route;

    /// What will run, and why.
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String;

    /// Visits each sort that this route delegates to another.
    fn for_each_inner(&self, _: &Limits, _: &SortRequest<'_>, _: Visit<'_>) -> Result<()> {
        Ok(())
    }

    /// Takes the same pieces of scratch as `launch` does.
    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()>;

    /// Compiles and loads the kernels.
    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        self.for_each_inner(&queue.limits, request, &mut |inner, sort| inner.prepare(queue, sort))
    }

    /// # Safety
    /// As for `Backend::run_sort`, and `scratch` must have the bytes that were measured.
    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        scratch: Carver,
    ) -> Result<Flips>;
}
