//! Lays out the scratch. It depends on the request's shape alone, so that what was measured in one
//! thread pool is enough in any other.

use super::candidates::Candidates;
use super::order::Entry;
use super::{MOST_THREADS, candidate_capacity, most_heaped};
use crate::base::parallel::GRAIN;
use crate::base::{Carver, Span};
use crate::host::primitives::blocks::BLOCK;
use crate::request::{Order, RawSegments, TopK};
use std::alloc::Layout;

pub(in crate::host::primitives) struct TopKScratch<'a> {
    request: &'a TopK<'a>,
    /// Equally many bytes for each [`WorkerScratch`].
    rooms: Span,
    pub(super) room_count: usize,
    /// The entries of a heap for each share of a long segment.
    pub(super) heaps: Span,
    pub(super) heap_count: usize,
}

/// One worker's scratch. The two parts overlap, and are used in turn.
pub(super) struct WorkerScratch<'a> {
    pub(super) heap: Span,
    pub(super) candidates: Candidates<'a>,
}

impl<'a> TopKScratch<'a> {
    pub(in crate::host::primitives) fn new(request: &'a TopK<'a>, scratch: &mut Carver) -> Self {
        let (len, longest) = (request.keys.len, longest(request));
        let segments = request.segments.map_or(1, |segments| segments.count(len));
        let room_count = segments.min(len.div_ceil(GRAIN)).min(MOST_THREADS);
        let mut room = Carver::measuring();
        WorkerScratch::take(request, &mut room);
        let bytes = room.needed().saturating_mul(room_count);
        let rooms = scratch.take_like(Span::unplaced(bytes, Layout::new::<u8>()));

        let heap_count = (longest / BLOCK).min(MOST_THREADS);
        let entries = if request.k <= most_heaped(longest) { heap_count * request.k } else { 0 };
        let heaps = scratch.take_like(Span::unplaced(entries, entry_layout(request)));
        Self { request, rooms, room_count, heaps, heap_count }
    }

    pub(super) fn room(&self, number: usize) -> WorkerScratch<'a> {
        let start = self.rooms.slice(self.rooms.len / self.room_count * number..).pointer;
        WorkerScratch::take(self.request, &mut Carver::new(start))
    }
}

impl<'a> WorkerScratch<'a> {
    fn take(request: &'a TopK<'a>, scratch: &mut Carver) -> Self {
        *scratch = scratch.clone().aligned(request.keys.item.align());
        let (longest, mut overlay) = (longest(request), scratch.clone());
        let k = request.k.min(longest);
        let heap = overlay.take_like(Span::unplaced(k, entry_layout(request)));
        let candidates = Candidates::take(request, candidate_capacity(k, longest), scratch);
        scratch.cover(&overlay);
        Self { heap, candidates }
    }
}

/// No segment is longer, whatever the offsets hold.
fn longest(request: &TopK<'_>) -> usize {
    match request.segments {
        Some(RawSegments::Uniform(length)) => length.min(request.keys.len),
        _ => request.keys.len,
    }
}

/// Enough for an entry of the request's leading column.
fn entry_layout(request: &TopK<'_>) -> Layout {
    match request.order {
        Order::Columns([leading, ..]) if leading.scalar.bytes > 8 => Layout::new::<Entry<u128>>(),
        _ => Layout::new::<Entry<u64>>(),
    }
}
