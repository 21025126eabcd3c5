// The segmented scan behind `Scan`, `ReduceRuns` and `ReduceSegments`. The items are divided into
// runs, by equal keys or by segments, and a head is an item that starts a run.
//
// A tile is staged in shared memory, and each thread scans `kRows` consecutive items. The run that
// enters a thread then needs its carries (see tree.cuh), back to the nearest head. They come from
// other lanes by shuffles, and from other warps and tiles by `LookBack`, which needs blocks to
// start in order.
#pragma once

#include "common/look_back.cuh"
#include "terms/terms.cuh"

namespace thrustle {

// Segments of one length, of which the last may be short. `Segments::prefix` is one such segment.
// These and `ListedSegments` have separate kernels, which compile in half the time of one for both.
struct UniformSegments {
  SegmentTable table;
  // Bit `i` is set if `i` is a multiple of the length.
  u64 period;

  THRUSTLE_INLINE Position len() const { return table.is_prefix ? prefix_end(table) : kUnbounded; }
  THRUSTLE_INLINE Position begin(Position segment) const { return segment * table.uniform_length; }
  THRUSTLE_INLINE Position end(Position segment) const { return begin(segment + 1); }
  THRUSTLE_INLINE static bool has(Position) { return true; }

  // A bit for each of the 32 positions from `first` at which a segment begins.
  THRUSTLE_INLINE unsigned heads_from(Position first) const {
    const Position last = table.uniform_length - 1, distance = last - (first + last) % (last + 1);
    return distance < kLanes ? unsigned(period) << distance : 0;
  }
};

// Segments that are given by arrays of offsets.
struct ListedSegments {
  SegmentTable table;

  THRUSTLE_INLINE Position len() const { return kUnbounded; }
  THRUSTLE_INLINE Position begin(Position segment) const {
    return read_offset(table.begins, table.offset_bytes, segment);
  }
  THRUSTLE_INLINE Position end(Position segment) const {
    return read_offset(table.ends, table.offset_bytes, segment);
  }
  THRUSTLE_INLINE bool has(Position position) const { return is_in_segment(table, position); }

  // The first segment that ends after `position`, or the number of segments. The whole warp calls
  // this with the same position.
  THRUSTLE_INLINE Position first_ending_after(Position position) const {
    return warp_partition_point(0, table.count, [&](Position at) { return end(at) <= position; });
  }
};

template <class Heads>
constexpr bool kIsOneRun = scalar::kIsSame<Heads, void>;

// Nonzero if there is a head. Kernels that are short of registers use a `bool` instead, which must
// be packed for a shuffle.
using AnyHeads = u32;

// Summarizes a range by the total of its last run, and by its heads. `Heads` is `Position` to count
// them, a flag to say whether there are any, or `void` if all items are one run.
template <class Value, class Heads>
struct RunTotal {
  Value value;
  Heads heads;

  THRUSTLE_INLINE static RunTotal of(const Value& value, Heads heads) { return {value, heads}; }
  // Stands in for a tile that is not waited for. Its head keeps earlier totals from being joined.
  THRUSTLE_INLINE RunTotal skipped() const { return {value, 1}; }
};

template <class Value>
struct RunTotal<Value, void> {
  Value value;
  static constexpr bool heads = false;

  THRUSTLE_INLINE static RunTotal of(const Value& value, bool) { return {value}; }
  THRUSTLE_INLINE RunTotal skipped() const { return *this; }
};

// The base of the `Runs` types in which every item belongs to a run. `covers` asks that of a row of
// this lane, and `has` of any position.
struct Gapless {
  THRUSTLE_INLINE static bool covers(int) { return true; }
  THRUSTLE_INLINE static bool has(Position) { return true; }
};

struct OneRun : Gapless, Stateless {
  using Heads = void;
  static constexpr int kKeyBytes = 0;

  THRUSTLE_INLINE Position len() const { return kUnbounded; }

  template <int kRows>
  THRUSTLE_INLINE unsigned heads_of_rows(const WarpItems<kRows>&) const {
    return 0;
  }
};

template <class Keys, class Order>
struct RunsOfKeys : Gapless {
  using Heads = bool;
  static constexpr int kKeyBytes = sizeof(typename Keys::Value);
  Keys keys;
  StartsRun<Order> starts;

  THRUSTLE_INLINE Position len() const { return keys.len(); }

