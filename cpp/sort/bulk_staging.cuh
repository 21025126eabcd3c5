// `start_staging` for a whole block. From sm_90 the copy engine does it, which spares the
// shared-memory pipe that bounds our sorts.
#pragma once

#include "sort/staging.cuh"

namespace thrustle {

#if __CUDA_ARCH__ >= 900

class BulkStaging {
 public:
  // Needs a barrier after.
  THRUSTLE_INLINE BulkStaging() {
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier()));
    // The warp runs that instruction as one, so racecheck cannot tell which lane did.
    __syncwarp();
  }

  // Whether the thread must call `start`.
  THRUSTLE_INLINE static bool takes_part() { return unhoisted_thread() < kLanes; }

  // Needs a barrier since the memory's last use.
  THRUSTLE_INLINE void start(u8* in_shared, std::size_t from, u32 bytes) const {
    const auto [head, tail] = stage_edges<WholeBlock>(in_shared, from, bytes);
    if (unhoisted_thread() != 0 || head == tail) return;
    // For sm_120, ptxas turns `shared::cluster` into a driver call that takes gigabytes of stack.
    asm volatile(
        "fence.proxy.async.shared::cta; mbarrier.expect_tx.shared.b64 [%3], %2;"
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
            u32(__cvta_generic_to_shared(in_shared + head))),
        "l"(from + head), "r"(tail - head), "r"(barrier())
        : "memory");
  }

  // Waits for all the copies that were started. Needs a barrier after.
  THRUSTLE_INLINE void finish() const {
    if (unhoisted_thread() != 0) return;
    asm volatile(
        "{ .reg .b64 phase; .reg .pred done; mbarrier.arrive.shared.b64 phase, [%0];"
        "  WAIT: mbarrier.try_wait.shared.b64 done, [%0], phase; @!done bra WAIT; }" ::"r"(
            barrier())
        : "memory");
  }

 private:
  THRUSTLE_INLINE static u32 barrier() {
    return __cvta_generic_to_shared(&block_header().copy_barrier);
  }
};

#else

struct BulkStaging {
  THRUSTLE_INLINE static bool takes_part() { return true; }
  THRUSTLE_INLINE void start(u8* in_shared, std::size_t from, u32 bytes) const {
    start_staging<WholeBlock>(in_shared, from, bytes);
  }
  THRUSTLE_INLINE void finish() const {
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }
};

#endif

}  // namespace thrustle
