//! Chooses a route for a sort, and sizes, prepares and launches it.

mod cub;
#[cfg(test)]
mod forcing;
mod halves;
mod job;
pub(super) mod key_words;
mod merge;
mod merge_tuning;
pub(super) mod on_chip;
mod on_chip_layout;
#[cfg(test)]
mod on_chip_tests;
pub(super) mod outputs;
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
use routing::{for_each_fallback, route};

#[cfg(feature = "algorithms")]
pub(super) use on_chip_layout::{Footprint, WARP_SLOTS};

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
            Self::OnChip => &on_chip::OnChip,
            Self::Cub => &cub::Cub,
            Self::Partition => &partition::Partition,
            Self::TwoPass => &two_pass::TwoPass,
            Self::Probed => &probed::Probed,
            Self::Merge => &merge::Merge,
            Self::Outputs => &outputs::Outputs,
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
        for_each_fallback(limits, request, &start, &mut |route, request, mut other| {
            route.sorter().measure(limits, request, &mut other)?;
            scratch.cover(&other);
            Ok(())
        })
    }

    /// Prepares those routes too.
    fn prepare(self, queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
        self.sorter().prepare(queue, request)?;
        let mut prepare =
            |route: Route, request: &SortRequest<'_>, _| route.sorter().prepare(queue, request);
        for_each_fallback(&queue.limits, request, &Carver::measuring(), &mut prepare)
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
            on_chip::LONGEST,
            "sort fewer segments at a time",
        ),
    }
}

/// The last length before each limit of a route, after which scratch may shrink.
const LAST_LENGTHS: [usize; 4] =
    [2, cub::LONGEST_WITH_NARROW_COUNT, on_chip::LONGEST, ranked::LONGEST_WITH_NARROW_POSITIONS];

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

/// Which requests are provided for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    Own,
    /// Also those with fewer items, or other offsets.
    Shorter,
}

impl Coverage {
    /// The scratch that a call asks for. Providing for shorter calls takes microseconds, so it is left out
    /// where the scratch shows that a plan or an earlier call did that.
    pub(super) fn needed(
        queue: &Queue,
        scratch: &Scratch<Gpu>,
        prepare: impl Fn(Self) -> Result<usize>,
    ) -> Result<usize> {
        let own = prepare(Self::Own)?;
        let is_provided_for = !queue.may_load() || (1..=scratch.capacity()).contains(&own);
        if is_provided_for { Ok(own) } else { prepare(Self::Shorter) }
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
    if coverage == Coverage::Shorter {
        with_shorter(request)
            .try_for_each(|request| route(limits, &request).prepare(queue, &request))?;
        return scratch_bytes(limits, request);
    }
    let (sorter, mut scratch) = (route(limits, request).sorter(), Carver::measuring());
    sorter.prepare(queue, request)?;
    sorter.measure(limits, request, &mut scratch).map(|()| scratch.needed())
}

/// # Safety
/// As for `Backend::run_sort`. The request must be prepared, and `scratch` have the bytes for it.
pub(super) unsafe fn launch(
    queue: &Queue,
    request: &SortRequest<'_>,
    scratch: Carver,
) -> Result<Flips> {
    // SAFETY: the conditions are the same.
    unsafe { route(&queue.limits, request).launch(queue, request, scratch) }
}

pub(super) fn plan(queue: &Queue, request: &SortRequest<'_>) -> Result<Plan> {
    let (limits, scratch_bytes) = (&queue.limits, prepare(queue, request, Coverage::Shorter)?);
    Ok(Plan {
        algorithm: match request.order {
            Order::Columns(_) => Algorithm::Radix,
            Order::Comparator { .. } => Algorithm::Merge,
        },
        scratch_bytes,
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
/// As for [`run`].
unsafe fn run_by_route(
    queue: &Queue,
    scratch: &mut Scratch<Gpu>,
    request: &SortRequest<'_>,
) -> Result<Flips> {
    let needed = Coverage::needed(queue, scratch, |coverage| prepare(queue, request, coverage))?;
    // SAFETY: the caller's promise, and the scratch is as measured.
    scratch.launch(queue, needed, |scratch| unsafe { launch(queue, request, scratch) })
}
