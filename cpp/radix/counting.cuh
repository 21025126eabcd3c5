// Counts the digits in each tile of a level, and finds the buckets that are sorted already.
#pragma once

#include "radix/digits.cuh"

namespace thrustle {

// Whether the thread's share of the keys up to `last` are each at most the next.
template <class Word>
__device__ __forceinline__ bool keys_ascend(const Keys<Word>& keys, u32 count, u32 last) {
  constexpr u32 kPairs = kKeysAtOnce<Word> / 2;
  bool ascends = true;
#pragma unroll 1
  for (u32 first = thread(); first < count; first += kPairs * kThreads) {
    u32 positions[2 * kPairs];
#pragma unroll
    for (u32 i = 0; i < 2 * kPairs; ++i) positions[i] = min(first + i / 2 * kThreads + i % 2, last);
    ascends &= !keys.descents(0, positions, (1 << kPairs) - 1);
  }
  return ascends;
}

// Adds to the counters. The keys go on to `last`.
template <class Word>
__device__ __forceinline__ void count_tile(const Keys<Word>& keys, u32 count, u32 last,
                                           const DigitRule<Word>& rule) {
#pragma unroll 1
  for (u32 first = thread(); first < count; first += kKeysAtOnce<Word> * kThreads) {
    // One round ahead. Further is slower, as the keys are evicted before their turn.
    constexpr u32 kRound = kKeysAtOnce<Word> * kThreads;
    if (const u32 ahead = min(first + kRound, count); thread() == 0 && ahead < last) {
      prefetch(keys.item(ahead), min(last - ahead, kRound) * keys.job.arrays[0].item_bytes);
    }
    u32 positions[kKeysAtOnce<Word>], found[kKeysAtOnce<Word>];
    stride_up_to(first, kThreads, count - 1, positions);
    find_digits(rule, keys, positions, found);
    // Rows past the end are counted under a digit that is never read.
#pragma unroll
    for (u32 i = 0; i < kKeysAtOnce<Word>; ++i)
      atomicAdd(&shared().counters[first + i * kThreads < count ? found[i] : kDigits], 1);
  }
}

// Counts the bucket's tiles from number `index` of the level, and returns where it stopped.
template <class Word>
__device__ __forceinline__ u32 count_in_bucket(const Level<Word>& outer, u32 index, u32 end) {
  Bucket<Word>& bucket = outer.bucket(outer.owners()[index]);
  // In shared memory, to spare registers.
  auto& rule = *reinterpret_cast<DigitRule<Word>*>(shared().task);
  if (thread() == 0) rule = bucket.rule;
  load_lookup(outer, bucket.rule, bucket.begin);
  const u32 bucket_end = bucket.begin + bucket.size;
  u32 left = bucket.size - (index - bucket.first_tile) * outer.job.capacity;
  bool checks_order = bucket.looks_sorted;
  __syncthreads();
#pragma unroll 1
  while (left > 0 && index < end) {
    const Level<Word> level = outer.again();
    const Tile tile = level.tile({bucket_end - left, min(left, level.job.capacity)});
    const u32 last = left - 1;
    left -= tile.count;
    ++index;
    const Keys<Word> keys = tile.global_keys<Word>();
    count_tile(keys, tile.count, last, rule);
    if (__syncthreads_or(checks_order && !keys_ascend(keys, tile.count, last))) {
      checks_order = false;
      if (thread() == 0) bucket.is_disproved = true;
    }
    if (thread() < kDigits) level.count_in_stretch(index, thread()) = shared().counters[thread()];
    __syncthreads();
  }
  return index;
}

template <class Word>
__device__ __forceinline__ void count_digits(const Level<Word>& level) {
  if (blockIdx.x == 0 && thread() < kDigits) level.count_in_stretch(0, thread()) = 0;
  const u32 each = level.tiles_per_stretch();
#pragma unroll 1
  for (u32 first = blockIdx.x * each; first < level.tile_count; first += blocks() * each) {
    if (thread() < kDigits) shared().counters[thread()] = 0;
    const u32 end = min(first + each, level.tile_count);
#pragma unroll 1
    for (u32 index = first; index < end;) index = count_in_bucket(level.again(), index, end);
  }
}

}  // namespace thrustle
