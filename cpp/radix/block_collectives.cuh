// Reductions and scans. Each block-wide one holds a barrier, and needs another before its next use.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "radix/block.cuh"

namespace thrustle {

namespace cg = cooperative_groups;

template <template <class> class Operator, class T>
__device__ __forceinline__ T warp_reduce(T value) {
  return cg::reduce(cg::tiled_partition<kLanes>(cg::this_thread_block()), value, Operator<T>());
}

__device__ __forceinline__ u32 warp_min(u32 value) { return warp_reduce<cg::less>(value); }

// In halves, each of which is one instruction from sm_80 on.
__device__ __forceinline__ u64 warp_min(u64 value) {
  const u32 high = warp_min(u32(value >> 32));
  return u64{high} << 32 | warp_min(value >> 32 == high ? u32(value) : ~0u);
}

__device__ __forceinline__ u32 warp_inclusive_sum(u32 value) {
#pragma unroll
  for (u32 distance = 1; distance < kLanes; distance *= 2) {
    // The shuffle itself says whether there is a lane so far back.
    asm volatile(
        "{ .reg .pred p; .reg .b32 earlier; shfl.sync.up.b32 earlier|p, %0, %1, 0, -1; @p add.u32 "
        "%0, %0, earlier; }"
        : "+r"(value)
        : "r"(distance));
  }
  return value;
}

__device__ __forceinline__ u32 block_exclusive_sum(u32 value) {
  const u32 inclusive = warp_inclusive_sum(value);
  const u32 own = thread(), lane = own % kLanes, warp = own / kLanes;
  if (lane == kLanes - 1) shared().warp_sums[warp] = inclusive;
  __syncthreads();
  return warp_reduce<cg::plus>(lane < warp ? shared().warp_sums[lane] : 0) + inclusive - value;
}

// `operator` must be one for which a value may count twice.
template <template <class> class Operator, class T>
__device__ __forceinline__ T block_reduce(T value) {
  value = warp_reduce<Operator>(value);
  if (lane() == 0) shared().reductions[0][warp()] = value;
  __syncthreads();
  return warp_reduce<Operator>(T(shared().reductions[0][lane() % kWarps]));
}

template <class Word>
struct Extent {
  Word least = ~Word{0}, greatest = 0;

  __device__ __forceinline__ void include(Word word) {
    least = min(least, word);
    greatest = max(greatest, word);
  }

  __device__ __forceinline__ Word range() const { return greatest - least; }
};

template <class Word>
__device__ __forceinline__ Extent<Word> block_extent(Extent<Word> own) {
  auto& [leasts, greatests] = shared().reductions;
  const Word least = warp_min(own.least), inverted_greatest = warp_min(~own.greatest);
  if (lane() == 0) {
    leasts[warp()] = least;
    greatests[warp()] = inverted_greatest;
  }
  __syncthreads();
  return {warp_min(Word(leasts[lane() % kWarps])), ~warp_min(Word(greatests[lane() % kWarps]))};
}

}  // namespace thrustle
