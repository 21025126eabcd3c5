// Writes the total of each segment. Blocks share out the items and not the segments, so any mix of
// lengths keeps them all busy. Further blocks see to the empty segments.
#pragma once

#include "jobs/folds/runs.cuh"

namespace thrustle {

// Its positions are `begin..end`, of `len` in all.
struct TileRange {
  Position begin, end, len;
};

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

  // Calls `visit(segment, slot)` with the last item of each that ends here. With one row, that is
  // the thread's own.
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

  // Visits each segment that has items here, once. Among very many empty ones, it is the thread
  // with a segment's last item here that looks for it.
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
  // Half a tile of words leaves room for as many blocks as a multiprocessor runs.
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
    // The look-back has stand-ins for the tiles that it skips, which must not reach an operator
    // that can fail.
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
