//! Checks of arguments whose values are on the device.

use super::DeviceVec;
use super::kernel::utilities;
use super::runtime::Queue;
use crate::base::{Error, Result, Scalar, Span};
use crate::ffi::kernels::{IndexArray, IndexCheck, OffsetCheck};
use crate::request::{Move, Offsets, SegmentSummary, check_segment};

/// Where a checking kernel reports. It is not in the scratch, which a caller may leave empty.
pub(super) struct CheckReport(DeviceVec<[usize; 3]>);

impl CheckReport {
    pub(super) fn new(queue: &Queue) -> Result<Self> {
        DeviceVec::allocate(queue, 1).map(Self)
    }

    pub(super) fn address(&self) -> usize {
        self.0.span.address()
    }

    /// Runs a checking kernel. Returns the first bad position, and the report's other two words.
    fn collect(
        &mut self,
        queue: &Queue,
        launch: impl FnOnce(usize) -> Result<()>,
    ) -> Result<(Option<usize>, [usize; 2])> {
        let span = self.0.span;
        // SAFETY: the memory is ours, and `read` waits.
        let [fault, figures @ ..] = unsafe {
            queue.zero(span)?;
            launch(span.address())?;
            read::<[usize; 3]>(queue, span)?
        };
        Ok(((fault != 0).then_some(!fault), figures))
    }

    /// # Safety
    /// The offsets must be live device memory.
    pub(super) unsafe fn check_offsets(
        &mut self,
        queue: &Queue,
        Offsets { begins, ends, scalar }: Offsets,
    ) -> Result<SegmentSummary> {
        let count = begins.len;
        let [firsts, lasts] = [begins, ends].map(|span| IndexArray::of_type(span, scalar));
        // SAFETY: the caller's promise; both arrays have `count` items.
        let (fault, [longest, gaps]) = self.collect(queue, |report| unsafe {
            utilities::launch(
                queue,
                "CheckOffsets",
                count,
                &OffsetCheck { begins: firsts, ends: lasts, count, report },
            )
        })?;
        // SAFETY: the caller's promise.
        let offset = |span, segment| unsafe { read_integer(queue, span, scalar, segment) };
        let end_before = |segment: usize| segment.checked_sub(1).map_or(Ok(0), |s| offset(ends, s));
        if let Some(segment) = fault {
            let range = offset(begins, segment)?..offset(ends, segment)?;
            check_segment(segment, end_before(segment)?, range)?;
        }
        Ok(SegmentSummary { end: end_before(count)? as usize, longest, has_gaps: gaps != 0 })
    }

    /// # Safety
    /// The indices must be live device memory.
    pub(super) unsafe fn check_indices(&mut self, queue: &Queue, request: &Move) -> Result<()> {
        let indices = IndexArray::of_type(request.indices, request.index);
        let (count, len) = (request.indices.len, request.bound());
        // SAFETY: the caller's promise.
        let (fault, _) = self.collect(queue, |report| unsafe {
            utilities::launch(
                queue,
                "CheckIndices",
                count,
                &IndexCheck { indices, count, bound: len, report },
            )
        })?;
        let Some(position) = fault else { return Ok(()) };
        // SAFETY: the caller's promise.
        let index = unsafe { read_integer(queue, request.indices, request.index, position) }?;
        Err(Error::IndexOutOfRange { position, index, len })
    }
}

/// Waits for the stream, and returns the bytes of `span`, padded with zeros.
///
/// # Safety
/// `span` must be live device memory.
pub(super) unsafe fn read<T: bytemuck::AnyBitPattern>(queue: &Queue, span: Span) -> Result<T> {
    assert!(span.bytes() <= size_of::<T>());
    let mut value = T::zeroed();
    // SAFETY: `value` has room, and is left alone until the wait has ended.
    unsafe { queue.copy(span, (&raw mut value).cast()) }?;
    queue.wait().map(|()| value)
}

/// # Safety
/// As for [`read`].
unsafe fn read_integer(queue: &Queue, span: Span, scalar: Scalar, position: usize) -> Result<i128> {
    // SAFETY: the integer is a part of the span.
    unsafe { read(queue, span.slice(position..=position)) }.map(|bits| scalar.value_of(bits))
}
