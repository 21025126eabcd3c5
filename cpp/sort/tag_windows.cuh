// Sorts tags that are in order but for those within each bin. A tag is
//
//     | low bits of its bin's start | fraction | slot |
//
// Networks in registers sort windows that are twice as long as the largest bin, and then merge
// windows that are shifted by half. Any bin lies whole within one of those.
#pragma once

#include "common/block.cuh"
#include "sort/network.cuh"

namespace thrustle {

// A thread's 16 tags are a window for bins of up to 8 items.
constexpr u32 kSmallBinBits = 3, kSmallBin = 1 << kSmallBinBits, kTagWindow = 2 * kSmallBin;
// A warp's window is for bins of up to 256, if each thread holds 16 tags.
constexpr u32 kLargeBinBits = 8;
// The tags of a tile have padding on both sides.
constexpr u32 kTagsBefore = kSmallBin, kTagsAfter = kTagWindow + kSmallBin;

// How many bits of its bin's start a tag needs, for bins of up to 2^`size_bits` items. The starts
// of a window's bins span less than twice its length.
__host__ __device__ constexpr u32 start_bits(u32 size_bits) { return size_bits + 2; }

// The padding is like bins of one item each.
THRUSTLE_INLINE void pad_tags(u32* tags, u32 count) {
  static_assert(kTagsBefore + kTagsAfter == kLanes);
  const u32 thread = unhoisted_thread();
  const int at = thread - kTagsBefore + (thread < kTagsBefore ? 0 : count);
  if (thread < kLanes) tags[at] = at << (32 - start_bits(kSmallBinBits));
}

// Four of a thread's `kCount` tags. Threads rotate their fours by their `number`, which spreads
// them over the banks. Tags that were stored rotated must be read with the same number.
template <u32 kCount>
THRUSTLE_INLINE Vector<u32, 4>& four_tags(u32* own, u32 first, u32 number) {
  return Vector<u32, 4>::at(own + (first + number * kCount / kLanes * 4) % kCount);
}

template <u32 kCount>
THRUSTLE_INLINE void write_slots(const u32 (&tags)[kCount], u32 slot_mask, u16* order) {
  Vector<u32, kCount / 2> slots;
#pragma unroll
  for (u32 i = 0; i < kCount / 2; ++i)
    slots.items[i] = __byte_perm(tags[2 * i], tags[2 * i + 1], 0x5410) & slot_mask * 0x10001;
  Vector<u32, kCount / 2>::at(reinterpret_cast<u32*>(order)) = slots;
}

// Writes the slots of the tags in order. A thread sorts a window, and merges its second half with
// the next thread's first. Returns whether it saw two tags that differ only in their slots.
THRUSTLE_INLINE bool sort_small_bins(u32* tags, u32 count, u32 slot_mask, u16* order) {
  constexpr u32 kHalf = kSmallBin, kOneStart = 1 << (32 - start_bits(kSmallBinBits));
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
      const auto four = four_tags<kTagWindow>(tags - kHalf + begin, i, own_lane);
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
    write_slots(own, slot_mask, order + begin);
#pragma unroll
    for (u32 i = 1; i < kTagWindow; ++i) closest = min(closest, own[i - 1] ^ own[i]);
  }
  return closest <= slot_mask;
}

// Writes the slots of the tags in order, for bins of up to 2^`size_bits` items, whose windows take
// several lanes each. It sorts `tags` in place, and after a barrier merges the windows that are
// half a window further on.
template <u32 kEach>
THRUSTLE_INLINE void sort_large_bins(u32* tags, u32 count, u32 slot_mask, u16* order,
                                     u32 size_bits) {
  const u32 half = 1 << size_bits, one_start = 1 << (32 - start_bits(size_bits));
#pragma unroll 1
  for (u32 offset = 0;; offset = half) {
#pragma unroll 1
    for (u32 first = uniform_warp() * kLanes * kEach; first < count + offset;
         first += blockDim.x * kEach) {
      const u32 shifted = first + unhoisted_thread() % kLanes * kEach, begin = shifted - offset;
      const u32 earliest_start = ((shifted & -(2 * half)) - offset - half) * one_start;
      // A window is filled with least tags before the tile, and with greatest ones after it.
      const bool is_inside = begin < count;
      // Other lanes read the padding, which no lane writes, and discard it.
      const u32 source = min(begin, divide_up(count, kEach) * kEach);
      u32 own[kEach];
#pragma unroll
      for (u32 i = 0; i < kEach; i += 4) {
        const auto four = four_tags<kEach>(tags + source, i, begin / kEach);
#pragma unroll
        for (u32 j = 0; j < 4; ++j)
          own[i + j] = is_inside ? four.items[j] - earliest_start : shifted < offset ? 0 : ~0u;
      }
      if (offset == 0) sort_in_thread<kEach>(own);
#pragma unroll 1
      for (u32 lanes = max(offset / kEach, 1u); lanes <= half / kEach; lanes *= 2)
        merge_in_lanes(own, lanes);
      if (!is_inside) continue;
      if (offset > 0) {
        write_slots(own, slot_mask, order + begin);
        continue;
      }
#pragma unroll
      for (u32 i = 0; i < kEach; i += 4) {
        Vector<u32, 4> four;
#pragma unroll
        for (u32 j = 0; j < 4; ++j) four.items[j] = own[i + j] + earliest_start;
        four_tags<kEach>(tags + begin, i, begin / kEach) = four;
      }
    }
    if (offset > 0) return;
    __syncthreads();
  }
}

}  // namespace thrustle
