// Reads the keys of each segment whose sample was in order, and clears its sorted flag at any
// descent. Later kernels skip the segments whose flags are still set.
#pragma once

#include "common/overlap.cuh"
#include "sort/levels/shape.cuh"

namespace thrustle {

template <class Word>
struct OrderCheck {
  const SampleSort& job;

  THRUSTLE_INLINE void operator()() const {
    wait_then_let_next_start();
    if (!counters(job).has_sorted_sample) return;
    const RangePlan lone = RangePlan::of_segment(job, 0);
    const u32 warps = gridDim.x * (blockDim.x / kLanes), tiles = counters(job).tiles[0].listed;
#pragma unroll 1
    for (u32 index = thread_number() / kLanes; index < tiles; index += warps) {
      const TileTask tile = RangePlan::is_lone(job)
                                ? lone.tile(job, index)
                                : global_at<const TileTask>(job.scratch.tiles)[index];
      if (!looks_sorted(job, tile.sorted_flag)) continue;
      // The check starts at the previous tile's last key.
      if (descends(tile.begin - (tile.earlier > 0), tile.begin + tile.count - 1))
        sorted_flag(job, tile.sorted_flag) = false;
    }
  }

  // Whether any of this lane's share of the keys from `first` to `last` exceeds the next key.
  THRUSTLE_INLINE bool descends(u32 first, u32 last) const {
    constexpr u32 kAtOnce = 4;
    const InArray keys{global_at<const u8>(job.arrays[0].buffers[kInput])};
    bool found = false;
#pragma unroll 1
    for (u32 offset = lane(); offset < last - first && !found; offset += kAtOnce * kLanes) {
      u32 own[kAtOnce], next[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        own[i] = first + min(offset + i * kLanes, last - first - 1);
        next[i] = own[i] + 1;
      }
      bool is_greater[kAtOnce] = {};
#pragma unroll 1
      for (u32 word = word_count<Word>(job.key); word-- > 0;) {
        Word words[kAtOnce], next_words[kAtOnce];
        load_words(job.key, word, own, words, keys);
        load_words(job.key, word, next, next_words, keys);
#pragma unroll
        for (u32 i = 0; i < kAtOnce; ++i) {
          if (words[i] != next_words[i]) is_greater[i] = words[i] > next_words[i];
        }
      }
#pragma unroll
      for (const bool each : is_greater) found |= each;
    }
    return found;
  }
};

}  // namespace thrustle
