// Chooses the tile sort's way, from the bounds of the words and from a sample of 32. A poor choice
// costs only time.
#pragma once

#include "sort/digit_sort.cuh"
#include "sort/even_sort.cuh"

namespace thrustle {

enum class TileWay : u8 { kUnknown, kDigit, kEven, kClasses };

template <class Word>
struct TilePlan {
  DigitRule<Word> digit_rule;
  // It is valid only if the way is `kEven`.
  EvenRule<Word> even_rule;
  TileWay way;
  // Whether the digit is worth trying first, though different words could have the same one. It is
  // valid unless the way is `kDigit`.
  bool has_few_words;

  THRUSTLE_INLINE static TilePlan& shared() {
    static_assert(sizeof(TilePlan) <= sizeof(BlockHeader::tile_plan));
    return *reinterpret_cast<TilePlan*>(block_header().tile_plan);
  }

  // One thread calls it, with bounds that no word lies outside, or empty ones. It guesses even bins
  // only if the block's last tile took them.
  THRUSTLE_INLINE void guess(Bounds<Word> all, u32 count, int digit_bits) {
    const bool are_known = all.least <= all.greatest, was_even = way == TileWay::kEven;
    const DigitRule<Word> digits(all, 0, digit_bits);
    digit_rule = digits, even_rule = {all, 0, count}, has_few_words = false;
    way = TileWay::kUnknown;
    if (are_known && was_even) way = TileWay::kEven;
    if (are_known && digits.shift == 0) way = TileWay::kDigit;
  }

  // One warp calls it, each lane with the word in a random slot. How often two of those share a
  // digit, or an even bin, tells how many items would.
  THRUSTLE_INLINE void choose(Bounds<Word> all, u32 common_bits, u32 count, int digit_bits,
                              Word word, u32 slot, bool may_be_even) {
    const DigitRule<Word> digits(all, common_bits, digit_bits);
    const bool writes = lane() == 0, is_narrow = digits.shift == common_bits;
    if (writes) digit_rule = digits, way = is_narrow ? TileWay::kDigit : TileWay::kClasses;
    if (is_narrow) return;

    const u32 peers = __match_any_sync(kAllLanes, digits.digit(word));
    const u32 others = __popc(peers) - 1, first_peer = __ffs(peers) - 1;
    const bool is_mixed = word != shuffle(word, first_peer);
    // For n different words with one digit, `mixing` gains the square of n - 1.
    const u32 pairs = warp_sum(others) / 2, mixing = warp_sum(is_mixed ? others : 0);
    const u32 singles = __popc(__ballot_sync(kAllLanes, others == 0));
    if (writes)
      has_few_words =
          mixing == 0 && pairs >= kFewestPairs && pairs * singles <= kMostPairsTimesSingles;
    if (!may_be_even || mixing * digits.last > kMostClustering * kAllPairs) return;

    const EvenRule<Word> rule(all, common_bits, count);
    const u32 bin = rule.bin(rule.place(word, slot));
    const bool shares_bin = bin == shuffle(bin, first_peer) && lane() != first_peer;
    const u32 weight = is_mixed && !rule.is_exact(kLargeBinBits) ? kMixedWeight : 1;
    // If n peers share a bin, they add (n - 1) n, which is twice their pairs.
    const u32 bin_pairs = warp_sum(shares_bin ? weight * (others + 1) : 0) / 2;
    if (writes && bin_pairs * count <= kLargestBin * kAllPairs)
      even_rule = rule, way = TileWay::kEven;
  }

 private:
  static constexpr u32 kAllPairs = kLanes * (kLanes - 1) / 2;
  // So many equal pairs suggest under 200 different words. With many singles as well, a few common
  // words hide many rare ones.
  static constexpr u32 kFewestPairs = 3, kMostPairsTimesSingles = 400;
  // For even bins, different words may share a digit this many times as often as by chance.
  static constexpr u32 kMostClustering = 10;
  // The mean size of an item's bin, up to which even bins cost less than classes do. Different
  // words that tags may not tell apart count for more.
  static constexpr u32 kLargestBin = 48, kMixedWeight = 4;
};

}  // namespace thrustle
