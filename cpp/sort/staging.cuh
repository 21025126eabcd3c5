// Stages a range of an array in shared memory, and writes it out in another order. Both steps
// coalesce, and the array may be its own destination.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "common/block.cuh"
#include "common/key_words.cuh"
#include "common/units.cuh"

namespace thrustle {

struct Range {
  u32 begin, count;
};

// A staged range keeps its global address modulo 16, so that whole 16-byte chunks can be copied.
constexpr u32 kChunkBytes = 16;

struct Chunks {
  u32 head, tail;
};

// Copies the bytes outside whole chunks, and returns where the whole chunks begin and end.
template <class Team>
THRUSTLE_INLINE Chunks stage_edges(u8* in_shared, std::size_t from, u32 bytes) {
  const u32 head = min(-u32(from) % kChunkBytes, bytes);
  const u32 tail = bytes - (bytes - head) % kChunkBytes;
  // Under 16 bytes are left at each end, so no thread copies more than one.
  const u32 byte = Team::rank() < head ? Team::rank() : tail + Team::rank() - head;
  if (byte < bytes) in_shared[byte] = global_at<const u8>(from)[byte];
  return {head, tail};
}

// The copy is done after `__pipeline_commit`, `__pipeline_wait_prior` and a barrier.
template <class Team>
THRUSTLE_INLINE void start_staging(u8* in_shared, std::size_t from, u32 bytes) {
  const auto [head, tail] = stage_edges<Team>(in_shared, from, bytes);
#pragma unroll 2
  for (u32 byte = head + Team::rank() * kChunkBytes; byte < tail;
       byte += Team::size() * kChunkBytes) {
    __pipeline_memcpy_async(in_shared + byte, global_at<const u8>(from) + byte, kChunkBytes);
  }
}

// Does `start_staging` for a whole block. From sm_90 it uses bulk copies (TMA), which bypass the
// shared-memory pipe that limits the speed of our sorts.
#if __CUDA_ARCH__ >= 900
class BulkStaging {
 public:
  // Needs a barrier after.
  THRUSTLE_INLINE BulkStaging() {
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier()));
    // Without this, racecheck reports a race, as it cannot tell which lane ran `mbarrier.init`.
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

// As `start_staging`, for one unit.
template <class Unit>
THRUSTLE_INLINE void start_copy(Unit* in_shared, const Unit* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(Unit) >= 4) return __pipeline_memcpy_async(in_shared, from, sizeof(Unit));
#endif
  *in_shared = *from;
}

THRUSTLE_INLINE void prefetch_sector(std::size_t address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Sets `output[i] = get(i)` below `len`, with a few reads of shared memory in flight together.
template <class Team, class T, class Get>
THRUSTLE_INLINE void store_each(T* output, u32 len, Get get) {
  constexpr u32 kAtOnce = 4, kOfWarp = kAtOnce * kLanes;
  const u32 rank = Team::rank(), own_lane = rank % kLanes;
  u32 first = rank / kLanes * kOfWarp;
#pragma unroll 1
  for (; first + kOfWarp <= len; first += kAtOnce * Team::size()) {
    T items[kAtOnce];
#pragma unroll
    for (u32 i = 0; i < kAtOnce; ++i) items[i] = get(first + own_lane + i * kLanes);
#pragma unroll
    for (u32 i = 0; i < kAtOnce; ++i) (output + (first + own_lane))[i * kLanes] = items[i];
  }
#pragma unroll 1
  for (first += own_lane; first < len; first += kLanes) output[first] = get(first);
}

// Writes staged item `order[i]` to position `to.begin + i` of the array at `address`. `Array` has
// the `item_bytes` and `unit_bytes` of a `SortedArray`.
template <class Team, class Array>
THRUSTLE_INLINE void write_in_order(const Array& array, const u8* staged, const u16* order,
                                    std::size_t address, Range to) {
  with_widest_unit(array.unit_bytes, [&](auto unit) {
    using Unit = decltype(unit);
    const Unit* const input = reinterpret_cast<const Unit*>(staged);
    Unit* const output = global_at<Unit>(address + u64{to.begin} * array.item_bytes);
    if (array.item_bytes == sizeof(Unit)) {
      return store_each<Team>(output, to.count, [&](u32 slot) { return input[order[slot]]; });
    }
    // Neighbouring threads take neighbouring units, so that their writes still coalesce.
    const SmallDivisor units(array.item_bytes / sizeof(Unit));
    store_each<Team>(output, to.count * units.divisor, [&](u32 index) {
      const u32 slot = units.quotient(index);
      return input[index + (order[slot] - slot) * units.divisor];
    });
  });
}

}  // namespace thrustle
