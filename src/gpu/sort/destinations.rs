//! What every route does for the outputs of a sort that leaves its inputs as they are.

use crate::base::{Result, Span};
use crate::ffi::kernels::{IndexArray, Positions};
use crate::gpu::movement;
use crate::gpu::runtime::Queue;
use crate::request::{Permutation, SortRequest};
use smallvec::SmallVec;

pub(in crate::gpu) fn positions(permutation: Option<Permutation>) -> Positions {
    permutation.map_or_else(Positions::default, |Permutation { span, row }| Positions {
        address: span.address(),
        bytes: span.item.size() as u32,
        are_in_rows: row.is_some(),
    })
}

pub(super) fn inputs_of(request: &SortRequest<'_>) -> SmallVec<[Span; 4]> {
    request.moved().iter().map(|array| array.current).collect()
}

/// # Safety
/// As for `Backend::run_sort`.
pub(super) unsafe fn copy_inputs(
    queue: &Queue,
    inputs: &[Span],
    outputs: impl Iterator<Item = Span>,
) -> Result<()> {
    let mut apart = inputs.iter().zip(outputs).filter(|(from, to)| from.pointer != to.pointer);
    // SAFETY: an output is as long as its input, and is apart from it unless it is the same.
    apart.try_for_each(|(&from, to)| unsafe { queue.copy(from, to.pointer) })
}

/// Gives the outputs what belongs between the segments, unless those are known to leave no gaps.
///
/// # Safety
/// As for `Backend::run_sort`.
pub(super) unsafe fn fill_gaps(queue: &Queue, request: &SortRequest<'_>) -> Result<()> {
    if request.is_covered() {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    unsafe {
        copy_inputs(
            queue,
            &inputs_of(request),
            request.moved().iter().map(|array| request.destination(array)),
        )?;
        request.permutation().map_or(Ok(()), |Permutation { span, row }| {
            movement::copy_indices(queue, IndexArray::SEQUENCE, span, row)
        })
    }
}
