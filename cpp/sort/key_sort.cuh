// One block orders a tile by keys of any number of words: a tile sort for each, from the last.
#pragma once

#include "common/key_words.cuh"
#include "sort/tile_sort.cuh"
#include "sort/trace.cuh"

namespace thrustle {

// `Job` has the `key`, `trace` and `seed` of an `OnChipSort`.
template <class Word, int kItems, class Job>
struct KeySort {
  const Job& job;
  // It holds the order, the tile sort's entries, and for keys of several words a second order.
  u8* memory;
  u32 capacity;

  // The item that belongs in each slot.
  THRUSTLE_INLINE u16* order() const { return order_after(0); }

  // The key of item `i` is at `first + offset(i)` in `place`. Returns whether the keys were out of
  // order in some word. Ends with a barrier.
  template <class Place, class Offset>
  THRUSTLE_INLINE bool sort(Place place, u32 first, Offset offset, u32 count, u32 seed) const {
    Word* const staged = reinterpret_cast<Word*>(memory + capacity * sizeof(u16));
    const u32 last_word = word_count<Word>(job.key) - 1;
    bool has_moved = false;
#pragma unroll 1
    for (u32 word = last_word + 1; word-- > 0;) {
      const auto item_in = [&](u32 slot) {
        return word == last_word ? slot : order_after(word + 1)[slot];
      };
      if (!job.key.is_plain) {
        for_each_word<WholeBlock, Word>(
            job.key, word, count, [&](u32 slot) { return first + offset(item_in(slot)); },
            [&](u32 slot, Word each) { staged[slot] = each; }, place);
        __syncthreads();
      }
      const auto load = [&](const auto& slots, auto& words) {
        if (!job.key.is_plain) return pick(staged, slots, words);
        u32 offsets[sizeof(slots) / sizeof(u32)];
#pragma unroll
        for (u32 i = 0; i < sizeof(slots) / sizeof(u32); ++i) offsets[i] = offset(slots[i]);
        load_plain(job.key, first, offsets, words, place);
      };
      const KernelStep step = TileSort<Word, kItems, true>(staged, order_after(word), capacity, count)
                                  .sort(job.seed + seed, load, [&](u32 rank, Word, u32 slot) {
                                    order_after(word)[rank] = item_in(slot);
                                  });
      trace(job, step);
      has_moved |= step != KernelStep::SortedTile;
      __syncthreads();
    }
    return has_moved;
  }

  // For keys that lie one after another.
  template <class Place>
  THRUSTLE_INLINE void sort(Place place, u32 first, u32 count, u32 seed) const {
    sort(place, first, [](u32 item) { return item; }, count, seed);
  }

 private:
  // The words of a key take turns between two arrays.
  THRUSTLE_INLINE u16* order_after(u32 word) const {
    const u32 entry_bytes = (capacity + kCountedAtOnce) * (sizeof(Word) + sizeof(u32));
    return reinterpret_cast<u16*>(memory + word % 2 * (capacity * sizeof(u16) + entry_bytes));
  }
};

}  // namespace thrustle
