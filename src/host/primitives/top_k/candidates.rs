//! Copies of the keys that may be among the first `k`, which `Host`'s own sort puts in order.

use crate::base::{Buffer, Carver, Span};
use crate::host::integers::Integers;
use crate::host::moves::copy_rows;
use crate::host::route::HostRoute;
use crate::host::{copy, sort_on};
use crate::request::{Engine, SortRequest, Target, TopK};

/// Its `unsafe` methods require that the request is checked, and that the caller owns the slots that
/// it names.
pub(super) struct Candidates<'a> {
    request: &'a TopK<'a>,
    keys: Span,
    /// As they are written to the output.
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

    /// Copies the keys at `positions` to the slots from `first` on. Their positions count from `origin`.
    #[inline]
    pub(super) unsafe fn store(
        &self,
        first: usize,
        positions: impl ExactSizeIterator<Item = usize>,
        origin: usize,
    ) {
        assert!(first + positions.len() <= self.capacity());
        // SAFETY: the slots exist, and the caller passes positions of keys.
        unsafe {
            let moves = positions.zip(first..).inspect(|&(position, slot)| {
                Integers(self.positions).set(slot, position - origin);
            });
            copy_rows(self.request.keys, self.keys.pointer, moves);
        }
    }

    /// Sorts the first `count`, which ascend by position, and writes up to `k` to row `number`.
    pub(super) unsafe fn write_row(&self, count: usize, number: usize) {
        let &TopK { k, output_keys, positions, .. } = self.request;
        let scratch = Carver::new(self.spare.pointer);
        // SAFETY: the scratch is enough for every count up to the capacity. The caller owns the row.
        unsafe {
            self.with_sort(count, |sort| sort_on(sort, scratch));
            for (sorted, output) in [(self.keys, output_keys), (self.positions, positions)] {
                copy(
                    sorted.slice(..k.min(count)),
                    output.slice(number * k..).slice(..k.min(count)),
                );
            }
        }
    }

    /// `None` if the first `len` cannot be out of order.
    fn with_sort<R>(&self, len: usize, work: impl FnOnce(&SortRequest<'_>) -> R) -> Option<R> {
        let arrays = [self.keys, self.positions].map(|array| Buffer::single(array.slice(..len)));
        let order = self.request.order.of(arrays[0].current);
        let (order, target) = (order.get().filter(|_| len > 1)?, Target::Arrays(&arrays));
        Some(work(&SortRequest { len, order, target, segments: None, engine: Engine::Auto }))
    }
}
