// The kernel for segments that fit a block but not a warp. A block sorts one at a time, with the
// tile sort, and moves its items.
#pragma once

#include "sort/key_sort.cuh"
#include "sort/permute.cuh"
#include "sort/segment_choice.cuh"

namespace thrustle {

template <class Word, int kItems>
struct MediumSegments {
  const OnChipSort& job;

  THRUSTLE_INLINE void operator()() const {
    const SegmentTable& table = job.segments;
#pragma unroll 1
    for (Position segment = blockIdx.x; segment < table.count; segment += gridDim.x) {
      if (!SegmentChoice{table, job.shortest, job.longest}.skip_to_chosen(segment)) continue;
      const u32 begin = segment_begin(table, segment), count = segment_end(table, segment) - begin;
      const KeySort<Word, kItems, OnChipSort> keys{job, block_memory(), job.capacity};
      const Permute<WholeBlock> permute{job, {begin, count}, {begin, count}};
      permute.prefetch(keys.order());
      keys.sort(InColumns{}, begin, count, begin);
      permute.write(keys.order());
      __syncthreads();
    }
  }
};

}  // namespace thrustle
