// The number types of our kernels, and small arithmetic on them. NVRTC compiles this too.
#pragma once

#include "common/record.cuh"

namespace thrustle {

using scalar::f32, scalar::f64, scalar::u128, scalar::u16, scalar::u32, scalar::u64, scalar::u8;

// The number of bits up to the highest that is set.
THRUSTLE_INLINE u32 bit_width(u32 value) { return 32 - __clz(value); }
THRUSTLE_INLINE u32 bit_width(u64 value) { return 64 - __clzll(value); }

// `bit_width` less one. The compiler does not find this instruction by itself.
THRUSTLE_INLINE u32 highest_bit(u32 value) {
  asm("bfind.u32 %0, %0;" : "+r"(value));
  return value;
}

// These conversions round, but are monotonic.
THRUSTLE_INLINE float to_float(u32 value) { return value; }
THRUSTLE_INLINE float to_float(u64 value) { return value; }

// Keeps the compiler from rewriting the arithmetic around a value.
THRUSTLE_INLINE u32 opaque(u32 value) {
  asm("" : "+r"(value));
  return value;
}

// One predicated instruction, where the compiler would take two.
THRUSTLE_INLINE void add_if(bool condition, u32& sum, u32 amount) {
  asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, %2; }"
      : "+r"(sum)
      : "r"(u32{condition}), "r"(amount));
}

template <class T>
THRUSTLE_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
THRUSTLE_INLINE T greater(T a, T b) {
  return a < b ? b : a;
}

THRUSTLE_INLINE u32 divide_up(u32 number, u32 divisor) {
  return number / divisor + (number % divisor != 0);
}

// Divides by a multiplication. It is exact while the number times the divisor is below 2^31.
struct SmallDivisor {
  u32 divisor, reciprocal;

  THRUSTLE_INLINE explicit SmallDivisor(u32 divisor)
      : divisor(divisor), reciprocal((1u << 31) / divisor + 1) {}

  THRUSTLE_INLINE u32 quotient(u32 number) const { return __umulhi(2 * number, reciprocal); }
  THRUSTLE_INLINE u32 remainder(u32 number) const { return number - quotient(number) * divisor; }
};

// Hashes a counter, to choose pseudo-random samples.
THRUSTLE_INLINE u32 scramble(u32 bits) {
  bits *= 0x9e3779b1;
  bits = (bits ^ bits >> 15) * 0x85ebca6b;
  return (bits ^ bits >> 13) * 0xc2b2ae35;
}

}  // namespace thrustle
