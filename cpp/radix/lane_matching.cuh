// Counts in shared memory where many lanes of a warp may share a counter.
#pragma once

#include "radix/block_collectives.cuh"

namespace thrustle {

__device__ __forceinline__ u32 earlier_lanes() {
  u32 lanes;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lanes));
  return lanes;
}

__device__ __forceinline__ u32 highest_lane(u32 lanes) {
  u32 lane;
  asm("bfind.u32 %0, %1;" : "=r"(lane) : "r"(lanes));
  return lane;
}

// The lanes that have the same number. The last of them adds to the counter for them all.
struct Crowd {
  u32 lanes;

  __device__ __forceinline__ explicit Crowd(u32 number)
      : lanes(__match_any_sync(kAllLanes, number)) {}

  __device__ __forceinline__ u32 size() const { return __popc(lanes); }
  __device__ __forceinline__ u32 rank() const { return __popc(lanes & earlier_lanes()); }
  __device__ __forceinline__ u32 leader() const { return highest_lane(lanes); }
  __device__ __forceinline__ bool leads() const { return leader() == threadIdx.x % kLanes; }

  // A quick guess. Atomics take a time that follows the largest crowd, and matching one that
  // follows the number of crowds.
  __device__ __forceinline__ static bool are_large(u32 number) {
    // Far enough apart that short runs do not count, and a multiple of the likeliest periods.
    constexpr u32 kApart = 8, kFewestEqualPairs = 11;
    const u32 other = __shfl_sync(kAllLanes, number, threadIdx.x + kApart);
    return __popc(__ballot_sync(kAllLanes, number == other)) >= kFewestEqualPairs;
  }
};

}  // namespace thrustle
