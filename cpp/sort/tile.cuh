// How the threads of a tile sort share its items, and the bins that they count them in.
#pragma once

#include "common/block.cuh"

namespace thrustle {

// A thread holds `kItems` items. Each warp has consecutive slots, so warps past `count` can skip
// the work. The last busy warp fills its slots with padding, so that its steps need no branches.
template <int kItems>
struct Tile {
  static constexpr u32 kOfWarp = kItems * kLanes;
  // A counter for each slot.
  u16* const bins;
  const u32 count, thread = unhoisted_thread();

  THRUSTLE_INLINE u32 warp_slot() const { return thread / kLanes * kOfWarp; }
  THRUSTLE_INLINE bool is_busy() const { return warp_slot() < count; }
  THRUSTLE_INLINE bool has_padding() const { return warp_slot() + kOfWarp > count; }
  THRUSTLE_INLINE u32 busy_warps() const { return (count + kOfWarp - 1) / kOfWarp; }
  THRUSTLE_INLINE u32 padded_count() const { return busy_warps() * kOfWarp; }

  // The thread's other slots follow at strides of 32. Each step recomputes them, to save registers.
  THRUSTLE_INLINE u32 first_slot() const { return warp_slot() + unhoisted_thread() % kLanes; }

  // Calls `action(i, slot)` for each of the thread's items, padding included.
  template <class Action>
  THRUSTLE_INLINE void for_each_own(Action action) const {
    if (!is_busy()) return;
    const u32 first = first_slot();
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) action(i, first + i * kLanes);
  }

  // Needs a barrier after.
  THRUSTLE_INLINE void clear_bins() const {
    if (is_busy()) own_bins() = {};
  }

  // Counts the items into the bins that `homes` names. Each home then has the bin in its high 16
  // bits, and the item's arbitrary rank in that bin in its low 16. Returns the OR of the ranks.
  THRUSTLE_INLINE u32 enter_bins(u32 (&homes)[kItems]) const {
    // Each item of padding has a bin of its own, after the others.
    if (has_padding())
      for_each_own([&](u32 i, u32 slot) { homes[i] = slot < count ? homes[i] : slot; });
    u32 all = 0;
    for_each_own([&](u32 i, u32) {
      // Two bins share a counter of 32 bits.
      const u32 bin = homes[i], shift = bin * 16;
      const u32 both =
          atomicAdd(reinterpret_cast<u32*>(bins) + bin / 2, __funnelshift_l(0, 1, shift));
      all |= homes[i] = __byte_perm(__funnelshift_r(both, 0, shift), bin, 0x5410);
    });
    return all % 65536;
  }

  // Turns the sizes of the bins into their starts. Needs a barrier before, and ends with one.
  THRUSTLE_INLINE void locate_bins() const {
    Pairs pairs = {};
    u32 start = 0;
    if (is_busy()) {
      pairs = own_bins();
      u32 total = 0;
#pragma unroll
      for (const u32 pair : pairs.items) total += pair;
      start = share_sum(total * 0x10001 >> 16);
    }
    __syncthreads();
    if (is_busy()) {
      start += sum_of_earlier_warps();
#pragma unroll
      for (u32& pair : pairs.items) {
        const u32 size = pair * 0x10001 >> 16;
        pair = start * 0x10001 + (pair << 16);
        start += size;
      }
      own_bins() = pairs;
    }
    __syncthreads();
  }

 private:
  using Pairs = Vector<u32, kItems / 2>;

  THRUSTLE_INLINE Pairs& own_bins() const {
    return Pairs::at(reinterpret_cast<u32*>(bins + thread * kItems));
  }
};

// The words of a tile, in shared memory.
template <class Word>
struct StagedWords {
  const Word* staged;

  template <u32 kCount>
  THRUSTLE_INLINE void load(const u32 (&slots)[kCount], Word (&words)[kCount]) const {
#pragma unroll
    for (u32 i = 0; i < kCount; ++i) words[i] = staged[slots[i]];
  }

  // A faster `load` of the slots from `first` at strides of 32. Other sources of words return false
  // if they have no such path.
  template <u32 kCount>
  THRUSTLE_INLINE bool load_rows(u32 first, Word (&words)[kCount]) const {
#pragma unroll
    for (u32 i = 0; i < kCount; ++i) words[i] = (staged + first)[i * kLanes];
    return true;
  }
};

template <class Word, class TileWords>
THRUSTLE_INLINE Word load_one(const TileWords& source, u32 slot) {
  Word word[1];
  const u32 slots[1] = {slot};
  source.load(slots, word);
  return word[0];
}

// Loads the thread's words. The padding repeats the tile's last word.
template <int kItems, class TileWords, class Word>
THRUSTLE_INLINE void load_own(const Tile<kItems>& tile, const TileWords& source,
                              Word (&words)[kItems]) {
  if (!tile.is_busy()) return;
  if (!tile.has_padding() && source.load_rows(tile.first_slot(), words)) return;
  u32 slots[kItems];
  tile.for_each_own([&](u32 i, u32 slot) { slots[i] = min(slot, tile.count - 1); });
  source.load(slots, words);
}

// Whether the block's words are in order. `word_at(slot)` reads a word that another warp holds.
// Ends with a barrier.
template <int kItems, class Word, class WordAt>
THRUSTLE_INLINE bool ascend(const Tile<kItems>& tile, const Word (&words)[kItems], WordAt word_at) {
  bool holds = true;
  if (tile.is_busy()) {
    Word next_row = word_at(min(tile.warp_slot() + tile.kOfWarp, tile.count - 1));
#pragma unroll
    for (int i = kItems - 1; i >= 0; --i) {
      const Word own = words[i], offered = lane() == 0 ? next_row : own;
      holds &= own <= shuffle(offered, lane() + 1);
      next_row = own;
    }
  }
  return __syncthreads_and(holds);
}

}  // namespace thrustle
