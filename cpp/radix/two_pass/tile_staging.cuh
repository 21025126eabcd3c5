// Stages the arrays of a first pass's tile, as many at a time as fit.
#pragma once

#include "radix/tile_io.cuh"

namespace thrustle {

// Each batch starts at the same offset in shared memory.
__device__ __forceinline__ ArrayRange batch_from(const PartitionJob& job, u32 first) {
  u32 end = first + 1;
  while (end < job.array_count && job.arrays[end].shared_offset != job.arrays[0].shared_offset)
    ++end;
  return {first, end};
}

#if __CUDA_ARCH__ >= 900

// By the copy engine. The threads' own copies pass through what is left of the L1 cache, which is
// too little to hide their latency.
class BatchStaging {
 public:
  __device__ __forceinline__ BatchStaging() {
    if (thread() == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier()));
    // The warp runs that instruction as one, so racecheck cannot tell which lane did.
    __syncwarp();
  }

  // Needs a barrier since the memory's last use.
  __device__ __forceinline__ void start(const Tile& tile, ArrayRange batch) const {
    tile.stage_edges(batch);
    if (thread() != 0) return;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#pragma unroll 1
    for (u32 index = batch.first; index < batch.end; ++index) {
      const MovedArray& array = tile.job.arrays[index];
      const auto [first, end] = tile.chunks(array);
      if (first == end) continue;
      // For sm_120, ptxas turns `shared::cluster` into a driver call that takes gigabytes of stack.
      asm volatile(
          "mbarrier.expect_tx.shared.b64 [%3], %2;"
          "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
          "[%3];" ::"r"(u32(__cvta_generic_to_shared(tile.staged(array) + first))),
          "l"(tile.address(array) + first), "r"(end - first), "r"(barrier())
          : "memory");
    }
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier()) : "memory");
  }

  // Ends with a barrier.
  __device__ __forceinline__ void finish() {
    for (u32 is_done = thread() != 0; !is_done;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
          : "=r"(is_done)
          : "r"(barrier()), "r"(parity_)
          : "memory");
    }
    parity_ ^= 1;
    __syncthreads();
  }

 private:
  __device__ __forceinline__ static u32 barrier() {
    return __cvta_generic_to_shared(shared().task);
  }

  u32 parity_ = 0;
};

#else

struct BatchStaging {
  __device__ __forceinline__ void start(const Tile& tile, ArrayRange batch) const {
    tile.start_staging(batch);
  }

  __device__ __forceinline__ void finish() {
    __pipeline_wait_prior(0);
    __syncthreads();
  }
};

#endif

}  // namespace thrustle
