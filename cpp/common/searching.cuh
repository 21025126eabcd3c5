// Binary searches, and the serial merge that starts from one. Even with an inconsistent predicate,
// a search probes only the given range, and its result lies within it. NVRTC compiles this too.
#pragma once

namespace thrustle {

// The first index in `low..high` at which `holds` is false, or `high`. It must hold for a prefix.
template <class Count, class Holds>
__device__ __forceinline__ Count partition_point(Count low, Count high, Holds holds) {
  while (low < high) {
    // 32-bit counts are below 2^31, so their sum cannot overflow. That saves an instruction.
    const Count middle = sizeof(Count) == 4 ? (low + high) >> 1 : low + (high - low) / 2;
    if (holds(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Exponential search: `partition_point` from 0, in a time that is logarithmic in the result.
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

// One thread merges `kItems` keys from the runs `a..a_end` and `b..b_end`. `key(at)` reads a key,
// and may be called up to `kItems` past a run's end. Calls `take(item, at, key)` for each output,
// and returns where it stopped in the first run.
template <int kItems, class Key, class Overtakes, class Take>
__device__ __forceinline__ int merge_serially(int a, int a_end, int b, int b_end, Key key,
                                              Overtakes overtakes, Take take) {
  auto a_key = key(a), b_key = key(b);
#pragma unroll
  for (int item = 0; item < kItems; ++item) {
    const bool takes_b = b < b_end && (a >= a_end || overtakes(b, b_key, a, a_key));
    const int taken = takes_b ? b++ : a++;
    take(item, taken, takes_b ? b_key : a_key);
    const auto next = key(taken + 1);
    a_key = takes_b ? a_key : next;
    b_key = takes_b ? next : b_key;
  }
  return a;
}

}  // namespace thrustle
