// One block finds the stable order of a tile of words. How they are spread decides the way:
//
//     Words                           Way                                  File
//     in order already                none
//     in a narrow range, or few       one counting sort                    digit_sort.cuh
//     spread about evenly             linear bins, and networks on tags    even_sort.cuh
//     any others                      bins from a sample, and counting     class_sort.cuh
//
// A survey of the words chooses one, unless the caller knows their bounds and has made a guess.
// Even bins can fail, and then the tile is surveyed for one of the other two. Ties are broken by
// slot, so the result does not depend on the order in which atomics are served.
#pragma once

#include "sort/class_sort.cuh"
#include "sort/tile_plan.cuh"

namespace thrustle {

template <class Word, int kItems>
class TileSort {
 public:
  // As for `ClassSort`, and `memory` also has room for the padding of tags.
  THRUSTLE_INLINE TileSort(Word* memory, u16* bins, u32 capacity, u32 count)
      : tile_{bins, unhoisted(count)}, memory_(memory), capacity_(capacity) {}

  // Spares the survey, if the range is narrow or the block's last tile was even. The guessing
  // thread has bounds that no word lies outside, or empty ones. Needs a barrier before `order`.
  THRUSTLE_INLINE void guess(Bounds<Word> all) const {
    tile_.clear_bins();
    if (is_guessing_thread()) plan().guess(all, tile_.count, Digits::most_bits());
  }

  // The first warps and the last have other work.
  THRUSTLE_INLINE static bool is_guessing_thread() {
    return unhoisted_thread() == blockDim.x * 3 / 4;
  }

  // Leaves in the bins the slot of the item that belongs at each rank, and returns which way it
  // took, for tests. Ends with a barrier.
  //
  // With `kBorrows`, the first `capacity` words of `memory` may hold anything of the caller's.
  template <bool kBorrows, class TileWords>
  THRUSTLE_INLINE KernelStep order(u32 seed, const TileWords& source, bool has_guess) const {
    KernelStep step;
    // Each attempt starts from a new sort, so that the compiler keeps nothing from one to the next.
#pragma unroll 1
    for (bool is_retry = false;; is_retry = true) {
      const TileSort sort(memory_, tile_.bins, capacity_, tile_.count);
      if (sort.template attempt<kBorrows>(seed, source, has_guess, is_retry, step)) return step;
    }
  }

 private:
  using Digits = DigitSort<Word, kItems>;

  THRUSTLE_INLINE static TilePlan<Word>& plan() { return TilePlan<Word>::shared(); }
  THRUSTLE_INLINE ClassSort<Word, kItems, true> classes() const {
    return {tile_, memory_, capacity_};
  }
  THRUSTLE_INLINE u32* spare() const {
    return reinterpret_cast<u32*>(memory_ + capacity_ + kCountedAtOnce);
  }

  // Returns whether it has found the order.
  template <bool kBorrows, class TileWords>
  THRUSTLE_INLINE bool attempt(u32 seed, const TileWords& source, bool has_guess, bool is_retry,
                               KernelStep& step) const {
    Word words[kItems] = {};
    load_own(tile_, source, words);
    const bool surveys = !has_guess || is_retry || plan().way == TileWay::kUnknown;
    if (surveys) {
      const auto word_at = [&](u32 slot) { return load_one<Word>(source, slot); };
      if (survey(seed, source, words, is_retry) && ascend(tile_, words, word_at)) {
        tile_.for_each_own([&](u32, u32 slot) { tile_.bins[slot] = slot; });
        // The next tile may be sorted too, which only a survey sees.
        if (tile_.thread == 0) plan().way = TileWay::kUnknown;
        __syncthreads();
        return step = KernelStep::SortedTile, true;
      }
    }
    const auto digits = [&] { return Digits{tile_, plan().digit_rule, spare()}; };
    if (plan().way == TileWay::kDigit || plan().has_few_words && digits().tells_apart(words)) {
      digits().order(words);
      // So that the next tile is not guessed to be even.
      if (tile_.thread == 0) plan().way = TileWay::kDigit;
      return step = KernelStep::DigitTile, true;
    }
    if (plan().way == TileWay::kEven) {
      const EvenSort<Word, kItems, TileWords> even{tile_, source, plan().even_rule, spare()};
      return even.order(words, surveys, step);
    }
    order_by_class<kBorrows>(words);
    return step = KernelStep::BinnedTile, true;
  }

