// Ranks a few words by comparing each with all the others.
#pragma once

#include "common/block.cuh"

namespace thrustle {

// Compares by word, and then by a number that no two items share.
THRUSTLE_INLINE bool goes_before(u32 word, u32 number, u32 other_word, u32 other_number) {
  return (u64{word} << 32 | number) < (u64{other_word} << 32 | other_number);
}

THRUSTLE_INLINE bool goes_before(u64 word, u32 number, u64 other_word, u32 other_number) {
  return word == other_word ? number < other_number : word < other_word;
}

// Decrements `count` if `goes_before`. The borrow of a multiword subtraction does that in the
// fewest instructions.
THRUSTLE_INLINE void count_down_if_before(u32& count, u32 word, u32 number, u32 other_word,
                                          u32 other_number) {
  asm("{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.cc.u32 t, %3, %4; subc.u32 %0, %0, 0; }"
      : "+r"(count)
      : "r"(number), "r"(other_number), "r"(word), "r"(other_word));
}

THRUSTLE_INLINE void count_down_if_before(u32& count, u64 word, u32 number, u64 other_word,
                                          u32 other_number) {
  asm("{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.cc.u32 t, %3, %4; subc.cc.u32 t, %5, %6;"
      "  subc.u32 %0, %0, 0; }"
      : "+r"(count)
      : "r"(number), "r"(other_number), "r"(u32(word)), "r"(u32(other_word)), "r"(u32(word >> 32)),
        "r"(u32(other_word >> 32)));
}

// Words are compared with this many others at a time, so a few are read past the last.
constexpr u32 kCountedAtOnce = u32(OnChipSize::SpareEntries);

// Calls `place(rank, word, index)` once for each of `count` words in shared memory. They must be
// padded with the greatest word to a multiple of `kCountedAtOnce`. Spare threads share the
// comparisons. Equal words keep their order; `kMayTie` may be false if no two are equal.
template <bool kMayTie, class Word, class Place>
THRUSTLE_INLINE void rank_by_counting(const Word* words, u32 count, Place place) {
  const int spare_bits = bit_width(blockDim.x) - 1 - bit_width(count - 1);
  const u32 helper_bits = min(max(spare_bits, 0), kLaneBits), helpers = 1 << helper_bits;
#pragma unroll 1
  for (u32 first = threadIdx.x - lane(); first >> helper_bits < count; first += blockDim.x) {
    const u32 index = min((first + lane()) >> helper_bits, count);
    const Word own = words[min(index, count - 1)];
    u32 minus_rank = 0;
#pragma unroll 2
    for (u32 next = lane() % helpers * kCountedAtOnce; next < count;
         next += helpers * kCountedAtOnce) {
      const auto others = Vector<Word, kCountedAtOnce>::at(words + next);
#pragma unroll
      for (u32 i = 0; i < kCountedAtOnce; ++i) {
        if constexpr (kMayTie) {
          count_down_if_before(minus_rank, others.items[i], next + i, own, index);
        } else {
          minus_rank -= others.items[i] < own;
        }
      }
    }
    u32 rank = -minus_rank;
#pragma unroll 1
    for (u32 distance = 1; distance < helpers; distance *= 2) {
      rank += __shfl_xor_sync(kAllLanes, rank, distance);
    }
    if (lane() % helpers == 0 && index < count) place(rank, own, index);
  }
}

}  // namespace thrustle
