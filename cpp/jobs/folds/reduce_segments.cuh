// Reduces each segment, by a segmented scan (see runs.cuh) that stores only each segment's last
// total. Blocks divide the items, not the segments, so any mix of lengths keeps them all busy.
// Extra blocks after the last tile write the results of empty segments.
#pragma once

#include "jobs/folds/runs.cuh"

namespace thrustle {

// A tile covers the positions `begin..end`, of `len` in all.
struct TileRange {
  Position begin, end, len;
};

// The segments that have items in a block's tile. The whole block constructs it before loading the
// items, so that its search overlaps those loads. `heads()` has a bit for each of this thread's
// items that starts a segment or follows the end of one. `earliest()` is the first tile that
// contributes to a segment that ends in this one.
template <class Segments, int kRows>
struct TileSegments;

template <int kRows>
struct TileSegments<UniformSegments, kRows> : TileRange {
  const UniformSegments& segments;
  const Position first = begin / segments.table.uniform_length;

  THRUSTLE_INLINE unsigned heads() const {
    const Position own = begin + threadIdx.x * kRows;
    const unsigned at_len = len - own < kRows ? 1u << (len - own) : 0;
    return (segments.heads_from(own) | at_len) & ~0u >> (kLanes - kRows);
  }

  THRUSTLE_INLINE unsigned earliest() const {
    const bool ends_here = min(segments.end(first), len) <= end;
    return (ends_here ? segments.begin(first) : begin) / (kThreads * kRows);
  }

  // Calls `visit(segment, slot)` with the last slot of each segment that ends in this tile. With
  // one row, items are not in shared memory, so the thread that owns the slot makes the call.
  template <class Visit>
  THRUSTLE_INLINE void for_each_end(Visit visit) const {
    const Position length = segments.table.uniform_length;
    Position segment = kRows == 1 ? (begin + threadIdx.x) / length : first + threadIdx.x;
#pragma unroll 1
    for (Position from = segments.begin(segment); from < end; from += kThreads * length) {
      const Position to = min(from + length, len);
      const unsigned slot = to - 1 - begin;
      if (to <= end && (kRows > 1 || slot == threadIdx.x)) visit(segment, slot);
      segment += kThreads;
    }
  }
};

template <int kRows>
struct TileSegments<ListedSegments, kRows> : TileRange {
  static constexpr unsigned kTile = kThreads * kRows;
  const ListedSegments& segments;

  THRUSTLE_INLINE TileSegments(const TileRange& tile, const ListedSegments& listed)
      : TileRange(tile), segments(listed) {
    if (threadIdx.x < kTile / kLanes) shared().heads[threadIdx.x] = 0;
    if (warp() < 2) {
      const Position segment = segments.first_ending_after(warp() == 0 ? begin : end - 1);
      if (lane() == 0) shared().bounds[warp()] = min(segment + warp(), segments.table.count);
    }
  }

  THRUSTLE_INLINE unsigned heads() {
    __syncthreads();
    first = shared().bounds[0], last = shared().bounds[1];
    const auto mark = [&](Position position) {
      const Position slot = position - begin;
      if (slot < kTile) atomicOr(&shared().heads[slot / kLanes], 1u << slot % kLanes);
    };
    const Position last_end = first < last ? segments.end(last - 1) : 0;
    for_each([&](Position, Position from, Position to) {
      mark(from);
      // Where one segment begins as the other ends, one mark serves both.
      if (!are_adjacent(segments.table) || to == last_end) mark(min(to, len));
    });
    const bool ends_here = first < last && min(segments.end(first), len) <= end;
    earliest_tile = (ends_here ? min(segments.begin(first), begin) : begin) / kTile;
    __syncthreads();
    return heads_of_thread<kRows>(shared().heads[threadIdx.x * kRows / kLanes]);
  }

  THRUSTLE_INLINE unsigned earliest() const { return earliest_tile; }

