// Collectives of a warp: all 32 lanes call each of them together. NVRTC compiles this too.
#pragma once

#include "common/numbers.cuh"
#include "common/segments.cuh"

namespace thrustle {

constexpr int kLaneBits = 5, kLanes = 1 << kLaneBits;
constexpr unsigned kAllLanes = ~0u;

THRUSTLE_INLINE unsigned lane() { return threadIdx.x % kLanes; }
THRUSTLE_INLINE unsigned warp() { return threadIdx.x / kLanes; }
THRUSTLE_INLINE unsigned lanes_below() { return (1u << lane()) - 1; }
THRUSTLE_INLINE Position thread_number() { return Position{blockIdx.x} * blockDim.x + threadIdx.x; }

// If the sizes differ, the bytes are truncated or padded with zeros.
template <class To, class From>
THRUSTLE_INLINE To bit_cast(const From& from) {
  To to{};
  memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

// Any value as 32-bit words, for shuffles and for shared or global memory.
template <class T>
struct Words {
  static constexpr int kCount = (sizeof(T) + sizeof(u32) - 1) / sizeof(u32);
  u32 words[kCount];

  THRUSTLE_INLINE static Words of(const T& value) { return bit_cast<Words>(value); }
  THRUSTLE_INLINE T get() const { return bit_cast<T>(*this); }
};

template <class T>
THRUSTLE_INLINE T shuffle(const T& value, unsigned from_lane) {
  auto all = Words<T>::of(value);
#pragma unroll
  for (u32& word : all.words) word = __shfl_sync(kAllLanes, word, from_lane);
  return all.get();
}

// `warp()`, in a form that the compiler knows to be warp-uniform.
THRUSTLE_INLINE u32 uniform_warp() { return shuffle(warp(), 0); }

// An inclusive scan over the lanes.
template <class Combine>
THRUSTLE_INLINE u32 scan_up_to_lane(u32 own, Combine combine) {
  for (int distance = 1; distance < kLanes; distance *= 2) {
    const u32 earlier = __shfl_up_sync(kAllLanes, own, distance);
    if (lane() >= distance) own = combine(earlier, own);
  }
  return own;
}

THRUSTLE_INLINE u32 sum_up_to_lane(u32 own) {
  return scan_up_to_lane(own, [](u32 a, u32 b) { return a + b; });
}

#if __CUDA_ARCH__ >= 800
THRUSTLE_INLINE u32 warp_sum(u32 own) { return __reduce_add_sync(kAllLanes, own); }
THRUSTLE_INLINE u32 warp_or(u32 own) { return __reduce_or_sync(kAllLanes, own); }
THRUSTLE_INLINE u32 warp_min(u32 own) { return __reduce_min_sync(kAllLanes, own); }
#else
THRUSTLE_INLINE u32 warp_sum(u32 own) { return shuffle(sum_up_to_lane(own), kLanes - 1); }
THRUSTLE_INLINE u32 warp_or(u32 own) {
  return shuffle(scan_up_to_lane(own, [](u32 a, u32 b) { return a | b; }), kLanes - 1);
}
THRUSTLE_INLINE u32 warp_min(u32 own) {
  return shuffle(scan_up_to_lane(own, [](u32 a, u32 b) { return min(a, b); }), kLanes - 1);
}
#endif

THRUSTLE_INLINE u64 wide_warp_sum(u64 own) {
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    own += __shfl_xor_sync(kAllLanes, own, distance);
  }
  return own;
}

THRUSTLE_INLINE u64 warp_or(u64 own) {
  return u64{warp_or(u32(own >> 32))} << 32 | warp_or(u32(own));
}

THRUSTLE_INLINE u64 warp_min(u64 own) {
  const u32 high = warp_min(u32(own >> 32));
  return u64{high} << 32 | warp_min(own >> 32 == high ? u32(own) : ~0u);
}

// `partition_point` as a 32-way search, in which each lane makes one probe per step.
template <class Holds>
THRUSTLE_INLINE Position warp_partition_point(Position low, Position high, Holds holds) {
  while (low < high) {
    const Position step = (high - low - 1) / kLanes + 1, offset = (lane() + 1) * step - 1;
    const unsigned failed = __ballot_sync(kAllLanes, offset >= high - low || !holds(low + offset));
    low += (failed ? __ffs(failed) - 1 : kLanes) * step;
    high = low + min(high - low, step - 1);
  }
  return low;
}

}  // namespace thrustle
