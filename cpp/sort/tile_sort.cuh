// One block orders a tile of words, in a time that hardly depends on how they are spread.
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
//
// Where a second sample shows that the words are spread evenly, even_bins.cuh takes the place of
// steps 1 and 2, and mostly of step 4.
#pragma once

#include "sort/even_bins.cuh"

namespace thrustle {

// Compares by word, and then by a number that no two items share.
THRUSTLE_INLINE bool goes_before(u32 word, u32 number, u32 other_word, u32 other_number) {
  return (u64{word} << 32 | number) < (u64{other_word} << 32 | other_number);
}

THRUSTLE_INLINE bool goes_before(u64 word, u32 number, u64 other_word, u32 other_number) {
  return word == other_word ? number < other_number : word < other_word;
}

// Words are compared with this many others at a time, so a few are read past the last.
constexpr u32 kCountedAtOnce = u32(OnChipSize::SpareEntries);

// Calls `place(rank, word, index)` once for each of `count` words in shared memory, which greatest
// words pad to a multiple of `kCountedAtOnce`. Spare threads share the comparisons. Equal words
// keep their order; `kMayTie` is false if there are none.
template <bool kMayTie, class Word, class Place>
THRUSTLE_INLINE void rank_by_counting(const Word* words, u32 count, Place place) {
  const int spare_bits = bit_width(blockDim.x) - 1 - bit_width(count - 1);
  const u32 helper_bits = min(max(spare_bits, 0), kLaneBits), helpers = 1 << helper_bits;
#pragma unroll 1
  for (u32 first = threadIdx.x - lane(); first >> helper_bits < count; first += blockDim.x) {
    const u32 index = min((first + lane()) >> helper_bits, count);
    const Word own = words[min(index, count - 1)];
    u32 rank = 0;
#pragma unroll 2
    for (u32 next = lane() % helpers * kCountedAtOnce; next < count;
         next += helpers * kCountedAtOnce) {
      const auto others = Vector<Word, kCountedAtOnce>::at(words + next);
#pragma unroll
      for (u32 i = 0; i < kCountedAtOnce; ++i) {
        if constexpr (kMayTie) {
          rank += goes_before(others.items[i], next + i, own, index);
        } else {
          rank += others.items[i] < own;
        }
      }
    }
#pragma unroll 1
    for (u32 distance = 1; distance < helpers; distance *= 2) {
      rank += __shfl_xor_sync(kAllLanes, rank, distance);
    }
    if (lane() % helpers == 0 && index < count) place(rank, own, index);
  }
}

template <class Word, u32 kCount>
THRUSTLE_INLINE void pick(const Word* from, const u32 (&slots)[kCount], Word (&words)[kCount]) {
#pragma unroll
  for (u32 i = 0; i < kCount; ++i) words[i] = from[slots[i]];
}

// A thread holds `kItems` items. `kMayTie` is false if no two words are equal.
template <class Word, int kItems, bool kMayTie>
class TileSort {
 public:
  // The block has enough threads for `capacity` items, a multiple of 32 x `kItems`. `memory` has
  // room for `capacity + kCountedAtOnce` entries, each a word and 4 bytes, and if words may tie for
  // the padding of tags. `bins` has `capacity` counters.
  THRUSTLE_INLINE TileSort(Word* memory, u16* bins, u32 capacity, u32 count)
      : memory_(memory),
        bins_(bins),
        capacity_(capacity),
        count_(unhoisted(count)),
        levels_(min(bit_width(count_ / kItemsPerSplitter | kCountedAtOnce) - 1, kMostLevels)) {}

  // `load(slots, words)` reads the words of an array of slots, which may lie at the start of
  // `memory`. `place(rank, word, slot)` is then called once for each, and may write over `bins`.
  // Needs a barrier after.
  template <class Load, class Place>
  THRUSTLE_INLINE void sort(u32 seed, Load load, Place place) const {
    Word words[kItems] = {};
    draw_samples(seed, load, words);
    if (is_last_warp()) share_range(shared_bounds<Word>());
    choose_splitters();
    __syncthreads();
    u32 homes[kItems] = {};
    bin_by_class(words, homes);
    locate_bins(homes);
    rank_in_bins(words, homes, place);
  }

