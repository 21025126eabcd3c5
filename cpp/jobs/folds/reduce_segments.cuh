// Writes the total of each segment. Blocks share out the items and not the segments, so any mix of
// lengths keeps them all busy. Further blocks see to the empty segments.
#pragma once

#include "jobs/folds/tile_segments.cuh"
#include "terms/terms.cuh"

namespace thrustle {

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
    const unsigned heads = here.heads() | spared_items<Operator, kRows>(len, segments);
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
