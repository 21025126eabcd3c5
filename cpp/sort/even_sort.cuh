// The tile sort's way for words that are spread evenly, as those of a bucket mostly are.
//
// One linear rule gives each item a bin and a fraction of the way through it. The items are
// gathered by bin, in whatever order the atomics give, as 32-bit tags that hold the fraction and
// the slot. Networks then sort each bin's tags, so the result is stable by construction. Words that
// are too close for their fractions to differ are swapped into place.
#pragma once

#include "sort/tag_windows.cuh"
#include "sort/tile.cuh"

namespace thrustle {

template <class Word>
struct EvenRule {
  Word least;
  // Shifts the distance from `least` to the top of a word, of which the high 32 bits count.
  u32 shift;
  // Within the share of one word, the slot picks the bin, so repeated words are spread too.
  u32 per_slot, scale;
  u16 slot_bits;
  // The least change of `place` from one word to the next, up to what a `u16` holds.
  u16 word_spacing;

  // For as many bins as `count`. Words differ by multiples of 2^`common_bits`.
  THRUSTLE_INLINE EvenRule(Bounds<Word> bounds, u32 common_bits, u32 count)
      : least(bounds.least),
        shift(8 * sizeof(Word) - bit_width(Word(bounds.greatest - least) | 1)),
        slot_bits(bit_width(count | 1)) {
    const float step = exp2f(int(shift + common_bits) - int(8 * sizeof(Word) - 32));
    // A little less than the bins' share, so that no rounding takes an item past the last.
    const float share =
        __fdividef(count << (31 - slot_bits), leading(bounds.greatest) + step + 1) * (1 - 0x1p-20f);
    scale = share * 0x1p32f;
    word_spacing = fminf(fmaxf((step - 1) * share * (1 - 0x1p-10f), 0), 0xffff);
    // The slots use only a part of a word's share, so that different words still differ in any tag.
    const float resolution =
        __fdividef(1 << (start_bits(kLargeBinBits) - 1), share) * (1 + 0x1p-10f) + 1;
    per_slot = __fdividef(fmaxf(step - resolution, 0), count + 1);
  }

  // Whether items with different words always get different bins or fractions in their tags.
  THRUSTLE_INLINE bool is_exact(u32 size_bits) const {
    return word_spacing >> (start_bits(size_bits) - 1);
  }

  // The bin, and `31 - slot_bits` bits of fraction. It never descends as word and slot ascend.
  THRUSTLE_INLINE u32 place(Word word, u32 slot) const {
    return __umulhi(leading(word) + slot * per_slot, scale);
  }
  THRUSTLE_INLINE u32 bin(u32 place) const { return place >> (31 - slot_bits); }

  THRUSTLE_INLINE u32 tag(u32 place, u32 slot, u32 bin_start, u32 size_bits) const {
    const u32 fraction = place * opaque(2 << slot_bits);
    return __funnelshift_r(fraction, bin_start, start_bits(size_bits)) & ~slot_mask() | slot;
  }
  THRUSTLE_INLINE u32 slot_mask() const { return (1 << slot_bits) - 1; }

 private:
  THRUSTLE_INLINE u32 leading(Word word) const {
    return Word((word - least) << shift) >> (8 * sizeof(Word) - 32);
  }
};

template <class Word, int kItems, class TileWords>
struct EvenSort {
  const Tile<kItems> tile;
  const TileWords& source;
  const EvenRule<Word> rule;
  // Four bytes for each slot, and the padding of tags.
  u32* const memory;

  // Leaves the order in the bins, which start as zeros, and turns `words` into places. Returns
  // false if a bin is too large, or tags cannot tell the words apart. With `checks_ties`, it looks
  // for such ties before it sorts large bins. Ends with a barrier.
  THRUSTLE_INLINE bool order(Word (&words)[kItems], bool checks_ties, KernelStep& step) const {
    tile.for_each_own([&](u32 i, u32 slot) { words[i] = rule.place(words[i], slot); });
    u32 homes[kItems];
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) homes[i] = rule.bin(words[i]);
    // No bin has more than 2 to this power of items.
    const u32 size_bits = max(bit_width(block_or(tile.enter_bins(homes))), kSmallBinBits);
    if (1 << size_bits > kTagsEach * kLanes / 2) return __syncthreads(), false;
    tile.locate_bins();
    write_tags(words, homes, size_bits);

