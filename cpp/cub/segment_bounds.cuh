// A `SegmentTable` as the iterators that CUB takes.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdint>

#include "common/segments.cuh"

namespace thrustle {

// One iterator type for every form of segments, since each type is compiled apart.
struct SegmentBound {
  SegmentTable table;
  bool is_end;

  __host__ __device__ int operator()(std::int64_t segment) const {
    return static_cast<int>(is_end ? segment_end(table, segment) : segment_begin(table, segment));
  }
};

inline auto segment_bounds(const SegmentTable& table, bool is_end) {
  return thrust::make_transform_iterator(thrust::counting_iterator<std::int64_t>(0),
                                         SegmentBound{table, is_end});
}

}  // namespace thrustle
