// `sink[i] = source[i]`: every transform, fill, gather and scatter is this job with other terms.
// Each warp takes `kRows` rows, and blocks are independent. A thread reads a position before it
// writes it, so the source and the sink may be the same array.
#pragma once

#include "terms/terms.cuh"

namespace thrustle {

template <class Source, class Sink, int kRows>
struct ForEach {
  Source source;
  Sink sink;

  THRUSTLE_INLINE void operator()() const {
    const WarpItems<kRows> items(min(source.len(), sink.len()));
    if (items.count == 0) return;
    for_each_row(source, items, [&](int row, const auto& item) {
      if (items.has(row)) sink.store(items.position(row), item);
    });
  }
};

// Computes each item exactly once, for the writes of its function. `ForEach` would not do: its
// lanes past the end compute the last item again.
template <class Source>
struct Visit {
  Source source;

  THRUSTLE_INLINE void operator()() const {
    if (thread_number() < source.len()) load(source, thread_number());
  }
};

}  // namespace thrustle
