// Binary searches. Whatever their tests say, those are asked only about the range given, and the
// result lies within it. NVRTC compiles this too.
#pragma once

namespace thrustle {

// The first of `low..high` for which `holds` fails, if it holds for a prefix, or else `high`.
template <class Count, class Holds>
__device__ __forceinline__ Count partition_point(Count low, Count high, Holds holds) {
  while (low < high) {
    // Counts of 32 bits stay below 2^31, which spares an instruction.
    const Count middle = sizeof(Count) == 4 ? (low + high) >> 1 : low + (high - low) / 2;
    if (holds(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// `partition_point` from 0, in a time that grows with the result and not with `limit`.
template <class Count, class Holds>
__device__ __forceinline__ Count gallop(Count limit, Holds holds) {
  Count low = 0;
  while (2 * low < limit && holds(2 * low)) low = 2 * low + 1;
  return partition_point(low, 2 * low < limit ? 2 * low : limit, holds);
}

// Of the first `diagonal` items of a stable merge, how many are from the first run (Odeh and
// others, "Merge Path", 2012). `overtakes(b, a)` says whether item `b` of the second run goes
// before item `a` of the first.
template <class Count, class Overtakes>
__device__ __forceinline__ Count merge_path(Count a_count, Count b_count, Count diagonal,
                                            Overtakes overtakes) {
  const Count low = diagonal > b_count ? diagonal - b_count : 0;
  return partition_point(low, diagonal < a_count ? diagonal : a_count,
                         [&](Count a) { return !overtakes(diagonal - 1 - a, a); });
}

}  // namespace thrustle
