// For each position, the segment that holds it and its place there: moderngpu's load-balancing
// search. The offsets are unchecked, so they only steer searches and never address memory.
#pragma once

#include "terms/rows.cuh"
#include "terms/terms.cuh"

namespace thrustle {

template <class Offsets, bool kIsSigned, class Sink, u64 kSegmentOffset, u64 kPlaceOffset,
          int kRows>
struct Expand {
  // At least two.
  Offsets offsets;
  Sink sink;

  THRUSTLE_INLINE void operator()() const {
    __shared__ Position bounds[2];
    const Position last = offsets.len() - 1, len = min(offset(last), sink.len());
    const Position begin = Position{blockIdx.x} * kThreads * kRows;
    if (begin >= len) return;
    if (warp() < 2) {
      const Position position = warp() == 0 ? begin : min(begin + kThreads * kRows, len) - 1;
      const Position after =
          warp_partition_point(1, last, [&](Position at) { return offset(at) <= position; });
      if (lane() == 0) bounds[warp()] = after - 1;
    }
    __syncthreads();

    // A few rows search in step, so that their loads overlap.
    using Index = typename Offsets::Value::Unit;
    constexpr int kBatch = clamped(kRows, 1, 4);
    const WarpItems<kRows> items(len);
    const Index first = bounds[0], count = max(bounds[1], bounds[0]) - first;
#pragma unroll 1
    for (int done = 0; done < kRows && done * kLanes < items.count; done += kBatch) {
      Index segments[kBatch];
      for (Index& segment : segments) segment = first;
      for (Index later = count; later > 0; later /= 2) {
        const Index step = later - later / 2;
#pragma unroll
        for (int row = 0; row < kBatch; ++row) {
          if (Index(offset(segments[row] + step)) <= Index(items.position(done + row)))
            segments[row] += step;
        }
      }
#pragma unroll
      for (int row = 0; row < kBatch; ++row) {
        const Position position = items.position(done + row), start = offset(segments[row]);
        if (items.has(done + row) && start <= position) {
          sink.store(position, pair(segments[row], position - start));
        }
      }
    }
  }

 private:
  THRUSTLE_INLINE Position offset(Position at) const {
    return zero_if_negative<kIsSigned>(load(offsets, at));
  }

  THRUSTLE_INLINE static auto pair(Position segment, Position place) {
    using Index = typename Offsets::Value::Unit;
    Record<Index, 2> pair{};
    scalar::store(pair, kSegmentOffset, Index(segment));
    scalar::store(pair, kPlaceOffset, Index(place));
    return pair;
  }
};

}  // namespace thrustle
