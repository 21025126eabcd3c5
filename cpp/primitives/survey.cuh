// Counts the items that a test picks, or finds the first.
#pragma once

#include "terms.cuh"
#include "tests.cuh"

namespace thrustle {

template <class Source, class Test, int kRows>
struct Survey {
  Source source;
  Test test;
  u64 wants_first;
  // Starts as 0. It becomes the count, or the complement of the first position.
  Position* answer;

  THRUSTLE_INLINE void operator()() const {
    const Position len = source.len();
    if (Position{blockIdx.x} * kThreads * kRows >= len) return;
    const WarpItems<kRows> items(len);
    const auto is_beaten = [&](Position position) {
      return ~*static_cast<volatile Position*>(answer) < position;
    };
    if (wants_first && __any_sync(kAllLanes, is_beaten(items.begin))) return;

    auto picks = test.start(source, items.begin);
    unsigned picked_rows = 0;
    for_each_row(source, items, [&](int row, const auto& item) {
      picked_rows |= unsigned(picks(item) & items.has(row)) << row;
    });
    if (!wants_first) return add_up(__popc(picked_rows));
    Position first = kEndless;
    for (; picked_rows && first == kEndless; picked_rows &= picked_rows - 1) {
      const Position position = items.position(__ffs(picked_rows) - 1);
      if (test.confirm(position)) first = position;
    }
    if (first != kEndless && !is_beaten(first)) atomicMax(answer, ~first);
  }

  THRUSTLE_INLINE void add_up(unsigned count) const {
    __shared__ unsigned counts[kWarps];
    for (int distance = 1; distance < kLanes; distance *= 2) {
      count += __shfl_xor_sync(kAllLanes, count, distance);
    }
    if (lane() == 0) counts[warp()] = count;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int other = 1; other < kWarps; ++other) count += counts[other];
    atomicAdd(answer, Position{count});
  }
};

}  // namespace thrustle
