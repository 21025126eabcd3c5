// The two kinds of segments that a fold takes. Each has kernels of its own, which are half as long
// to compile as one for both.
#pragma once

#include "common/job_basics.cuh"

namespace thrustle {

// All of one length, but for the last. A prefix is one such segment, whose count cuts the items.
struct UniformSegments {
  SegmentTable table;
  // A bit for each multiple of the length.
  u64 period;

  THRUSTLE_INLINE Position len() const { return table.is_prefix ? prefix_end(table) : kEndless; }
  THRUSTLE_INLINE Position begin(Position segment) const { return segment * table.uniform_length; }
  THRUSTLE_INLINE Position end(Position segment) const { return begin(segment + 1); }
  THRUSTLE_INLINE static bool has(Position) { return true; }

  // A bit for each of the 32 positions from `first` at which a segment begins.
  THRUSTLE_INLINE unsigned heads_from(Position first) const {
    const Position last = table.uniform_length - 1, distance = last - (first + last) % (last + 1);
    return distance < kLanes ? unsigned(period) << distance : 0;
  }
};

struct ListedSegments {
  SegmentTable table;

  THRUSTLE_INLINE Position len() const { return kEndless; }
  THRUSTLE_INLINE Position begin(Position segment) const { return offset(table.begins, segment); }
  THRUSTLE_INLINE Position end(Position segment) const { return offset(table.ends, segment); }
  THRUSTLE_INLINE bool has(Position position) const { return is_in_segment(table, position); }

  // Whether one may end before the next begins.
  THRUSTLE_INLINE bool has_gaps() const {
    return table.ends != static_cast<const u8*>(table.begins) + table.offset_bytes;
  }

  // The number of a segment, or their count. The whole warp asks the same.
  THRUSTLE_INLINE Position first_ending_after(Position position) const {
    return warp_partition_point(0, table.count, [&](Position at) { return end(at) <= position; });
  }

 private:
  THRUSTLE_INLINE Position offset(const void* offsets, Position index) const {
    return read_offset(offsets, table.offset_bytes, index);
  }
};

}  // namespace thrustle
