// Vectorized binary searches: of needles in sorted keys, and of positions in offsets (`Expand`).
//
// Each thread searches for several needles in lockstep, so that their loads overlap. If the keys
// are encoded as words, a block first narrows the range to what its needles span, and a range that
// is still long is searched by interpolation where the keys look uniform. Blocks are independent.
// Even if the keys are unsorted, every probe is in bounds.
#pragma once

#include "common/tree.cuh"
#include "terms/terms.cuh"

namespace thrustle {

// `Wanted` in src/request/primitives/ordered.rs.
enum class Wanted : u64 { kLowerBound, kUpperBound, kPresence };

template <class Sorted, class Order>
struct Haystack {
  static constexpr bool kHasWordKeys = __is_base_of(WordOrder, Order);
  // A longer range goes through `narrow`, where interpolation may save enough loads to pay off.
  static constexpr Position kMostBisected = kHasWordKeys ? 1 << 13 : 1 << 30;
  Sorted sorted;
  Order order;
  Wanted wanted;

  THRUSTLE_INLINE auto key(Position at) const { return order.key(load(sorted, at)); }

  // Whether the needle's bound is past `key`.
  template <class Needle, class Key>
  THRUSTLE_INLINE bool passes(const Needle& needle, const Key& key) const {
    const bool is_upper = wanted == Wanted::kUpperBound;
    if constexpr (kHasWordKeys) {
      return key < needle | (is_upper & key == needle);
    } else {
      return is_upper ? !order.less(needle, key) : order.less(key, needle);
    }
  }

  // The needle's lower or upper bound, which must lie in `low..=high`.
  template <class Key>
  THRUSTLE_INLINE Position bound(const Key& needle, Position low, Position high) const {
    if (high - low > kMostBisected) narrow(needle, low, high);
    // When the keys are cached, arithmetic limits the search, so it uses 32-bit offsets.
    return low + partition_point(0u, unsigned(high - low),
                                 [&](unsigned at) { return passes(needle, key(low + at)); });
  }

  // Turns a bound into the result that is wanted. `end` is the number of keys.
  template <class Key>
  THRUSTLE_INLINE Position answer(const Key& needle, Position bound, Position end) const {
    return wanted != Wanted::kPresence ? bound : bound < end && !order.less(needle, key(bound));
  }

 private:
  // All bisections probe the same keys first, which therefore stay cached. So interpolation begins
  // only in ranges of about this length.
  static constexpr Position kMostInterpolated = 1 << 16;
  // A shorter range is too small a sample to show whether its keys are uniform.
  static constexpr Position kLeastInterpolated = 1 << 10;

  // Shrinks `low..high`. It bisects until, twice in a row, the middle key is about where uniform
  // keys would put it, and then interpolates. If that never happens, it leaves a short range.
  template <class Needle>
  THRUSTLE_INLINE void narrow(const Needle& needle, Position& low, Position& high) const {
    using Key = decltype(key(0));
    Key below{}, above{};
    const auto probe = [&](Position at) {
      const Key found = key(at);
      if (passes(needle, found)) {
        low = at + 1, below = found;
      } else {
        high = at, above = found;
      }
      return found;
    };
    while (high - low > (kHasWordKeys ? 4 * kMostInterpolated : kMostBisected)) {
      probe(low + (high - low) / 2);
    }
    if constexpr (kHasWordKeys) {
      for (int even = 0; even < 2;) {
        const unsigned len = high - low;
        if (len < kLeastInterpolated) return;
        const Key start = below, width = above - below;
        const float error = __fdividef(probe(low + len / 2) - start, width) - 0.5f;
        // The limit is eight standard deviations of the median of `len` uniform samples, which
        // allows for some duplicate keys.
        even = error * error * len < 16 ? even + 1 : 0;
      }
      // Probes keep a growing margin from both ends, so bad guesses soon turn into bisection.
      for (unsigned step = 0; low < high; ++step) {
        const unsigned last = high - low - 1, margin = min((1u << min(step, 24u)) / 8, last / 2);
        const unsigned guess = __fdividef(needle - below, above - below) * (last + 1);
        probe(low + min(max(guess, margin), last - margin));
      }
    }
  }
};

// A block first finds the range of keys that its needles span, which is short if they are sorted.
template <class Keys, class Needles, class Sink, int kRows>
struct Search {
  Keys haystack;
  Needles needles;
  Sink sink;

