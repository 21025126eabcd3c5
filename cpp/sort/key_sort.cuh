// One block orders a tile by keys of any number of words, with a tile sort for each word from the
// last. A bucket first tries the leading word alone, which is enough for hashes and most ids.
#pragma once

#include "common/key_words.cuh"
#include "sort/tile_sort.cuh"
#include "sort/trace.cuh"

namespace thrustle {

// Reads a tile's words from shared memory if `is_staged`, or else from the scalar keys at `first`.
template <class Word, class Place>
struct KeysOrStaged {
  const KeyWords& key;
  Place place;
  u32 first;
  bool is_staged;
  StagedWords<Word> staged;

  template <u32 kCount>
  THRUSTLE_INLINE void load(const u32 (&slots)[kCount], Word (&words)[kCount]) const {
    is_staged ? staged.load(slots, words) : load_scalars(key, first, slots, words, place);
  }

  template <u32 kCount>
  THRUSTLE_INLINE bool load_rows(u32 slot, Word (&words)[kCount]) const {
    if (is_staged) return staged.load_rows(slot, words);
    if (is_plain<Word>(key)) load_plain_rows(key, first + slot, words, place);
    return is_plain<Word>(key);
  }
};

// `Job` has the `key`, `trace` and `seed` of an `OnChipSort`. With `kIsBucket`, the entries overlap
// the caller's staged arrays, and the caller has called `TileSort::guess` for the leading words.
template <class Word, int kItems, class Job, bool kIsBucket = false>
struct KeySort {
  const Job& job;
  // Room for one order, of two bytes for each item, or for two orders if keys have several words.
  u8* orders;
  // The tile sort's memory.
  u8* entries;
  u32 capacity;

  // Four bytes for each item, which are free between sorts even if the entries overlap other data.
  THRUSTLE_INLINE u8* spare() const { return entries + (capacity + kCountedAtOnce) * sizeof(Word); }

  // The item that belongs in each slot.
  THRUSTLE_INLINE u16* order() const { return order_after(0); }

  // Lays out `memory` with the entries right after the orders.
  THRUSTLE_INLINE static KeySort in(const Job& job, u8* memory, u32 capacity) {
    return {job, memory, memory + min(word_count<Word>(job.key), 2u) * capacity * sizeof(u16),
            capacity};
  }

  // Resets what a block remembers from one bucket to the next. Needs a barrier after.
  THRUSTLE_INLINE static void forget_buckets() {
    if (unhoisted_thread() == 0)
      TilePlan<Word>::shared().way = TileWay::kUnknown, have_first_words_tied() = false;
  }

  THRUSTLE_INLINE TileSort<Word, kItems> tile_sort(u32 word, u32 count) const {
    return {reinterpret_cast<Word*>(entries), order_after(word), capacity, count};
  }

  // Sorts the `count` adjacent keys from `first` in `place`. Ends with a barrier.
  template <class Place>
  THRUSTLE_INLINE void sort(Place place, u32 first, u32 count, u32 seed) const {
    sort<true>(place, first, [&](u32 item) { return first + item; }, count, seed);
  }

  // Sorts items whose keys are at `position(i)`, and reads each key only once.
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
#pragma unroll 1
    for (u32 word = last_word() + 1; word-- > 0;) {
      const auto item_in = [&](u32 slot) {
        return word == last_word() ? slot : order_after(word + 1)[slot];
      };
      if (stages_words) {
        // More words at a time would take too many registers.
        constexpr u32 kAtOnce = kAreAdjacent && sizeof(Word) == 8 ? 2 : 4;
        for_each_word<WholeBlock, Word, kAtOnce>(
            job.key, word, count, [&](u32 slot) { return position(item_in(slot)); },
            [&](u32 slot, Word each) { staged[slot] = each; }, place);
        __syncthreads();
      }
      const KeysOrStaged<Word, Place> source{job.key, place, first, stages_words, {staged}};
      trace(job,
            tile_sort(word, count)
                .template order<kIsBucket>(job.seed + seed, source, kIsBucket && last_word() == 0));
      if (kIsBucket && last_word() + 1 < word_count<Word>(job.key) && has_ties(staged, count)) {
        if (unhoisted_thread() == 0) have_first_words_tied() = true;
        __syncthreads();
        word = word_count<Word>(job.key);
        continue;
      }
      if (word == last_word()) continue;
#pragma unroll 4
      for (u32 rank = unhoisted_thread(); rank < count; rank += blockDim.x)
        order_after(word)[rank] = item_in(order_after(word)[rank]);
      __syncthreads();
    }
  }

  // Whether the leading words have tied in any of this block's buckets so far.
  THRUSTLE_INLINE static u32& have_first_words_tied() { return block_header().counters[0]; }

  // The least significant word that must be sorted by.
  THRUSTLE_INLINE u32 last_word() const {
    const u32 last = word_count<Word>(job.key) - 1;
    return kIsBucket && last > 0 && !have_first_words_tied() ? 0 : last;
  }

  // Whether any two neighbours in the sorted order have equal words. Ends with a barrier.
  THRUSTLE_INLINE bool has_ties(const Word* words, u32 count) const {
    bool found = false;
#pragma unroll 2
    for (u32 rank = unhoisted_thread() + 1; rank < count; rank += blockDim.x)
      found |= words[order()[rank - 1]] == words[order()[rank]];
    return __syncthreads_or(found);
  }

  // The passes for successive words alternate between two orders.
  THRUSTLE_INLINE u16* order_after(u32 word) const {
    return reinterpret_cast<u16*>(orders) + word % 2 * capacity;
  }
};

}  // namespace thrustle
