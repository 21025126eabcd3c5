// `Reduce` totals each tile of a source, in the order of tree.cuh. A warp transposes its rows
// through shared memory, so that each thread combines consecutive items, and then lanes and warps
// combine their totals. The job is launched again on the tiles' totals, until one is left.
#pragma once

#include "common/tree.cuh"
#include "terms/terms.cuh"

namespace thrustle {

// Yields what `Source` fetches, which for a widening function takes less room than its values.
template <class Source>
struct Unfinished {
  using Value = Fetched<Source>;
  const Source& source;

  THRUSTLE_INLINE Value fetch(Position at, Failure& failure) const {
    return source.fetch(at, failure);
  }
  THRUSTLE_INLINE Value finish(const Value& fetched, Failure&) const { return fetched; }
};

template <class Source, class Operator, class Sink, int kTile>
struct Reduce {
  using Value = typename Source::Value;
  Source source;
  Operator combine;
  // A grid of one block combines `initial` with its total, and stores that in `sink`. A larger grid
  // writes `totals` and `total_count` for the next launch.
  Constant<Value> initial;
  Sink sink;
  Value* totals;
  Position* total_count;

  static constexpr bool kStagesFetched = sizeof(Fetched<Source>) < sizeof(Value);
  static constexpr int kStagedWords =
      kStagesFetched ? Words<Fetched<Source>>::kCount : Words<Value>::kCount;
  static constexpr int kRows = power_of_two_within(
      clamped(clamped(32 / kStagedWords, 1, 128 / Words<Value>::kCount), 1, kTile / kThreads));
  // With no look-back to keep registers for, a whole round is loaded at once.
  static constexpr int kBatchBytes = 128;
  static constexpr int kRounds = kTile / kThreads / kRows;

  THRUSTLE_INLINE void operator()() const {
    const Position len = source.len(), begin = Position{blockIdx.x} * kTile;
    if (gridDim.x > 1 && thread_number() == 0) *total_count = (len + kTile - 1) / kTile;
    if (gridDim.x == 1 && threadIdx.x == 0 && len == 0) {
      sink.store(0, combine.canonical(initial.value));
    }
    if (begin >= len) return;

    constexpr unsigned kOfWarp = kTile / kWarps;
    const unsigned warps = (min(len - begin, Position{kTile}) + kOfWarp - 1) / kOfWarp;
    const Value total = block_total(total_of_warp(len), warps, combine);
    if (threadIdx.x > 0) return;
    if (gridDim.x > 1) {
      totals[blockIdx.x] = total;
    } else {
      sink.store(0, combine.canonical(combine(initial.value, total)));
    }
  }

 private:
  THRUSTLE_INLINE Value total_of_warp(Position len) const {
    static_assert(kRounds <= kLanes, "each round's total needs a lane");
    Value of_round{};
    int round = 0;
#pragma unroll 1
    for (; round < kRounds; ++round) {
      const WarpItems<kRows> items(len, thread_number() / kLanes * kRounds + round);
      if (items.count == 0) break;
      const unsigned lanes = (items.count + kRows - 1) / kRows;
      const Value total = warp_total<kLanes>(total_of_thread(items), lanes, combine);
      if (lane() == round) of_round = total;
    }
    return warp_total<kRounds>(of_round, round, combine);
  }

  template <class Items>
  THRUSTLE_INLINE Value total_of_thread(const Items& items) const {
    const int count = int(items.count) - int(lane()) * kRows;
    __syncwarp();
    if constexpr (kStagesFetched) {
      const auto staging = stage<kBatchBytes>(Unfinished<Source>{source}, items);
      return total_of(count, [&](int item) -> Value {
        Failure failure;
        const Value value = source.finish(staging.get(staging.consecutive(item)), failure);
        failure.report();
        return value;
      });
    } else {
      const auto staging = stage<kBatchBytes>(source, items);
      return total_of(count, [&](int item) { return staging.get(staging.consecutive(item)); });
    }
  }

  // The pairwise total of the first `count` items of this thread.
  template <class Get>
  THRUSTLE_INLINE Value total_of(int count, Get get) const {
    Value totals[kRows];
#pragma unroll
    for (int item = 0; item < kRows; ++item) {
      totals[item] = get(item);
      // Each subtree is joined as soon as it is whole, so that few totals need registers.
#pragma unroll
      for (int half = 1; item & half; half *= 2) {
        const int right = item + 1 - half, left = right - half;
        if (right < count) totals[left] = combine(totals[left], totals[right]);
      }
    }
    return totals[0];
  }
};

}  // namespace thrustle
