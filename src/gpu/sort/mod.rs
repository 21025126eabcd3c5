//! Chooses a route for a sort, and sizes, prepares and launches it.

pub(super) mod buffers;
mod coverage;
mod cub;
mod direct;
#[cfg(test)]
mod forcing;
pub(super) mod key_words;
mod merge;
mod merge_tuning;
pub(super) mod on_chip;
mod on_chip_layout;
#[cfg(test)]
mod on_chip_tests;
mod outputs;
mod ranked;
mod routing;
mod sample_sort;
mod sorter;
#[cfg(test)]
mod tests;

use super::Gpu;
use super::runtime::Queue;
use crate::base::{Carver, Error, Flips, Result};
use crate::executor::Scratch;
use crate::request::{Algorithm, Engine, Order, Plan, SortRequest};
use routing::sorter_for;

pub(super) use coverage::Coverage;
#[cfg(feature = "algorithms")]
pub(super) use on_chip_layout::{Footprint, WARP_SLOTS};
#[cfg(test)]
pub(super) use sorter::Route;

fn check_limits(request: &SortRequest<'_>) -> Result<()> {
    match (request.order, request.segments, request.engine) {
        (Order::Comparator { .. }, ..) | (_, None, _) => Ok(()),
        (_, Some(segments), Engine::Cub) => cub::check_segmented(request.len, segments),
        (_, Some(_), Engine::Auto) => Error::check_limit(
            "len",
            request.len,
            on_chip::LONGEST,
            "sort fewer segments at a time",
        ),
    }
}

/// Checks the limits, loads the kernels, and returns the bytes of scratch.
pub(super) fn prepare(
    queue: &Queue,
    request: &SortRequest<'_>,
    coverage: Coverage,
) -> Result<usize> {
    check_limits(request)?;
    let limits = &queue.limits;
    coverage.requests(limits, request).iter().try_fold(0, |most, request| {
        let (sorter, mut scratch) = (sorter_for(limits, request), Carver::measuring());
        sorter.prepare(queue, request)?;
        sorter.measure(limits, request, &mut scratch)?;
        Ok(scratch.needed().max(most))
    })
}

/// # Safety
/// As for `Backend::run_sort`. The request must be prepared, and `scratch` have the bytes for it.
pub(super) unsafe fn launch(
    queue: &Queue,
    request: &SortRequest<'_>,
    scratch: Carver,
) -> Result<Flips> {
    #[cfg(test)]
    queue.launched.lock().unwrap().extend(routing::path(&queue.limits, request));
    // SAFETY: the conditions are the same.
    unsafe { sorter_for(&queue.limits, request).launch(queue, request, scratch) }
}

pub(super) fn plan(queue: &Queue, request: &SortRequest<'_>) -> Result<Plan> {
    let (limits, scratch_bytes) = (&queue.limits, prepare(queue, request, Coverage::Shorter)?);
    Ok(Plan {
        algorithm: match request.order {
            Order::Columns(_) => Algorithm::Radix,
            Order::Comparator { .. } => Algorithm::Merge,
        },
        scratch_bytes,
        route: sorter_for(limits, request).describe(limits, request),
    })
}

/// # Safety
/// As for `Backend::run_sort`.
pub(super) unsafe fn run(
    queue: &Queue,
    scratch: &mut Scratch<Gpu>,
    request: &SortRequest<'_>,
) -> Result<Flips> {
    let attempt = |scratch: &mut Scratch<Gpu>, request: &SortRequest<'_>| {
        let needed = Coverage::needed(queue, scratch, |covered| prepare(queue, request, covered))?;
        // SAFETY: the caller's promise, and the scratch is as measured.
        scratch.launch(queue, needed, |scratch| unsafe { launch(queue, request, scratch) })
    };
    let refusal = match attempt(scratch, request) {
        Err(refusal @ Error::OutOfMemory { .. }) => refusal,
        outcome => return outcome,
    };
    // A call that runs out of memory has written nothing, so it is retried with CUB, which needs
    // little more than the second buffers. Its segmented sort is left out, as it can take seconds.
    let is_flat_and_plain = request.segments.is_none() && cub::takes_key(request);
    if !is_flat_and_plain || request.engine == Engine::Cub || scratch.measured().is_some() {
        return Err(refusal);
    }
    match attempt(scratch, &SortRequest { engine: Engine::Cub, ..*request }) {
        Err(Error::OutOfMemory { .. }) => Err(refusal),
        outcome => outcome,
    }
}
