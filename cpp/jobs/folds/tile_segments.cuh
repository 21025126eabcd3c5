// The segments that have items in a block's tile.
//
// The whole block makes a `TileSegments` before it loads its items, so that a search overlaps those
// loads. It then asks `heads()` for a bit at each item of this thread that follows the end of a
// segment, or starts one. `earliest()` is the first tile with a part in any total that ends here.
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
      if (segments.has_gaps() || to == last_end) mark(min(to, len));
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

}  // namespace thrustle
