// Ranks the words of a tile, in a time that hardly depends on how they are spread.
//
// 1. A random sample of the words gives splitters. They cut the tile into classes: the words that
//    equal a splitter, and those between two.
// 2. A class gets as many bins as it has items, which share its range evenly. Within the share of
//    one word, an item's slot picks the bin, so repeated words are spread too.
// 3. The items are gathered by bin, in whatever order the atomics give.
// 4. An item's rank is the start of its bin, plus the items there that go before it by word and
//    then by slot. So the result is stable by construction.
//
// Step 4 is quadratic in the size of a bin. That is one or two items on average, and at worst a
// class, whose size depends only on the luck of the sample.
#pragma once

#include "sort/rank_by_counting.cuh"
#include "sort/tile.cuh"

namespace thrustle {

// `kMayTie` is false if no two words are equal. `TileWords` has the methods of `StagedWords`.
template <class Word, int kItems, bool kMayTie>
class ClassSort {
 public:
  // The block has enough threads for `capacity` items, a multiple of 32 x `kItems`. `memory` has
  // room for `capacity + kCountedAtOnce` entries, each a word and 4 bytes. The words may lie at its
  // start.
  THRUSTLE_INLINE ClassSort(Tile<kItems> tile, Word* memory, u32 capacity)
      : tile_(tile),
        memory_(memory),
        capacity_(capacity),
        levels_(min(bit_width(tile.count / kItemsPerSplitter | kCountedAtOnce) - 1, kMostLevels)) {}

  // Calls `place(rank, word, slot)` once for each word. It may write over the bins. Needs a barrier
  // after.
  template <class TileWords, class Place>
  THRUSTLE_INLINE void sort(u32 seed, const TileWords& source, Place place) const {
    Word words[kItems] = {};
    load_own(tile_, source, words);
    draw_samples(seed, source, words);
    if (warp() == 0) set_range(shared_bounds<Word>());
    choose_splitters();
    __syncthreads();
    u32 homes[kItems] = {};
    fill_bins(words, homes);
    rank_in_bins(words, homes, place);
  }

  // The steps of `sort` follow. This one also shares the warps' bounds. Ends with a barrier.
  template <class TileWords>
  THRUSTLE_INLINE void draw_samples(u32 seed, const TileWords& source,
                                    const Word (&words)[kItems]) const {
    Bounds<Word> bounds;
    tile_.for_each_own([&](u32 i, u32) { bounds.add(words[i]); });
    share_bounds(bounds);
    tile_.clear_bins();
    // One word at random from each equal stretch, so that distinct words give distinct splitters.
    if (const u32 own = tile_.thread; own < splitter_count()) {
      const u32 first = own * tile_.count >> levels_, end = (own + 1) * tile_.count >> levels_;
      sample()[own] = load_one<Word>(source, first + __umulhi(scramble(seed + own), end - first));
      Vector<u32, 2>::at(sizes() + 2 * own) = {};
    }
    __syncthreads();
  }

  THRUSTLE_INLINE void set_range(Bounds<Word> all) const {
    if (lane() == 0) splitters()[0] = all.least, greatest() = all.greatest;
  }

  // Returns whether the thread found its part of the sample in order. Needs a barrier after.
  THRUSTLE_INLINE bool choose_splitters() const {
    bool is_in_order = true;
    rank_by_counting<kMayTie>(sample(), splitter_count(), [&](u32 rank, Word word, u32 index) {
      is_in_order = rank == index;
      if (rank > 0) splitters()[rank] = tree()[(splitter_count() + rank) >> __ffs(rank)] = word;
    });
    return is_in_order;
  }

  // Steps 1 to 3. Gives each item the start of its bin in the high 16 bits of its home, and its
  // place among all in the low 16.
  THRUSTLE_INLINE void fill_bins(Word (&words)[kItems], u32 (&homes)[kItems]) const {
    if (tile_.is_busy()) classify(words, homes);
    __syncthreads();
    size_classes();
    if (tile_.is_busy()) choose_bins(words, homes);
    if (tile_.has_padding())
      tile_.for_each_own(
          [&](u32 i, u32 slot) { words[i] = slot < tile_.count ? words[i] : ~Word(0); });
    tile_.enter_bins(homes);
    __syncthreads();
    tile_.locate_bins();
    tile_.for_each_own(
        [&](u32 i, u32) { homes[i] = tile_.bins[homes[i] >> 16] * 0x10001 + homes[i] % 65536; });
  }

