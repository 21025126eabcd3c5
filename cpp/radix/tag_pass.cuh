// One counting sort of a tile's tags, by a digit that they hold.
#pragma once

#include "radix/lane_matching.cuh"
#include "radix/tags.cuh"

namespace thrustle {

// Each warp has a 16-bit counter for each digit, and two warps share the words that hold theirs.
constexpr u32 kPassBits = kDigitBits + 1, kPassDigits = 1 << kPassBits;
static_assert(kPassDigits == kThreads && kPassDigits * kWarps / 2 == kCounters);
// Tags are padded with greatest ones to whole groups of rows, so that no row needs a test.
constexpr u32 kGroupSlots = kRowsAtOnce * kLanes;

__device__ __forceinline__ u32* plain_tags() { return spare_memory<u32>(); }

// Each warp takes consecutive slots, a row of lanes at a time.
struct WarpSlots {
  u32 first, rows;

  __device__ __forceinline__ explicit WarpSlots(u32 count) {
    const u32 groups = (count + kGroupSlots - 1) / kGroupSlots, each = groups / kWarps;
    const u32 warp = threadIdx.x / kLanes, longer = groups % kWarps;
    first = (warp * each + min(warp, longer)) * kGroupSlots + threadIdx.x % kLanes;
    rows = (each + (warp < longer)) * kRowsAtOnce;
  }

  template <class Visit>
  __device__ __forceinline__ void for_each_group(Visit visit) const {
#pragma unroll
    for (u32 group = 0; group < kRows; group += kRowsAtOnce) {
      if (group >= rows) break;
      visit(group);
    }
  }
};

// Turns the counts of each warp and digit into first slots, all in bytes. Returns whether any digit
// has more than `most` tags. Ends with a barrier.
__device__ __forceinline__ bool scan_pass_counts(u32 most) {
  u32* const counters = shared().counters + threadIdx.x;
  u32 counts[kWarps / 2], both = 0;
#pragma unroll
  for (u32 pair = 0; pair < kWarps / 2; ++pair) both += counts[pair] = counters[pair * kPassDigits];
  // The product's high half is the sum of both.
  const u32 total = both * 0x10001 >> 16;
  u32 slot = block_exclusive_sum(total);
#pragma unroll
  for (u32 pair = 0; pair < kWarps / 2; ++pair) {
    counters[pair * kPassDigits] = slot * 0x10001 + (counts[pair] << 16);
    slot += counts[pair] * 0x10001 >> 16;
  }
  // The last digit has the padding.
  return __syncthreads_or(total / sizeof(u32) > most && threadIdx.x != kPassDigits - 1);
}

enum class Ranking {
  // By an atomic for each tag, where that is faster. It is stable only if a warp's lanes are served
  // in order, which CUDA does not promise, so the result must be checked.
  kFastest,
  kStable,
};

// Sorts by the digit at bit `shift`, unless one digit has more than `most` tags. Needs a barrier
// since the counters' last use, and ends with one.
__device__ __forceinline__ bool sort_by_digit(const WarpSlots& own, u32 shift, Ranking ranking,
                                              u32 most) {
  constexpr u32 kTagBytes = sizeof(u32), kDigitMask = (kPassDigits - 1) * sizeof(u32);
  const u32 warp = thread() / kLanes, is_odd = warp % 2;
  const u32 own_counters = warp / 2 * kPassDigits * sizeof(u32);
  u8* const counters = reinterpret_cast<u8*>(shared().counters);
  const auto digit_offset = [&](u32 tag) { return tag >> (shift - 2) & kDigitMask; };
  const u32 one = kTagBytes << 16 * is_odd, own_halves = is_odd ? 0x7632 : 0x5410;
  const u32* const slots = plain_tags() + own.first;
  // Two ranks to a register.
  u32 tags[kRows], ranks[kRows / 2];
  const auto rank_rows = [&](auto count) {
    own.for_each_group([&](u32 group) {
      u32 before[kRowsAtOnce];
#pragma unroll
      for (u32 i = 0; i < kRowsAtOnce; ++i) tags[group + i] = slots[(group + i) * kLanes];
#pragma unroll
      for (u32 i = 0; i < kRowsAtOnce; ++i)
        before[i] = count(digit_offset(tags[group + i]) | own_counters);
#pragma unroll
      for (u32 i = 0; i < kRowsAtOnce; i += 2)
        ranks[(group + i) / 2] = __byte_perm(before[i], before[i + 1], own_halves);
    });
  };
  const auto add = [&](u32 offset, u32 amount) {
    return atomicAdd(reinterpret_cast<u32*>(counters + offset), amount);
  };
  const bool matches =
      own.rows > 0 && (ranking == Ranking::kStable || Crowd::are_large(digit_offset(*slots)));
#pragma unroll
  for (u32 four = 0; four < kCounters / 4; four += kThreads)
    reinterpret_cast<uint4*>(counters)[four + threadIdx.x] = {};
  __syncthreads();
  if (matches) {
    rank_rows([&](u32 offset) {
      // The others add nothing to a counter each, since a branch would make the rows wait.
      const Crowd crowd(offset);
      const u32 before = add(crowd.leads() ? offset : threadIdx.x * sizeof(u32),
                             crowd.leads() ? crowd.size() * one : 0);
      __syncwarp();
      return __shfl_sync(kAllLanes, before, crowd.leader()) + crowd.rank() * one;
    });
  } else {
    rank_rows([&](u32 offset) { return add(offset, one); });
  }
  __syncthreads();
  if (scan_pass_counts(most)) return false;
  own.for_each_group([&](u32 group) {
    u32 firsts[kRowsAtOnce];
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      const u32 offset = digit_offset(tags[group + i]) | (own_counters + 2 * is_odd);
      firsts[i] = *reinterpret_cast<const u16*>(counters + offset);
    }
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      // One instruction adds either half.
      const u32 slot = __dp2a_lo(ranks[(group + i) / 2], 1u << i % 2 * 8, firsts[i]);
      *reinterpret_cast<u32*>(spare_memory<u8>() + slot) = tags[group + i];
    }
  });
  __syncthreads();
  return true;
}

}  // namespace thrustle