  // Lane `r` gets a bit for each head in row `r`.
  template <int kRows>
  THRUSTLE_INLINE unsigned heads_of_rows(const WarpItems<kRows>& items) const {
    auto is_head = starts.start(keys, items.begin, items.begin + items.count);
    unsigned own = 0;
    for_each_row(keys, items, [&](int row, const auto& key) {
      const unsigned heads = __ballot_sync(kAllLanes, is_head(key) & items.has(row));
      if (lane() == row) own = heads;
    });
    return own;
  }

  THRUSTLE_INLINE bool is_head(Position position) const {
    const Order& order = starts.order;
    return order.differ(order.key(load(keys, position - 1)), order.key(load(keys, position)));
  }
};

template <class Segments>
struct RunsOfSegments;

template <>
struct RunsOfSegments<UniformSegments> : Gapless, UniformSegments {
  using Heads = AnyHeads;
  static constexpr int kKeyBytes = 0;
  using Gapless::has;

  template <int kRows>
  THRUSTLE_INLINE unsigned heads_of_rows(const WarpItems<kRows>& items) const {
    return heads_from(items.begin + lane() * kLanes);
  }
};

template <>
struct RunsOfSegments<ListedSegments> {
  using Heads = AnyHeads;
  static constexpr int kKeyBytes = 0;
  ListedSegments segments;

  THRUSTLE_INLINE Position len() const { return kUnbounded; }

  template <int kRows>
  THRUSTLE_INLINE unsigned heads_of_rows(const WarpItems<kRows>& items) const {
    return mark(items.begin, items.begin + items.count);
  }

  THRUSTLE_INLINE bool has(Position position) const { return segments.has(position); }

  // Whether this lane's item of a row is in a segment. Call `heads_of_rows` first.
  THRUSTLE_INLINE bool covers(int row) const { return marks().covered[row] >> lane() & 1; }

 private:
  // A word for each row of a warp.
  struct Marks {
    unsigned heads[kLanes], covered[kLanes];
  };

  THRUSTLE_INLINE static Marks& marks() {
    __shared__ Marks of_warps[kWarps];
    return of_warps[warp()];
  }

  // Fills in the warp's `Marks`, 32 segments at a time, and returns the heads of row `lane()`.
  THRUSTLE_INLINE unsigned mark(Position begin, Position end) const {
    unsigned *const heads = marks().heads, *const covered = marks().covered;
    heads[lane()] = covered[lane()] = 0;
    __syncwarp();
    // `covered` first gets a bit at each edge of a segment. A prefix XOR then fills in the rest.
    const auto toggle = [&](Position position) {
      const unsigned slot = max(position, begin) - begin;
      if (position < end) atomicXor(&covered[slot / kLanes], 1u << slot % kLanes);
    };
    bool searches = true;
    for (Position first, reached = begin; reached < end; first += kLanes) {
      if (searches) first = segments.first_ending_after(reached);
      const bool exists = first + lane() < segments.table.count;
      const Position from = exists ? segments.begin(first + lane()) : kUnbounded;
      const Position to = exists ? segments.end(first + lane()) : kUnbounded;
      if (begin <= from && from < min(to, end)) {
        atomicOr(&heads[(from - begin) / kLanes], 1u << (from - begin) % kLanes);
      }
      // Where two segments meet, their edges cancel.
      const unsigned meetings = __ballot_sync(kAllLanes, from == shuffle(to, lane() - 1)) & ~1u;
      if (!(meetings >> lane() & 1)) toggle(from);
      if (!(meetings >> lane() & 2)) toggle(to);
      reached = shuffle(to, kLanes - 1);
      // If all 32 segments were empty, many more may be, so a new search skips them.
      searches = __all_sync(kAllLanes, from == to);
    }
    __syncwarp();
    unsigned inside = covered[lane()];
    for (int distance = 1; distance < kLanes; distance *= 2) inside ^= inside << distance;
    const unsigned odd_rows = __ballot_sync(kAllLanes, inside >> (kLanes - 1));
    covered[lane()] = __popc(odd_rows & lanes_below()) % 2 ? ~inside : inside;
    __syncwarp();
    return heads[lane()];
  }
};

// A bit for each head among this thread's items, from those of the row that they are in.
template <int kRows>
THRUSTLE_INLINE unsigned heads_of_thread(unsigned of_row) {
  return (of_row >> (lane() * kRows % kLanes)) & (~0u >> (kLanes - kRows));
}

// A bit for each of this thread's items that must not reach the operator. If that can fail, those
// are the padding past `len` and the items in gaps, and each of them is made a head.
template <class Operator, int kRows, class Runs>
THRUSTLE_INLINE unsigned masked_items(Position len, const Runs& runs) {
  unsigned masked = 0;
  if constexpr (Operator::kCanFail) {
#pragma unroll 1
    for (int item = 0; item < kRows; ++item) {
      const Position position = thread_number() * kRows + item;
      masked |= unsigned{position >= len || !runs.has(position)} << item;
    }
  }
  return masked;
}

// How many of a thread's items continue the run that enters it.
template <int kRows>
THRUSTLE_INLINE int items_before_head(unsigned heads) {
  return heads ? __ffs(heads) - 1 : kRows;
}

// Scans this thread's items, and returns the total of its last run. With `kStages`, each item is
// also replaced by its inclusive total.
template <bool kStages, class Value, int kRows, class Operator>
THRUSTLE_INLINE Value scan_staged(Staging<Value, kRows>& staging, unsigned heads,
                                  const Operator& combine) {
  return scan_in_thread<kRows>(
      heads, combine, [&](int item) { return staging.get(staging.consecutive(item)); },
      [&](int item, const Value& total) {
        if (kStages) staging.set(staging.consecutive(item), total);
      });
}

// The carries that other warps and tiles contribute to the run that enters a thread.
template <class Total>
struct RunCarries {
  Carries<Total> of_warp;
  // Whether that run also enters the warp.
  bool is_open;

