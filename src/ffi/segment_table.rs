//! The one struct that both nvcc's kernels and NVRTC's take.

use crate::base::ScalarKind;
use crate::request::RawSegments;

/// Mirrors `SegmentTable` in cpp/common/segment_table.h.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct SegmentTable {
    begins: usize,
    ends: usize,
    offset_bytes: u32,
    is_prefix: bool,
    is_signed: bool,
    uniform_length: usize,
    pub(crate) count: usize,
    pub(crate) len: usize,
}

const _: () = assert!(size_of::<SegmentTable>() == 48, "CUDA needs a 64-bit target");

// SAFETY: the C++ struct has the same fields, and is trivially copyable.
unsafe impl cxx::ExternType for SegmentTable {
    type Id = cxx::type_id!("thrustle::SegmentTable");
    type Kind = cxx::kind::Trivial;
}

impl SegmentTable {
    /// The segments of an array of `len` items, at least one.
    pub(crate) fn new(segments: Option<RawSegments>, len: usize) -> Self {
        let segments = segments.unwrap_or(RawSegments::Uniform(len));
        let (uniform_length, count) = (segments.longest(len), segments.count(len));
        let uniform = Self {
            begins: 0,
            ends: 0,
            offset_bytes: 0,
            is_prefix: false,
            is_signed: false,
            uniform_length,
            count,
            len,
        };
        match segments {
            RawSegments::Uniform(_) => uniform,
            RawSegments::Listed { offsets, .. } => Self {
                // An empty list may be null, which the kernels would take for uniform segments.
                begins: offsets.begins.address().max(1),
                ends: offsets.ends.address().max(1),
                offset_bytes: offsets.scalar.bytes as u32,
                ..uniform
            },
            RawSegments::Prefix(count) => Self {
                begins: count.span.address(),
                ends: count.span.address(),
                offset_bytes: count.scalar.bytes as u32,
                is_prefix: true,
                is_signed: count.scalar.kind == ScalarKind::Signed,
                ..uniform
            },
        }
    }
}
