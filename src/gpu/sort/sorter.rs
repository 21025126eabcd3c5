//! What each route of a sort does.

use crate::base::{Carver, Flips, Result};
use crate::gpu::runtime::{Limits, Queue};
use crate::request::SortRequest;
use smallvec::SmallVec;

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

/// A request's route, and then the routes by which that one sorts.
pub(super) type Path = SmallVec<[Route; 4]>;

/// Only `launch` looks at an address, and only `request.len` says how many items
/// there are, so that a request can be measured at other lengths.
pub(super) trait Sorter {
    fn route(&self) -> Route;

    /// What will run, and why.
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String;

    /// The routes by which it sorts, if it does not do so itself.
    fn inner_routes(&self, _: &Limits, _: &SortRequest<'_>) -> Path {
        Path::new()
    }

    /// Takes the pieces that `launch` takes.
    fn measure(
        &self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()>;

    /// Compiles and loads the kernels.
    fn prepare(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<()>;

    /// # Safety
    /// As for `Backend::run_sort`, and `scratch` must have the bytes that were measured.
    unsafe fn launch(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        scratch: Carver,
    ) -> Result<Flips>;
}

impl dyn Sorter {
    /// `launch`, which tests can see.
    ///
    /// # Safety
    /// As for [`Sorter::launch`].
    pub(super) unsafe fn run(
        &self,
        queue: &Queue,
        request: &SortRequest<'_>,
        scratch: Carver,
    ) -> Result<Flips> {
        #[cfg(test)]
        queue.launched.lock().unwrap().push(self.route());
        // SAFETY: the conditions are the same.
        unsafe { self.launch(queue, request, scratch) }
    }
}
