//! `top_k` chooses the best groups of keys by their minima, and then the best keys of those groups.
//! cpp/jobs/top_k/select.cuh explains why that is enough.
//!
//! A block does both steps for each segment, or device-wide sorts do if it cannot hold `k` keys. Where
//! groups would rule out little, all the keys are sorted.

mod by_sorting;
mod in_blocks;

use crate::base::{Buffer, Carver, Result, Span};
use crate::executor::Scratch;
use crate::ffi::SegmentTable;
use crate::ffi::top_k::{FindMinima, MinimaLevel, TopOutput, TopSize};
use crate::gpu::Gpu;
use crate::gpu::kernel::{Grid, LANES, Module, compiled};
use crate::gpu::runtime::{Limits, Queue};
use crate::gpu::sort::key_words::{key_in_memory, key_words, word_bytes};
use crate::gpu::sort::{Coverage, WARP_SLOTS, buffers, on_chip};
use crate::request::{
    Checked, Column, Engine, Order, Permutation, RawSegments, SortRequest, Target, TopK,
};
use by_sorting::BySorting;
use in_blocks::InBlocks;

const LARGEST_GROUP: usize = TopSize::LargestGroup.repr as usize;
/// Rows up to this length take the network less time than a block's fixed costs.
const LONGEST_FOR_NETWORK: usize = 512;
/// Listed segments that are shorter than this on average are sorted whole.
const SHORTEST_LISTED_FOR_BLOCKS: usize = 128;
/// Above this `k`, device-wide sorts beat a block that is the only one on the device.
const MOST_FOR_A_LONE_BLOCK: usize = 6144;

/// A request whose key is one word.
#[derive(Clone, Copy)]
struct Selection<'a> {
    request: &'a TopK<'a>,
    columns: &'a [Column],
    /// The size of a key's word, and also of a position: see cpp/jobs/top_k/entries.cuh.
    word_bytes: usize,
}

/// The same code measures the scratch and launches the work, so that the two cannot disagree.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Measure(Coverage),
    Launch,
}

enum Method<'a> {
    /// The network sorts each row, and writes its first `k` keys.
    Network(Selection<'a>),
    InBlocks(InBlocks<'a>),
    BySorting(BySorting<'a>),
    SortAll,
}

impl<'a> Method<'a> {
    /// The choice ignores the offsets of listed segments, since one scratch must serve any offsets.
    fn choose(limits: &Limits, request: &'a TopK<'a>) -> Self {
        let Some(selection) = Selection::new(request) else { return Self::SortAll };
        let &TopK { k, segments, keys: Span { len, .. }, .. } = request;
        let row = match segments {
            None => Some(len),
            Some(RawSegments::Uniform(length)) => Some(length.min(len)),
            Some(_) => None,
        };
        let suits_network = |row| k <= row && row <= LONGEST_FOR_NETWORK.max(2 * k).min(WARP_SLOTS);
        let takes_network = |sort: &SortRequest<'_>| on_chip::takes(limits, sort, sort.longest());
        if row.is_some_and(suits_network)
            && selection.with_network_sort(takes_network) == Some(true)
        {
            return Self::Network(selection);
        }
        let is_little_ruled_out = match segments {
            // Scratch must not shrink as an array grows. The network needs none, so an array of under
            // `k` keys goes to a block, which needs none either.
            Some(RawSegments::Uniform(length)) => length / 2 <= k && len >= k.min(WARP_SLOTS),
            Some(listed @ RawSegments::Listed { .. }) => {
                len / listed.count(len) < SHORTEST_LISTED_FOR_BLOCKS
            }
            None | Some(RawSegments::Prefix(_)) => false,
        };
        if is_little_ruled_out && len <= on_chip::LONGEST {
            return Self::SortAll;
        }
        let is_alone = RawSegments::is_single(segments);
        let in_blocks =
            InBlocks::new(limits, selection).filter(|_| !is_alone || k <= MOST_FOR_A_LONE_BLOCK);
        let by_sorting = || BySorting::new(selection).map_or(Self::SortAll, Self::BySorting);
        in_blocks.map_or_else(by_sorting, Self::InBlocks)
    }

    /// Measuring also loads the kernels.
    ///
    /// # Safety
    /// To launch, the request must be checked, the kernels loaded, and the scratch as measured.
    unsafe fn run(
        &self,
        queue: &Queue,
        pass: Pass,
        request: &TopK<'_>,
        scratch: &mut Carver,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Network(_) if pass != Pass::Launch => on_chip::KERNELS.load(queue),
                Self::Network(selection) => {
                    let run = |sort: &SortRequest<'_>| {
                        on_chip::Launches::new(queue, sort).keeping(request.k).run(sort.longest())
                    };
                    selection.with_network_sort(run).expect("the method takes a key with bits")
                }
                Self::InBlocks(in_blocks) => in_blocks.run(queue, pass, scratch),
                Self::BySorting(by_sorting) => by_sorting.run(queue, pass, scratch),
                Self::SortAll => by_sorting::sort_all(queue, pass, request, scratch),
            }
        }
    }
}

