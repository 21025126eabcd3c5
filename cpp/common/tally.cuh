// Tells each warp how many items those before it have counted, by Merrill and Garland's decoupled
// look-back. Counts do not round, so unlike in look_back.cuh a tile takes whatever is ready.
#pragma once

#include "common/job_basics.cuh"

namespace thrustle {

struct Tally {
  // One for each block: 0, until it publishes its own count, or that of all up to its end.
  volatile Position* states;

  struct Place {
    Position before_block;
    unsigned before_warp, in_block;
  };

  // The whole block calls this with the count of each warp. If `is_fenced`, the reads of all
  // earlier blocks come before this one's writes.
  THRUSTLE_INLINE Place place(unsigned of_warp, bool is_fenced) const {
    __shared__ unsigned counts[kWarps];
    __shared__ Position before_block;
    if (lane() == 0) counts[warp()] = of_warp;
    __syncthreads();
    unsigned in_block = 0, before_warp = 0;
#pragma unroll
    for (unsigned other = 0; other < kWarps; ++other) {
      if (other == warp()) before_warp = in_block;
      in_block += counts[other];
    }
    if (warp() == 0) {
      const Position before = look_back(in_block, is_fenced);
      if (lane() == 0) before_block = before;
    }
    __syncthreads();
    return {before_block, before_warp, in_block};
  }

 private:
  static constexpr Position kOwnCount = Position{1} << 62, kTotalCount = Position{1} << 63;
  // Polling any faster takes bandwidth from the blocks that are waited for.
  static constexpr unsigned kPollNanoseconds = 300;

  THRUSTLE_INLINE Position look_back(Position own, bool is_fenced) const {
    const long long block = blockIdx.x;
    if (is_fenced) __threadfence();
    if (lane() == 0) states[block] = own | kOwnCount;
    Position before = 0;
    unsigned totals = 0;
    for (long long other = block - 1 - lane(); totals == 0; other -= kLanes) {
      Position state = other < 0 ? Position{kTotalCount} : Position{states[other]};
      while (__any_sync(kAllLanes, state == 0)) {
        __nanosleep(kPollNanoseconds);
        if (state == 0) state = states[other];
      }
      totals = __ballot_sync(kAllLanes, state >= kTotalCount);
      if ((totals & lanes_below()) == 0) before += state % kOwnCount;
    }
    for (int distance = kLanes / 2; distance > 0; distance /= 2) {
      before += __shfl_xor_sync(kAllLanes, before, distance);
    }
    if (is_fenced) __threadfence();
    if (lane() == 0) states[block] = (before + own) | kTotalCount;
    return before;
  }
};

}  // namespace thrustle
