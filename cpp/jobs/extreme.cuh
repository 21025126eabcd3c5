// Finds the first of the least keys, and of the greatest: in each block, and then among those.
#pragma once

#include "common/tree.cuh"
#include "terms/rows.cuh"
#include "terms/terms.cuh"

namespace thrustle {

template <class Keys, class Order, int kRows>
struct FindExtremes {
  Keys keys;
  Order order;
  // The pairs of positions to choose from, or with none, all.
  Items<Record<u64, 2>> candidates;
  // A pair for each block. With no keys, those are `kEndless`.
  Position* winners;

  THRUSTLE_INLINE void operator()() const {
    using Key = decltype(order.key(load(keys, 0)));
    using Entrant = Pair<Key, Position>;
    using Ends = Pair<Entrant, Entrant>;
    const auto entrant = [&](Position at) { return Entrant{order.key(load(keys, at)), at}; };
    const Position len = keys.len();
    if (len == 0) {
      if (threadIdx.x < 2) winners[2 * blockIdx.x + threadIdx.x] = kEndless;
      return;
    }
    const auto better = [&](Entrant a, Entrant b, bool wants_greatest) {
      const bool is_earlier = a.second < b.second;
      const Entrant early = is_earlier ? a : b, late = is_earlier ? b : a;
      const bool is_beaten = wants_greatest ? order.less(early.first, late.first)
                                            : order.less(late.first, early.first);
      return is_beaten ? late : early;
    };
    const auto widen = [&](Ends a, Ends b) {
      return Ends{better(a.first, b.first, false), better(a.second, b.second, true)};
    };
    Ends ends{entrant(0), entrant(0)};
    for (Position index = threadIdx.x; index < candidates.count; index += kThreads) {
      const auto pair = load(candidates, index);
      ends = widen(ends, {entrant(pair.units[0]), entrant(pair.units[1])});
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
