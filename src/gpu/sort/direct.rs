//! Chooses among the routes that reorder a request's own arrays, from nothing but the request and the
//! device's limits.

use super::key_words::key_bits;
use super::sorter::Sorter;
use super::{cub, merge, on_chip, sample_sort};
use crate::gpu::runtime::Limits;
use crate::gpu::runtime::limits::ForcedSort;
use crate::request::{Engine, Order, RawSegments, SortRequest};

/// CUB takes a pass for each byte. On keys of up to this many bytes it takes no more than we do.
const NARROW_BYTES: usize = 2;
/// CUB gives each segment one block. That fills a device if the array is this many times as long as
/// its longest segment, and wastes little if the mean length is at least the second constant.
const FEWEST_SEGMENTS_FOR_CUB: usize = 64;
const SHORTEST_SEGMENTS_FOR_CUB: usize = 1024;
/// With up to this many key bytes, a block of CUB's is done before our several launches are.
const MOST_KEY_BYTES_FOR_A_CUB_BLOCK: usize = 24_000;

pub(super) fn stays_on_chip(limits: &Limits, request: &SortRequest<'_>) -> bool {
    // Only the sorts on chip pack short segments together.
    let is_forced = match limits.forced {
        Some(ForcedSort::SampleSort) => RawSegments::is_single(request.segments),
        Some(ForcedSort::Cub) => cub::takes(request),
        None => false,
    };
    request.engine == Engine::Auto
        && !is_forced
        && on_chip::takes(limits, request, request.longest())
}

/// Returns `None` if it is faster to sort positions and gather. `cub_extra` counts the passes that
/// would be needed around CUB's own.
pub(super) fn direct_sorter(
    limits: &Limits,
    request: &SortRequest<'_>,
    cub_extra: usize,
) -> Option<&'static dyn Sorter> {
    if let Order::Comparator { .. } = request.order {
        return merge::takes(request).then_some(&merge::MergeSort);
    }
    let cub = cub::takes(request).then_some::<&dyn Sorter>(&cub::Cub);
    if request.engine == Engine::Cub || !sample_sort::takes(request) {
        return cub;
    }
    if stays_on_chip(limits, request) {
        return Some(&on_chip::OnChip);
    }
    let prefers_cub = match (limits.forced, request.segments) {
        (Some(forced), _) => forced == ForcedSort::Cub && cub.is_some(),
        (None, Some(segments)) => cub.is_some() && suits_cub_blocks(request, segments),
        // On narrow keys CUB is the faster even by way of positions.
        (None, None) => {
            (cub.is_some() || cub::takes_key(request) && key_bytes(request) <= NARROW_BYTES)
                && has_few_passes(limits, request, key_bytes(request) + cub_extra)
        }
    };
    if prefers_cub { cub } else { Some(&sample_sort::SampleSorter) }
}

fn key_bytes(request: &SortRequest<'_>) -> usize {
    key_bits(request).div_ceil(8) as usize
}

/// Whether CUB's passes take less time than ours, which are one for each level and one on chip.
fn has_few_passes(limits: &Limits, request: &SortRequest<'_>, passes: usize) -> bool {
    // Our passes are bound by the work for each item, and CUB's by the bytes moved. So on narrow
    // keys without values, CUB can afford one more pass.
    let is_bare = request.arrays().len() == 1 && request.item_bytes() <= 4;
    // Each of CUB's passes has a high fixed cost, so the more it takes, the longer ours stay ahead.
    let is_long = request.len > limits.multiprocessors << (8 + 2 * passes.min(5));
    passes == 1
        || is_long && passes <= sample_sort::levels(limits, request) + 1 + usize::from(is_bare)
}

pub(super) fn longest_for_cub_blocks(request: &SortRequest<'_>) -> usize {
    (request.len / FEWEST_SEGMENTS_FOR_CUB)
        .max(MOST_KEY_BYTES_FOR_A_CUB_BLOCK / key_bytes(request).max(1))
}

fn suits_cub_blocks(request: &SortRequest<'_>, segments: RawSegments) -> bool {
    let len = request.len;
    key_bytes(request) <= NARROW_BYTES
        && request.longest() <= longest_for_cub_blocks(request)
        && !matches!(segments, RawSegments::Prefix(_))
        && segments.count(len) <= len / SHORTEST_SEGMENTS_FOR_CUB
        && cub::check_segmented(len, segments).is_ok()
}
