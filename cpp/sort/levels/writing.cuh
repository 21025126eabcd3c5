// Writes the arrays that a block has staged, in a new order.
#pragma once

#include "sort/levels/tasks.cuh"
#include "sort/staging.cuh"

namespace thrustle {

// A warp moves this many rows of 32 items at a time. Any block's capacity is whole such groups.
constexpr u32 kMovedRows = 8, kMovedGroup = kMovedRows * kLanes;

// Calls `action(index, item)` for each plain array, with a value of its items' size. The indices
// are constants, so the arrays' members cost no instructions to read.
template <class Action>
THRUSTLE_INLINE void for_plain_arrays(const SampleSort& job, Action action) {
#pragma unroll
  for (u32 index = 0; index < kMostPlainArrays; ++index) {
    const u32 bytes = job.arrays[index].plain_bytes;
    if (bytes == 4) {
      action(index, u32{});
    } else if (bytes == 8) {
      action(index, u64{});
    } else if (bytes == 16) {
      action(index, uint4{});
    }
  }
}

// The part of `write_arrays` that writes `kRows` rows of the plain arrays, from `slot` on.
template <u32 kRows, class Staged>
THRUSTLE_INLINE void write_rows(const SampleSort& job, Range indices, Staged staged,
                                const u16* order, u32 buffer, Range to, u32 slot) {
  u32 items[kRows];
#pragma unroll
  for (u32 i = 0; i < kRows; ++i) items[i] = (order + slot)[i * kLanes];
  for_plain_arrays(job, [&](u32 index, auto item) {
    if (index - indices.begin >= indices.count) return;
    using Item = decltype(item);
    constexpr u32 kAtOnce = sizeof(Item) > 8 && kRows > 1 ? kRows / 2 : kRows;
    const MovedArray& array = job.arrays[index];
    Item* const output =
        global_at<Item>(array.buffers[buffer == kSpare ? kSpare : kResult]) + (to.begin + slot);
#pragma unroll
    for (u32 row = 0; row < kRows; row += kAtOnce) {
      Item loaded[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i)
        loaded[i] = reinterpret_cast<const Item*>(staged(array))[items[row + i]];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) output[(row + i) * kLanes] = loaded[i];
    }
  });
}

// For each array in `indices`, writes item `order[i]` of `staged(array)` to position
// `to.begin + i` of the given buffer.
template <class Staged>
THRUSTLE_INLINE void write_arrays(const SampleSort& job, Range indices, Staged staged,
                                  const u16* order, u32 buffer, Range to) {
  // The cache is slow to write part of a sector, so the rows start at multiples of 32 items.
  const u32 head = min(-to.begin % kLanes, to.count), rest = (to.count - head) % kMovedGroup;
  const u32 thread = unhoisted_thread(), body = to.count - head - rest;
#pragma unroll 1
  for (u32 first = uniform_warp() * kMovedGroup; first < body; first += kMovedRows * blockDim.x)
    write_rows<kMovedRows>(job, indices, staged, order, buffer, to, head + first + thread % kLanes);
  // The last warps, which have the fewest rows, take what is left at both ends.
#pragma unroll 1
  for (u32 left = blockDim.x - 1 - (thread ^ (kLanes - 1)); left < head + rest; left += blockDim.x)
    write_rows<1>(job, indices, staged, order, buffer, to, left < head ? left : left + body);
  if (!job.has_other_arrays) return;
#pragma unroll 1
  for (u32 index = indices.begin; index < indices.begin + indices.count; ++index) {
    const MovedArray& array = job.arrays[index];
    if (array.plain_bytes == 0)
      write_in_order<WholeBlock>(array, staged(array), order, array.buffers[buffer], to);
  }
}

}  // namespace thrustle
