// The operations of a `device_fn!` on the device, which must match src/device_fn/primitive.rs. The
// result of an operation that fails is unused. They need --fmad=false and --device-int128.
#pragma once

#include "terms/atomics.cuh"
#include "terms/places.cuh"

namespace scalar {

// clang-format off
template <class T> constexpr T kLeast = kIsSigned<T> ? T(kSignBit<T>) : T(0);
template <class T> constexpr T kGreatest = T(~kLeast<T>);
// clang-format on

// Also for unsigned types, where `value < 0` draws a warning.
template <class T>
THRUSTLE_INLINE bool is_negative(T value) {
  if constexpr (kIsSigned<T>) {
    return value < 0;
  } else {
    return false;
  }
}

// The type in which a `T` is added and multiplied: itself for a float, and otherwise `Wrapping<T>`.
template <class T>
using Operand = decltype(T() + Wrapping<T>());

// Truncates a result to `T`. CUDA 13.0 does not wrap `neg.s16` or `abs.s16`, which the optimiser
// also derives from sums and products. The empty `asm` keeps it from narrowing to 16 bits.
template <class T>
THRUSTLE_INLINE T wrapped(Operand<T> result) {
  if constexpr (sizeof(T) == 2) asm("" : "+r"(result));
  return T(result);
}

// Float formats

// Each format converts its bits to and from the type in which it is added. An `f32` has over twice
// the digits of a 16-bit float, so rounding its sum again gives the correctly rounded one.
struct Single {
  using Bits = u32;
  static constexpr Bits kInfinity = 0x7f800000, kQuietNan = 0x7fc00000;
  THRUSTLE_INLINE static f32 widen(Bits bits) { return __uint_as_float(bits); }
  THRUSTLE_INLINE static Bits round(f32 number) { return __float_as_uint(number); }
};

struct Double {
  using Bits = u64;
  static constexpr Bits kInfinity = 0x7ff0000000000000, kQuietNan = 0x7ff8000000000000;
  THRUSTLE_INLINE static f64 widen(Bits bits) { return __longlong_as_double(bits); }
  THRUSTLE_INLINE static Bits round(f64 number) { return __double_as_longlong(number); }
};

struct Half {
  using Bits = u16;
  static constexpr Bits kInfinity = 0x7c00, kQuietNan = 0x7e00;

  THRUSTLE_INLINE static f32 widen(Bits bits) {
    f32 number;
    asm("cvt.f32.f16 %0, %1;" : "=f"(number) : "h"(bits));
    return number;
  }

  THRUSTLE_INLINE static Bits round(f32 number) {
    Bits bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(number));
    return bits;
  }
};

struct BFloat16 {
  using Bits = u16;
  static constexpr Bits kInfinity = 0x7f80, kQuietNan = 0x7fc0;
  THRUSTLE_INLINE static f32 widen(Bits bits) { return __uint_as_float(u32{bits} << 16); }

