// Turns a level's counts into the place of each child, and the task of each tile.
#pragma once

#include "radix/workspace.cuh"

namespace thrustle {

// One warp sums a digit's counts in the stretches.
template <class Word>
__device__ __forceinline__ void sum_carries_of(const Level<Word>& level, u32 digit) {
  const u32 each = level.tiles_per_stretch(), stretches = divide_up(level.tile_count, each);
  u32 carry = 0;
#pragma unroll 1
  for (u32 first = lane(); first - lane() < stretches; first += kRows * kLanes) {
    u32 totals[kRows];
#pragma unroll
    for (u32 row = 0; row < kRows; ++row) {
      totals[row] =
          level.count_in_stretch(min((first + row * kLanes + 1) * each, level.tile_count), digit);
    }
#pragma unroll
    for (u32 row = 0; row < kRows; ++row) {
      const u32 stretch = first + row * kLanes, sum = warp_inclusive_sum(totals[row]);
      if (stretch < stretches) level.carry(stretch, digit) = carry + sum - totals[row];
      carry += __shfl_sync(kAllLanes, sum, kLanes - 1);
    }
  }
}

template <class Word>
__device__ __forceinline__ void sum_carries(const Level<Word>& level) {
#pragma unroll 1
  for (u32 digit = warp() * blocks() + blockIdx.x; digit < kDigits; digit += kWarps * blocks())
    sum_carries_of(level, digit);
}

template <class Word>
__device__ __forceinline__ void describe_tiles(const Level<Word>& level) {
  // The last warps, since the first sum the carries.
  const u32 first =
      (kThreads - 1 - thread()) / kLanes * blocks() * kLanes + blockIdx.x * kLanes + lane();
#pragma unroll 1
  for (u32 index = first; index < level.tile_count; index += blocks() * kThreads) {
    const Bucket<Word> bucket = level.bucket(level.owners()[index]);
    const u32 skipped = (index - bucket.first_tile) * level.job.capacity;
    TileTask<Word> task{{bucket.begin + skipped, min(bucket.size - skipped, level.job.capacity)},
                        bucket.rule,
                        index,
                        bucket.begin};
    if (bucket.is_sorted()) {
      task.rule.fanout = kNoFanout;
      // It needs only to be in the first half.
      if (level.half == 0) task.count = 0;
    }
    level.tiles()[index] = task;
  }
}

// Needs the carries. Ends with a barrier.
template <class Word>
__device__ __forceinline__ void locate_children(const Level<Word>& level, u32 index) {
  const Bucket<Word> bucket = level.bucket(index);
  if (bucket.is_sorted()) return trace(level.job, Step::SortedBucket);
  const u32 digit = thread(), tiles = divide_up(bucket.size, level.job.capacity);
  const bool has_child = digit < bucket.rule.fanout;
  u32 before = 0, size = 0;
  if (has_child) {
    before = level.count_before(bucket.first_tile, digit);
    size = level.count_before(bucket.first_tile + tiles, digit) - before;
  }
  const u32 begin = bucket.begin + block_exclusive_sum(size);
  if (has_child) level.origins(bucket.begin)[digit] = begin - before;
  level.add_child(begin, size);
  __syncthreads();
}

}  // namespace thrustle
