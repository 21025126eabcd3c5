//! Copies of the keys that may be among the first `k`, which `Host`'s own sort puts in order.

use crate::base::{Buffer, Carver, Span};
use crate::host::integers::Integers;
use crate::host::moves::copy_rows;
use crate::host::route::HostRoute;
use crate::host::{copy, sort_on};
use crate::request::{Engine, SortRequest, Target, TopK};

/// For each `(position, slot)`, copies that key and its position from `origin` to that slot of the
/// two outputs.
///
/// # Safety
/// The keys must exist, and the caller must own the slots.
#[inline]
pub(super) unsafe fn copy_selected(
    keys: Span,
    moves: impl Iterator<Item = (usize, usize)>,
    origin: usize,
    [output_keys, positions]: [Span; 2],
) {
    // SAFETY: each move reads a key, and writes one of the caller's slots in each output.
    unsafe {
        let moves = moves.inspect(|&(at, slot)| Integers(positions).set(slot, at - origin));
        copy_rows(keys, output_keys.pointer, moves);
    }
}

/// # Safety
/// Its `unsafe` methods require a checked request, and that the caller owns the slots it names.
pub(super) struct Candidates<'a> {
    request: &'a TopK<'a>,
    keys: Span,
    /// Of the output's type, and counted from the same origin.
    positions: Span,
    /// The sort's scratch.
    spare: Span,
}

impl<'a> Candidates<'a> {
    pub(super) fn take(request: &'a TopK<'a>, capacity: usize, scratch: &mut Carver) -> Self {
        let [keys, positions] = [request.keys, request.positions]
            .map(|array| scratch.take_like(Span { len: capacity, ..array }));
        let mut candidates = Self { request, keys, positions, spare: scratch.bytes(0, keys.home) };
        let bytes = candidates.with_sort(capacity, |sort| HostRoute::new(sort).scratch_bytes());
        candidates.spare = scratch.take_like(scratch.bytes(bytes.unwrap_or(0), keys.home));
        candidates
    }

    pub(super) fn capacity(&self) -> usize {
        self.keys.len
    }

    /// Copies the keys at `positions` to the slots from `first` on, as [`copy_selected`] does.
    #[inline]
    pub(super) unsafe fn store(
        &self,
        first: usize,
        positions: impl ExactSizeIterator<Item = usize>,
        origin: usize,
    ) {
        assert!(first + positions.len() <= self.capacity());
        let moves = positions.zip(first..);
        // SAFETY: the slots exist, and the caller passes positions of keys.
        unsafe { copy_selected(self.request.keys, moves, origin, [self.keys, self.positions]) }
    }

    /// Sorts the first `count`, which ascend by position, and writes up to `k` to row `number`.
    pub(super) unsafe fn write_row(&self, count: usize, number: usize) {
        let &TopK { k, output_keys, positions, .. } = self.request;
        let (scratch, kept) = (Carver::new(self.spare.pointer), k.min(count));
        // SAFETY: the scratch suits every count up to the capacity, and the caller owns the row.
        unsafe {
            self.with_sort(count, |sort| sort_on(sort, scratch));
            for (sorted, output) in [(self.keys, output_keys), (self.positions, positions)] {
                copy(sorted.slice(..kept), output.slice(number * k..).slice(..kept));
            }
        }
    }

    /// Calls `work` with a request that sorts the first `len`, unless they cannot be out of order.
    fn with_sort<R>(&self, len: usize, work: impl FnOnce(&SortRequest<'_>) -> R) -> Option<R> {
        let arrays = [self.keys, self.positions].map(|array| Buffer::single(array.slice(..len)));
        let order = self.request.order.of(arrays[0].current);
        let (order, target) = (order.get().filter(|_| len > 1)?, Target::Arrays(&arrays));
        Some(work(&SortRequest { len, order, target, segments: None, engine: Engine::Auto }))
    }
}