  // Fills in the plan, and meanwhile chooses the splitters of the sort by classes. Returns whether
  // their sample was in order. Ends with a barrier.
  template <class TileWords>
  THRUSTLE_INLINE bool survey(u32 seed, const TileWords& source, const Word (&words)[kItems],
                              bool is_retry) const {
    // The last warp draws a second sample, from anywhere.
    const bool plans = tile_.thread / kLanes == blockDim.x / kLanes - 1;
    const u32 drawn = __umulhi(scramble(~seed + tile_.thread), tile_.count);
    const Word drawn_word = plans ? load_one<Word>(source, drawn) : 0;
    if (tile_.is_busy()) {
      Word varying = words[0] ^ shuffle(words[0], 0);
#pragma unroll
      for (const Word word : words) varying |= word ^ words[0];
      varying = warp_or(varying);
      if (lane() == 0) block_header().varying_bits[warp()] = varying;
    }
    classes().draw_samples(seed, source, words);
    if (plans) choose_plan(drawn_word, drawn, is_retry);
    return __syncthreads_and(classes().choose_splitters());
  }

  // One warp combines what each has found of the words, and chooses the plan.
  THRUSTLE_INLINE void choose_plan(Word word, u32 drawn, bool is_retry) const {
    const Bounds<Word> all = shared_bounds<Word>();
    // Each lane takes a busy warp. The bits that vary in the tile are those that vary within some
    // warp, and those in which a warp's least word differs from the tile's.
    const u32 warp = lane() < tile_.busy_warps() ? lane() : 0;
    const Word least = reinterpret_cast<const Bounds<Word>*>(block_header().bounds)[warp].least;
    const Word varying = warp_or(Word(block_header().varying_bits[warp]) | (least ^ all.least));
    const u32 common = varying ? bit_width(varying ^ (varying - 1)) - 1 : 0;
    classes().set_range(all);
    if (lane() == 0) block_header().common_bits = common;
    plan().choose(all, common, tile_.count, Digits::most_bits(), word, drawn, !is_retry);
  }

  // With `kBorrows`, what the caller has in the entries' place is kept in registers meanwhile.
  template <bool kBorrows>
  THRUSTLE_INLINE void order_by_class(Word (&words)[kItems]) const {
    u32 homes[kItems] = {};
    classes().fill_bins(words, homes);
    using Chunk = Vector<u32, 4>;
    Chunk* const borrowed = reinterpret_cast<Chunk*>(memory_);
    Chunk kept[kItems * sizeof(Word) / sizeof(Chunk)];
    if constexpr (kBorrows) {
#pragma unroll
      for (u32 i = 0; i < sizeof(kept) / sizeof(Chunk); ++i)
        kept[i] = borrowed[i * blockDim.x + unhoisted_thread()];
      __syncthreads();
    }
    classes().rank_in_bins(words, homes,
                           [&](u32 rank, Word, u32 slot) { tile_.bins[rank] = slot; });
    __syncthreads();
    if constexpr (kBorrows) {
#pragma unroll
      for (u32 i = 0; i < sizeof(kept) / sizeof(Chunk); ++i)
        borrowed[i * blockDim.x + unhoisted_thread()] = kept[i];
      __syncthreads();
    }
  }

  const Tile<kItems> tile_;
  Word* const memory_;
  const u32 capacity_;
};

}  // namespace thrustle
