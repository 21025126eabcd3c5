// Draws a random sample of each segment.
#pragma once

#include "radix/two_pass/level.cuh"

namespace thrustle {

// Keys, and where each is in its segment.
template <class Word>
struct SampleArrays {
  Word* words;
  u32* positions;
  // Between segments.
  u32 stride;

  __device__ __forceinline__ void set(u32 segment, u32 index, Word word, u32 position) const {
    words[segment * stride + index] = word;
    positions[segment * stride + index] = position;
  }
};

// One position at random in each equal stretch, so that no order of keys can hide from the sample.
// They ascend, so a stable sort leaves equal keys in the order of their positions.
__device__ __forceinline__ u32 sampled_position(const Geometry& geometry, u32 sample, u32 seed) {
  u32 hash = (sample + seed) * 0x9e3779b1;
  hash = (hash ^ hash >> 15) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  return (geometry.stretch * sample + (geometry.stretch >> 16) * (hash >> 16)) >> 32;
}

template <class Word>
struct SampleDraw {
  u32 seed, levels;
  Room rooms[2];
  // For each level, that of the longest segment.
  Geometry longest[2];
  LevelNotes* notes;
  // The sample that is ranked, and the one that level 1 sorts, if there is such a level.
  SampleArrays<Word> short_sample, long_sample;
};

// Stably.
template <class Word>
__device__ __forceinline__ u32 rank_in_warp(Word word) {
  u32 rank = 0;
#pragma unroll
  for (u32 other = 0; other < kLanes; ++other) {
    const Word theirs = __shfl_sync(kAllLanes, word, other);
    rank += other < threadIdx.x % kLanes ? theirs <= word : theirs < word;
  }
  return rank;
}

// Each warp's part of the short sample is sorted, and the last is padded with greatest words.
// With two levels, the short sample is a sample of the long one, and is drawn at the same time.
template <class Word>
__global__ void __launch_bounds__(kThreads)
    draw_samples_kernel(const __grid_constant__ SampleDraw<Word> draw,
                        const __grid_constant__ PartitionJob job) {
  wait_for_earlier_kernels();
  const u32 segment = blockIdx.y, begin = segment_begin(job.segments, segment);
  const u32 len = segment_end(job.segments, segment) - begin;
  Geometry items = draw.longest[0], samples = draw.longest[1];
  if (len != items.len) {
    items = draw.rooms[0].geometry(len);
    samples = draw.rooms[1].geometry(draw.levels == 2 ? items.samples() : 0);
  }
  const u32 index = blockIdx.x * kThreads + threadIdx.x;
  if (index == 0 && segment + 1 == gridDim.y)
    draw.notes[0] = {items, 0}, draw.notes[1] = {samples, 0};

  // Each warp works on one of the two samples.
  const u32 short_count = draw.levels == 2 ? samples.samples() : items.samples();
  const u32 short_end = divide_up(short_count, kLanes) * kLanes;
  const bool is_short = index < short_end;
  if (index >= short_end + samples.len) return;
  u32 sample = is_short ? min(index, short_count - 1) : index - short_end;
  if (is_short && draw.levels == 2) sample = sampled_position(samples, sample, ~draw.seed);
  // A test draws one item again and again.
  const u32 position =
      is_traced(job, Step::BlindSample) ? 0 : sampled_position(items, sample, draw.seed);
  const Word word = Tile{job, kInput, begin + position}.global_keys<Word>().load(0, 0);
  if (!is_short) return draw.long_sample.set(segment, sample, word, position);

  const Word padded = index < short_count ? word : ~Word{0};
  draw.short_sample.set(segment, index / kLanes * kLanes + rank_in_warp(padded), padded,
                        draw.levels == 2 ? sample : position);
}

}  // namespace thrustle
