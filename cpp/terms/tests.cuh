// A test selects items for a survey or a compaction. `start(source, position)` returns a predicate,
// which the whole warp calls on each row in turn from that position. A search for the first match
// then calls `confirm(position)` on candidates, for checks that are too slow for every item.
#pragma once

#include "terms/orders.cuh"
#include "terms/rows.cuh"

namespace thrustle {

struct AlwaysConfirmed {
  THRUSTLE_INLINE bool confirm(Position) const { return true; }
};

template <class Function, bool kWanted>
struct PredicateIs : AlwaysConfirmed {
  Function function;

  template <class Source>
  THRUSTLE_INLINE auto start(const Source&, Position) const {
    return [this](const auto& item) { return function(dereference(item)).units[0] == kWanted; };
  }
};

// Selects the pairs of keys that differ, or those that are equal.
template <class Order, bool kWanted>
struct Differs : AlwaysConfirmed {
  Order order;

  template <class Source>
  THRUSTLE_INLINE auto start(const Source&, Position) const {
    return [this](const auto& pair) {
      return order.differ(order.key(pair.first), order.key(pair.second)) == kWanted;
    };
  }
};

// Makes a predicate from `compare(previous key, key, position)`, and `of_first` for position 0. The
// previous key comes from the lane before, or for lane 0 from the last lane of the previous row.
template <class Source, class Order, class Compare>
THRUSTLE_INLINE auto with_neighbours(const Source& source, const Order& order, Position begin,
                                     bool of_first, Compare compare) {
  return
      [&order, of_first, compare, is_first = begin + lane() == 0, position = begin + lane(),
       carried = order.key(load(source, max(begin, Position{1}) - 1))](const auto& item) mutable {
        const auto key = order.key(item);
        const auto previous = shuffle(lane() == kLanes - 1 ? carried : key, lane() - 1);
        const bool is_picked = is_first ? of_first : compare(previous, key, position);
        carried = key, is_first = false, position += kLanes;
        return is_picked;
      };
}

template <class Order>
struct StartsRun : AlwaysConfirmed {
  Order order;

  template <class Source>
  THRUSTLE_INLINE auto start(const Source& source, Position begin) const {
    return start(source, begin, source.len());
  }

  // Lanes from `end` on hold copies of the last key, which must not make a comparison fail.
  template <class Source>
  THRUSTLE_INLINE auto start(const Source& source, Position begin, Position end) const {
    return with_neighbours(source, order, begin, true,
                           [this, end](const auto& previous, const auto& key, Position position) {
                             const bool is_masked = kComparisonCanFail<Order> && position >= end;
                             return !is_masked && order.differ(previous, key);
                           });
  }
};

// Selects an item that sorts before its predecessor in the same segment.
template <class Order>
struct Descends {
  Order order;
  SegmentTable segments;

  template <class Source>
  THRUSTLE_INLINE auto start(const Source& source, Position begin) const {
    return with_neighbours(source, order, begin, false,
                           [this](const auto& previous, const auto& key, Position position) {
                             const bool is_masked = kComparisonCanFail<Order> && !confirm(position);
                             return !is_masked && order.less(key, previous);
                           });
  }

  THRUSTLE_INLINE bool confirm(Position position) const {
    if (!segments.begins) return position % segments.uniform_length != 0;
    const Position begun = partition_point(Position{0}, segments.count, [&](Position segment) {
      return segment_begin(segments, segment) < position;
    });
    return begun > 0 && position < segment_end(segments, begun - 1);
  }
};

}  // namespace thrustle
