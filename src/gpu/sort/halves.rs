//! Second buffers for the arrays whose caller gave none.

use crate::base::{Buffer, Carver, Flips, Result, Span};
use crate::gpu::runtime::Queue;
use crate::request::SortRequest;
use smallvec::SmallVec;

/// The current and the alternate half of each array that a request reorders.
pub(super) struct Halves(pub(super) SmallVec<[[Span; 2]; 4]>);

impl Halves {
    pub(super) fn new(request: &SortRequest<'_>, scratch: &mut Carver) -> Self {
        let pair = |buffer: &Buffer| {
            let current = Span { len: request.len, ..buffer.current };
            [current, buffer.alternate.unwrap_or_else(|| scratch.take_like(current))]
        };
        Self(request.arrays().iter().map(pair).collect())
    }

    /// For a sort that never leaves the current halves.
    pub(super) fn in_place(request: &SortRequest<'_>) -> Self {
        Self(request.arrays().iter().map(|buffer| [buffer.current; 2]).collect())
    }

    /// Both zero if there is no such array.
    pub(super) fn addresses(&self, array: usize) -> [usize; 2] {
        self.0.get(array).map_or([0; 2], |halves| halves.map(Span::address))
    }

    /// After a sort that ended in the alternate halves: copies back those that are in scratch, and
    /// reports the rest.
    ///
    /// # Safety
    /// As for the sort.
    pub(super) unsafe fn settle(&self, queue: &Queue, request: &SortRequest<'_>) -> Result<Flips> {
        let mut flips = Flips::default();
        for (array, (buffer, [current, sorted])) in request.arrays().iter().zip(&self.0).enumerate()
        {
            match buffer.alternate {
                Some(_) => flips.set(array),
                // SAFETY: the halves have one length, and are apart.
                None => unsafe { queue.copy(*sorted, current.pointer) }?,
            }
        }
        Ok(flips)
    }
}

/// Whether values can move as one aligned integer of 4 or 8 bytes.
pub(super) fn is_word(values: &Buffer) -> bool {
    let item = values.current.item;
    matches!(item.size(), 4 | 8) && item.align() == item.size()
}
