// Writes the arrays that a block has staged, in a new order.
#pragma once

#include "sort/levels/tasks.cuh"
#include "sort/staging.cuh"

namespace thrustle {

// A warp gathers or writes this many rows of 32 items at a time. They divide any block's capacity.
constexpr u32 kMovedRows = 8;

// Item `order[i]` of those at `staged(array)` goes to place `to.begin + i` of a buffer, for the
// arrays with the given indices.
template <class Staged>
THRUSTLE_INLINE void write_arrays(const SampleSort& job, Range indices, Staged staged,
                                  const u16* order, u32 buffer, Range to) {
  const u32 thread = unhoisted_thread();
  // The cache is slow to write part of a sector, so the rows start at multiples of 32 items.
#pragma unroll 1
  for (int first = thread / kLanes * kLanes * kMovedRows - to.begin % kLanes; first < int(to.count);
       first += kMovedRows * blockDim.x) {
    const int slot = first + thread % kLanes;
    u32 items[kMovedRows];
#pragma unroll
    for (int i = 0; i < kMovedRows; ++i)
      items[i] = u32(slot + i * kLanes) < to.count ? order[slot + i * kLanes] : 0;
#pragma unroll 1
    for (u32 index = indices.begin; index < indices.begin + indices.count; ++index) {
      const MovedArray& array = job.arrays[index];
      if (array.item_bytes != array.unit_bytes) continue;
      with_widest_unit(array.unit_bytes, [&](auto item) {
        using Item = decltype(item);
        constexpr int kAtOnce = sizeof(Item) > 8 ? kMovedRows / 2 : kMovedRows;
        Item* const output = global_at<Item>(array.buffers[buffer]) + to.begin + slot;
#pragma unroll
        for (int row = 0; row < kMovedRows; row += kAtOnce) {
          Item loaded[kAtOnce];
#pragma unroll
          for (int i = 0; i < kAtOnce; ++i)
            loaded[i] = reinterpret_cast<const Item*>(staged(array))[items[row + i]];
#pragma unroll
          for (int i = 0; i < kAtOnce; ++i) {
            if (u32(slot + (row + i) * kLanes) < to.count) output[(row + i) * kLanes] = loaded[i];
          }
        }
      });
    }
  }
#pragma unroll 1
  for (u32 index = indices.begin; index < indices.begin + indices.count; ++index) {
    const MovedArray& array = job.arrays[index];
    if (array.item_bytes != array.unit_bytes)
      write_in_order<WholeBlock>(array, staged(array), order, array.buffers[buffer], to);
  }
}

}  // namespace thrustle