  template <class Visit>
  THRUSTLE_INLINE void for_each_end(Visit visit) const {
    for_each([&](Position segment, Position, Position to) {
      if (min(to, len) <= end) visit(segment, min(to, len) - 1 - begin);
    });
  }

 private:
  // The segments `first..last` may have items here.
  Position first, last;
  unsigned earliest_tile;

  struct Shared {
    Position bounds[2];
    unsigned heads[kTile / kLanes];
  };

  THRUSTLE_INLINE static Shared& shared() {
    __shared__ Shared of_block;
    return of_block;
  }

  // Visits each segment that has items in this tile, once. Usually threads stride over the
  // segments. If very many are empty, each thread instead searches for the segments of its own
  // positions.
  template <class Visit>
  THRUSTLE_INLINE void for_each(Visit visit) const {
    const bool searches = kRows == 1 || last - first > 4 * kTile;
    const unsigned count = searches ? end - begin : last - first;
#pragma unroll 1
    for (unsigned index = threadIdx.x; index < count; index += kThreads) {
      const auto has_ended = [&](Position at) { return segments.end(at) <= begin + index; };
      const Position segment = searches ? partition_point(first, last, has_ended) : first + index;
      if (segment == last) break;
      const Position from = segments.begin(segment), to = segments.end(segment);
      const Position stop = min(to, end);
      if (from < stop && (!searches || stop == begin + index + 1)) visit(segment, from, to);
    }
  }
};

template <class Values, class Segments, class Operator, class Sink, class States, int kRows>
struct ReduceSegments {
  static constexpr unsigned kTile = kThreads * kRows;
  static constexpr int kValueBytes = sizeof(typename Values::Value);
  // A tile this small leaves enough shared memory for full occupancy.
  static constexpr int kBlocksThatFit =
      kValueBytes <= 4 && kRows <= 16 ? 8 : resident_with_look_back(kValueBytes);
  static constexpr int kResidentBlocks = kRows > 1 ? kBlocksThatFit : 0;
  Values values;
  Segments segments;
  Operator combine;
  Constant<typename Values::Value> initial;
  Sink sink;
  States look_back;

  THRUSTLE_INLINE void operator()() const {
    const Position len = min(values.len(), segments.len()), begin = Position{blockIdx.x} * kTile;
    if (blockIdx.x >= look_back.tiles) return fill_empty(len);
    if (begin >= len) return;
    TileSegments<Segments, kRows> here{{begin, min(begin + kTile, len), len}, segments};
    auto staging = stage(values, WarpItems<kRows>(len));
    const unsigned heads = here.heads() | masked_items<Operator, kRows>(len, segments);
    // The look-back substitutes dummy totals for skipped tiles. An operator that can fail must not
    // see those, so then no tile is skipped.
    const unsigned earliest = Operator::kCanFail ? 0 : here.earliest();
    total_runs<AnyHeads>(staging, heads, 0, combine, look_back, earliest);
    __syncthreads();
    here.for_each_end([&](Position segment, unsigned slot) {
      sink.store(segment, combine.canonical(combine(initial.value, staging.get(staging.at(slot)))));
    });
  }

 private:
  THRUSTLE_INLINE void fill_empty(Position len) const {
    const Position first = (blockIdx.x - look_back.tiles) * kTile + threadIdx.x;
    unsigned empty = 0;
#pragma unroll 2
    for (int row = 0; row < kRows; ++row) {
      const Position segment = min(first + row * kThreads, segments.table.count - 1);
      const Position to = min(segments.end(segment), len);
      empty |= unsigned{segments.begin(segment) >= to} << row;
    }
    for (; empty; empty &= empty - 1) {
      const Position segment = first + (__ffs(empty) - 1) * kThreads;
      if (segment < segments.table.count) sink.store(segment, combine.canonical(initial.value));
    }
  }
};

}  // namespace thrustle
