//! A comparator with its key type erased.

use super::SortRequest;
use crate::base::{Carver, Flips, Result};
use crate::program::Program;

/// The host's whole sort is behind this trait, not only the comparison, so comparisons still
/// inline.
pub(crate) trait Comparator: Send + Sync {
    /// The program that a GPU compiles, or the error from checking it.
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
