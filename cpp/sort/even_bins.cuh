// The tile sort's shortcut for words that are spread evenly, as those of a narrow range mostly are.
//
// One linear rule gives each item a bin and a fraction of the way through it. If no bin has more
// than 8 items, an item needs only a 32-bit tag, and networks in registers finish the order:
//
//     | start of its bin, modulo 32 | fraction | slot |
//
// A thread sorts 16 consecutive tags, and merges its last 8 with the next thread's first 8. Any bin
// lies whole within one of those two windows.
#pragma once

#include "common/block.cuh"
#include "sort/network.cuh"

namespace thrustle {

constexpr u32 kLargestTaggedBin = 8, kTagWindow = 2 * kLargestTaggedBin, kStartBits = 5;
// The tags of a tile have padding on both sides.
constexpr u32 kTagsBefore = kLargestTaggedBin, kTagsAfter = kTagWindow + kLargestTaggedBin;

template <class Word>
struct EvenRule {
  Word least;
  // Shifts the distance from `least` to the top of a word, of which the high 32 bits count.
  u32 shift;
  // Within the share of one word, the slot picks the bin, so repeated words are spread too.
  u32 per_slot, scale;
  u16 slot_bits;
  // Whether items with different words always get different bins or fractions.
  bool is_exact;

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
    // The least distance that is sure to change a tag.
    const float resolution = __fdividef(1 << (kStartBits - 1), share) * (1 + 0x1p-10f) + 1;
    is_exact = step >= resolution;
    per_slot = __fdividef(fmaxf(step - resolution, 0), count + 1);
  }

  // The bin, and `31 - slot_bits` bits of fraction. It never descends as word and slot ascend.
  THRUSTLE_INLINE u32 place(Word word, u32 slot) const {
    return __umulhi(leading(word) + slot * per_slot, scale);
  }
  THRUSTLE_INLINE u32 bin(Word word, u32 slot) const {
    return place(word, slot) >> (31 - slot_bits);
  }

  THRUSTLE_INLINE u32 tag(Word word, u32 slot, u32 bin_start) const {
    return __funnelshift_r(place(word, slot) << (slot_bits + 1), bin_start, kStartBits) &
               ~slot_mask() |
           slot;
  }
  THRUSTLE_INLINE u32 slot_mask() const { return (1 << slot_bits) - 1; }

 private:
  THRUSTLE_INLINE u32 leading(Word word) const {
    return Word((word - least) << shift) >> (8 * sizeof(Word) - 32);
  }
};

// The padding is like bins of one item each.
THRUSTLE_INLINE void pad_tags(u32* tags, u32 count) {
  static_assert(kTagsBefore + kTagsAfter == kLanes);
  const u32 thread = unhoisted_thread();
  const int at = thread - kTagsBefore + (thread < kTagsBefore ? 0 : count);
  if (thread < kLanes) tags[at] = at << (32 - kStartBits);
}

// Writes the slots of the tags in order. Returns whether this thread saw two that differ only in
// their slots.
THRUSTLE_INLINE bool sort_tags(const u32* tags, u32 count, u32 slot_mask, u16* order) {
  constexpr u32 kHalf = kLargestTaggedBin, kOneStart = 1 << (32 - kStartBits);
  const u32 own_lane = unhoisted_thread() % kLanes;
  u32 closest = ~0u;
  // A warp's last lane only lends its tags to the one before.
#pragma unroll 1
  for (u32 first = uniform_warp() * (kLanes - 1) * kTagWindow; first < count;
       first += blockDim.x / kLanes * (kLanes - 1) * kTagWindow) {
    const u32 begin = min(first + own_lane * kTagWindow, divide_up(count, kTagWindow) * kTagWindow);
    u32 own[kTagWindow];
#pragma unroll
    for (u32 i = 0; i < kTagWindow; i += 4) {
      // The lanes start at different places, which spreads them over the banks.
      const auto four =
          Vector<u32, 4>::at(tags - kHalf + begin + (i + own_lane / 2 * 4) % kTagWindow);
      // Counted from the earliest possible start, the starts in reach do not wrap.
#pragma unroll
      for (u32 j = 0; j < 4; ++j) own[i + j] = four.items[j] - (begin - 2 * kHalf) * kOneStart;
    }
    sort_in_thread<kTagWindow>(own);
    closest = min(closest, own[kHalf - 1] ^ own[kHalf]);
#pragma unroll
    for (u32 i = 0; i < kHalf; ++i) {
      const u32 next = __shfl_down_sync(kAllLanes, own[i], 1) + kTagWindow * kOneStart;
      own[i] = own[kHalf + i], own[kHalf + i] = next;
    }
    merge_in_thread<0, kTagWindow, 1>(own);
    if (own_lane == kLanes - 1 || begin >= count) continue;
    Vector<u32, kHalf> slots;
#pragma unroll
    for (u32 i = 0; i < kHalf; ++i)
      slots.items[i] = __byte_perm(own[2 * i], own[2 * i + 1], 0x5410) & slot_mask * 0x10001;
    Vector<u32, kHalf>::at(reinterpret_cast<u32*>(order + begin)) = slots;
#pragma unroll
    for (u32 i = 1; i < kTagWindow; ++i) closest = min(closest, own[i - 1] ^ own[i]);
  }
  return closest <= slot_mask;
}

// Mends an order that is wrong only within short runs, by swapping neighbours. Ends with a barrier.
template <class Load>
THRUSTLE_INLINE void swap_until_sorted(u16* order, u32 count, Load load) {
#pragma unroll 1
  for (u32 round = 0;; ++round) {
    bool has_swapped = round == 0;
#pragma unroll 2
    for (u32 at = 2 * unhoisted_thread() + round % 2; at + 1 < count; at += 2 * blockDim.x) {
      const u32 slots[2] = {order[at], order[at + 1]};
      if (load(slots[0]) <= load(slots[1])) continue;
      order[at] = slots[1], order[at + 1] = slots[0];
      has_swapped = true;
    }
    if (!__syncthreads_or(has_swapped)) return;
  }
}

}  // namespace thrustle
