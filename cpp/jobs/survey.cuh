// Reductions to a count or a position. In both jobs, warps stride over the input by the size of the
// grid, and no block waits for another.
//
// `Survey` counts the items that a test selects, or finds the first. Warps combine their results
// with atomics, and stop once a match is known before their position. `FindExtremes` finds the
// first minimum and the first maximum. It runs twice: over the keys, and then with one block over
// the winners of the first launch.
#pragma once

#include "common/tree.cuh"
#include "terms/terms.cuh"

namespace thrustle {

template <class Source, class Test, int kRows>
struct Survey {
  Source source;
  Test test;
  u64 wants_first;
  // `answer` is two words that start as 0. Word 0 becomes the count, or the complement of the first
  // position. Word 1 counts the finished blocks, the last of which copies word 0 to `result`.
  Position *answer, *result;

  THRUSTLE_INLINE void operator()() const {
    const Position len = source.len();
    Position count = 0;
    for (Position number = thread_number() / kLanes;; number += gridDim.x * kWarps) {
      const WarpItems<kRows> items(len, number);
      if (items.count == 0) break;
      // The best position so far is loaded together with the items, so that the latencies overlap.
      const Position known = wants_first ? ~*static_cast<volatile Position*>(answer) : kUnbounded;
      auto picks = test.start(source, items.begin);
      unsigned picked_rows = 0;
      for_each_row(source, items, [&](int row, const auto& item) {
        picked_rows |= unsigned(picks(item) & items.has(row)) << row;
      });
      count += __popc(picked_rows);
      const Position first = wants_first ? first_confirmed(items, picked_rows) : kUnbounded;
      if (first < known && lane() == 0) atomicMax(answer, ~first);
      if (__any_sync(kAllLanes, min(first, known) < items.begin + items.count)) break;
    }
    finish(count);
  }

 private:
  // The warp's first confirmed position. `rows` has a bit for each item that this lane selected.
  THRUSTLE_INLINE Position first_confirmed(const WarpItems<kRows>& items, unsigned rows) const {
    while (rows && !test.confirm(items.position(__ffs(rows) - 1))) rows &= rows - 1;
    if (!__any_sync(kAllLanes, rows)) return kUnbounded;
    return items.begin + warp_min(rows ? items.slot(__ffs(rows) - 1) : ~0u);
  }

  THRUSTLE_INLINE void finish(Position count) const {
    __shared__ Position counts[kWarps];
    count = wide_warp_sum(count);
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

template <class Keys, class Order, int kRows>
struct FindExtremes {
  Keys keys;
  Order order;
  // The winners of the first launch. In that launch this is empty, and all keys are searched.
  Items<Record<u64, 2>> candidates;
  // Gets each block's positions of the minimum and maximum, or `kUnbounded` if there are no keys.
  Position* winners;

  THRUSTLE_INLINE void operator()() const {
    using Key = decltype(order.key(load(keys, 0)));
    using Candidate = Pair<Key, Position>;
    using Ends = Pair<Candidate, Candidate>;
    const auto candidate = [&](Position at) { return Candidate{order.key(load(keys, at)), at}; };
    const Position len = keys.len();
    if (len == 0) {
      if (threadIdx.x < 2) winners[2 * blockIdx.x + threadIdx.x] = kUnbounded;
      return;
    }
    const auto better = [&](Candidate a, Candidate b, bool wants_greatest) {
      const bool is_earlier = a.second < b.second;
      const Candidate early = is_earlier ? a : b, late = is_earlier ? b : a;
      const bool is_beaten = wants_greatest ? order.less(early.first, late.first)
                                            : order.less(late.first, early.first);
      return is_beaten ? late : early;
    };
    const auto widen = [&](Ends a, Ends b) {
      return Ends{better(a.first, b.first, false), better(a.second, b.second, true)};
    };
    Ends ends{candidate(0), candidate(0)};
    for (Position index = threadIdx.x; index < candidates.count; index += kThreads) {
      const auto pair = load(candidates, index);
      ends = widen(ends, {candidate(pair.units[0]), candidate(pair.units[1])});
    }
    // Positions ascend in each thread, so here the first of equal keys wins without a test.
    for (Position number = thread_number() / kLanes; candidates.count == 0;
         number += gridDim.x * kWarps) {
      const WarpItems<kRows> items(len, number);
      if (items.count == 0) break;
      int least = -1, greatest = -1;
      for_each_row(keys, items, [&](int row, const auto& item) {
        const Key key = order.key(item);
        if (order.less(key, ends.first.first)) ends.first.first = key, least = row;
        if (order.less(ends.second.first, key)) ends.second.first = key, greatest = row;
      });
      if (least >= 0) ends.first.second = min(items.position(least), len - 1);
      if (greatest >= 0) ends.second.second = min(items.position(greatest), len - 1);
    }
    ends = block_total(warp_total<kLanes>(ends, kLanes, widen), kWarps, widen);
    if (threadIdx.x > 0) return;
    winners[2 * blockIdx.x] = ends.first.second;
    winners[2 * blockIdx.x + 1] = ends.second.second;
  }
};

}  // namespace thrustle
