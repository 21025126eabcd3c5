//! A comparator with its key type erased.

use super::SortRequest;
use crate::base::{Carver, Flips, Result};
use crate::program::Program;

/// Erases whole host routines, not the comparison, so that comparisons still inline.
pub(crate) trait Comparator: Send + Sync {
    /// The form that a GPU compiles, or why there is none.
    fn program(&self) -> Result<&Program>;

    /// One comparison, for searches that make too few for inlining to matter.
    ///
    /// # Safety
    /// Both must point to live keys of the comparator's type, on the host.
    unsafe fn less_on_host(&self, first: *const u8, second: *const u8) -> bool;

    /// Runs `request`, whose order is this comparator, on the host.
    ///
    /// # Safety
    /// As for [`Backend`](super::Backend). The keys are of the comparator's type, and `scratch`
    /// has the bytes that the host planned for the request.
    unsafe fn sort_on_host(&self, request: &SortRequest<'_>, scratch: Carver) -> Flips;
}
