//! Chooses a request's route, from nothing but the request and the device's limits and tuning.

use super::key_words::key_bits;
use super::{cub, merge, on_chip, outputs, partition, two_pass};
use crate::base::{Carver, Engine, Order, RawSegments, Result, SortRequest, Target};
use crate::gpu::Limits;
use crate::gpu::tuning::{Crossovers, Route};
use smallvec::SmallVec;

/// CUB takes only two passes over keys of this many bits.
const NARROW_BITS: u32 = 16;
/// CUB gives each segment one block. That keeps a device busy if there are this many as long as
/// the longest, and wastes little if they are this long on average.
const FEWEST_SEGMENTS_FOR_CUB: usize = 64;
const SHORTEST_SEGMENTS_FOR_CUB: usize = 1024;
/// With up to this many key bytes, a block of CUB's is done before our several launches are.
const MOST_KEY_BYTES_FOR_A_CUB_BLOCK: usize = 24_000;

pub(super) fn route(limits: &Limits, request: &SortRequest<'_>) -> Route {
    let route = match request.target {
        Target::Arrays(_) => direct_route(limits, request),
        Target::Outputs { .. } if stays_on_chip(limits, request, request.longest()) => {
            Some(Route::OnChip)
        }
        Target::Outputs { .. } => outputs::takes(limits, request).then_some(Route::Outputs),
    };
    route.unwrap_or(Route::Ranked)
}

/// Whether the sorts on chip take the request, if no segment is longer than `longest`. If a route is forced,
/// this is false, and [`direct_route`] decides.
fn stays_on_chip(limits: &Limits, request: &SortRequest<'_>, longest: usize) -> bool {
    request.engine == Engine::Auto
        && limits.tuning.forced.is_none()
        && on_chip::takes(limits, request, longest)
}

/// The route that reorders the request's arrays themselves, unless it is faster to sort positions.
pub(super) fn direct_route(limits: &Limits, request: &SortRequest<'_>) -> Option<Route> {
    if let Order::Comparator { .. } = request.order {
        return merge::takes(request).then_some(Route::Merge);
    }
    let cub = cub::takes(request).then_some(Route::Cub);
    if request.engine == Engine::Cub || request.len > on_chip::LONGEST {
        return cub;
    }
    if !partition::takes(request) {
        return None;
    }
    let is_short = on_chip::takes(limits, request, request.longest());
    match limits.tuning.forced {
        Some(Route::Cub) if cub.is_some() => return cub,
        Some(Route::TwoPass) if two_pass::takes(limits, request) => return Some(Route::TwoPass),
        // Only the sorts on chip pack short segments together.
        Some(Route::Partition) if !is_short || request.segments.is_none() => {
            return Some(Route::Partition);
        }
        _ if is_short => return Some(Route::OnChip),
        _ => {}
    }
    if cub.is_some() && is_narrow(request) && has_segments_for_cub(request) {
        return cub;
    }
    if request.len <= longest_for_two_passes(limits, request) && two_pass::takes(limits, request) {
        return Some(Route::TwoPass);
    }
    if !has_cub_for_rival(request) {
        return Some(Route::Partition);
    }
    let partition = crossovers(limits, request).partition;
    if partition.is_some_and(|(past, _)| request.len > past) { Some(Route::Probed) } else { cub }
}

/// Whether CUB may be the faster on a long array. On narrow keys it is, even by way of positions.
fn has_cub_for_rival(request: &SortRequest<'_>) -> bool {
    request.segments.is_none()
        && cub::takes_key(request)
        && (is_narrow(request) || cub::takes(request) && request.columns()[0].scalar.bytes <= 8)
}

fn longest_for_two_passes(limits: &Limits, request: &SortRequest<'_>) -> usize {
    match request.segments {
        _ if limits.tuning.forced == Some(Route::TwoPass) => on_chip::LONGEST,
        Some(RawSegments::Uniform(_)) => limits.tuning.two_pass_in_segments,
        _ if has_cub_for_rival(request) => crossovers(limits, request).two_pass,
        _ => limits.tuning.two_pass_against_partition,
    }
}

pub(super) fn crossovers(limits: &Limits, request: &SortRequest<'_>) -> Crossovers {
    limits.tuning.crossovers(key_bits(request), request.arrays().len() > 1)
}

fn is_narrow(request: &SortRequest<'_>) -> bool {
    key_bits(request) <= NARROW_BITS
}

fn has_segments_for_cub(request: &SortRequest<'_>) -> bool {
    let len = request.len;
    request.segments.is_some_and(|segments| {
        let key_bytes = request.longest() * key_bits(request).div_ceil(8) as usize;
        (len / request.longest() >= FEWEST_SEGMENTS_FOR_CUB
            || key_bytes <= MOST_KEY_BYTES_FOR_A_CUB_BLOCK)
            && !matches!(segments, RawSegments::Prefix(_))
            && segments.count(len) <= len / SHORTEST_SEGMENTS_FOR_CUB
            && cub::check_segmented(len, segments).is_ok()
    })
}

/// Calls `visit` with each other route that the request may take with fewer items or other offsets. It gets
/// the request for which that route needs the most scratch, and the scratch where the route's own begins.
pub(super) fn for_each_fallback(
    limits: &Limits,
    request: &SortRequest<'_>,
    scratch: &Carver,
    visit: &mut dyn FnMut(Route, &SortRequest<'_>, Carver) -> Result<()>,
) -> Result<()> {
    if let Target::Arrays(_) = request.target {
        let visit = |(route, len)| visit(route, &SortRequest { len, ..*request }, scratch.clone());
        return fallbacks(limits, request).into_iter().try_for_each(visit);
    }
    if stays_on_chip(limits, request, request.longest_possible()) {
        return Ok(());
    }
    let is_reordered =
        outputs::with_reordering(limits, request, &mut scratch.clone(), |it, rest| {
            let is_direct = partition::takes(it.request) && !outputs::prefers_words(request);
            for_each_fallback(&it.limits, it.request, rest, visit).map(|()| is_direct)
        });
    if is_reordered.transpose()? == Some(true) {
        return Ok(());
    }
    // With other offsets, it may be ranked.
    let is_ranked = route(limits, request) == Route::Ranked;
    if is_ranked || !request.has_gaps() {
        Ok(())
    } else {
        visit(Route::Ranked, request, scratch.clone())
    }
}

/// Those of a request to reorder arrays, each with its length.
fn fallbacks(limits: &Limits, request: &SortRequest<'_>) -> SmallVec<[(Route, usize); 4]> {
    let mut found = SmallVec::new();
    if request.engine == Engine::Cub
        || !partition::takes(request)
        || stays_on_chip(limits, request, request.longest_possible())
    {
        return found;
    }
    let mut longest = longest_for_two_passes(limits, request);
    if direct_route(limits, request) == Some(Route::Probed) {
        longest = longest.max(limits.tuning.two_pass_against_partition);
    }
    let longest = longest.min(request.len);
    found.extend(two_pass::last_lengths(limits, request, longest).map(|len| (Route::TwoPass, len)));
    found.push((Route::OnChip, 2));
    if request.segments.is_some() {
        found.push((Route::Partition, request.len));
        found.extend((is_narrow(request) && cub::takes(request)).then_some((Route::Cub, 2)));
    }
    found
}
