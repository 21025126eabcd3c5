// Where the segments of an array are. NVRTC compiles this too, so it includes nothing.
#pragma once

namespace thrustle {

// Mirrored by `SegmentTable` in src/ffi/segment_table.rs. An array without segments is one
// uniform segment.
struct SegmentTable {
  // Integers of `offset_bytes` each, or null for uniform segments.
  const void* begins;
  const void* ends;
  unsigned offset_bytes;
  // A prefix is one segment that begins at 0. Both pointers then point to its length, which is
  // unchecked and may be signed.
  bool is_prefix, is_signed;
  unsigned long long uniform_length;
  unsigned long long count;
  // The length of the array.
  unsigned long long len;
};
static_assert(sizeof(SegmentTable) == 48, "must match the Rust definition");

}  // namespace thrustle
