// A sorting network on 32-bit tags in the registers of a warp. Each lane sorts its own tags with
// Batcher's odd-even merge sort, and bitonic merges then join the lanes' runs through shuffles.
#pragma once

#include "common/warp.cuh"

namespace thrustle {

THRUSTLE_INLINE void order_pair(u32& first, u32& second) {
  const u32 least = min(first, second);
  second = max(first, second);
  first = least;
}

// Batcher's odd-even merge of the tags at `kFirst`, `kFirst + kStep` and so on below `kEnd`, whose
// two halves are sorted.
template <int kFirst, int kEnd, int kStep>
THRUSTLE_INLINE void merge_in_thread(u32* tags) {
  if constexpr (kFirst + 2 * kStep < kEnd) {
    merge_in_thread<kFirst, kEnd, 2 * kStep>(tags);
    merge_in_thread<kFirst + kStep, kEnd, 2 * kStep>(tags);
#pragma unroll
    for (int i = kFirst + kStep; i + kStep < kEnd; i += 2 * kStep) {
      order_pair(tags[i], tags[i + kStep]);
    }
  } else {
    order_pair(tags[kFirst], tags[kFirst + kStep]);
  }
}

template <int kCount>
THRUSTLE_INLINE void sort_in_thread(u32* tags) {
  if constexpr (kCount > 1) {
    sort_in_thread<kCount / 2>(tags);
    sort_in_thread<kCount / 2>(tags + kCount / 2);
    merge_in_thread<0, kCount, 1>(tags);
  }
}

// A choice between `min` and `max` would compile to both, and the network is bound by the ALU pipe
// that runs those. So this moves the tag with a predicated multiplication by 1, which runs on
// another pipe. The 1 is `gridDim.z`, so that the compiler cannot simplify it.
THRUSTLE_INLINE void keep_min_or_max(u32& own, u32 other, u32 wants_greater) {
  asm("{ .reg .pred flip, takes;"
      "  setp.ne.u32 flip, %2, 0; setp.lt.xor.u32 takes, %1, %0, flip; @takes mad.lo.u32 %0, %1, "
      "%3, 0; }"
      : "+r"(own)
      : "r"(other), "r"(wants_greater), "r"(gridDim.z));
}

// A bitonic merge of each two neighbouring runs of `half` lanes, a power of two. The least `kCount`
// tags of a run are in its first lane, and so on.
template <u32 kCount>
THRUSTLE_INLINE void merge_in_lanes(u32 (&tags)[kCount], u32 half) {
  // Each tag is compared with the one at the mirrored position in the other run.
#pragma unroll
  for (int i = 0; i < kCount / 2; ++i) {
    const u32 for_front = __shfl_xor_sync(kAllLanes, tags[kCount - 1 - i], 2 * half - 1);
    const u32 for_back = __shfl_xor_sync(kAllLanes, tags[i], 2 * half - 1);
    keep_min_or_max(tags[i], for_front, lane() & half);
    keep_min_or_max(tags[kCount - 1 - i], for_back, lane() & half);
  }
#pragma unroll 1
  for (u32 distance = half / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (u32& tag : tags)
      keep_min_or_max(tag, __shfl_xor_sync(kAllLanes, tag, distance), lane() & distance);
  }
#pragma unroll
  for (int distance = kCount / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (!(i & distance)) order_pair(tags[i], tags[i + distance]);
    }
  }
}

// Sorts the tags of each group of `lanes` lanes into one run.
template <u32 kCount>
THRUSTLE_INLINE void sort_in_lanes(u32 (&tags)[kCount], u32 lanes) {
  sort_in_thread<kCount>(tags);
#pragma unroll 1
  for (u32 half = 1; half < lanes; half *= 2) merge_in_lanes(tags, half);
}

}  // namespace thrustle
