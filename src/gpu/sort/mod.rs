//! Chooses a route for a sort, and sizes, prepares and launches it.

mod cub;
#[cfg(test)]
mod forcing;
mod halves;
mod job;
pub(super) mod key_words;
mod merge;
mod merge_tuning;
mod partition;
mod partition_layout;
mod probed;
mod ranked;
mod routing;
mod sample;
#[cfg(test)]
mod step_tests;
#[cfg(test)]
mod tests;
mod two_pass;
#[cfg(test)]
mod two_pass_tests;

use super::tuning::Route;
use super::{Gpu, Limits, Queue};
use crate::base::{
    Algorithm, Carver, Engine, Error, Flips, Order, Plan, Result, Scratch, SortRequest,
};
use routing::route;

/// What a route does. Only `launch` looks at an address, and only `request.len` says how many items
/// there are, so that a request can be measured at other lengths.
trait Sorter {
    /// What will run, and why.
    fn describe(&self, limits: &Limits, request: &SortRequest<'_>) -> String;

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

impl Route {
    fn sorter(self) -> &'static dyn Sorter {
        match self {
            Self::Cub => &cub::Cub,
            Self::Partition => &partition::Partition,
            Self::TwoPass => &two_pass::TwoPass,
            Self::Probed => &probed::Probed,
            Self::Merge => &merge::Merge,
            Self::Ranked => &ranked::Ranked,
        }
    }

    /// Takes enough for any route that a shorter request may take.
    fn measure(
        self,
        limits: &Limits,
        request: &SortRequest<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        let start = scratch.clone();
        self.sorter().measure(limits, request, scratch)?;
        routing::fallbacks(limits, request).into_iter().try_for_each(|(route, len)| {
            let mut other = start.clone();
            route.sorter().measure(limits, &SortRequest { len, ..*request }, &mut other)?;
            scratch.cover(&other);
            Ok(())
        })
    }

    /// Prepares those routes too.
    fn prepare(self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        let others = routing::fallbacks(&queue.limits, request).into_iter().map(|(route, _)| route);
        others.chain([self]).try_for_each(|route| route.sorter().prepare(queue, request))
    }

    /// # Safety
    /// As for [`Sorter::launch`].
    unsafe fn launch(
        self,
        queue: &Queue,
        request: &SortRequest<'_>,
        scratch: Carver,
    ) -> Result<Flips> {
        #[cfg(test)]
        queue.launched.lock().unwrap().push(self);
        // SAFETY: the conditions are the same.
        unsafe { self.sorter().launch(queue, request, scratch) }
    }
}

fn check_limits(request: &SortRequest<'_>) -> Result<()> {
    match (request.order, request.segments, request.engine) {
        (Order::Comparator { .. }, ..) | (_, None, _) => Ok(()),
        (_, Some(segments), Engine::Cub) => cub::check_segmented(request.len, segments),
        (_, Some(_), Engine::Auto) => Error::check_limit(
            "len",
            request.len,
            partition::LONGEST,
            "sort fewer segments at a time",
        ),
    }
}

/// The last length before each limit of a route, after which scratch may shrink.
const LAST_LENGTHS: [usize; 4] =
    [2, cub::LONGEST_WITH_NARROW_COUNT, partition::LONGEST, ranked::LONGEST_WITH_NARROW_POSITIONS];

/// The request, then the longest that is within each limit.
fn with_shorter<'a>(request: &SortRequest<'a>) -> impl Iterator<Item = SortRequest<'a>> {
    let shorter = LAST_LENGTHS.into_iter().filter(|&len| len < request.len);
    std::iter::once(request.len).chain(shorter).map(|len| SortRequest { len, ..*request })
}

fn scratch_bytes(limits: &Limits, request: &SortRequest<'_>) -> Result<usize> {
    with_shorter(request).try_fold(0, |most, request| {
        let mut scratch = Carver::measuring();
        route(limits, &request).measure(limits, &request, &mut scratch)?;
        Ok(scratch.needed().max(most))
    })
}

fn prepare(queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
    with_shorter(request)
        .try_for_each(|request| route(&queue.limits, &request).prepare(queue, &request))
}

pub(super) fn plan(queue: &Queue, request: &SortRequest<'_>) -> Result<Plan> {
    check_limits(request)?;
    let limits = &queue.limits;
    prepare(queue, request)?;
    Ok(Plan {
        algorithm: match request.order {
            Order::Columns(_) => Algorithm::Radix,
            Order::Comparator { .. } => Algorithm::Merge,
        },
        scratch_bytes: scratch_bytes(limits, request)?,
        route: route(limits, request).sorter().describe(limits, request),
    })
}

/// # Safety
/// As for `Backend::run_sort`.
pub(super) unsafe fn run(
    queue: &Queue,
    scratch: &mut Scratch<Gpu>,
    request: &SortRequest<'_>,
) -> Result<Flips> {
    check_limits(request)?;
    // SAFETY: the caller's promise.
    let refusal = match unsafe { run_by_route(queue, scratch, request) } {
        Err(refusal @ Error::OutOfMemory { .. }) => refusal,
        outcome => return outcome,
    };
    // CUB needs little more than the second buffers. In segments it can take seconds.
    let is_flat_and_plain = request.segments.is_none() && cub::takes_key(request);
    if !is_flat_and_plain || request.engine == Engine::Cub || scratch.measured().is_some() {
        return Err(refusal);
    }
    // SAFETY: the caller's promise. A call that runs out of memory has written nothing.
    match unsafe { run_by_route(queue, scratch, &SortRequest { engine: Engine::Cub, ..*request }) }
    {
        Err(Error::OutOfMemory { .. }) => Err(refusal),
        outcome => outcome,
    }
}

/// # Safety
/// As for [`run`], and the request must be within the limits.
unsafe fn run_by_route(
    queue: &Queue,
    scratch: &mut Scratch<Gpu>,
    request: &SortRequest<'_>,
) -> Result<Flips> {
    let route = route(&queue.limits, request);
    let mut own = Carver::measuring();
    route.sorter().prepare(queue, request)?;
    route.sorter().measure(&queue.limits, request, &mut own)?;
    let mut needed = own.needed();
    // Providing for shorter calls takes microseconds, so it is left out where the scratch shows
    // that a plan or an earlier call did that.
    if queue.may_load() && !(1..=scratch.capacity()).contains(&needed) {
        prepare(queue, request)?;
        needed = scratch_bytes(&queue.limits, request)?;
    }
    // SAFETY: the caller's promise, and the scratch is as measured.
    scratch.launch(queue, needed, |scratch| unsafe { route.launch(queue, request, scratch) })
}
