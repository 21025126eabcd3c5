//! Where the routes put their results: in second buffers, or in the caller's outputs.

use crate::base::{Buffer, Carver, Flips, Result, Span};
use crate::ffi::kernels::{IndexArray, Positions};
use crate::gpu::movement;
use crate::gpu::runtime::Queue;
use crate::request::{Permutation, SortRequest};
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

    /// The addresses of an array's two halves, or zeros if there is no such array.
    pub(super) fn addresses(&self, array: usize) -> [usize; 2] {
        self.0.get(array).map_or([0; 2], |halves| halves.map(Span::address))
    }

    /// Finishes a sort that ended in the alternate halves. It copies back those that are in
    /// scratch, and reports the others as flipped.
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

pub(in crate::gpu) fn positions(permutation: Option<Permutation>) -> Positions {
    permutation.map_or_else(Positions::default, |Permutation { span, row }| Positions {
        address: span.address(),
        bytes: span.item.size() as u32,
        are_in_rows: row.is_some(),
    })
}

/// # Safety
/// As for `Backend::run_sort`.
pub(super) unsafe fn copy_inputs(
    queue: &Queue,
    inputs: impl Iterator<Item = Span>,
    outputs: impl Iterator<Item = Span>,
) -> Result<()> {
    let mut apart = inputs.zip(outputs).filter(|(from, to)| from.pointer != to.pointer);
    // SAFETY: an output is as long as its input, and is apart from it unless it is the same.
    apart.try_for_each(|(from, to)| unsafe { queue.copy(from, to.pointer) })
}

/// Copies the items outside any segment to the outputs, unless there are known to be none.
///
/// # Safety
/// As for `Backend::run_sort`.
pub(super) unsafe fn fill_gaps(queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
    if request.is_covered() {
        return Ok(());
    }
    let inputs = request.moved().iter().map(|array| array.current);
    let outputs = request.moved().iter().map(|array| request.destination(array));
    // SAFETY: the caller's promise.
    unsafe {
        copy_inputs(queue, inputs, outputs)?;
        request.permutation().map_or(Ok(()), |Permutation { span, row }| {
            movement::copy_indices(queue, IndexArray::SEQUENCE, span, row)
        })
    }
}
