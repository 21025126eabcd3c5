// One block orders a tile by keys of any number of words: a tile sort for each, from the last.
#pragma once

#include "common/key_words.cuh"
#include "sort/tile_sort.cuh"
#include "sort/trace.cuh"

namespace thrustle {

// `Job` has the `key`, `trace` and `seed` of an `OnChipSort`. For `kBorrows`, see
// `TileSort::order`.
template <class Word, int kItems, class Job, bool kBorrows = false>
struct KeySort {
  const Job& job;
  // Two bytes for each item, twice if keys have several words.
  u8* orders;
  // The tile sort's memory.
  u8* entries;
  u32 capacity;

  // Four bytes for each item, which are free between sorts even if the entries are borrowed.
  THRUSTLE_INLINE u8* spare() const { return entries + (capacity + kCountedAtOnce) * sizeof(Word); }

  // The item that belongs in each slot.
  THRUSTLE_INLINE u16* order() const { return order_after(0); }

  // With the entries right after the orders.
  THRUSTLE_INLINE static KeySort in(const Job& job, u8* memory, u32 capacity) {
    return {job, memory, memory + min(word_count<Word>(job.key), 2u) * capacity * sizeof(u16),
            capacity};
  }

  // For keys that lie one after another in `place`. Ends with a barrier.
  template <class Place>
  THRUSTLE_INLINE void sort(Place place, u32 first, u32 count, u32 seed) const {
    sort<true>(place, first, [&](u32 item) { return first + item; }, count, seed);
  }

  // The key of item `i` is at `position(i)`. Each is read only once.
  template <class Place, class PositionOf>
  THRUSTLE_INLINE void sort_scattered(Place place, PositionOf position, u32 count) const {
    sort<false>(place, 0, position, count, 0);
  }

 private:
  template <bool kAreAdjacent, class Place, class PositionOf>
  THRUSTLE_INLINE void sort(Place place, u32 first, PositionOf position, u32 count,
                            u32 seed) const {
    Word* const staged = reinterpret_cast<Word*>(entries);
    const bool stages_words = !kAreAdjacent || !job.key.is_scalar;
    const u32 last_word = word_count<Word>(job.key) - 1;
#pragma unroll 1
    for (u32 word = last_word + 1; word-- > 0;) {
      const auto item_in = [&](u32 slot) {
        return word == last_word ? slot : order_after(word + 1)[slot];
      };
      if (stages_words) {
        // More words at a time would take too many registers.
        constexpr u32 kAtOnce = kAreAdjacent && sizeof(Word) == 8 ? 2 : 4;
        for_each_word<WholeBlock, Word, kAtOnce>(
            job.key, word, count, [&](u32 slot) { return position(item_in(slot)); },
            [&](u32 slot, Word each) { staged[slot] = each; }, place);
        __syncthreads();
      }
      const auto load = [&](const auto& slots, auto& words) {
        stages_words ? pick(staged, slots, words)
                     : load_scalars(job.key, first, slots, words, place);
      };
      const TileSort<Word, kItems, true> tile(staged, order_after(word), capacity, count);
      trace(job, tile.template order<kBorrows>(job.seed + seed, load));
      if (word == last_word) continue;
#pragma unroll 4
      for (u32 rank = unhoisted_thread(); rank < count; rank += blockDim.x)
        order_after(word)[rank] = item_in(order_after(word)[rank]);
      __syncthreads();
    }
  }

  // The words of a key take turns between two arrays.
  THRUSTLE_INLINE u16* order_after(u32 word) const {
    return reinterpret_cast<u16*>(orders) + word % 2 * capacity;
  }
};

}  // namespace thrustle
