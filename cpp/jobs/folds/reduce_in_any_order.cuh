// Reductions of segments for operators that are exactly associative and commutative, and have an
// identity: integer sums, minima and maxima. Threads stride over a segment, so no item passes
// through shared memory. Blocks are independent, and may run in any order.
#pragma once

#include "common/tree.cuh"
#include "terms/terms.cuh"

namespace thrustle {

// Each segment is cut into `parts`, and a block reduces each part. If there are several, another
// launch then reduces their totals.
template <class Values, class Operator, class Sink>
struct ReduceLongSegments {
  using Value = typename Values::Value;
  static constexpr int kRows = 64 / sizeof(Value), kResidentBlocks = 8;
  static constexpr unsigned kRound = kRows * kThreads;
  Values values;
  SegmentTable segments;
  Operator combine;
  Constant<Value> initial;
  Sink sink;
  Position parts;

  THRUSTLE_INLINE void operator()() const {
    const unsigned segment = blockIdx.x / unsigned(parts), part = blockIdx.x % unsigned(parts);
    Position begin = segment_begin(segments, segment), end = segment_end(segments, segment);
    if (parts > 1) {
      const Position part_len = ((end - begin) / parts / kThreads + 1) * kThreads;
      begin = min(begin + part * part_len, end);
      end = min(begin + part_len, end);
    }
    Value total = combine.identity();
    for (; begin + kRound <= end; begin += kRound) add_round(begin, kRound, total);
    if (begin < end) add_round(begin, end - begin, total);

    total = block_total(warp_total<kLanes>(total, kLanes, combine), kWarps, combine);
    if (threadIdx.x == 0) sink.store(blockIdx.x, parts > 1 ? total : combine(initial.value, total));
  }

 private:
  THRUSTLE_INLINE void add_round(Position begin, unsigned count, Value& total) const {
    Value loaded[kRows];
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const bool exists = count == kRound || threadIdx.x + row * kThreads < count;
      loaded[row] =
          exists ? load(values, begin + threadIdx.x + row * kThreads) : combine.identity();
    }
#pragma unroll
    for (const Value& value : loaded) total = combine(total, value);
  }
};

// Reduces short segments of one `length`. A group of `1 << group_bits` lanes takes `kSegments` of
// them at once, so that enough loads are under way.
template <class Values, class Operator, class Sink, int kSegments, int kLoads>
struct ReduceShortSegments {
  using Value = typename Values::Value;
  Values values;
  Operator combine;
  Constant<Value> initial;
  Sink sink;
  Position length, group_bits;

  THRUSTLE_INLINE void operator()() const {
    const unsigned lanes = 1u << group_bits, groups = kThreads >> group_bits;
    const Position first = Position{blockIdx.x} * kSegments * groups + (threadIdx.x >> group_bits);
    Value totals[kSegments];
    unsigned counts[kSegments];
#pragma unroll
    for (int own = 0; own < kSegments; ++own) {
      totals[own] = combine.identity();
      counts[own] = min(values.len() - min((first + own * groups) * length, values.len()), length);
    }
#pragma unroll 1
    for (unsigned done = threadIdx.x & (lanes - 1); done < length; done += kLoads * lanes) {
      Value loaded[kSegments][kLoads];
#pragma unroll
      for (int own = 0; own < kSegments; ++own) {
        const Position begin = (first + own * groups) * length;
#pragma unroll
        for (int step = 0; step < kLoads; ++step) {
          const unsigned at = done + step * lanes;
          loaded[own][step] = at < counts[own] ? load(values, begin + at) : combine.identity();
        }
      }
#pragma unroll
      for (int own = 0; own < kSegments; ++own) {
#pragma unroll
        for (const Value& value : loaded[own]) totals[own] = combine(totals[own], value);
      }
    }
#pragma unroll 1
    for (unsigned distance = lanes / 2; distance > 0; distance /= 2) {
#pragma unroll
      for (Value& total : totals) total = combine(total, shuffle(total, lane() ^ distance));
    }
#pragma unroll
    for (int own = 0; own < kSegments; ++own) {
      const bool stores = counts[own] > 0 && (threadIdx.x & (lanes - 1)) == 0;
      if (stores) sink.store(first + own * groups, combine(initial.value, totals[own]));
    }
  }
};

}  // namespace thrustle
