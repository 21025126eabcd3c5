// Finds the segment around a position.
#pragma once

#include "common/searching.cuh"
#include "common/segments.cuh"

namespace thrustle {

// The number of a segment, or their count.
__device__ __forceinline__ Position first_ending_after(const SegmentTable& segments,
                                                       Position position) {
  if (!segments.begins) return position / segments.uniform_length;
  const auto has_ended = [&](Position at) { return segment_end(segments, at) <= position; };
  return partition_point(Position{0}, segments.count, has_ended);
}

__device__ __forceinline__ bool is_in_segment(const SegmentTable& segments, Position position) {
  if (!segments.begins) return position < segments.len;
  if (segments.count == 0) return false;
  // Where each segment ends as the next begins, there are gaps only at the two ends.
  if (segments.ends == static_cast<const char*>(segments.begins) + segments.offset_bytes) {
    return segment_begin(segments, 0) <= position &&
           position < segment_end(segments, segments.count - 1);
  }
  const Position next = first_ending_after(segments, position);
  return next < segments.count && segment_begin(segments, next) <= position;
}

}  // namespace thrustle