  // The same, but it leaves in `bins` the slot of the item that belongs at each rank, and returns
  // the way that it took. Ends with a barrier.
  //
  // With `kBorrows`, the first `capacity` words of `memory` may hold anything of the caller's.
  // While the entries need their place, they are kept in registers.
  template <bool kBorrows, class Load>
  THRUSTLE_INLINE KernelStep order(u32 seed, Load load) const {
    Word words[kItems] = {};
    // The last warp draws the second sample, from anywhere.
    const u32 drawn = __umulhi(scramble(~seed + thread_), count_);
    const Word drawn_word = is_last_warp() ? load_one(load, drawn) : 0;
    draw_samples(seed, load, words);
    if (is_last_warp()) summarize(drawn_word, drawn);
    if (__syncthreads_and(choose_splitters()) && is_sorted(load, words)) {
      for_each_own([&](u32, u32 slot) { bins_[slot] = slot; });
      __syncthreads();
      return KernelStep::SortedTile;
    }
    u32 homes[kItems] = {};
    bool is_even = block_header().is_even, is_crowded = true;
    if (is_even) {
      const EvenRule<Word> rule = even_rule();
      for_each_own([&](u32 i, u32 slot) { homes[i] = rule.bin(words[i], slot); });
      const u32 places = enter_bins(words, homes);
      is_crowded = __syncthreads_or(places >= kLargestTaggedBin);
      // The second sample can miss a crowd.
      is_even = !is_crowded || !__syncthreads_or(places >= kLargestKeptBin);
      if (!is_even && is_busy()) Vector<u32, kItems / 2>::at(own_bins()) = {};
    }
    if (!is_even) bin_by_class(words, homes);
    locate_bins(homes);
    if (!is_crowded) return order_by_tags(load, words, homes);

    using Chunk = Vector<u32, 4>;
    Chunk* const borrowed = reinterpret_cast<Chunk*>(memory_);
    Chunk kept[kItems * sizeof(Word) / sizeof(Chunk)];
    if constexpr (kBorrows) {
#pragma unroll
      for (u32 i = 0; i < sizeof(kept) / sizeof(Chunk); ++i)
        kept[i] = borrowed[i * blockDim.x + unhoisted_thread()];
      __syncthreads();
    }
    rank_in_bins(words, homes, [&](u32 rank, Word, u32 slot) { bins_[rank] = slot; });
    __syncthreads();
    if constexpr (kBorrows) {
#pragma unroll
      for (u32 i = 0; i < sizeof(kept) / sizeof(Chunk); ++i)
        borrowed[i * blockDim.x + unhoisted_thread()] = kept[i];
      __syncthreads();
    }
    return is_even ? KernelStep::EvenTile : KernelStep::BinnedTile;
  }

 private:
  static constexpr u32 kItemsPerSplitter = sizeof(Word) == 8 && kMayTie ? 24 : 48, kMostLevels = 8;
  // Even bins of this mean size still cost less than classes do. Once the items are in them, they
  // are kept unless one is far larger.
  static constexpr u32 kLargestEvenBin = 12, kLargestKeptBin = 64;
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

  // A warp has consecutive slots, so those past the count can skip the work.
  THRUSTLE_INLINE u32 warp_slot() const { return thread_ / kLanes * kLanes * kItems; }
  THRUSTLE_INLINE bool is_busy() const { return warp_slot() < count_; }

  // The thread's other slots follow a row apart. Each step works them out anew, to spare registers.
  THRUSTLE_INLINE u32 first_slot() const { return warp_slot() + unhoisted_thread() % kLanes; }

