// Finds the first of the least keys, or of the greatest: in each block, and then among those.
#pragma once

#include "rows.cuh"
#include "terms.cuh"
#include "tree.cuh"

namespace thrustle {

template <class Keys, class Order, int kRows>
struct FindExtreme {
  Keys keys;
  Order order;
  u64 wants_greatest;
  // The positions to choose from, or with none, all.
  Items<Record<u64, 1>> candidates;
  // One for each block. With no keys, that is `kEndless`.
  Position* winners;

  THRUSTLE_INLINE void operator()() const {
    using Key = decltype(order.key(load(keys, 0)));
    using Entrant = Pair<Key, Position>;
    const auto entrant = [&](Position at) { return Entrant{order.key(load(keys, at)), at}; };
    const auto beats = [&](Key a, Key b) {
      return order.less(wants_greatest ? b : a, wants_greatest ? a : b);
    };
    const Position len = keys.len();
    if (len == 0) {
      if (threadIdx.x == 0) winners[blockIdx.x] = kEndless;
      return;
    }
    const auto better = [&](Entrant a, Entrant b) -> Entrant {
      const bool is_earlier = a.second < b.second;
      const Entrant early = is_earlier ? a : b, late = is_earlier ? b : a;
      if (beats(late.first, early.first)) return late;
      return early;
    };
    Entrant best = entrant(0);
    for (Position index = threadIdx.x; index < candidates.count; index += kThreads) {
      best = better(best, entrant(candidates.fetch(index).units[0]));
    }
    // Positions ascend in each thread, so here the first of equal keys wins without a test.
    for (Position number = thread_number() / kLanes; candidates.count == 0;
         number += gridDim.x * kWarps) {
      const WarpItems<kRows> items(len, number);
      if (items.count == 0) break;
      int winner = -1;
      for_each_row(keys, items, [&](int row, const auto& item) {
        const Key key = order.key(item);
        if (beats(key, best.first)) best.first = key, winner = row;
      });
      if (winner >= 0) best.second = min(items.position(winner), len - 1);
    }
    best = block_total(warp_total<kLanes>(best, kLanes, better), kWarps, better);
    if (threadIdx.x == 0) winners[blockIdx.x] = best.second;
  }
};

}  // namespace thrustle
