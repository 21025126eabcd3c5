// Chooses the tile sort's way, from the bounds of the words and from a sample of 32. A poor choice
// costs only time.
#pragma once

#include "sort/digit_sort.cuh"
#include "sort/even_sort.cuh"

namespace thrustle {

enum class TileWay : u8 { kUnknown, kDigit, kEven, kClasses };

template <class Word>
struct TilePlan {
  EvenRule<Word> even_rule;
  u16 last_digit, digit_shift;
  TileWay way;
  // Whether the digit is worth trying first, though different words could have the same one.
  bool has_few_words;

  THRUSTLE_INLINE static TilePlan& shared() {
    static_assert(sizeof(TilePlan) <= sizeof(BlockHeader::tile_plan));
    return *reinterpret_cast<TilePlan*>(block_header().tile_plan);
  }

  // For `count` words that differ by multiples of 2^`common_bits`. It takes `otherwise`, unless a
  // digit of `digit_bits` holds all that varies.
  THRUSTLE_INLINE static TilePlan of(Bounds<Word> all, u32 common_bits, u32 count, int digit_bits,
                                     TileWay otherwise) {
    const Word span = all.greatest - all.least;
    const u32 shift = max(int(bit_width(span)) - digit_bits, int(common_bits));
    return {{all, common_bits, count},
            u16(span >> shift),
            u16(shift),
            shift == common_bits ? TileWay::kDigit : otherwise,
            false};
  }

  THRUSTLE_INLINE DigitRule<Word> digit_rule() const {
    return {even_rule.least, last_digit, digit_shift};
  }

  // These two take the word in a random slot from each lane of a warp. How often two of those share
  // an even bin tells how large the bins would be.
  THRUSTLE_INLINE bool looks_even(Word word, u32 slot, u32 count) const {
    // The mean size of an item's bin, up to which even bins cost less than classes do. Different
    // words that tags may not tell apart count for more.
    constexpr u32 kLargestBin = 48, kMixedWeight = 7;
    const Peers peers(word, even_rule.bin(even_rule.place(word, slot)));
    const bool weighs_more = peers.is_mixed && !even_rule.is_exact(kLargeBinBits);
    const u32 pairs = warp_sum(peers.count * (weighs_more ? kMixedWeight : 1)) / 2;
    return pairs * count <= kLargestBin * kLanes * (kLanes - 1) / 2;
  }

  THRUSTLE_INLINE bool looks_few(Word word) const {
    // So many equal pairs suggest under 200 different words. With many singles as well, a few
    // common words hide many rare ones.
    constexpr u32 kFewestPairs = 3, kMostPairsTimesSingles = 400;
    const Peers peers(word, digit_rule().digit(word));
    const u32 pairs = warp_sum(peers.count) / 2, singles = warp_sum(peers.count == 0);
    return !__any_sync(kAllLanes, peers.is_mixed) & (pairs >= kFewestPairs) &
           (pairs * singles <= kMostPairsTimesSingles);
  }

 private:
  // The other lanes that have the same number as this one.
  struct Peers {
    u32 count;
    // Whether the first of them has another word.
    bool is_mixed;

    THRUSTLE_INLINE Peers(Word word, u32 number) {
      const u32 lanes = __match_any_sync(kAllLanes, number);
      count = __popc(lanes) - 1;
      is_mixed = word != shuffle(word, __ffs(lanes) - 1);
    }
  };
};

}  // namespace thrustle
