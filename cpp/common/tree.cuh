// Reductions and scans combine values pairwise, in a fixed binary tree over their positions:
//
//     ((x0 + x1) + (x2 + x3)) + ((x4 + x5) + x6)
//
// The tree does not depend on the tile size, so float sums are reproducible, and
// src/host/primitives gives the same bits. The prefix before a position consists of one complete
// subtree for each bit that is set in the position. The totals of those subtrees are its carries:
// position 6 has the carries x4 + x5 and x0 + ... + x3.
#pragma once

#include "common/job_basics.cuh"

namespace thrustle {

// Calls `visit(level)` for each level of a tree over `kWidth` lanes, unrolled for a small total.
template <int kWidth, class Total, class Visit>
THRUSTLE_INLINE void for_each_level(Visit visit) {
#pragma unroll(sizeof(Total) <= 8 ? 5 : 1)
  for (int level = 0; 1 << level < kWidth; ++level) visit(level);
}

// A butterfly reduction. Each of the first `kWidth` lanes gets the total of the first `count`
// lanes. On the way, `on_carry(level, carry)` gives each lane its carries, nearest first.
template <int kWidth, class Total, class Join, class OnCarry>
THRUSTLE_INLINE Total tree_total(Total own, unsigned count, const Join& join, OnCarry on_carry) {
  for_each_level<kWidth, Total>([&](int level) {
    const unsigned bit = 1 << level;
    const Total other = shuffle(own, lane() ^ bit);
    const bool is_right = lane() & bit;
    if (is_right) on_carry(level, other);
    const Total left = is_right ? other : own, right = is_right ? own : other;
    own = ((lane() & -bit) | bit) < count ? join(left, right) : left;
  });
  return own;
}

template <int kWidth, class Total, class Join>
THRUSTLE_INLINE Total warp_total(const Total& own, unsigned count, const Join& join) {
  return tree_total<kWidth>(own, count, join, [](int, const Total&) {});
}

// The total of the first `count` warps, in warp 0.
template <class Total, class Join>
THRUSTLE_INLINE Total block_total(const Total& of_warp, unsigned count, const Join& join) {
  __shared__ Words<Total> totals[kWarps];
  if (lane() == 0) totals[warp()] = Words<Total>::of(of_warp);
  __syncthreads();
  return warp() == 0 ? warp_total<kWarps>(totals[lane() % kWarps].get(), count, join) : of_warp;
}

// A segmented inclusive scan of one thread's items, in tree order (Sklansky, "Conditional-Sum
// Addition Logic", 1960). `heads` has a bit for each item that starts a run. Calls `put(item,
// total)` for each item, and returns the last total. If `put` does nothing, the compiler keeps only
// one operation per item.
template <int kCount, class Operator, class Get, class Put>
THRUSTLE_INLINE auto scan_in_thread(unsigned heads, const Operator& combine, Get get, Put put) {
  decltype(get(0)) carries[kLaneBits], total;
#pragma unroll
  for (int item = 0; item < kCount; ++item) {
    total = get(item);
#pragma unroll
    for (int level = 0; 1 << level < kCount; ++level) {
      const int bit = 1 << level;
      const unsigned since_carry = (2u << item) - (1u << (item & -bit));
      if ((item & (2 * bit - 1)) == bit - 1) carries[level] = total;
      if (item & bit && !(heads & since_carry)) total = combine(carries[level], total);
    }
    put(item, total);
  }
  return total;
}

}  // namespace thrustle
