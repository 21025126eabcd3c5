// Moves a range of every array into an order that a warp or a block has found. The items pass
// through shared memory, so reads and writes coalesce, and an array may be its own destination.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "common/block.cuh"
#include "common/key_words.cuh"
#include "common/units.cuh"

namespace thrustle {

struct Range {
  u32 begin, count;
};

template <class Team>
struct Permute {
  const OnChipSort& job;
  // What is read, and what is written. They differ only where the start of each row is kept.
  Range from, to;

  // Brings the arrays to shared memory, or else to the L2 cache, while the order is being found.
  THRUSTLE_INLINE void prefetch(u16* order) const {
    if (job.stages_early) return start_staging(order);
    constexpr u32 kSectorBytes = 32;
#pragma unroll 1
    for (u32 index = job.first_prefetched; index < job.array_count; ++index) {
      const SortedArray& array = job.arrays[index];
#pragma unroll 1
      for (u32 byte = Team::rank() * kSectorBytes; byte < from.count * array.item_bytes;
           byte += Team::size() * kSectorBytes) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(source(array) + byte));
      }
    }
  }

  // `order` has the item for each slot, and the arrays are staged at their offsets from it. Needs a
  // barrier before and after.
  THRUSTLE_INLINE void write(u16* order) const {
    if (!job.stages_early) start_staging(order);
    if (job.positions.bytes == 8) write_positions<u64>(order);
    if (job.positions.bytes == 4) write_positions<u32>(order);
    __pipeline_wait_prior(0);
    Team::sync();
#pragma unroll 1
    for (u32 index = 0; index < job.array_count; ++index) {
      const SortedArray& array = job.arrays[index];
      with_widest_unit(array.unit_bytes,
                       [&](auto unit) { write_array<decltype(unit)>(array, order); });
    }
  }

 private:
  static constexpr u32 kChunkBytes = 16, kAtOnce = 4;

  THRUSTLE_INLINE std::size_t source(const SortedArray& array) const {
    return array.from + u64{from.begin} * array.item_bytes;
  }

  // At the same place in a chunk as in global memory, so that whole chunks can be copied.
  THRUSTLE_INLINE u8* staged(const SortedArray& array, u16* order) const {
    return reinterpret_cast<u8*>(order) + array.staged_offset + u32(source(array)) % kChunkBytes;
  }

  THRUSTLE_INLINE void start_staging(u16* order) const {
#pragma unroll 1
    for (u32 index = 0; index < job.array_count; ++index) start_staging(job.arrays[index], order);
    __pipeline_commit();
  }

  THRUSTLE_INLINE void start_staging(const SortedArray& array, u16* order) const {
    const u8* const in_global = global_at<const u8>(source(array));
    u8* const in_shared = staged(array, order);
    const u32 bytes = from.count * array.item_bytes;
    const u32 head = min(-u32(source(array)) % kChunkBytes, bytes);
    const u32 tail = bytes - (bytes - head) % kChunkBytes;
#pragma unroll 2
    for (u32 byte = head + Team::rank() * kChunkBytes; byte < tail;
         byte += Team::size() * kChunkBytes) {
      __pipeline_memcpy_async(in_shared + byte, in_global + byte, kChunkBytes);
    }
    // Under 16 bytes are left at each end, so no thread has two.
    const u32 byte = Team::rank() < head ? Team::rank() : tail + Team::rank() - head;
    if (byte < bytes) in_shared[byte] = in_global[byte];
  }

  // Sets `output[i] = get(i)` below `len`, with a few reads of shared memory in flight together.
  template <class T, class Get>
  THRUSTLE_INLINE static void store_each(T* output, u32 len, Get get) {
    constexpr u32 kOfWarp = kAtOnce * kLanes;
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

  template <class Index>
  THRUSTLE_INLINE void write_positions(const u16* order) const {
    // A range starts where a row does, so an item's place in its row is `item % row`.
    const bool in_rows = job.positions.are_in_rows;
    const u32 first = in_rows ? 0 : from.begin, row = in_rows ? job.segments.uniform_length : 0;
    store_each(global_at<Index>(job.positions.address) + to.begin, to.count, [&](u32 slot) {
      const u32 item = order[slot];
      return Index{first + item - __umulhi(2 * item, job.len_reciprocal) * row};
    });
  }

  template <class Unit>
  THRUSTLE_INLINE void write_array(const SortedArray& array, u16* order) const {
    const Unit* const input = reinterpret_cast<const Unit*>(staged(array, order));
    Unit* const output = global_at<Unit>(array.to + u64{to.begin} * array.item_bytes);
    if (array.item_bytes == sizeof(Unit)) {
      return store_each(output, to.count, [&](u32 slot) { return input[order[slot]]; });
    }
    // Neighbouring threads take neighbouring units, so that their writes still coalesce.
    const SmallDivisor units(array.item_bytes / sizeof(Unit));
    store_each(output, to.count * units.divisor, [&](u32 unit) {
      const u32 slot = units.quotient(unit);
      return input[unit + (order[slot] - slot) * units.divisor];
    });
  }
};

}  // namespace thrustle
