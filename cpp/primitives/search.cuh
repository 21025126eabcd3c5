// A binary search for each needle.
#pragma once

#include "terms.cuh"

namespace thrustle {

template <class Sorted, class Needles, class Order, class Sink>
struct Search {
  Sorted sorted;
  Needles needles;
  Order order;
  u64 is_upper;
  Sink sink;

  THRUSTLE_INLINE void operator()() const {
    const Position index = thread_number(), len = sorted.len();
    if (index >= needles.len()) return;
    const auto needle = order.key(load(needles, index));
    const auto bound = [&](auto len) -> Position {
      using Count = decltype(len);
      const auto key = [&](Count at) { return order.key(load(sorted, at)); };
      if (is_upper) {
        return partition_point(Count{0}, len,
                               [&](Count at) { return !order.less(needle, key(at)); });
      }
      return partition_point(Count{0}, len, [&](Count at) { return order.less(key(at), needle); });
    };
    // Among keys that stay in cache, a search is as slow as its arithmetic.
    store_position(sink, index, len >> 31 ? bound(len) : bound(static_cast<unsigned>(len)));
  }
};

}  // namespace thrustle
