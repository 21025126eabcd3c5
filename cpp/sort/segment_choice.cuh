// Assigns the segments within a range of lengths to blocks round-robin, so that a cluster of long
// segments is spread over the device.
#pragma once

#include "common/block.cuh"

namespace thrustle {

struct SegmentChoice {
  const SegmentTable& table;
  u32 shortest, longest;

  // A block calls this for segment `blockIdx.x`, and then in strides of `gridDim.x`. If `segment`
  // is of the wrong length, each thread tests one of the block's next segments. `segment` moves to
  // the first that passes. If none does, it moves to the last one tested, and the result is false.
  THRUSTLE_INLINE bool skip_to_chosen(Position& segment) const {
    if (is_chosen(segment)) return true;
    const u32 own = unhoisted_thread();
    Bounds<u32> found;
    if (is_chosen(segment + Position{own} * gridDim.x)) found.add(own);
    share_bounds(found);
    __syncthreads();
    const u32 first = shared_bounds<u32>().least;
    __syncthreads();
    segment += Position{min(first, blockDim.x - 1)} * gridDim.x;
    return first < blockDim.x;
  }

 private:
  THRUSTLE_INLINE bool is_chosen(Position segment) const {
    if (segment >= table.count) return false;
    const u32 len = segment_end(table, segment) - segment_begin(table, segment);
    return shortest <= len && len <= longest;
  }
};

}  // namespace thrustle
