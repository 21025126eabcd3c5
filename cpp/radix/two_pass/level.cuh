// What the kernels of a two-pass sort share. Level 0 sorts the items. If their sample does not fit
// a block, level 1 sorts it in the same way.
#pragma once

#include "common/overlap.cuh"
#include "common/segments.cuh"
#include "radix/tile_io.cuh"
#include "radix/two_pass/geometry.h"

namespace thrustle {

// A bucket ends with its splitter, in the order of key and then position. So a repeated key is cut
// like any other range. The last bucket has none.
template <class Word>
struct Splitters {
  // The position of a splitter whose key the sample has only once: equal keys all go before it.
  static constexpr u32 kUntied = ~0u;
  Word* words;
  u32* positions;
};

// One segment's part of a level.
template <class Word>
struct LevelSegment : Geometry {
  u32 begin;
  Splitters<Word> splitters;
  u16* cuts;

  // Where a bucket's run begins in a tile. The last one's ends where the next would begin.
  __device__ __forceinline__ u16& cut(u32 tile, u32 bucket) const {
    return cuts[(bucket / kCutsTogether * tiles + tile) * kCutsTogether + bucket % kCutsTogether];
  }
};

struct SplitLevel {
  Geometry longest;
  // Null unless the last segment may be shorter.
  LevelNotes* notes;
  // Between segments, in each array.
  u32 splitter_stride, cut_stride;
  std::size_t splitter_words, splitter_positions, cuts;

  template <class Word>
  __device__ __forceinline__ LevelSegment<Word> segment(u32 index) const {
    Geometry geometry = longest;
    if (notes && index + 1 == gridDim.y) geometry = notes->last;
    return {geometry,
            index * longest.len,
            {in_global<Word>(splitter_words) + index * splitter_stride,
             in_global<u32>(splitter_positions) + index * splitter_stride},
            in_global<u16>(cuts) + u64{index} * cut_stride};
  }
};

// Of `MovedArray::halves`, the one that the first pass reads.
constexpr u32 kInput = 2;

// From sm_90 on, each kernel but the first starts while the one before it still runs.
__device__ __forceinline__ void wait_for_earlier_kernels() {
  let_next_kernel_start();
  wait_for_previous_kernel();
}

}  // namespace thrustle
