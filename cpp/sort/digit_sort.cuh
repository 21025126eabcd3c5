// The tile sort's way for words that one digit tells apart, as it does dates, small ids, and any
// few words that are not close together.
#pragma once

#include "sort/counting_sort.cuh"
#include "sort/tile.cuh"

namespace thrustle {

// A word's digit is its distance from the least, shifted right.
template <class Word>
struct DigitRule {
  Word least;
  u16 last, shift;

  // For words that differ by multiples of 2^`common_bits`, and digits of up to `bits`.
  THRUSTLE_INLINE DigitRule(Bounds<Word> all, u32 common_bits, int bits) : least(all.least) {
    const Word span = all.greatest - least;
    shift = max(int(bit_width(span)) - bits, int(common_bits)), last = span >> shift;
  }

  THRUSTLE_INLINE u32 digit(Word word) const { return (word - least) >> shift; }
};

template <class Word, int kItems>
struct DigitSort {
  const Tile<kItems> tile;
  const DigitRule<Word> rule;
  // Four bytes for each slot of the block.
  u32* const memory;

  // The counters fit the memory, and a thread sums those of two digits.
  THRUSTLE_INLINE static int most_bits() { return highest_bit(min(kMostDigits, 2 * blockDim.x)); }

  // Whether all the words with one digit are equal. It leaves the first half of the memory, which
  // holds the tables of `ClassSort`, as it is. Ends with a barrier.
  THRUSTLE_INLINE bool tells_apart(const Word (&words)[kItems]) const {
    // Any one of the writes to a place may win.
    volatile Word* const table = reinterpret_cast<Word*>(memory + blockDim.x * kItems / 2);
    tile.for_each_own([&](u32 i, u32) { table[rule.digit(words[i])] = words[i]; });
    __syncthreads();
    bool holds = true;
    tile.for_each_own([&](u32 i, u32) { holds &= table[rule.digit(words[i])] == words[i]; });
    return __syncthreads_and(holds);
  }

  // Leaves the order in the bins. Ends with a barrier.
  THRUSTLE_INLINE void order(const Word (&words)[kItems]) const {
    u32 tickets[kItems] = {};
    if (tile.is_busy()) rank_in_warp(words, tickets);
    __syncthreads();
    counting().locate(rule.last + 1, tile.busy_warps(), [](u32, u32) {});
    __syncthreads();
    if (tile.is_busy()) counting().redeem(tickets);
    tile.for_each_own([&](u32 i, u32 slot) { tile.bins[tickets[i]] = slot; });
    __syncthreads();
  }

 private:
  static constexpr u32 kMostDigits = kItems < 8 ? 256 : 512, kAtOnce = kItems < 8 ? kItems : 8;

  THRUSTLE_INLINE CountingSort<kMostDigits> counting() const {
    return {reinterpret_cast<u16*>(memory)};
  }

  // `tickets` has the digits at first.
  THRUSTLE_INLINE void rank_in_warp(const Word (&words)[kItems], u32 (&tickets)[kItems]) const {
    counting().clear();
    tile.for_each_own([&](u32 i, u32) { tickets[i] = rule.digit(words[i]); });
    if (tile.has_padding())
      tile.for_each_own(
          [&](u32 i, u32 slot) { tickets[i] = slot < tile.count ? tickets[i] : rule.last; });
#pragma unroll
    for (u32 first = 0; first < kItems; first += kAtOnce) {
      u32 digits[kAtOnce], peers[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) digits[i] = tickets[first + i], peers[i] = kAllLanes;
#pragma unroll 1
      for (u32 bit = 1; bit <= rule.last; bit *= 4) {
#pragma unroll
        for (u32 i = 0; i < kAtOnce; ++i)
          peers[i] &= lanes_alike(digits[i] & bit) & lanes_alike(digits[i] & 2 * bit);
      }
      counting().rank(digits, peers, tickets + first);
    }
  }
};

}  // namespace thrustle
