// Deals the segments within some range of lengths to the blocks in turn, which spreads a cluster of
// long ones.
#pragma once

#include "common/block.cuh"

namespace thrustle {

struct SegmentChoice {
  const SegmentTable& table;
  u32 shortest, longest;

  // A block calls this for segment `blockIdx.x`, and then every `gridDim.x` further on. If
  // `segment` is not chosen, each thread looks at one of the block's next segments. Moves to the
  // first that is chosen, or else returns false and moves to the last that was looked at.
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