impl<'a> Selection<'a> {
    fn new(request: &'a TopK<'a>) -> Option<Self> {
        let Order::Columns(columns) = request.order else { return None };
        let words = key_words(columns);
        // The kernels round a position up to a quad of the largest groups.
        let are_positions_narrow = u32::try_from(request.keys.len + 8 * LARGEST_GROUP).is_ok();
        let word_bytes = if are_positions_narrow { word_bytes(&words) } else { size_of::<u64>() };
        (words.len() <= 1).then_some(Self { request, columns, word_bytes })
    }

    /// Calls `work` with the sort of each row into the outputs. Returns `None` if no two keys can
    /// differ, since a `SortRequest` cannot express that.
    fn with_network_sort<R>(self, work: impl FnOnce(&SortRequest<'_>) -> R) -> Option<R> {
        let &TopK { keys, order, segments, row, output_keys, positions, .. } = self.request;
        let arrays = &[Buffer { current: keys, alternate: Some(output_keys) }];
        let target =
            Target::Outputs { arrays, permutation: Some(Permutation { span: positions, row }) };
        let sort = SortRequest { len: keys.len, order, target, segments, engine: Engine::Auto };
        (keys.len > 1 && !sort.columns().is_empty()).then(|| work(&sort))
    }

    /// # Safety
    /// Each level must have room for `chunks_each` chunks of each of `segments`.
    unsafe fn find_minima(
        self,
        queue: &Queue,
        segments: SegmentTable,
        chunks_each: usize,
        levels: &[MinimaLevel],
    ) -> Result<()> {
        const WARPS: usize = 4;
        let job = FindMinima {
            segments,
            chunks_each,
            levels: padded(levels),
            level_count: levels.len() as u32,
            key: key_in_memory(self.columns),
        };
        let blocks = (segments.count * chunks_each).div_ceil(WARPS);
        let grid = Grid { blocks, threads: WARPS * LANES, ..Grid::default() };
        // SAFETY: the caller's promise, and each chunk has a warp.
        unsafe { KERNELS.launch(queue, format_args!("FindMinima_{}", self.word_bytes), grid, &job) }
    }
}

static KERNELS: Module = compiled!("top_k", usize::MAX);

fn padded(levels: &[MinimaLevel]) -> [MinimaLevel; 2] {
    std::array::from_fn(|level| levels.get(level).copied().unwrap_or_default())
}

fn segment_table(request: &TopK<'_>) -> SegmentTable {
    SegmentTable::new(request.segments, request.keys.len)
}

fn is_listed(request: &TopK<'_>) -> bool {
    matches!(request.segments, Some(RawSegments::Listed { .. }))
}

fn longest(request: &TopK<'_>) -> usize {
    request.segments.map_or(request.keys.len, |segments| segments.longest(request.keys.len))
}

fn output(request: &TopK<'_>) -> TopOutput {
    let permutation = Permutation { span: request.positions, row: request.row };
    TopOutput {
        k: request.k,
        keys: request.keys.address(),
        top_keys: request.output_keys.address(),
        key_bytes: request.keys.item.size(),
        positions: buffers::positions(Some(permutation)),
    }
}

/// The scratch for the request and, if `coverage` says so, for fewer keys or other offsets.
fn scratch_bytes(
    queue: &Queue,
    request: &TopK<'_>,
    method: &Method<'_>,
    coverage: Coverage,
) -> Result<usize> {
    let bytes = |method: &Method<'_>| -> Result<usize> {
        let mut scratch = Carver::measuring();
        // SAFETY: measuring launches nothing.
        unsafe { method.run(queue, Pass::Measure(coverage), request, &mut scratch) }?;
        Ok(scratch.needed())
    };
    if coverage == Coverage::Own {
        return bytes(method);
    }
    on_chip::KERNELS.load(queue)?;
    let other = match method {
        Method::BySorting(by_sorting) => {
            let keys = request.keys.slice(..by_sorting.last_with_smaller_groups());
            let shorter = TopK { keys, ..*request };
            scratch_bytes(queue, &shorter, &Method::choose(&queue.limits, &shorter), coverage)?
        }
        // A list may have more segments or fewer, and so take either method.
        Method::InBlocks(_) if is_listed(request) && request.keys.len <= on_chip::LONGEST => {
            bytes(&Method::SortAll)?
        }
        Method::SortAll if is_listed(request) => {
            let in_blocks = Selection::new(request).and_then(|it| InBlocks::new(&queue.limits, it));
            in_blocks.map_or(Ok(0), |in_blocks| bytes(&Method::InBlocks(in_blocks)))?
        }
        _ => 0,
    };
    Ok(bytes(method)?.max(other))
}

pub(super) fn run(
    queue: &Queue,
    scratch: &mut Scratch<Gpu>,
    request: &Checked<'_, TopK<'_>>,
) -> Result<()> {
    let request: &TopK<'_> = request;
    KERNELS.load(queue)?;
    let method = Method::choose(&queue.limits, request);
    let needed = Coverage::needed(queue, scratch, |coverage| {
        scratch_bytes(queue, request, &method, coverage)
    })?;
    // SAFETY: the request is checked, so its outputs have a row for each segment. The scratch is as
    // measured, and the kernels are loaded.
    scratch.launch(queue, needed, |mut scratch| unsafe {
        method.run(queue, Pass::Launch, request, &mut scratch)
    })
}
