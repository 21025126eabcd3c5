//! Gathers, scatters and arrays of positions.
//!
//! Each function's memory must be live, and its output apart from its inputs, until it is done.

use super::kernel::{unit_bytes, utilities};
use super::runtime::Queue;
use crate::base::{Result, Scalar, ScalarKind, Span};
use crate::ffi::kernels::{IndexArray, IndexCopy, RowMove};
use crate::request::{Direction, Move};

impl IndexArray {
    /// 0, 1, 2 and so on.
    pub(super) const SEQUENCE: Self = Self { address: 0, bytes: 0, is_signed: false };

    pub(super) fn unsigned(span: Span) -> Self {
        Self { address: span.address(), bytes: span.item.size(), is_signed: false }
    }

    pub(super) fn of_type(span: Span, scalar: Scalar) -> Self {
        Self { is_signed: scalar.kind == ScalarKind::Signed, ..Self::unsigned(span) }
    }
}

/// Queues a gather or a scatter. An index that is out of range is skipped, and reported to `failure_record` unless that is 0.
///
/// # Safety
/// See the module.
pub(super) unsafe fn run(queue: &Queue, request: &Move, failure_record: usize) -> Result<()> {
    let row_bytes = request.source.item.size();
    let unit = unit_bytes(row_bytes, &[request.source.address(), request.destination.address()]);
    let row_shift = (row_bytes / unit as usize).next_power_of_two().ilog2();
    let rows = RowMove {
        is_scatter: request.direction == Direction::Scatter,
        indices: IndexArray::of_type(request.indices, request.index),
        count: request.indices.len << row_shift,
        bound: request.bound(),
        source: request.source.address(),
        destination: request.destination.address(),
        row_bytes,
        row_shift,
        failure_record,
    };
    // SAFETY: the caller's promise.
    unsafe { utilities::launch(queue, format_args!("MoveRows_{unit}"), rows.count, &rows) }
}

/// `destination[i] = source[order[i]]`, where `order` is unsigned.
///
/// # Safety
/// See the module.
pub(super) unsafe fn gather(
    queue: &Queue,
    order: Span,
    source: Span,
    destination: Span,
) -> Result<()> {
    let index = Scalar::unsigned(order.item.size());
    let request = Move { direction: Direction::Gather, indices: order, index, source, destination };
    // SAFETY: the caller's promise.
    unsafe { run(queue, &request, 0) }
}

/// # Safety
/// See the module.
pub(super) unsafe fn copy_indices(
    queue: &Queue,
    from: IndexArray,
    to: Span,
    row: Option<usize>,
) -> Result<()> {
    let copy =
        IndexCopy { from, to: IndexArray::unsigned(to), count: to.len, row: row.unwrap_or(0) };
    // SAFETY: the caller's promise.
    unsafe { utilities::launch(queue, "CopyIndices", to.len, &copy) }
}
