// Counts the items that a test picks, or finds the first.
#pragma once

#include "terms/terms.cuh"
#include "terms/tests.cuh"

namespace thrustle {

template <class Source, class Test, int kRows>
struct Survey {
  Source source;
  Test test;
  u64 wants_first;
  // Two words that start as 0. The first becomes the count, or the complement of the first
  // position, and the second counts the blocks that are done. The last of those copies the first to
  // `result`.
  Position *answer, *result;

  THRUSTLE_INLINE void operator()() const {
    const Position len = source.len();
    Position count = 0;
    for (Position number = thread_number() / kLanes;; number += gridDim.x * kWarps) {
      const WarpItems<kRows> items(len, number);
      if (items.count == 0) break;
      // It is read along with the items, so that neither waits for the other.
      const Position known = wants_first ? ~*static_cast<volatile Position*>(answer) : kEndless;
      auto picks = test.start(source, items.begin);
      unsigned picked_rows = 0;
      for_each_row(source, items, [&](int row, const auto& item) {
        picked_rows |= unsigned(picks(item) & items.has(row)) << row;
      });
      count += __popc(picked_rows);
      const Position first = wants_first ? first_confirmed(items, picked_rows) : kEndless;
      if (first < known && lane() == 0) atomicMax(answer, ~first);
      if (__any_sync(kAllLanes, min(first, known) < items.begin + items.count)) break;
    }
    finish(count);
  }

 private:
  // Of the whole warp, where each lane has a bit for each of its picks.
  THRUSTLE_INLINE Position first_confirmed(const WarpItems<kRows>& items, unsigned rows) const {
    while (rows && !test.confirm(items.position(__ffs(rows) - 1))) rows &= rows - 1;
    if (!__any_sync(kAllLanes, rows)) return kEndless;
    unsigned slot = rows ? items.slot(__ffs(rows) - 1) : ~0u;
    for (int distance = 1; distance < kLanes; distance *= 2) {
      slot = min(slot, __shfl_xor_sync(kAllLanes, slot, distance));
    }
    return items.begin + slot;
  }

  THRUSTLE_INLINE void finish(Position count) const {
    __shared__ Position counts[kWarps];
    for (int distance = 1; distance < kLanes; distance *= 2) {
      count += __shfl_xor_sync(kAllLanes, count, distance);
    }
    if (lane() == 0) counts[warp()] = count;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int other = 1; other < kWarps; ++other) count += counts[other];
    if (!wants_first) atomicAdd(answer, count);
    __threadfence();
    if (atomicAdd(answer + 1, Position{1}) < gridDim.x - 1) return;
    __threadfence();
    *result = *static_cast<volatile Position*>(answer);
  }
};

}  // namespace thrustle
