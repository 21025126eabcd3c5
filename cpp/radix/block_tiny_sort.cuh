// Sorts a tile of tiny segments: each item counts those of its segment that go before it.
#pragma once

#include "radix/keys.cuh"
#include "radix/segment_heads.cuh"
#include "radix/tags.cuh"

namespace thrustle {

// The work for each item grows with the length, and past this exceeds that of an interpolation
// sort.
constexpr u32 kLongestTinySegment = 6;

// The keys must be one word. Ends with a barrier.
template <class Word>
__device__ __forceinline__ void sort_tiny_segments(const Keys<Word>& keys, u32 count, u32 longest) {
  constexpr u32 kAtOnce = kKeysAtOnce<Word> / 2;
  const u32 first = thread(), rows = divide_up(count, kThreads);
  u32 slots[kRows] = {};
  for_each_row_group<kAtOnce>(rows, [&](u32 row) {
    u32 positions[kAtOnce], others[kAtOnce], ends[kAtOnce];
    Word words[kAtOnce];
    stride_up_to(first + row * kThreads, kThreads, count - 1, positions);
    keys.load(0, positions, words);
#pragma unroll
    for (u32 i = 0; i < kAtOnce; ++i) {
      const u16* const start = segment_starts() + segment_of(positions[i]);
      slots[row + i] = others[i] = start[0];
      ends[i] = start[1];
    }
#pragma unroll 1
    for (u32 step = 1; step < longest; ++step) {
      // Past its segment's end an item meets itself, which counts for nothing.
      u32 rivals[kAtOnce];
      Word rival_words[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        const u32 rival = others[i] + (others[i] >= positions[i]);
        rivals[i] = rival < ends[i] ? rival : positions[i];
        ++others[i];
      }
      keys.load(0, rivals, rival_words);
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        slots[row + i] +=
            rivals[i] < positions[i] ? rival_words[i] <= words[i] : rival_words[i] < words[i];
      }
    }
  });
  __syncthreads();
#pragma unroll
  for (u32 row = 0; row < kRows; ++row)
    store_if(first + row * kThreads < count, tag_at(slots[row]), first + row * kThreads);
  __syncthreads();
}

}  // namespace thrustle