  // The last busy warp fills its slots with padding, so that its steps need no branches.
  THRUSTLE_INLINE u32 padded_count() const {
    return divide_up(count_, kItems * kLanes) * kItems * kLanes;
  }

  // Calls `action(i, slot)` for each of the thread's items, padding included.
  template <class Action>
  THRUSTLE_INLINE void for_each_own(Action action) const {
    if (!is_busy()) return;
    const u32 first = first_slot();
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) action(i, first + i * kLanes);
  }

  THRUSTLE_INLINE bool has_padding() const { return warp_slot() + kItems * kLanes > count_; }

  template <class Load>
  THRUSTLE_INLINE static Word load_one(Load load, u32 slot) {
    Word word[1];
    const u32 slots[1] = {slot};
    load(slots, word);
    return word[0];
  }

  // Also loads `words`, where slots past the count repeat the last, and clears the counters. Ends
  // with a barrier.
  template <class Load>
  THRUSTLE_INLINE void draw_samples(u32 seed, Load load, Word (&words)[kItems]) const {
    Bounds<Word> bounds;
    Word varying = 0;
    if (is_busy()) {
      const u32 first = first_slot();
      u32 slots[kItems];
#pragma unroll
      for (u32 i = 0; i < kItems; ++i) slots[i] = min(first + i * kLanes, count_ - 1);
      load(slots, words);
      Vector<u32, kItems / 2>::at(own_bins()) = {};
#pragma unroll
      for (const Word word : words) bounds.add(word);
      if constexpr (kMayTie) {
        varying = words[0] ^ shuffle(words[0], 0);
#pragma unroll
        for (const Word word : words) varying |= word ^ words[0];
        varying = warp_or(varying);
        if (lane() == 0) block_header().varying_bits[warp()] = varying;
      }
    }
    share_bounds(bounds);
    // One word at random from each equal stretch, so that distinct words give distinct splitters.
    if (thread_ < splitter_count()) {
      const u32 first = thread_ * count_ >> levels_, end = (thread_ + 1) * count_ >> levels_;
      sample()[thread_] = load_one(load, first + __umulhi(scramble(seed + thread_), end - first));
      Vector<u32, 2>::at(sizes() + 2 * thread_) = {};
    }
    __syncthreads();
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

  // The number of low bits in which all the words agree, as those of rounded floats do.
  THRUSTLE_INLINE static u16& common_bits() { return block_header().common_bits; }
  // The tree has no node 0.
  THRUSTLE_INLINE Word& greatest() const { return tree()[0]; }

  THRUSTLE_INLINE static EvenRule<Word>& even_rule() {
    static_assert(sizeof(EvenRule<Word>) <= sizeof(BlockHeader::even_rule));
    return *reinterpret_cast<EvenRule<Word>*>(block_header().even_rule);
  }

  THRUSTLE_INLINE bool is_last_warp() const { return thread_ / kLanes == blockDim.x / kLanes - 1; }

  THRUSTLE_INLINE void share_range(Bounds<Word> all) const {
    if (lane() == 0) splitters()[0] = all.least, greatest() = all.greatest;
  }

  // One warp combines what each has found of the words. How often two words of the second sample
  // share an even bin tells how large those bins would be.
  THRUSTLE_INLINE void summarize(Word word, u32 drawn) const {
    const Bounds<Word> all = shared_bounds<Word>();
    const u32 busy = lane() * kItems * kLanes < count_ ? lane() : 0;
    const Word least = reinterpret_cast<const Bounds<Word>*>(block_header().bounds)[busy].least;
    const Word varying = warp_or(Word(block_header().varying_bits[busy]) | (least ^ all.least));
    const u32 common = varying ? bit_width(varying ^ (varying - 1)) - 1 : 0;
    const EvenRule<Word> rule(all, common, count_);
    const u32 pairs =
        warp_sum(__popc(__match_any_sync(kAllLanes, rule.bin(word, drawn)) & lanes_below()));
    share_range(all);
    if (lane() > 0) return;
    common_bits() = common, even_rule() = rule;
    block_header().is_even = pairs * count_ <= kLargestEvenBin * kLanes * (kLanes - 1) / 2;
  }

  template <class Load>
  THRUSTLE_INLINE bool is_sorted(Load load, const Word (&words)[kItems]) const {
    bool holds = true;
    if (is_busy()) {
      Word next_row = load_one(load, min(warp_slot() + kItems * kLanes, count_ - 1));
#pragma unroll
      for (int i = kItems - 1; i >= 0; --i) {
        const Word own = words[i], offered = lane() == 0 ? next_row : own;
        holds &= own <= shuffle(offered, lane() + 1);
        next_row = own;
      }
    }
    return __syncthreads_and(holds);
  }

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
    if (has_padding())
      for_each_own(
          [&](u32 i, u32 slot) { classes[i] = slot < count_ ? classes[i] : 2 * splitter_count(); });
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
    if (thread_ - lane() < splitter_count()) {
      using Two = Vector<u32, 2>;
      const u32 own = min(thread_, splitter_count() - 1);
      const auto [equal, between] = Two::at(sizes() + 2 * own).items;
      u32 earlier = 0;
#pragma unroll 1
      for (u32 other = lane(); other < 2 * (thread_ - lane()); other += kLanes)
        earlier += sizes()[other];
      const u32 first_bin = warp_sum(earlier) + sum_up_to_lane(equal + between) - equal - between;
      // The last class ends with the greatest word, and the others just before a splitter.
      const bool is_last = own + 1 == splitter_count();
      const Word span = (is_last ? greatest() : splitters()[own + 1]) - splitters()[own];
      const float width = steps(span, common_bits()) - (kMayTie && !is_last);
      const auto rule = [](float bins_each, u32 first_bin) {
        // A little less, so that no rounding takes an item past the last bin of its class.
        return (__float_as_uint(bins_each * (1 - 0x1p-20f)) & ~kFirstBinMask) | first_bin;
      };
      if (own == thread_) {
        Two::at(rules() + 2 * own) = {rule(equal, first_bin),
                                      rule(__fdividef(between, width), first_bin + equal)};
      }
    }
    __syncthreads();
  }