  THRUSTLE_INLINE void operator()() const {
    if (Position{blockIdx.x} * kThreads * kRows >= needles.len()) return;
    const WarpItems<kRows> items(needles.len());
    const auto needle = [&](int row) {
      const unsigned slot = min(items.slot(row), max(items.count, 1u) - 1);
      return haystack.order.key(load(needles, items.begin + slot));
    };
    decltype(needle(0)) keys[kRows];
#pragma unroll
    for (int row = 0; row < kRows; ++row) keys[row] = needle(row);
    const Position len = haystack.sorted.len();
    Position low = 0, high = len;
    // A comparator need not order the needles among themselves.
    if constexpr (Keys::kHasWordKeys) {
      // A wide span is ignored: blocks that search the whole range share their first probes in L2.
      const auto [least, greatest] = span(keys, len);
      if (greatest - least <= len / 4) low = least, high = greatest;
    }

    if (high - low > Keys::kMostBisected) {
#pragma unroll 1
      for (int row = 0; row < kRows && items.has(row); ++row) {
        const auto key = needle(row);
        const Position bound = haystack.bound(key, low, high);
        store_position(sink, items.position(row), haystack.answer(key, bound, len));
      }
      return;
    }
    unsigned offsets[kRows] = {};
#pragma unroll 1
    for (unsigned choices = high - low + 1; choices > 1; choices -= choices / 2) {
      const unsigned step = choices / 2;
      const Position first = low + step - 1;
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        if (haystack.passes(keys[row], haystack.key(first + offsets[row]))) offsets[row] += step;
      }
    }
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const Position answer = haystack.answer(keys[row], low + offsets[row], len);
      if (items.has(row)) store_position(sink, items.position(row), answer);
    }
  }

 private:
  // The bounds of the block's least needle and of its greatest.
  template <class Key>
  THRUSTLE_INLINE Pair<Position, Position> span(const Key (&keys)[kRows], Position len) const {
    using Ends = Pair<Key, Key>;
    __shared__ Words<Ends> of_warps[kWarps];
    __shared__ Position bounds[2];
    const auto widen = [&](const Ends& a, const Ends& b) {
      return Ends{min(a.first, b.first), max(a.second, b.second)};
    };
    Ends ends{keys[0], keys[0]};
#pragma unroll
    for (int row = 1; row < kRows; ++row) ends = widen(ends, {keys[row], keys[row]});
    ends = warp_total<kLanes>(ends, kLanes, widen);
    if (lane() == 0) of_warps[warp()] = Words<Ends>::of(ends);
    __syncthreads();
    if (warp() < 2) {
      ends = warp_total<kWarps>(of_warps[lane() % kWarps].get(), kLanes, widen);
      const Key end = shuffle(warp() == 0 ? ends.first : ends.second, 0);
      const Position bound = warp_partition_point(
          0, len, [&](Position at) { return haystack.passes(end, haystack.key(at)); });
      if (lane() == 0) bounds[warp()] = bound;
    }
    __syncthreads();
    return {bounds[0], max(bounds[0], bounds[1])};
  }
};

// Each segment of needles searches the segment of keys that has its number.
template <class Keys, class Needles, class Sink>
struct SearchSegments {
  Keys haystack;
  Needles needles;
  SegmentTable of_keys, of_needles;
  // Whether a bound counts from the start of its segment.
  u64 is_in_row;
  Sink sink;

  THRUSTLE_INLINE void operator()() const {
    const Position index = thread_number(), len = haystack.sorted.len();
    if (index >= needles.len()) return;
    const Position segment = first_ending_after(of_needles, index);
    if (segment >= of_needles.count || index < segment_begin(of_needles, segment)) return;
    const auto needle = haystack.order.key(load(needles, index));
    const Position low = min(segment_begin(of_keys, segment), len);
    const Position high = min(segment_end(of_keys, segment), len);
    store_position(sink, index, haystack.bound(needle, low, high) - (is_in_row ? low : 0));
  }
};

template <class Offsets, bool kIsSigned, class Sink, u64 kSegmentOffset, u64 kPlaceOffset,
          int kRows>
// Writes, for each position, the segment that holds it and its index in that segment: moderngpu's
// load-balancing search. The offsets are unchecked, so they steer searches but never address
// memory.
struct Expand {
  // There are at least two offsets.
  Offsets offsets;
  Sink sink;

  THRUSTLE_INLINE void operator()() const {
    __shared__ Position bounds[2];
    const Position last = offsets.len() - 1, len = min(offset(last), sink.len());
    const Position begin = Position{blockIdx.x} * kThreads * kRows;
    if (begin >= len) return;
    if (warp() < 2) {
      const Position position = warp() == 0 ? begin : min(begin + kThreads * kRows, len) - 1;
      const Position after =
          warp_partition_point(1, last, [&](Position at) { return offset(at) <= position; });
      if (lane() == 0) bounds[warp()] = after - 1;
    }
    __syncthreads();

    // A few rows search in lockstep, so that their loads overlap.
    using Index = typename Offsets::Value::Unit;
    constexpr int kBatch = clamped(kRows, 1, 4);
    const WarpItems<kRows> items(len);
    const Index first = bounds[0], count = max(bounds[1], bounds[0]) - first;
#pragma unroll 1
    for (int done = 0; done < kRows && done * kLanes < items.count; done += kBatch) {
      Index segments[kBatch];
      for (Index& segment : segments) segment = first;
      for (Index later = count; later > 0; later /= 2) {
        const Index step = later - later / 2;
#pragma unroll
        for (int row = 0; row < kBatch; ++row) {
          if (Index(offset(segments[row] + step)) <= Index(items.position(done + row)))
            segments[row] += step;
        }
      }
#pragma unroll
      for (int row = 0; row < kBatch; ++row) {
        const Position position = items.position(done + row), start = offset(segments[row]);
        if (items.has(done + row) && start <= position) {
          sink.store(position, pair(segments[row], position - start));
        }
      }
    }
  }

 private:
  THRUSTLE_INLINE Position offset(Position at) const {
    return zero_if_negative<kIsSigned>(load(offsets, at));
  }

  THRUSTLE_INLINE static auto pair(Position segment, Position place) {
    using Index = typename Offsets::Value::Unit;
    Record<Index, 2> pair{};
    scalar::store(pair, kSegmentOffset, Index(segment));
    scalar::store(pair, kPlaceOffset, Index(place));
    return pair;
  }
};

}  // namespace thrustle