  template <class Visit>
  THRUSTLE_INLINE void for_each(Visit visit) const {
#pragma unroll 1
    for (int index = 0, count = is_open ? of_warp.count() : 0; index < count; ++index) {
      const Total carry = of_warp[index];
      visit(carry.value);
      if (carry.heads) break;
    }
  }
};

// The whole block calls this with the total of each thread's last run, and whether the thread has a
// head. For the run that enters a thread, the carries from other lanes go to `from_lanes(level,
// carry)`, nearest first, and those from other warps and tiles are returned.
template <class Heads, class Value, class Operator, class States, class FromLanes>
THRUSTLE_INLINE auto carry_runs(Value total, bool has_head, unsigned heads_in_warp,
                                const Operator& combine, const States& look_back, unsigned earliest,
                                FromLanes from_lanes) {
  using Total = RunTotal<Value, Heads>;
  constexpr bool kCounts = sizeof(Total::heads) == sizeof(Position);
  const unsigned headed = kIsOneRun<Heads> ? 0 : __ballot_sync(kAllLanes, has_head);
  for_each_level<kLanes, Value>([&](int level) {
    const unsigned bit = 1 << level, middle = (lane() & -bit) | bit;
    const unsigned in_right = headed & ((1u << bit) - 1) << middle;
    const Value other = shuffle(total, lane() ^ bit);
    const bool is_right = lane() & bit;
    if (is_right && !(in_right & lanes_below())) from_lanes(level, other);
    const Value left = is_right ? other : total, right = is_right ? total : other;
    total = in_right ? right : combine(left, right);
  });
  const auto join = [&](const Total& left, const Total& right) {
    return Total::of(right.heads ? right.value : combine(left.value, right.value),
                     kCounts ? left.heads + right.heads : left.heads | right.heads);
  };
  const Total of_warp = Total::of(total, kCounts ? heads_in_warp : headed);
  return RunCarries<Total>{look_back.carries(of_warp, join, earliest), !(headed & lanes_below())};
}

// Leaves the total of each run in the slot of its last item, for the runs that end before a head
// or at a thread's last item. Returns the carries of the warp.
template <class Heads, class Value, int kRows, class Operator, class States>
THRUSTLE_INLINE auto total_runs(Staging<Value, kRows>& staging, unsigned heads,
                                unsigned heads_in_warp, const Operator& combine,
                                const States& look_back, unsigned earliest) {
  const int open = items_before_head<kRows>(heads);
  const unsigned slot = staging.consecutive(max(open, 1) - 1);
  const Value last = __any_sync(kAllLanes, heads) ? scan_staged<true>(staging, heads, combine)
                                                  : scan_staged<false>(staging, 0, combine);
  Value entered = heads ? staging.get(slot) : last;
  const auto add = [&](const Value& carry) {
    if (open > 0) entered = combine(carry, entered);
  };
  const auto carries = carry_runs<Heads>(last, heads, heads_in_warp, combine, look_back, earliest,
                                         [&](int, const Value& carry) { add(carry); });
  carries.for_each(add);
  staging.set(slot, entered);
  return carries.of_warp;
}

}  // namespace thrustle
