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
      const auto keys = KeySort<Word, kItems, OnChipSort>::in(job, block_memory(), job.capacity);
      const Range range = range_of(segment);
      Permute<WholeBlock>{job, range, range}.prefetch(keys.order());
      if (threadIdx.x == 0) block_header().segment = segment;
      keys.sort(InColumns{}, range.begin, range.count, range.begin);
      const Range sorted = range_of(segment = block_header().segment);
      Permute<WholeBlock>{job, sorted, sorted}.write(keys.order());
      __syncthreads();
    }
  }

  THRUSTLE_INLINE Range range_of(Position segment) const {
    const u32 begin = segment_begin(job.segments, segment);
    return {begin, u32(segment_end(job.segments, segment)) - begin};
  }
};

}  // namespace thrustle
