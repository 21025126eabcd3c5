//! `top_k` by device-wide sorts. One sort ranks the groups by their minima, and a second sorts the
//! keys of the best `k` groups. Without groups, a single sort orders all the keys.

use super::{KERNELS, LARGEST_GROUP, Pass, Selection, is_listed, longest, output, segment_table};
use crate::base::{Buffer, Carver, Result, Scalar, Span};
use crate::ffi::kernels::IndexArray;
use crate::ffi::top_k::{GatherGroups, MinimaLevel, TakeSorted};
use crate::gpu::kernel::Grid;
use crate::gpu::movement;
use crate::gpu::runtime::Queue;
use crate::gpu::sort;
use crate::gpu::sort::key_words::key_in_memory;
use crate::request::{Column, Engine, Order, Permutation, RawSegments, SortRequest, Target, TopK};

/// With smaller groups, the two sorts take as long as one of all the keys.
const SMALLEST_GROUP_BITS: u32 = 2;

impl Pass {
    /// Sorts in what is left of `scratch`, and returns how many bytes that takes, if it measures.
    ///
    /// # Safety
    /// As for [`sort::launch`], if it launches.
    unsafe fn sort(self, queue: &Queue, sort: &SortRequest<'_>, scratch: &Carver) -> Result<usize> {
        match self {
            Self::Measure(coverage) => sort::prepare(queue, sort, coverage),
            // SAFETY: the caller's promise.
            Self::Launch => unsafe { sort::launch(queue, sort, scratch.clone()) }.map(|_| 0),
        }
    }
}

/// A grid with a thread for each of `items`, which may start before the sort ahead of it ends.
fn grid(items: usize) -> Grid {
    const THREADS: usize = 256;
    Grid { blocks: items.div_ceil(THREADS), threads: THREADS, shared_bytes: 0, overlaps: true }
}

fn take_integers(scratch: &mut Carver, len: usize, bytes: usize) -> Span {
    scratch.take_like(Span::unplaced(len, Scalar::unsigned(bytes).layout()))
}

pub(super) struct BySorting<'a> {
    selection: Selection<'a>,
    group_bits: u32,
}

impl<'a> BySorting<'a> {
    /// `None` if groups would rule out too few keys, and for listed segments, each of which would
    /// need as much scratch as the longest.
    pub(super) fn new(selection: Selection<'a>) -> Option<Self> {
        let (request, longest) = (selection.request, longest(selection.request));
        // With groups of this size, both sorts have about as many items.
        let group_bits = ((longest / request.k).checked_ilog2()? / 2).min(LARGEST_GROUP.ilog2());
        let is_useful = group_bits >= SMALLEST_GROUP_BITS && !is_listed(request);
        is_useful.then_some(Self { selection, group_bits })
    }

    /// The greatest length that gets smaller groups than this request does.
    pub(super) fn last_with_smaller_groups(&self) -> usize {
        (self.selection.request.k << (2 * self.group_bits)) - 1
    }

    /// # Safety
    /// To launch, the request must be checked, the kernels loaded, and the scratch as measured.
    pub(super) unsafe fn run(&self, queue: &Queue, pass: Pass, scratch: &mut Carver) -> Result<()> {
        let &Self { selection: Selection { request, word_bytes, .. }, group_bits } = self;
        let (segments, chunks) = (segment_table(request), longest(request).div_ceil(LARGEST_GROUP));
        let groups_each = (chunks * LARGEST_GROUP) >> group_bits;
        let entries_each = request.k << group_bits;
        let minima = take_integers(scratch, segments.count * groups_each, word_bytes);
        let ranking = take_integers(scratch, segments.count * groups_each, size_of::<u32>());
        let entries = take_integers(scratch, segments.count * entries_each, 2 * word_bytes);

        let has_rows = matches!(request.segments, Some(RawSegments::Uniform(_)));
        let sort_rows = |keys: Span, row: usize, target: Target<'_>| {
            let order = Order::Columns(&[Column::new(keys, 0, Scalar::unsigned(keys.item.size()))]);
            let segments = has_rows.then_some(RawSegments::Uniform(row));
            let sort = SortRequest { len: keys.len, order, target, segments, engine: Engine::Auto };
            // SAFETY: the caller's promise, and the arrays are pieces of the scratch.
            unsafe { pass.sort(queue, &sort, scratch) }
        };
        if pass == Pass::Launch {
            let level = MinimaLevel { address: minima.address(), group_bits };
            // SAFETY: `minima` has room for `chunks` chunks of each segment.
            unsafe { self.selection.find_minima(queue, segments, chunks, &[level]) }?;
        }
        let permutation = Permutation { span: ranking, row: has_rows.then_some(groups_each) };
        let for_groups = sort_rows(minima, groups_each, Target::permutation(permutation))?;
        if pass == Pass::Launch {
            let gather = GatherGroups {
                segments,
                k: request.k,
                order: ranking.address(),
                groups_each,
                group_bits,
                entries: entries.address(),
                key: key_in_memory(self.selection.columns),
            };
            let name = format_args!("GatherGroups_{word_bytes}");
            // SAFETY: the groups are ranked, and a segment has more than `k` of them.
            unsafe { KERNELS.launch(queue, name, grid(entries.len), &gather) }?;
        }
        let target = Target::Arrays(&[Buffer::single(entries)]);
        let for_entries = sort_rows(entries, entries_each, target)?;
        scratch.take_bytes(for_groups.max(for_entries));
        // SAFETY: the caller's promise, and each entry starts with a position.
        unsafe { take_sorted(queue, pass, request, entries, word_bytes, entries_each) }
    }
}

/// Sorts the positions of all the keys, and takes the first `k` of each segment.
///
/// # Safety
/// As for [`BySorting::run`].
pub(super) unsafe fn sort_all(
    queue: &Queue,
    pass: Pass,
    request: &TopK<'_>,
    scratch: &mut Carver,
) -> Result<()> {
    let TopK { keys: Span { len, .. }, order, segments, .. } = *request;
    let span = take_integers(scratch, len, if u32::try_from(len).is_ok() { 4 } else { 8 });
    let target = Target::permutation(Permutation { span, row: None });
    // SAFETY: the caller's promise, and `span` holds a permutation by the time it is read.
    unsafe {
        if len > 1 && !matches!(order, Order::Columns([])) {
            let sort = SortRequest { len, order, target, segments, engine: Engine::Auto };
            scratch.take_bytes(pass.sort(queue, &sort, scratch)?);
        } else if pass == Pass::Launch {
            // No two keys differ, so they are in order already.
            movement::copy_indices(queue, IndexArray::SEQUENCE, span, None)?;
        }
        take_sorted(queue, pass, request, span, span.item.size(), 0)
    }
}

/// # Safety
/// As for [`BySorting::run`], and `sorted` must be as [`TakeSorted`] describes.
unsafe fn take_sorted(
    queue: &Queue,
    pass: Pass,
    request: &TopK<'_>,
    sorted: Span,
    position_bytes: usize,
    items_each: usize,
) -> Result<()> {
    if pass != Pass::Launch {
        return Ok(());
    }
    let take = TakeSorted {
        segments: segment_table(request),
        output: output(request),
        sorted: sorted.address(),
        item_bytes: sorted.item.size(),
        position_bytes,
        items_each,
    };
    // SAFETY: the caller's promise.
    unsafe { KERNELS.launch(queue, "TakeSorted", grid(request.positions.len), &take) }
}
