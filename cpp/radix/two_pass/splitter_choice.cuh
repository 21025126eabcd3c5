// Takes the splitters from a sample, at equal distances in its order.
#pragma once

#include "radix/two_pass/sampling.cuh"

namespace thrustle {

template <class Word>
__device__ __forceinline__ void set_splitter(const LevelSegment<Word>& segment, u32 bucket,
                                             Word word, u32 position, bool is_tied) {
  segment.splitters.words[bucket] = word;
  segment.splitters.positions[bucket] = is_tied ? position : Splitters<Word>::kUntied;
}

// How many words of a sorted row go before `word`: the lesser ones, and in an earlier row the equal
// ones. The lanes' probes never share a bank.
template <bool kIsEarlier, class Word>
__device__ __forceinline__ u32 count_before(const Word* row, Word word) {
  const auto precedes = [&](Word other) { return kIsEarlier ? other <= word : other < word; };
  const Word* next = row;
#pragma unroll
  for (u32 step = kLanes / 2; step > 0; step /= 2) {
    if (precedes(next[step - 1])) next += step;
  }
  return next - row + precedes(*next);
}

// A short sample is never sorted as a whole. A block takes one of its rows, and finds each word's
// rank by a search in every other. That keeps the whole device busy, for the same time on any keys.
template <class Word>
__global__ void __launch_bounds__(kThreads)
    rank_sample_kernel(const __grid_constant__ SplitLevel level, const SampleArrays<Word> sample) {
  wait_for_earlier_kernels();
  const auto segment = level.segment<Word>(blockIdx.y);
  const u32 count = segment.samples(), first = blockIdx.x * kLanes, lane = threadIdx.x % kLanes;
  if (first >= count) return;
  u32* const ranks = reinterpret_cast<u32*>(shared_memory);
  u32& tied_lanes = ranks[kLanes];
  Word* const words = reinterpret_cast<Word*>(shared_memory + kRankingHeaderBytes);
  const u32 own = first + lane;
  const u32 position = sample.positions[blockIdx.y * sample.stride + own];
  constexpr u32 kChunkWords = kChunkBytes / sizeof(Word);
  for (u32 index = threadIdx.x * kChunkWords; index < divide_up(count, kLanes) * kLanes;
       index += kThreads * kChunkWords)
    __pipeline_memcpy_async(words + index, sample.words + blockIdx.y * sample.stride + index,
                            kChunkBytes);
  __pipeline_commit();
  if (threadIdx.x <= kLanes) ranks[threadIdx.x] = 0;
  __pipeline_wait_prior(0);
  __syncthreads();

  const Word word = words[own];
  const u32 warp_first = threadIdx.x - lane;
  u32 rank = warp_first == 0 ? lane : 0;
#pragma unroll 4
  for (u32 row = warp_first; row < first; row += kThreads)
    rank += count_before<true>(words + row, word);
#pragma unroll 4
  for (u32 row = first + kThreads - warp_first; row < count; row += kThreads)
    rank += count_before<false>(words + row, word);
  atomicAdd(&ranks[lane], rank);
  __syncthreads();

  const u32 through = ranks[lane] + 1;
  const bool splits =
      first + lane < count && through < count && through % segment.samples_each == 0;
  for (u32 left = __ballot_sync(kAllLanes, splits); left; left &= left - 1) {
    const u32 index = first + __ffs(left) - 1;
    const Word splitter = words[index];
    bool is_tied = false;
#pragma unroll 4
    for (u32 other = threadIdx.x; other < count; other += kThreads)
      is_tied |= (words[other] == splitter) & (other != index);
    if (__any_sync(kAllLanes, is_tied) && lane == 0) atomicOr(&tied_lanes, left & -left);
  }
  __syncthreads();
  if (splits && threadIdx.x < kLanes)
    set_splitter(segment, through / segment.samples_each - 1, word, position,
                 tied_lanes >> lane & 1);
}

// From a long sample, once level 1 has sorted it.
template <class Word>
__global__ void __launch_bounds__(kThreads)
    pick_splitters_kernel(const __grid_constant__ SplitLevel level,
                          const SampleArrays<Word> sample) {
  wait_for_earlier_kernels();
  const auto segment = level.segment<Word>(blockIdx.y);
  const u32 bucket = blockIdx.x * kThreads + threadIdx.x;
  if (bucket + 1 >= segment.buckets) return;
  const u32 index = blockIdx.y * sample.stride + (bucket + 1) * segment.samples_each - 1;
  const Word word = sample.words[index];
  set_splitter(segment, bucket, word, sample.positions[index],
               (sample.words[index - 1] == word) | (sample.words[index + 1] == word));
}

}  // namespace thrustle