  THRUSTLE_INLINE static Bits round(f32 number) {
    const u32 bits = __float_as_uint(number);
    return number != number ? Bits{kQuietNan} : Bits((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }
};

// Operations on one value

template <class T>
THRUSTLE_INLINE bool is_nan(T value) {
  return value != value;
}

template <class T>
THRUSTLE_INLINE T canonical(T value) {
  if constexpr (kIsFloat<T>) {
    constexpr u64 kQuietNan = sizeof(T) == 4 ? Single::kQuietNan : Double::kQuietNan;
    return from_bits<T>(is_nan(value) ? Bits<T>(kQuietNan) : to_bits(value));
  } else {
    return value;
  }
}

template <class T>
THRUSTLE_INLINE T negate(T value) {
  if constexpr (kIsFloat<T>) {
    return from_bits<T>(to_bits(value) ^ kSignBit<T>);
  } else {
    return wrapped<T>(Wrapping<T>(0) - Wrapping<T>(value));
  }
}

template <class T>
THRUSTLE_INLINE T magnitude(T value) {
  if constexpr (kIsFloat<T>) {
    return from_bits<T>(to_bits(value) & ~kSignBit<T>);
  } else {
    return is_negative(value) ? negate(value) : value;
  }
}

template <class T>
THRUSTLE_INLINE Bits<T> unsigned_magnitude(T value) {
  return Bits<T>(magnitude(value));
}

template <class T>
THRUSTLE_INLINE T invert(T value) {
  return T(~value);
}

THRUSTLE_INLINE bool invert(bool value) { return !value; }

THRUSTLE_INLINE f32 square_root(f32 value) { return __fsqrt_rn(value); }

THRUSTLE_INLINE f64 square_root(f64 value) { return __dsqrt_rn(value); }

THRUSTLE_INLINE f32 round_down(f32 value) { return floorf(value); }
THRUSTLE_INLINE f64 round_down(f64 value) { return floor(value); }
THRUSTLE_INLINE f32 round_up(f32 value) { return ceilf(value); }
THRUSTLE_INLINE f64 round_up(f64 value) { return ceil(value); }
THRUSTLE_INLINE f32 round_half_away(f32 value) { return roundf(value); }
THRUSTLE_INLINE f64 round_half_away(f64 value) { return round(value); }
THRUSTLE_INLINE f32 round_to_zero(f32 value) { return truncf(value); }
THRUSTLE_INLINE f64 round_to_zero(f64 value) { return trunc(value); }

template <class T>
THRUSTLE_INLINE T fractional_part(T value) {
  return value - round_to_zero(value);
}

template <class T>
THRUSTLE_INLINE T reciprocal(T value) {
  return T(1) / value;
}

template <class T>
THRUSTLE_INLINE bool is_finite(T value) {
  return isfinite(value);
}

template <class T>
THRUSTLE_INLINE T copy_sign(T value, T sign) {
  return from_bits<T>((to_bits(value) & ~kSignBit<T>) | (to_bits(sign) & kSignBit<T>));
}

template <class T>
THRUSTLE_INLINE T signum(T value) {
  if constexpr (kIsFloat<T>) {
    return is_nan(value) ? value : copy_sign(T(1), value);
  } else {
    return is_negative(value) ? T(-1) : T(value != 0);
  }
}

template <class T>
THRUSTLE_INLINE u32 count_ones(T value) {
  const Bits<T> bits = value;
  if constexpr (sizeof(T) == 16) {
    return __popcll(u64(bits)) + __popcll(u64(bits >> 64));
  } else {
    return sizeof(T) == 8 ? __popcll(bits) : __popc(u32(bits));
  }
}

template <class T>
THRUSTLE_INLINE u32 leading_zeros(T value) {
  const Bits<T> bits = value;
  if constexpr (sizeof(T) == 16) {
    return bits >> 64 ? __clzll(i64(bits >> 64)) : 64 + __clzll(i64(bits));
  } else {
    return sizeof(T) == 8 ? __clzll(i64(bits)) : __clz(i32(bits)) + kWidth<T> - 32;
  }
}

template <class T>
THRUSTLE_INLINE u32 floor_log2(T value) {
  return kWidth<T> - 1 - leading_zeros(value);
}

template <class T>
THRUSTLE_INLINE u32 trailing_zeros(T value) {
  return count_ones(T(~value & (Wrapping<T>(value) - 1)));
}

template <class T>
THRUSTLE_INLINE T reverse_bits(T value) {
  const Bits<T> bits = value;
  if constexpr (sizeof(T) == 16) {
    return T(u128(__brevll(u64(bits))) << 64 | __brevll(u64(bits >> 64)));
  } else if constexpr (sizeof(T) == 8) {
    return T(__brevll(bits));
  } else {
    return T(__brev(bits) >> (32 - kWidth<T>));
  }
}

template <class T>
THRUSTLE_INLINE T swap_bytes(T value) {
  const Bits<T> bits = value;
  if constexpr (sizeof(T) == 16) {
    return T(u128(swap_bytes(u64(bits))) << 64 | swap_bytes(u64(bits >> 64)));
  } else if constexpr (sizeof(T) == 8) {
    return T(u64(swap_bytes(u32(bits))) << 32 | swap_bytes(u32(bits >> 32)));
  } else {
    return T(__byte_perm(bits, 0, 0x0123) >> (32 - kWidth<T>));
  }
}

// Floats of 16 bits, which are only converted. A NaN becomes the canonical one.

THRUSTLE_INLINE f32 from_f16(Record<u16, 1> half) { return Half::widen(half.units[0]); }
THRUSTLE_INLINE f32 from_bf16(Record<u16, 1> half) { return BFloat16::widen(half.units[0]); }
THRUSTLE_INLINE Record<u16, 1> to_bf16(f32 value) { return {{BFloat16::round(value)}}; }

THRUSTLE_INLINE Record<u16, 1> to_f16(f32 value) {
  const u16 bits = Half::round(value);
  return {{is_nan(value) ? u16{Half::kQuietNan} : bits}};
}

// Rust's `as`: a float saturates at an integer's bounds, and a NaN becomes 0.
template <class To, class From>
THRUSTLE_INLINE To cast(From value) {
  if constexpr (kIsFloat<From> && !kIsFloat<To>) {
    // This is exact, unlike the maximum. For u128 and f32 its double is infinity, which also works.
    const From half_range = From(kSignBit<To>);
    if (is_nan(value)) return 0;
    if (value <= From(kLeast<To>)) return kLeast<To>;
    if (value >= (kIsSigned<To> ? half_range : half_range + half_range)) return kGreatest<To>;
  }
  return To(value);
}

// Operations on two values

template <class T>
THRUSTLE_INLINE T add(T left, T right) {
  return wrapped<T>(Operand<T>(left) + Operand<T>(right));
}

template <class T>
THRUSTLE_INLINE T subtract(T left, T right) {
  return wrapped<T>(Operand<T>(left) - Operand<T>(right));
}

template <class T>
THRUSTLE_INLINE T multiply(T left, T right) {
  return wrapped<T>(Operand<T>(left) * Operand<T>(right));
}

// Replaces 0, for which the item has failed, and -1, which could overflow, with 1. A branch would
// keep the loads of a thread's items from overlapping.
template <class T>
THRUSTLE_INLINE T safe_divisor(T divisor) {
  return divisor == 0 || (kIsSigned<T> && divisor == T(-1)) ? T(1) : divisor;
}

template <class T>
THRUSTLE_INLINE T divide(T left, T right) {
  if constexpr (kIsFloat<T>) {
    return left / right;
  } else {
    const T quotient = left / safe_divisor(right);
    return kIsSigned<T> && right == T(-1) ? negate(quotient) : quotient;
  }
}

template <class T>
THRUSTLE_INLINE T remainder(T left, T right) {
  if constexpr (!kIsFloat<T>) {
    return left % safe_divisor(right);
  } else if constexpr (sizeof(T) == 4) {
    return fmodf(left, right);
  } else {
    return fmod(left, right);
  }
}

template <class T>
THRUSTLE_INLINE T euclidean_quotient(T left, T right) {
  T quotient = divide(left, right);
  if constexpr (kIsFloat<T>) quotient = round_to_zero(quotient);
  return is_negative(remainder<T>(left, right)) ? subtract(quotient, signum(right)) : quotient;
}

template <class T>
THRUSTLE_INLINE T euclidean_remainder(T left, T right) {
  const T rest = remainder<T>(left, right);
  return is_negative(rest) ? add(rest, magnitude(right)) : rest;
}

template <class T>
THRUSTLE_INLINE T divide_up(T left, T right) {
  const T rest = remainder<T>(left, right);
  const bool is_short = rest != 0 && is_negative(rest) == is_negative(right);
  return add(divide(left, right), T(is_short));
}

template <class T>
THRUSTLE_INLINE Bits<T> absolute_difference(T left, T right) {
  return Bits<T>(left < right ? subtract(right, left) : subtract(left, right));
}

// Square and multiply, from the exponent's lowest bit. For a literal exponent, the compiler unrolls
// the loop and keeps only the products that are needed.
template <class T>
THRUSTLE_INLINE T power(T base, u32 exponent) {
  T product = exponent & 1 ? base : T(1);
  while (exponent >>= 1) {
    base = multiply(base, base);
    if (exponent & 1) product = multiply(product, base);
  }
  return product;
}

template <class T>
THRUSTLE_INLINE T signed_power(T base, i32 exponent) {
  const T product = power(base, unsigned_magnitude(exponent));
  return exponent < 0 ? reciprocal(product) : product;
}

template <class T>
THRUSTLE_INLINE T minimum(T left, T right) {
  return left < right ? left : right;
}

template <class T>
THRUSTLE_INLINE T maximum(T left, T right) {
  return left > right ? left : right;
}

// In PTX a NaN loses to a number, and -0.0 is below +0.0. `fmin` leaves the order of zeros to the
// optimiser.

THRUSTLE_INLINE f32 minimum(f32 left, f32 right) {
  asm("min.f32 %0, %0, %1;" : "+f"(left) : "f"(right));
  return left;
}

THRUSTLE_INLINE f64 minimum(f64 left, f64 right) {
  asm("min.f64 %0, %0, %1;" : "+d"(left) : "d"(right));
  return left;
}

THRUSTLE_INLINE f32 maximum(f32 left, f32 right) {
  asm("max.f32 %0, %0, %1;" : "+f"(left) : "f"(right));
  return left;
}

THRUSTLE_INLINE f64 maximum(f64 left, f64 right) {
  asm("max.f64 %0, %0, %1;" : "+d"(left) : "d"(right));
  return left;
}

template <class T, class Amount>
THRUSTLE_INLINE T shift_left(T value, Amount amount) {
  return T(Wrapping<T>(value) << u32(amount) % kWidth<T>);
}

template <class T, class Amount>
THRUSTLE_INLINE T shift_right(T value, Amount amount) {
  return T(value >> u32(amount) % kWidth<T>);
}

template <class T, class Amount>
THRUSTLE_INLINE T rotate_left(T value, Amount amount) {
  return T(shift_left(Bits<T>(value), amount) | shift_right(Bits<T>(value), 0 - u32(amount)));
}

template <class T, class Amount>
THRUSTLE_INLINE T rotate_right(T value, Amount amount) {
  return rotate_left(value, 0 - u32(amount));
}

// Saturating operations

template <class T>
THRUSTLE_INLINE T saturating_add(T left, T right) {
  const T sum = add(left, right);
  if (is_negative(right)) return sum > left ? kLeast<T> : sum;
  return sum < left ? kGreatest<T> : sum;
}

template <class T>
THRUSTLE_INLINE T saturating_subtract(T left, T right) {
  const T difference = subtract(left, right);
  if (is_negative(right)) return difference < left ? kGreatest<T> : difference;
  return difference > left ? kLeast<T> : difference;
}

template <class T>
THRUSTLE_INLINE T saturating_multiply(T left, T right) {
  const T bound = is_negative(left) != is_negative(right) ? kLeast<T> : kGreatest<T>;
  const Bits<T> first = magnitude(left), second = magnitude(right), most = magnitude(bound);
  bool fits;
  if constexpr (sizeof(T) <= 4) {
    fits = u64(first) * second <= most;
  } else if constexpr (sizeof(T) == 8) {
    fits = u128(first) * second <= most;
  } else {
    fits = first == 0 || second <= most / first;
  }
  return fits ? multiply(left, right) : bound;
}

template <class T>
THRUSTLE_INLINE T saturating_negate(T value) {
  return saturating_subtract(T(0), value);
}

template <class T>
THRUSTLE_INLINE T saturating_magnitude(T value) {
  return is_negative(value) ? saturating_negate(value) : value;
}

template <class T>
THRUSTLE_INLINE T saturating_divide(T left, T right) {
  return kIsSigned<T> && right == T(-1) ? saturating_negate(left) : divide(left, right);
}

// Operations on three values

template <class T>
THRUSTLE_INLINE T clamp(T value, T low, T high) {
  const T raised = value < low ? low : value;
  return raised > high ? high : raised;
}

THRUSTLE_INLINE f32 multiply_add(f32 value, f32 factor, f32 term) {
  return __fmaf_rn(value, factor, term);
}

THRUSTLE_INLINE f64 multiply_add(f64 value, f64 factor, f64 term) {
  return __fma_rn(value, factor, term);
}

}  // namespace scalar
