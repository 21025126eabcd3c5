// Finds the bucket of each item in a tile. A table of equal ranges of keys says where to start a
// binary search among the splitters, which for even keys leaves one step.
#pragma once

#include "radix/interpolation.cuh"
#include "radix/two_pass/level.cuh"

namespace thrustle {

// `scan_counts` gives each thread whole groups of four counts.
constexpr u32 kScanUnit = 4 * kThreads;

// Replaces counts with the sums of those before them, and returns the largest of the thread's own.
// `len` is a multiple of `kScanUnit`. Only the bits in `mask` count. Needs a barrier on either
// side.
__device__ __forceinline__ u32 scan_counts(u32* counts, u32 len, u32 mask) {
  const u32 groups = len / kScanUnit;
  uint4* const own = reinterpret_cast<uint4*>(counts) + thread() * groups;
  u32 sum = 0, largest = 0;
#pragma unroll 2
  for (u32 group = 0; group < groups; ++group) {
    const uint4 four = own[group];
    sum += four.x + four.y + four.z + four.w;
    largest = max(max(largest, max(four.x, four.y)), max(four.z, four.w));
  }
  sum = block_exclusive_sum(sum & mask);
#pragma unroll 2
  for (u32 group = 0; group < groups; ++group) {
    const uint4 four = own[group];
    const u32 second = sum + four.x, third = second + four.y, fourth = third + four.z;
    own[group] = {sum & mask, second & mask, third & mask, fourth & mask};
    sum = fourth + four.w;
  }
  return largest;
}

template <class Word>
class SplitterSearch {
 public:
  // Builds its tables in `memory`, of `bytes`. Ends with a barrier.
  __device__ __forceinline__ SplitterSearch(const LevelSegment<Word>& segment, u32 tile_begin,
                                            u32 tile_count, u8* memory)
      : count_(segment.buckets - 1) {
    constexpr u32 cells = kCounters;
    thresholds_ = reinterpret_cast<Word*>(memory);
    const Word least = min(segment.splitters.words[0], Word(~Word{1}));
    greatest_ = max(segment.splitters.words[count_ - 1], Word(least + 1));
    // The first cell is kept for the splitters that are before every key.
    line_ = Interpolation<Word>::over({least, greatest_}, (cells - 1) << kPrecision);
    clear_counters();
    if (thread() == 0) tie_count() = 0, thresholds_[count_] = ~Word{0};
    load_thresholds(segment.splitters, tile_begin, tile_count);
    __syncthreads();
    widest_cell_ =
        block_reduce<cg::greater>(scan_counts(shared().counters, cells, ~0u)) / sizeof(Word);
    ties_ = min(tie_count(), kMostTies);
  }

  // `positions` are in the tile.
  template <u32 kCount>
  __device__ __forceinline__ void find(const Word (&words)[kCount], const u32 (&positions)[kCount],
                                       u32 (&buckets)[kCount]) const {
    // In bytes, until the search is done.
    const u32 last = count_ * sizeof(Word);
    const u8* const thresholds = reinterpret_cast<const u8*>(thresholds_);
#pragma unroll
    for (u32 i = 0; i < kCount; ++i) buckets[i] = shared().counters[cell(words[i])];
#pragma unroll 1
    for (u32 left = widest_cell_; left > 0;) {
      // Odd steps keep the probes of different keys in different banks.
      const u32 step = (left + 1) / 2 | (left > 8), bytes = step * sizeof(Word);
#pragma unroll
      for (u32 i = 0; i < kCount; ++i) {
        const u32 probe = min(buckets[i] + u32(bytes - sizeof(Word)), last);
        if (*reinterpret_cast<const Word*>(thresholds + probe) < words[i])
          buckets[i] = probe + sizeof(Word);
      }
      left = max(step - 1, left - step);
    }
#pragma unroll
    for (u32& bucket : buckets) bucket /= sizeof(Word);
#pragma unroll 1
    for (u32 index = 0; index < ties_; ++index) {
      const Tie tie = ties()[index];
      const Word word = thresholds_[tie.splitter];
#pragma unroll
      for (u32 i = 0; i < kCount; ++i) {
        if (words[i] == word && positions[i] > tie.position) ++buckets[i];
      }
    }
  }

 private:
  static constexpr u32 kPrecision = 16, kMostTies = 512;

  // A repeated key's splitter that is itself in the tile, so that equal keys fall on both sides.
  struct alignas(4) Tie {
    u16 splitter, position;
  };

  __device__ __forceinline__ static Tie* ties() { return reinterpret_cast<Tie*>(shared().heads); }
  __device__ __forceinline__ static u32& tie_count() { return shared().listed; }

  __device__ __forceinline__ u32 cell(Word word) const {
    return (line_.cell(min(max(word, line_.least), greatest_)) >> kPrecision) + 1;
  }

  // A key is after a splitter if it is above the threshold, which for a splitter from an earlier
  // tile is one less than its key.
  __device__ __forceinline__ void load_thresholds(const Splitters<Word>& splitters, u32 tile_begin,
                                                  u32 tile_count) {
    Word next_word = splitters.words[min(thread(), count_ - 1)];
    u32 next_position = splitters.positions[min(thread(), count_ - 1)];
    __syncthreads();
#pragma unroll 1
    for (u32 index = thread(); index < count_; index += kThreads) {
      const Word word = next_word;
      const u32 position = next_position;
      next_word = splitters.words[min(index + kThreads, count_ - 1)];
      next_position = splitters.positions[min(index + kThreads, count_ - 1)];
      const bool is_earlier = position < tile_begin;
      const Word threshold = word - (is_earlier && word > 0);
      thresholds_[index] = threshold;
      atomicAdd(&shared().counters[is_earlier && word == 0 ? 0 : cell(threshold)], sizeof(Word));
      if (position - tile_begin < tile_count) {
        // One that is left out only makes the buckets less even.
        const u32 slot = atomicAdd(&tie_count(), 1);
        if (slot < kMostTies) ties()[slot] = {u16(index), u16(position - tile_begin)};
      }
    }
  }

  u32 count_, widest_cell_, ties_;
  Word* thresholds_;
  Interpolation<Word> line_;
  Word greatest_;
};

}  // namespace thrustle
