// Stable stream compaction in one pass. The keys that a test selects go to a sink with their
// values, and the other keys go to `Rest`. Items that do not fit a sink are counted but not
// written.
//
// Each warp ranks its items with ballots, and packs them in shared memory: selected ones from the
// front, the others from the back. A look-back over the counts, which needs blocks to start in
// order, gives the warp its output offset. It then writes its items with coalesced stores.
#pragma once

#include "common/look_back.cuh"
#include "terms/terms.cuh"

namespace thrustle {

// A block loads nothing while it looks back, so tiles are as large as shared memory allows.
template <class Keys, class Values, class Test, class KeySink, class ValueSink, class Rest,
          int kRows>
struct Compact {
  static constexpr int kResidentBlocks = kRows >= 10 ? 5 : 0;
  Both<Keys, Values> source;
  Test test;
  Both<KeySink, ValueSink> sink;
  Rest rest;
  IntegerOutput count;
  u64 is_in_place;
  CountLookBack look_back;

  THRUSTLE_INLINE void operator()() const {
    static_assert(kRows > 1, "items change lanes, so they must be in shared memory");
    const Position len = source.len();
    if (len == 0 && thread_number() == 0) count.set(0);
    if (Position{blockIdx.x} * kThreads * kRows >= len) return;
    const WarpItems<kRows> items(len);
    Staging<decltype(pack({})), kRows> staging;
    const unsigned front = warp() * items.kFull, back = front + items.kFull - 1;

    // In place, an earlier block may overwrite the key before this tile, but only with itself.
    auto picks = test.start(source.first, items.begin);
    unsigned kept = 0;
    for_each_row(source, items, [&](int row, const auto& item) {
      const bool is_kept = picks(item.first) & items.has(row);
      const unsigned lanes = __ballot_sync(kAllLanes, is_kept);
      const unsigned rank = kept + __popc(lanes & lanes_below());
      if (is_kept || !kDiscards<Rest>) {
        staging.set(is_kept ? front + rank : back - (items.slot(row) - rank), pack(item));
      }
      kept += __popc(lanes);
    });

    const CountLookBack::Place place = look_back.place(kept, is_in_place);
    const Position before = place.before_block + place.before_warp;
    const Position room = sink.len();
    const unsigned fitting = min(Position{kept}, room - min(before, room));
#pragma unroll 4
    for (unsigned slot = lane(); slot < fitting; slot += kLanes) {
      sink.store(before + slot, unpack(staging.get(front + slot)));
    }
    if constexpr (!kDiscards<Rest>) {
#pragma unroll 4
      for (unsigned slot = lane(); slot < items.count - kept; slot += kLanes) {
        const Position at = items.begin - before + slot;
        if (at < rest.len()) rest.store(at, unpack(staging.get(back - slot)).first);
      }
    }
    if (items.begin + items.count == len && items.count > 0 && lane() == 0) {
      count.set(before + kept);
    }
  }

 private:
  using Item = typename Both<Keys, Values>::Value;
  static constexpr bool kHasValues = !kDiscards<ValueSink>;

  // The form of an item in shared memory: without padding, and without a value that is discarded.
  THRUSTLE_INLINE static auto pack(const Item& item) {
    const auto key = Words<typename Keys::Value>::of(item.first);
    if constexpr (kHasValues) {
      const auto value = Words<typename Values::Value>::of(item.second);
      return Pair<Words<typename Keys::Value>, Words<typename Values::Value>>{key, value};
    } else {
      return key;
    }
  }

  template <class Packed>
  THRUSTLE_INLINE static Item unpack(const Packed& packed) {
    if constexpr (kHasValues) {
      return {packed.first.get(), packed.second.get()};
    } else {
      return {packed.get(), {}};
    }
  }
};

}  // namespace thrustle