  // Steps 1 and 2, and `enter_bins`. Ends with a barrier.
  THRUSTLE_INLINE void bin_by_class(Word (&words)[kItems], u32 (&homes)[kItems]) const {
    if (is_busy()) classify(words, homes);
    __syncthreads();
    size_classes();
    if (is_busy()) choose_bins(words, homes);
    enter_bins(words, homes);
    __syncthreads();
  }

  // `homes` has each item's class at first, and then its bin.
  THRUSTLE_INLINE void choose_bins(const Word (&words)[kItems], u32 (&homes)[kItems]) const {
    const float per_slot = __fdividef(1, count_ + 1), first = first_slot();
    const u32 common = kMayTie ? common_bits() : 0;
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

  // Moves each item's bin to the high 16 bits, and puts its place in the bin in the low 16. Returns
  // the OR of the places.
  THRUSTLE_INLINE u32 enter_bins(Word (&words)[kItems], u32 (&homes)[kItems]) const {
    // Each item of padding is the greatest word, in a bin of its own after the others.
    if (has_padding()) {
      for_each_own([&](u32 i, u32 slot) {
        if (slot >= count_) words[i] = ~Word(0), homes[i] = slot;
      });
    }
    u32 all = 0;
    for_each_own([&](u32 i, u32) {
      // Two bins share a counter of 32 bits.
      const u32 bin = homes[i], shift = bin * 16;
      const u32 both =
          atomicAdd(reinterpret_cast<u32*>(bins_) + bin / 2, __funnelshift_l(0, 1, shift));
      all |= homes[i] = __byte_perm(__funnelshift_r(both, 0, shift), bin, 0x5410);
    });
    return all % 65536;
  }

  THRUSTLE_INLINE u32* own_bins() const { return reinterpret_cast<u32*>(bins_ + thread_ * kItems); }

  // Turns the sizes of the bins into their starts. Then gives each item the start of its bin in the
  // high 16 bits, and its place among all in the low 16.
  THRUSTLE_INLINE void locate_bins(u32 (&homes)[kItems]) const {
    using Pairs = Vector<u32, kItems / 2>;
    Pairs pairs = is_busy() ? Pairs::at(own_bins()) : Pairs{};
    u32 total = 0;
#pragma unroll
    for (const u32 pair : pairs.items) total += pair;
    u32 start = sum_before_thread(total * 0x10001 >> 16);
#pragma unroll
    for (u32& pair : pairs.items) {
      const u32 size = pair * 0x10001 >> 16;
      pair = start * 0x10001 + (pair << 16);
      start += size;
    }
    if (is_busy()) Pairs::at(own_bins()) = pairs;
    __syncthreads();
    for_each_own(
        [&](u32 i, u32) { homes[i] = bins_[homes[i] >> 16] * 0x10001 + homes[i] % 65536; });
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
#pragma unroll
    for (u32 i = 0; i < kCountedAtOnce; ++i) {
      const Entry other = entry(first + i);
      if constexpr (kMayTie) {
        rank += goes_before(other.word, other.start_and_slot, own.word, own.start_and_slot);
      } else {
        rank += other.word < own.word;
      }
    }
    return (entry(first + kCountedAtOnce).start_and_slot ^ own.start_and_slot) < 65536;
  }

  template <class Place>
  THRUSTLE_INLINE void rank_in_bins(const Word (&words)[kItems], const u32 (&homes)[kItems],
                                    Place place) const {
    for_each_own([&](u32 i, u32 slot) {
      set_entry(homes[i] % 65536, {__byte_perm(slot, homes[i], 0x7610), words[i]});
    });
    if (thread_ < kCountedAtOnce) set_entry(padded_count() + thread_, {~0u, ~Word(0)});
    __syncthreads();
    // Most bins take one step, and a thread takes those of a few items together.
    constexpr u32 kAtOnce = kIsPacked ? 2 : 1;
#pragma unroll 1
    for (u32 first = thread_; first < count_; first += kAtOnce * blockDim.x) {
      Entry own[kAtOnce];
      u32 ranks[kAtOnce];
      bool has_more[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        own[i] = entry(min(first + i * blockDim.x, count_ - 1));
        ranks[i] = own[i].start_and_slot >> 16;
        has_more[i] = count_before(own[i], ranks[i], ranks[i]);
      }
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        if (first + i * blockDim.x >= count_) break;
#pragma unroll 1
        for (u32 next = own[i].start_and_slot >> 16; has_more[i];)
          has_more[i] = count_before(own[i], next += kCountedAtOnce, ranks[i]);
        place(ranks[i], own[i].word, own[i].start_and_slot % 65536);
      }
    }
  }

  // Ends with a barrier.
  template <class Load>
  THRUSTLE_INLINE KernelStep order_by_tags(Load load, const Word (&words)[kItems],
                                           const u32 (&homes)[kItems]) const {
    const EvenRule<Word> rule = even_rule();
    u32* const tags = starts_and_slots() + kTagsBefore;
    for_each_own([&](u32 i, u32 slot) {
      tags[homes[i] % 65536] = rule.tag(words[i], slot, homes[i] >> 16);
    });
    pad_tags(tags, padded_count());
    __syncthreads();
    const bool has_tie = sort_tags(tags, count_, rule.slot_mask(), bins_);
    if (!__syncthreads_or(has_tie && !rule.is_exact)) return KernelStep::TaggedTile;
    swap_until_sorted(bins_, count_, [&](u32 slot) { return load_one(load, slot); });
    return KernelStep::SwappedTies;
  }

  Word* const memory_;
  u16* const bins_;
  const u32 capacity_, count_, levels_, thread_ = unhoisted_thread();
};

}  // namespace thrustle
