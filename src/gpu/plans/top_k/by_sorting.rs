//! `top_k` by device-wide sorts: of the groups and then the keys of the best, or of all the keys.

use super::{KERNELS, LARGEST_GROUP, Selection, longest, output, segment_table};
use crate::base::{Buffer, Carver, Result, Scalar, Span};
use crate::ffi::kernels::IndexArray;
use crate::ffi::top_k::{GatherGroups, MinimaLevel, TakeSorted};
use crate::gpu::kernel::Grid;
use crate::gpu::movement;
use crate::gpu::runtime::Queue;
use crate::gpu::sort::{self, Coverage};
use crate::request::{Column, Engine, Order, Permutation, RawSegments, SortRequest, Target, TopK};

/// With smaller groups, the two sorts take as long as one of all the keys.
const SMALLEST_GROUP_BITS: u32 = 2;

/// A thread for each of `items`, after a sort.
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
    /// Of a segment, in whole chunks.
    groups_each: usize,
}

/// Its pieces of scratch.
struct Pieces {
    minima: Span,
    /// The groups of each segment, best first.
    order: Span,
    /// Of the keys in the best groups.
    entries: Span,
}

impl<'a> BySorting<'a> {
    /// `None` if groups would rule out too little, or if the segments differ too much in length to give
    /// each the room of the longest.
    pub(super) fn new(selection: Selection<'a>) -> Option<Self> {
        let (request, longest) = (selection.request, longest(selection.request));
        // Both sorts then have about as many items.
        let group_bits = ((longest / request.k).checked_ilog2()? / 2).min(LARGEST_GROUP.ilog2());
        let is_listed = matches!(request.segments, Some(RawSegments::Listed { .. }));
        let groups_each = longest.next_multiple_of(LARGEST_GROUP) >> group_bits;
        (group_bits >= SMALLEST_GROUP_BITS && !is_listed).then_some(Self {
            selection,
            group_bits,
            groups_each,
        })
    }

    pub(super) fn last_with_smaller_groups(&self) -> usize {
        (self.selection.request.k << (2 * self.group_bits)) - 1
    }

    fn entries_each(&self) -> usize {
        self.selection.request.k << self.group_bits
    }

    /// Calls `sort` with the request that orders the groups, then `between`, and `sort` again with the
    /// request that orders the entries.
    fn with_sorts(
        &self,
        pieces: &Pieces,
        mut sort: impl FnMut(&SortRequest<'_>) -> Result<()>,
        between: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let has_rows = matches!(self.selection.request.segments, Some(RawSegments::Uniform(_)));
        let mut sort_rows = |keys: Span, row: usize, target| {
            let order = Order::Columns(&[Column::new(keys, 0, Scalar::unsigned(keys.item.size()))]);
            let segments = has_rows.then_some(RawSegments::Uniform(row));
            sort(&SortRequest { len: keys.len, order, target, segments, engine: Engine::Auto })
        };
        let row = has_rows.then_some(self.groups_each);
        let (permutation, entries) =
            (Permutation { span: pieces.order, row }, [Buffer::single(pieces.entries)]);
        sort_rows(pieces.minima, self.groups_each, Target::permutation(permutation))?;
        between()?;
        sort_rows(pieces.entries, self.entries_each(), Target::Arrays(&entries))
    }

    fn take(&self, scratch: &mut Carver) -> Pieces {
        let (count, word_bytes) =
            (segment_table(self.selection.request).count, self.selection.word_bytes);
        Pieces {
            minima: take_integers(scratch, count * self.groups_each, word_bytes),
            order: take_integers(scratch, count * self.groups_each, size_of::<u32>()),
            entries: take_integers(scratch, count * self.entries_each(), 2 * word_bytes),
        }
    }

    pub(super) fn measure(
        &self,
        queue: &Queue,
        coverage: Coverage,
        scratch: &mut Carver,
    ) -> Result<()> {
        let (pieces, mut most) = (self.take(scratch), 0);
        let measure = |request: &SortRequest<'_>| {
            sort::prepare(queue, request, coverage).map(|bytes| most = bytes.max(most))
        };
        self.with_sorts(&pieces, measure, || Ok(()))?;
        scratch.take_bytes(most);
        Ok(())
    }

