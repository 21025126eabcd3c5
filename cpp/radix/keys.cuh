// Reads the keys of items in global or shared memory, a word at a time.
#pragma once

#include <algorithm>

#include "common/key_part.cuh"
#include "radix/block_collectives.cuh"

namespace thrustle {

template <class Word>
struct Keys {
  const PartitionJob& job;
  const u8* items;

  __device__ __forceinline__ const u8* item(u32 position) const {
    return items + position * job.arrays[0].item_bytes;
  }

  template <u32 kCount>
  __device__ __forceinline__ void load(u32 word, const u32 (&positions)[kCount],
                                       Word (&words)[kCount]) const {
    const PartRange range = job.words[word];
    if (range.is_plain) {
      const KeyPart& part = job.parts[range.first];
      load_aligned<Word>(part, [&](u32 i) { return item(positions[i]); }, words);
      return order_part(part, words);
    }
    // A few at a time, to spare registers.
    constexpr u32 kAtOnce = std::min<u32>(kCount, 16 / sizeof(Word));
#pragma unroll
    for (Word& each : words) each = 0;
#pragma unroll 1
    for (u32 part = range.first; part < range.first + range.count; ++part) {
#pragma unroll
      for (u32 first = 0; first < kCount; first += kAtOnce) {
        add_part<kAtOnce>(
            job.parts[part], [&](u32 i) { return item(positions[first + i]); }, words + first);
      }
    }
  }

  __device__ __forceinline__ Word load(u32 word, u32 position) const {
    Word words[1];
    load(word, {position}, words);
    return words[0];
  }

  // A bit for each pair of positions whose second key is less than its first, from `word` on.
  // Only the pairs in `wanted` count.
  template <u32 kCount>
  __device__ __forceinline__ u32 descents(u32 word, const u32 (&pairs)[kCount], u32 wanted) const {
    u32 found = 0;
#pragma unroll 1
    for (; wanted && word < job.word_count; ++word) {
      Word words[kCount];
      load(word, pairs, words);
#pragma unroll
      for (u32 pair = 0; pair < kCount / 2; ++pair) {
        if (words[2 * pair] > words[2 * pair + 1]) found |= wanted & 1 << pair;
        if (words[2 * pair] != words[2 * pair + 1]) wanted &= ~(1 << pair);
      }
    }
    return found;
  }

  // Whether the key at `first` is less than the one at `second`, from `word` on.
  __device__ __forceinline__ bool less(u32 word, u32 first, u32 second) const {
    return descents(word, {second, first}, 1);
  }
};

// What the sorts of a staged tile need to know.
template <class Word>
struct TileKeys {
  Keys<Word> keys;
  u32 count;
  // The first word that varies, and its extent.
  u32 word;
  Extent<Word> extent;

  // Whether their words alone can be sorted, as in bare_keys.cuh.
  __device__ __forceinline__ bool are_bare() const {
    return sizeof(Word) == sizeof(u32) && keys.job.has_bare_keys;
  }
};

// `first`, `first + step` and so on. Those past `last` repeat it, so that all can be read.
template <u32 kCount>
__device__ __forceinline__ void stride_up_to(u32 first, u32 step, u32 last,
                                             u32 (&positions)[kCount]) {
#pragma unroll
  for (u32 i = 0; i < kCount; ++i) positions[i] = min(first + i * step, last);
}

}  // namespace thrustle
