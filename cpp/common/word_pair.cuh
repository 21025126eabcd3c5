// An unsigned integer of 128 bits, with the few operations that the tile sort needs. Not
// every host compiler of nvcc has one.
#pragma once

#include "common/warp.cuh"

namespace thrustle {

struct alignas(16) WordPair {
  u64 low, high;

  WordPair() = default;
  THRUSTLE_INLINE WordPair(u64 low, u64 high = 0) : low(low), high(high) {}

  THRUSTLE_INLINE bool operator==(WordPair other) const {
    return (high == other.high) & (low == other.low);
  }
  THRUSTLE_INLINE bool operator<(WordPair other) const {
    return high == other.high ? low < other.low : high < other.high;
  }
  THRUSTLE_INLINE bool operator<=(WordPair other) const { return !(other < *this); }

  THRUSTLE_INLINE WordPair operator~() const { return {~low, ~high}; }
  THRUSTLE_INLINE WordPair operator-(WordPair other) const {
    return {low - other.low, high - other.high - (low < other.low)};
  }
};

// Roughly in proportion to the value, and never descending.
THRUSTLE_INLINE float to_float(WordPair value) {
  return value.high ? to_float(value.high) * 0x1p32f : to_float(value.low) * 0x1p-32f;
}

THRUSTLE_INLINE WordPair warp_min(WordPair own) {
  const u64 high = warp_min(own.high);
  return {warp_min(own.high == high ? own.low : ~0ull), high};
}

}  // namespace thrustle