    const bool are_small = size_bits == kSmallBinBits, is_exact = rule.is_exact(size_bits);
    step = are_small ? KernelStep::TaggedTile : KernelStep::CrowdedTile;
    bool may_tie = true;
    if (are_small) {
      may_tie = sort_small_bins(tags(), tile.count, rule.slot_mask(), tile.bins);
    } else {
      if (checks_ties && !is_exact && has_many_ties()) return false;
      sort_large_bins<kTagsEach>(tags(), tile.count, rule.slot_mask(), tile.bins, size_bits);
    }
    if (!__syncthreads_or(may_tie && !is_exact)) return true;
    // In large bins, ties are mostly of equal words.
    if (!are_small && is_in_order()) return true;
    step = KernelStep::SwappedTies;
    return swap_neighbours();
  }

 private:
  // In the networks for large bins.
  static constexpr u32 kTagsEach = kItems < 16 ? 8 : 16;

  THRUSTLE_INLINE u32* tags() const { return memory + kTagsBefore; }

  // Ends with a barrier.
  THRUSTLE_INLINE void write_tags(const Word (&places)[kItems], const u32 (&homes)[kItems],
                                  u32 size_bits) const {
    pad_tags(tags(), tile.padded_count());
    // A few reads come before their writes, since the compiler cannot move one ahead of a write.
    constexpr u32 kAtOnce = kItems < 8 ? kItems : 8;
    u32 starts[kAtOnce];
    tile.for_each_own([&](u32 i, u32 slot) {
      if (i % kAtOnce == 0) {
#pragma unroll
        for (u32 j = 0; j < kAtOnce; ++j) starts[j] = tile.bins[homes[i + j] >> 16];
      }
      const u32 start = starts[i % kAtOnce];
      tags()[start + homes[i] % 65536] = rule.tag(places[i], slot, start, size_bits);
    });
    __syncthreads();
  }

  // Whether tags often fail to tell different words apart, as they do where those cluster at every
  // scale. Each thread looks at two neighbours. Ends with a barrier.
  THRUSTLE_INLINE bool has_many_ties() const {
    constexpr int kMostTies = 2;
    const u32 first = tile.thread * kItems, mask = rule.slot_mask();
    bool is_tied = false;
    if (first + 1 < tile.count) {
      const auto [left, right] = Vector<u32, 2>::at(tags() + first).items;
      const u32 slots[2] = {left & mask, right & mask};
      Word words[2];
      source.load(slots, words);
      is_tied = (left ^ right) <= mask && words[0] != words[1];
    }
    return __syncthreads_count(is_tied) > kMostTies;
  }

  // Ends with a barrier.
  THRUSTLE_INLINE bool is_in_order() const {
    Word words[kItems] = {};
    if (tile.is_busy()) {
      u32 slots[kItems];
      tile.for_each_own([&](u32 i, u32 rank) { slots[i] = tile.bins[min(rank, tile.count - 1)]; });
      source.load(slots, words);
    }
    return ascend(tile, words, [&](u32 rank) { return load_one<Word>(source, tile.bins[rank]); });
  }

  // Mends an order that is wrong only within short runs. Returns false if it would take long. Ends
  // with a barrier.
  THRUSTLE_INLINE bool swap_neighbours() const {
    u16* const order = tile.bins;
#pragma unroll 1
    for (u32 round = 0; round <= kSmallBin; ++round) {
      bool has_swapped = round == 0;
#pragma unroll 2
      for (u32 at = 2 * unhoisted_thread() + round % 2; at + 1 < tile.count; at += 2 * blockDim.x) {
        const u32 slots[2] = {order[at], order[at + 1]};
        Word words[2];
        source.load(slots, words);
        if (words[0] <= words[1]) continue;
        order[at] = slots[1], order[at + 1] = slots[0];
        has_swapped = true;
      }
      if (!__syncthreads_or(has_swapped)) return true;
    }
    return false;
  }
};

}  // namespace thrustle
