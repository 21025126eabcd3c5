// Writes the total of each segment. Blocks share out the items and not the segments, so any mix of
// lengths keeps them all busy. Further blocks see to the empty segments.
#pragma once

#include "runs.cuh"
#include "terms.cuh"

namespace thrustle {

template <class Values, class Operator, class Sink, class States, int kRows>
struct ReduceSegments {
  static constexpr unsigned kTile = kThreads * kRows;
  static constexpr int kResidentBlocks =
      kRows > 1 ? resident_with_look_back(sizeof(typename Values::Value)) : 0;
  Values values;
  SegmentTable segments;
  Operator combine;
  Constant<typename Values::Value> initial;
  Sink sink;
  States look_back;

  THRUSTLE_INLINE void operator()() const {
    const Position len = values.len(), begin = Position{blockIdx.x} * kTile;
    if (blockIdx.x >= look_back.tiles) return fill_empty(len);
    if (begin >= len) return;
    __shared__ unsigned heads[kTile / kLanes];
    __shared__ Position bounds[2];
    const Position end = min(begin + kTile, len);
    if (threadIdx.x < kTile / kLanes) heads[threadIdx.x] = 0;
    if (warp() < 2) {
      const Position segment = first_ending_after<true>(segments, warp() == 0 ? begin : end - 1);
      if (lane() == 0) bounds[warp()] = min(segment + warp(), segments.count);
    }
    auto staging = stage(values, WarpItems<kRows>(len));
    __syncthreads();

    const Position first = bounds[0], last = bounds[1];
    // Where one segment begins as the other ends, one mark serves both.
    const bool has_gaps =
        segments.begins &&
        segments.ends != static_cast<const u8*>(segments.begins) + segments.offset_bytes;
    const auto mark = [&](Position position) {
      const Position slot = position - begin;
      if (slot < kTile) atomicOr(&heads[slot / kLanes], 1u << slot % kLanes);
    };
    const Position last_end = first < last ? segment_end(segments, last - 1) : 0;
    for_each_segment(begin, end, first, last, [&](Position, Position from, Position to) {
      mark(from);
      if (has_gaps || to == last_end) mark(min(to, len));
    });
    // Earlier tiles matter only to a segment that began in one of them, and ends here.
    const bool ends_here = first < last && min(segment_end(segments, first), len) <= end;
    const unsigned earliest =
        (ends_here ? min(segment_begin(segments, first), begin) : begin) / kTile;
    __syncthreads();

    const unsigned own = heads_of_thread<kRows>(heads[threadIdx.x * kRows / kLanes]);
    total_runs<bool>(staging, own, 0, combine, look_back, earliest);
    __syncthreads();
    for_each_segment(begin, end, first, last, [&](Position segment, Position, Position to) {
      if (min(to, len) > end) return;
      const auto total = staging.get(staging.at(min(to, len) - 1 - begin));
      sink.store(segment, combine.canonical(combine(initial.value, total)));
    });
  }

 private:
  // Visits those of the segments `first..last` that have items in `begin..end`, once each. Among
  // very many empty ones, it is the thread with a segment's last item here that looks for it.
  template <class Visit>
  THRUSTLE_INLINE void for_each_segment(Position begin, Position end, Position first, Position last,
                                        Visit visit) const {
    const bool searches = kRows == 1 || last - first > 4 * kTile;
    const unsigned count = searches ? end - begin : last - first;
#pragma unroll 1
    for (unsigned index = threadIdx.x; index < count; index += kThreads) {
      const Position segment =
          !searches ? first + index : partition_point(first, last, [&](Position at) {
            return segment_end(segments, at) <= begin + index;
          });
      if (segment == last) break;
      const Position from = segment_begin(segments, segment), to = segment_end(segments, segment);
      const Position stop = min(to, end);
      if (from < stop && (!searches || stop == begin + index + 1)) visit(segment, from, to);
    }
  }

  THRUSTLE_INLINE void fill_empty(Position len) const {
    const Position first = (blockIdx.x - look_back.tiles) * kTile + threadIdx.x;
    unsigned empty = 0;
#pragma unroll 2
    for (int row = 0; row < kRows; ++row) {
      const Position segment = min(first + row * kThreads, segments.count - 1);
      const Position to = min(segment_end(segments, segment), len);
      empty |= unsigned{segment_begin(segments, segment) >= to} << row;
    }
    for (; empty; empty &= empty - 1) {
      const Position segment = first + (__ffs(empty) - 1) * kThreads;
      if (segment < segments.count) sink.store(segment, combine.canonical(initial.value));
    }
  }
};

}  // namespace thrustle
