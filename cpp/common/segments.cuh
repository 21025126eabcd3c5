// Reads a `SegmentTable`. NVRTC compiles this too, so it includes no system header.
#pragma once

#include "common/searching.cuh"
#include "common/segment_table.h"

namespace thrustle {

using Position = unsigned long long;

// Checked offsets are never negative, so their signedness does not matter.
__host__ __device__ inline Position read_offset(const void* offsets, Position bytes,
                                                Position index) {
  return bytes == 4 ? static_cast<const unsigned*>(offsets)[index]
                    : static_cast<const Position*>(offsets)[index];
}

// The length of a prefix, clamped to `0..=table.len`.
__host__ __device__ inline Position prefix_end(const SegmentTable& table) {
  const Position count = read_offset(table.ends, table.offset_bytes, 0);
  if (table.is_signed && count >> (8 * table.offset_bytes - 1)) return 0;
  return count < table.len ? count : table.len;
}

__host__ __device__ inline Position segment_begin(const SegmentTable& table, Position segment) {
  if (table.is_prefix) return 0;
  return table.begins ? read_offset(table.begins, table.offset_bytes, segment)
                      : segment * table.uniform_length;
}

__host__ __device__ inline Position segment_end(const SegmentTable& table, Position segment) {
  if (table.is_prefix) return prefix_end(table);
  if (table.ends) return read_offset(table.ends, table.offset_bytes, segment);
  const Position end = (segment + 1) * table.uniform_length;
  return end < table.len ? end : table.len;
}

// The first segment that ends after `position`, or the number of segments if none does.
__device__ __forceinline__ Position first_ending_after(const SegmentTable& segments,
                                                       Position position) {
  if (!segments.begins) return position / segments.uniform_length;
  const auto has_ended = [&](Position at) { return segment_end(segments, at) <= position; };
  return partition_point(Position{0}, segments.count, has_ended);
}

// Whether the offsets are one array, in which each segment ends where the next begins.
__device__ __forceinline__ bool are_adjacent(const SegmentTable& segments) {
  return segments.ends == static_cast<const char*>(segments.begins) + segments.offset_bytes;
}

__device__ __forceinline__ bool is_in_segment(const SegmentTable& segments, Position position) {
  if (!segments.begins) return position < segments.len;
  if (segments.count == 0) return false;
  if (are_adjacent(segments)) {
    return segment_begin(segments, 0) <= position &&
           position < segment_end(segments, segments.count - 1);
  }
  const Position next = first_ending_after(segments, position);
  return next < segments.count && segment_begin(segments, next) <= position;
}

}  // namespace thrustle
