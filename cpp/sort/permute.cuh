// Moves a range of every array of a sort on chip into the order that a warp or a block has found.
#pragma once

#include "sort/staging.cuh"

namespace thrustle {

template <class Team>
struct Permute {
  const OnChipSort& job;
  // The ranges that are read and written. They differ only if `job.kept_each` drops items.
  Range from, to;

  // Brings the arrays to shared memory, or else to the L2 cache, while the order is being found.
  THRUSTLE_INLINE void prefetch(u16* order) const {
    if (job.stages_early) return stage(order);
    constexpr u32 kSectorBytes = 32;
#pragma unroll 1
    for (u32 index = job.first_prefetched; index < job.array_count; ++index) {
      const SortedArray& array = job.arrays[index];
#pragma unroll 1
      for (u32 byte = Team::rank() * kSectorBytes; byte < from.count * array.item_bytes;
           byte += Team::size() * kSectorBytes) {
        prefetch_sector(source(array) + byte);
      }
    }
  }

  // `order` has the item for each slot, and each array is staged `staged_offset` bytes after it.
  // Needs a barrier before and after.
  THRUSTLE_INLINE void write(u16* order) const {
    if (!job.stages_early) stage(order);
    if (job.positions.bytes == 8) write_positions<u64>(order);
    if (job.positions.bytes == 4) write_positions<u32>(order);
    __pipeline_wait_prior(0);
    Team::sync();
#pragma unroll 1
    for (u32 index = 0; index < job.array_count; ++index) {
      const SortedArray& array = job.arrays[index];
      write_in_order<Team>(array, staged(array, order), order, array.to, to);
    }
  }

 private:
  THRUSTLE_INLINE std::size_t source(const SortedArray& array) const {
    return array.from + u64{from.begin} * array.item_bytes;
  }

  THRUSTLE_INLINE u8* staged(const SortedArray& array, u16* order) const {
    return reinterpret_cast<u8*>(order) + array.staged_offset + u32(source(array)) % kChunkBytes;
  }

  THRUSTLE_INLINE void stage(u16* order) const {
#pragma unroll 1
    for (u32 index = 0; index < job.array_count; ++index) {
      const SortedArray& array = job.arrays[index];
      start_staging<Team>(staged(array, order), source(array), from.count * array.item_bytes);
    }
    __pipeline_commit();
  }

  template <class Index>
  THRUSTLE_INLINE void write_positions(const u16* order) const {
    // A range starts where a row does, so an item's place in its row is `item % row`.
    const bool in_rows = job.positions.are_in_rows;
    const u32 first = in_rows ? 0 : from.begin, row = in_rows ? job.segments.uniform_length : 0;
    store_each<Team>(global_at<Index>(job.positions.address) + to.begin, to.count, [&](u32 slot) {
      const u32 item = order[slot];
      return Index{first + item - __umulhi(2 * item, job.len_reciprocal) * row};
    });
  }
};

}  // namespace thrustle