  template <class Place>
  THRUSTLE_INLINE void rank_in_bins(const Word (&words)[kItems], const u32 (&homes)[kItems],
                                    Place place) const {
    tile_.for_each_own([&](u32 i, u32 slot) {
      set_entry(homes[i] % 65536, {__byte_perm(slot, homes[i], 0x7610), words[i]});
    });
    if (tile_.thread < kCountedAtOnce)
      set_entry(tile_.padded_count() + tile_.thread, {~0u, ~Word(0)});
    __syncthreads();
    // Most bins take one step, and a thread takes those of a few items together.
    constexpr u32 kAtOnce = kIsPacked ? 2 : 1;
#pragma unroll 1
    for (u32 first = tile_.thread; first < tile_.count; first += kAtOnce * blockDim.x) {
      Entry own[kAtOnce];
      u32 ranks[kAtOnce];
      bool has_more[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        own[i] = entry(min(first + i * blockDim.x, tile_.count - 1));
        ranks[i] = own[i].start_and_slot >> 16;
        has_more[i] = count_before(own[i], ranks[i], ranks[i]);
      }
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        if (first + i * blockDim.x >= tile_.count) break;
#pragma unroll 1
        for (u32 next = own[i].start_and_slot >> 16; has_more[i];)
          has_more[i] = count_before(own[i], next += kCountedAtOnce, ranks[i]);
        place(ranks[i], own[i].word, own[i].start_and_slot % 65536);
      }
    }
  }

 private:
  static constexpr u32 kItemsPerSplitter = sizeof(Word) == 8 && kMayTie ? 24 : 48, kMostLevels = 8;
  static_assert(3 * sizeof(Word) + 4 * sizeof(u32) <= 2 * kItemsPerSplitter,
                "the tables must leave half the memory to `DigitSort::tells_apart`");
  // The rule of a class packs two things: a float, its bins for each step of the words, and in that
  // float's low 14 bits, its first bin.
  static constexpr u32 kFirstBinMask = (1 << 14) - 1;

  // An item among those of its bin.
  struct Entry {
    u32 start_and_slot;
    Word word;
  };

  THRUSTLE_INLINE u32 splitter_count() const { return 1 << levels_; }
  THRUSTLE_INLINE u32* starts_and_slots() const {
    return reinterpret_cast<u32*>(memory_ + capacity_ + kCountedAtOnce);
  }

  // Until the entries are written, these five arrays use the memory after the words.
  THRUSTLE_INLINE Word* sample() const { return memory_ + capacity_ + kCountedAtOnce; }
  // In order, from the least word of all.
  THRUSTLE_INLINE Word* splitters() const { return sample() + splitter_count(); }
  // The splitters after the first, as a binary search tree with its root at 1.
  THRUSTLE_INLINE Word* tree() const { return splitters() + splitter_count(); }
  // Class 2j holds the words that equal splitter j, and class 2j + 1 those up to the next.
  THRUSTLE_INLINE u32* sizes() const { return reinterpret_cast<u32*>(tree() + splitter_count()); }
  THRUSTLE_INLINE u32* rules() const { return sizes() + 2 * splitter_count(); }

  // The tree has no node 0.
  THRUSTLE_INLINE Word& greatest() const { return tree()[0]; }

