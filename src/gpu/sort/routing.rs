//! Chooses a request's route, from nothing but the request and the device's limits and tuning.

use super::{cub, merge, partition, two_pass};
use crate::base::{Engine, Order, RawSegments, SortRequest};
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
    direct_route(limits, request).unwrap_or(Route::Ranked)
}

/// The route that moves the request's arrays themselves, unless it is faster to sort positions.
pub(super) fn direct_route(limits: &Limits, request: &SortRequest<'_>) -> Option<Route> {
    if let Order::Comparator { .. } = request.order {
        return merge::takes(request).then_some(Route::Merge);
    }
    let cub = cub::takes(request).then_some(Route::Cub);
    if request.engine == Engine::Cub || request.len > partition::LONGEST {
        return cub;
    }
    if !partition::takes(request) {
        return None;
    }
    match limits.tuning.forced {
        Some(Route::Cub) if cub.is_some() => return cub,
        Some(Route::TwoPass) if two_pass::takes(limits, request) => return Some(Route::TwoPass),
        Some(Route::Partition) => return Some(Route::Partition),
        _ => {}
    }
    if partition::stays_on_chip(limits, request, request.longest()) {
        let one_wave = two_pass::segment_count(request) <= 2 * limits.multiprocessors;
        // A block for each segment is quick on any keys, but wastes a wave on short ones.
        let takes_blocks =
            request.segments.is_some() && one_wave && two_pass::stays_on_chip(limits, request);
        return Some(if takes_blocks { Route::TwoPass } else { Route::Partition });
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
        _ if limits.tuning.forced == Some(Route::TwoPass) => partition::LONGEST,
        Some(RawSegments::Uniform(_)) => limits.tuning.two_pass_in_segments,
        _ if has_cub_for_rival(request) => crossovers(limits, request).two_pass,
        _ => limits.tuning.two_pass_against_partition,
    }
}

pub(super) fn crossovers(limits: &Limits, request: &SortRequest<'_>) -> Crossovers {
    limits.tuning.crossovers(key_bits(request), request.arrays().len() > 1)
}

pub(super) fn key_bits(request: &SortRequest<'_>) -> u32 {
    request.columns().iter().map(|column| column.bits.len() as u32).sum()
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

/// The other routes that the request may take with fewer items or other offsets, each with a length
/// at which it needs the most scratch.
pub(super) fn fallbacks(
    limits: &Limits,
    request: &SortRequest<'_>,
) -> SmallVec<[(Route, usize); 4]> {
    let mut found = SmallVec::new();
    if request.engine == Engine::Cub
        || !partition::takes(request)
        || partition::stays_on_chip(limits, request, request.longest_possible())
    {
        return found;
    }
    let mut longest = longest_for_two_passes(limits, request);
    if direct_route(limits, request) == Some(Route::Probed) {
        longest = longest.max(limits.tuning.two_pass_against_partition);
    }
    let longest = longest.min(request.len);
    found.extend(two_pass::last_lengths(limits, request, longest).map(|len| (Route::TwoPass, len)));
    let partitioned = if request.segments.is_some() { request.len } else { 2 };
    found.push((Route::Partition, partitioned));
    if request.segments.is_some() {
        found.extend((is_narrow(request) && cub::takes(request)).then_some((Route::Cub, 2)));
    }
    found
}