    /// # Safety
    /// The request must be checked, the kernels loaded, and the scratch as measured.
    pub(super) unsafe fn launch(&self, queue: &Queue, mut scratch: Carver) -> Result<()> {
        let (Selection { request, word_bytes }, pieces) = (self.selection, self.take(&mut scratch));
        let (segments, group_bits) = (segment_table(request), self.group_bits);
        let gather = GatherGroups {
            segments,
            k: request.k,
            order: pieces.order.address(),
            groups_each: self.groups_each,
            group_bits,
            entries: pieces.entries.address(),
            key: self.selection.key(),
        };
        let take = TakeSorted {
            segments,
            output: output(request),
            sorted: pieces.entries.address(),
            item_bytes: pieces.entries.item.size(),
            position_bytes: word_bytes,
            items_each: self.entries_each(),
        };
        let (level, chunks) = (
            MinimaLevel { address: pieces.minima.address(), group_bits },
            (self.groups_each << group_bits) / LARGEST_GROUP,
        );
        // SAFETY: the caller's promise. Each step reads what the one before has written, and a segment
        // has more than `k` groups.
        unsafe {
            self.selection.find_minima(queue, segments, chunks, &[level])?;
            let sort =
                |request: &SortRequest<'_>| sort::launch(queue, request, scratch.clone()).map(drop);
            self.with_sorts(&pieces, sort, || {
                KERNELS.launch(
                    queue,
                    format_args!("GatherGroups_{word_bytes}"),
                    grid(pieces.entries.len),
                    &gather,
                )
            })?;
            KERNELS.launch(queue, "TakeSorted", grid(request.positions.len), &take)
        }
    }
}

/// Takes room for the positions of all the keys. Also returns the request that sorts them, unless they
/// are in order whatever the keys.
fn lay_out_sort_all<'a>(
    request: &TopK<'a>,
    scratch: &mut Carver,
) -> (Span, Option<SortRequest<'a>>) {
    let TopK { keys: Span { len, .. }, order, segments, .. } = *request;
    let span = take_integers(scratch, len, if u32::try_from(len).is_ok() { 4 } else { 8 });
    let target = Target::permutation(Permutation { span, row: None });
    let may_differ = len > 1 && !matches!(order, Order::Columns([]));
    (span, may_differ.then_some(SortRequest { len, order, target, segments, engine: Engine::Auto }))
}

pub(super) fn measure_sort_all(
    queue: &Queue,
    request: &TopK<'_>,
    coverage: Coverage,
    scratch: &mut Carver,
) -> Result<()> {
    if let (_, Some(sort)) = lay_out_sort_all(request, scratch) {
        scratch.take_bytes(sort::prepare(queue, &sort, coverage)?);
    }
    Ok(())
}

/// # Safety
/// As for [`BySorting::launch`].
pub(super) unsafe fn sort_all(
    queue: &Queue,
    request: &TopK<'_>,
    mut scratch: Carver,
) -> Result<()> {
    let (sorted, sort) = lay_out_sort_all(request, &mut scratch);
    let take = TakeSorted {
        segments: segment_table(request),
        output: output(request),
        sorted: sorted.address(),
        item_bytes: sorted.item.size(),
        position_bytes: sorted.item.size(),
        items_each: 0,
    };
    // SAFETY: the caller's promise, and `sorted` is a permutation by the time it is read.
    unsafe {
        match sort {
            Some(sort) => sort::launch(queue, &sort, scratch).map(drop),
            None => movement::copy_indices(queue, IndexArray::SEQUENCE, sorted, None),
        }?;
        KERNELS.launch(queue, "TakeSorted", grid(request.positions.len), &take)
    }
}