  THRUSTLE_INLINE void classify(const Word (&words)[kItems], u32 (&classes)[kItems]) const {
    // A node is kept as its address, which saves an instruction on each level.
    const u32 origin = __cvta_generic_to_shared(tree()), to_left = -origin;
    const u32 to_right = to_left + sizeof(Word);
    const auto word_at = [](u32 node) {
      return *static_cast<Word*>(__cvta_shared_to_generic(node));
    };
    const Word root = tree()[1];
#pragma unroll
    for (u32 i = 0; i < kItems; ++i)
      classes[i] = origin + (root <= words[i] ? 3 : 2) * sizeof(Word);
#pragma unroll 1
    for (u32 level = 1; level < levels_; ++level) {
#pragma unroll
      for (u32 i = 0; i < kItems; ++i) {
        classes[i] = 2 * classes[i] + opaque(word_at(classes[i]) <= words[i] ? to_right : to_left);
      }
    }
    // Leaf j would be node `splitter_count() + j`. The splitters lie just before the tree, so
    // splitter j is twice `splitter_count()` words before that.
    const u32 first_leaf = origin + splitter_count() * sizeof(Word);
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      const Word splitter = word_at(classes[i] - 2 * splitter_count() * sizeof(Word));
      classes[i] = (classes[i] - first_leaf) / (sizeof(Word) / 2) + !(splitter == words[i]);
    }
    // The padding is counted where the rules will go.
    if (tile_.has_padding())
      tile_.for_each_own([&](u32 i, u32 slot) {
        classes[i] = slot < tile_.count ? classes[i] : 2 * splitter_count();
      });
#pragma unroll
    for (const u32 each : classes) atomicAdd(sizes() + each, 1);
  }

  // `distance` in steps of 2^`common_bits`, the least by which two words can differ.
  THRUSTLE_INLINE static float steps(Word distance, u32 common_bits) {
    if constexpr (kMayTie) distance >>= common_bits;
    return to_float(distance);
  }

  // Thread j deals out the bins of the two classes of splitter j. Ends with a barrier.
  THRUSTLE_INLINE void size_classes() const {
    if (tile_.thread - lane() < splitter_count()) {
      using Two = Vector<u32, 2>;
      const u32 own = min(tile_.thread, splitter_count() - 1);
      const auto [equal, between] = Two::at(sizes() + 2 * own).items;
      u32 earlier = 0;
#pragma unroll 1
      for (u32 other = lane(); other < 2 * (tile_.thread - lane()); other += kLanes)
        earlier += sizes()[other];
      const u32 first_bin = warp_sum(earlier) + sum_up_to_lane(equal + between) - equal - between;
      // The last class ends with the greatest word, and the others just before a splitter.
      const bool is_last = own + 1 == splitter_count();
      const Word span = (is_last ? greatest() : splitters()[own + 1]) - splitters()[own];
      const float width = steps(span, block_header().common_bits) - (kMayTie && !is_last);
      const auto rule = [](float bins_each, u32 first_bin) {
        // A little less, so that no rounding takes an item past the last bin of its class.
        return (__float_as_uint(bins_each * (1 - 0x1p-20f)) & ~kFirstBinMask) | first_bin;
      };
      if (own == tile_.thread) {
        Two::at(rules() + 2 * own) = {rule(equal, first_bin),
                                      rule(__fdividef(between, width), first_bin + equal)};
      }
    }
    __syncthreads();
  }

  // `homes` has each item's class at first, and then its bin.
  THRUSTLE_INLINE void choose_bins(const Word (&words)[kItems], u32 (&homes)[kItems]) const {
    const float per_slot = __fdividef(1, tile_.count + 1), first = tile_.first_slot();
    const u32 common = kMayTie ? block_header().common_bits : 0;
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      // Reads for more than 8 items at once would take too many registers.
      if (i == 8) __syncwarp();
      const u32 rule = rules()[homes[i]];
      // The class after a splitter starts one step past it.
      const Word distance = words[i] - splitters()[homes[i] / 2] - Word(kMayTie ? homes[i] % 2 : 0);
      // The slot adds less than a step, and nothing where floats are too coarse to tell steps
      // apart.
      float place = steps(distance, common);
      if (kMayTie) place = fmaf(first + i * kLanes, per_slot, place);
      // Adding 2^23 leaves the whole part in the low bits.
      const float scale = __uint_as_float(rule & ~kFirstBinMask);
      homes[i] = (__float_as_uint(__fmaf_rz(place, scale, 0x1p23f)) + rule) & kFirstBinMask;
    }
  }

  // A word of 32 bits is stored with the rest of its entry, so that one load reads both.
  static constexpr bool kIsPacked = sizeof(Word) == 4;

  THRUSTLE_INLINE void set_entry(u32 at, Entry entry) const {
    if constexpr (kIsPacked) {
      reinterpret_cast<uint2*>(memory_)[at] = {entry.start_and_slot, entry.word};
    } else {
      memory_[at] = entry.word, starts_and_slots()[at] = entry.start_and_slot;
    }
  }

  THRUSTLE_INLINE Entry entry(u32 at) const {
    if constexpr (kIsPacked) {
      const uint2 packed = reinterpret_cast<const uint2*>(memory_)[at];
      return {packed.x, packed.y};
    } else {
      return {starts_and_slots()[at], memory_[at]};
    }
  }

  // Adds to `rank` how many of a few entries go before `own`, and returns whether its bin has more.
  // Entries past the end of the bin go after it, so it does no harm to count those.
  THRUSTLE_INLINE bool count_before(Entry own, u32 first, u32& rank) const {
    u32 minus_count = 0;
#pragma unroll
    for (u32 i = 0; i < kCountedAtOnce; ++i) {
      const Entry other = entry(first + i);
      if constexpr (kMayTie) {
        count_down_if_before(minus_count, other.word, other.start_and_slot, own.word,
                             own.start_and_slot);
      } else {
        minus_count -= other.word < own.word;
      }
    }
    rank -= minus_count;
    return (entry(first + kCountedAtOnce).start_and_slot ^ own.start_and_slot) < 65536;
  }

  const Tile<kItems> tile_;
  Word* const memory_;
  const u32 capacity_, levels_;
};

}  // namespace thrustle
