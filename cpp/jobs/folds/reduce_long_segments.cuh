// Writes the total of each segment, with a block for each. Its threads take the items in turn, so
// the operator must not care for their order. In return, nothing passes through shared memory or
// between blocks.
#pragma once

#include "common/tree.cuh"
#include "terms/terms.cuh"

namespace thrustle {

template <class Values, class Operator, class Sink>
struct ReduceLongSegments {
  using Value = typename Values::Value;
  static constexpr int kRows = 64 / sizeof(Value), kResidentBlocks = 8;
  Values values;
  SegmentTable segments;
  Operator combine;
  Constant<Value> initial;
  Sink sink;

  THRUSTLE_INLINE void operator()() const {
    const Position begin = segment_begin(segments, blockIdx.x),
                   end = segment_end(segments, blockIdx.x);
    Value total{};
    Position at = begin + threadIdx.x;
    if (at < end) total = load(values, at);
    // The first round is a row short, so that a segment of whole rounds has nothing left over.
    at += kThreads;
    add_rows<kRows - 1>(at, end, total);
    while (add_rows<kRows>(at, end, total)) {
    }
#pragma unroll 4
    for (; at < end; at += kThreads) total = combine(total, load(values, at));

    const auto join = [this](const Value& left, const Value& right) {
      return combine(left, right);
    };
    const int threads = min(end - begin, Position{kThreads}),
              lanes = max(threads - int(warp()) * kLanes, 0);
    total = block_total(warp_total<kLanes>(total, lanes, join), divide_up(threads, kLanes), join);
    if (threadIdx.x == 0)
      sink.store(blockIdx.x, threads > 0 ? combine(initial.value, total) : initial.value);
  }

 private:
  // Adds the thread's next `kCount` items, unless it has fewer.
  template <int kCount>
  THRUSTLE_INLINE bool add_rows(Position& at, Position end, Value& total) const {
    if (at + (kCount - 1) * kThreads >= end) return false;
    Value loaded[kCount];
#pragma unroll
    for (int row = 0; row < kCount; ++row) loaded[row] = load(values, at + row * kThreads);
#pragma unroll
    for (const Value& value : loaded) total = combine(total, value);
    at += kCount * kThreads;
    return true;
  }
};

}  // namespace thrustle
