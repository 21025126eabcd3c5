// What each operation of a `device_fn!` means on the device; src/device_fn/primitive.rs is its
// twin. Where an operation fails, its result is unused. It needs --fmad=false and --device-int128.
#pragma once

#include "terms/places.cuh"

namespace scalar {

// clang-format off
template <class T> constexpr T kLeast = kIsSigned<T> ? T(kSignBit<T>) : T(0);
template <class T> constexpr T kGreatest = T(~kLeast<T>);
// clang-format on

// Also for unsigned types, where `value < 0` draws a warning.
template <class T>
__device__ __forceinline__ bool is_negative(T value) {
  if constexpr (kIsSigned<T>) {
    return value < 0;
  } else {
    return false;
  }
}

// The low bits of a result. CUDA 13.0 does not wrap `neg.s16` or `abs.s16`, and the optimiser makes
// those of sums and products too. So it is kept from narrowing any such operation to 16 bits.
template <class T>
__device__ __forceinline__ T wrapped(Wrapping<T> result) {
  if constexpr (sizeof(T) == 2) asm("" : "+r"(result));
  return T(result);
}

// Operations on one value

template <class T>
__device__ __forceinline__ bool is_nan(T value) {
  return value != value;
}

template <class T>
__device__ __forceinline__ T canonical(T value) {
  if constexpr (kIsFloat<T>) {
    constexpr u64 kQuietNan = sizeof(T) == 4 ? 0x7fc00000 : 0x7ff8000000000000;
    return from_bits<T>(is_nan(value) ? Bits<T>(kQuietNan) : to_bits(value));
  } else {
    return value;
  }
}

template <class T>
__device__ __forceinline__ T negate(T value) {
  if constexpr (kIsFloat<T>) {
    return from_bits<T>(to_bits(value) ^ kSignBit<T>);
  } else {
    return wrapped<T>(Wrapping<T>(0) - Wrapping<T>(value));
  }
}

template <class T>
__device__ __forceinline__ T magnitude(T value) {
  if constexpr (kIsFloat<T>) {
    return from_bits<T>(to_bits(value) & ~kSignBit<T>);
  } else {
    return is_negative(value) ? negate(value) : value;
  }
}

template <class T>
__device__ __forceinline__ Bits<T> unsigned_magnitude(T value) {
  return Bits<T>(magnitude(value));
}

template <class T>
__device__ __forceinline__ T invert(T value) {
  return T(~value);
}

__device__ __forceinline__ bool invert(bool value) { return !value; }

__device__ __forceinline__ f32 square_root(f32 value) { return __fsqrt_rn(value); }

__device__ __forceinline__ f64 square_root(f64 value) { return __dsqrt_rn(value); }

// clang-format off
__device__ __forceinline__ f32 round_down(f32 value) { return floorf(value); }
__device__ __forceinline__ f64 round_down(f64 value) { return floor(value); }
__device__ __forceinline__ f32 round_up(f32 value) { return ceilf(value); }
__device__ __forceinline__ f64 round_up(f64 value) { return ceil(value); }
__device__ __forceinline__ f32 round_half_away(f32 value) { return roundf(value); }
__device__ __forceinline__ f64 round_half_away(f64 value) { return round(value); }
__device__ __forceinline__ f32 round_to_zero(f32 value) { return truncf(value); }
__device__ __forceinline__ f64 round_to_zero(f64 value) { return trunc(value); }
// clang-format on

template <class T>
__device__ __forceinline__ T fractional_part(T value) {
  return value - round_to_zero(value);
}

template <class T>
__device__ __forceinline__ T reciprocal(T value) {
  return T(1) / value;
}

template <class T>
__device__ __forceinline__ bool is_finite(T value) {
  return isfinite(value);
}

template <class T>
__device__ __forceinline__ T copy_sign(T value, T sign) {
  return from_bits<T>((to_bits(value) & ~kSignBit<T>) | (to_bits(sign) & kSignBit<T>));
}

template <class T>
__device__ __forceinline__ T signum(T value) {
  if constexpr (kIsFloat<T>) {
    return is_nan(value) ? value : copy_sign(T(1), value);
  } else {
    return is_negative(value) ? T(-1) : T(value != 0);
  }
}

template <class T>
__device__ __forceinline__ u32 count_ones(T value) {
  const Bits<T> bits = value;
  if constexpr (sizeof(T) == 16) {
    return __popcll(u64(bits)) + __popcll(u64(bits >> 64));
  } else {
    return sizeof(T) == 8 ? __popcll(bits) : __popc(u32(bits));
  }
}

template <class T>
__device__ __forceinline__ u32 leading_zeros(T value) {
  const Bits<T> bits = value;
  if constexpr (sizeof(T) == 16) {
    return bits >> 64 ? __clzll(i64(bits >> 64)) : 64 + __clzll(i64(bits));
  } else {
    return sizeof(T) == 8 ? __clzll(i64(bits)) : __clz(i32(bits)) + kWidth<T> - 32;
  }
}

template <class T>
__device__ __forceinline__ u32 floor_log2(T value) {
  return kWidth<T> - 1 - leading_zeros(value);
}

template <class T>
__device__ __forceinline__ u32 trailing_zeros(T value) {
  return count_ones(T(~value & (Wrapping<T>(value) - 1)));
}

template <class T>
__device__ __forceinline__ T reverse_bits(T value) {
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
__device__ __forceinline__ T swap_bytes(T value) {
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

__device__ __forceinline__ f32 from_f16(Record<u16, 1> half) {
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half.units[0]));
  return value;
}

__device__ __forceinline__ Record<u16, 1> to_f16(f32 value) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return {{is_nan(value) ? u16(0x7e00) : bits}};
}

__device__ __forceinline__ f32 from_bf16(Record<u16, 1> half) {
  return from_bits<f32>(u32(half.units[0]) << 16);
}

// Rounds to even in integers, since only newer GPUs have an instruction for it.
__device__ __forceinline__ Record<u16, 1> to_bf16(f32 value) {
  const u32 bits = to_bits(value);
  return {{is_nan(value) ? u16(0x7fc0) : u16((bits + 0x7fff + (bits >> 16 & 1)) >> 16)}};
}

// Rust's `as`: a float saturates at an integer's bounds, and a NaN becomes 0.
template <class To, class From>
__device__ __forceinline__ To cast(From value) {
  if constexpr (kIsFloat<From> && !kIsFloat<To>) {
    // Exact, unlike the maximum. Doubled for u128 as f32 it is infinity, which is right too.
    const From half_range = From(kSignBit<To>);
    if (is_nan(value)) return 0;
    if (value <= From(kLeast<To>)) return kLeast<To>;
    if (value >= (kIsSigned<To> ? half_range : half_range + half_range)) return kGreatest<To>;
  }
  return To(value);
}

// Operations on two values

template <class T>
__device__ __forceinline__ T add(T left, T right) {
  if constexpr (kIsFloat<T>) {
    return left + right;
  } else {
    return wrapped<T>(Wrapping<T>(left) + Wrapping<T>(right));
  }
}

template <class T>
__device__ __forceinline__ T subtract(T left, T right) {
  if constexpr (kIsFloat<T>) {
    return left - right;
  } else {
    return wrapped<T>(Wrapping<T>(left) - Wrapping<T>(right));
  }
}

template <class T>
__device__ __forceinline__ T multiply(T left, T right) {
  if constexpr (kIsFloat<T>) {
    return left * right;
  } else {
    return wrapped<T>(Wrapping<T>(left) * Wrapping<T>(right));
  }
}

// 1 stands in for 0, which has failed the item, and for -1, which could overflow. A branch would
// keep the loads of a thread's items from overlapping.
template <class T>
__device__ __forceinline__ T safe_divisor(T divisor) {
  return divisor == 0 || (kIsSigned<T> && divisor == T(-1)) ? T(1) : divisor;
}

template <class T>
__device__ __forceinline__ T divide(T left, T right) {
  if constexpr (kIsFloat<T>) {
    return left / right;
  } else {
    const T quotient = left / safe_divisor(right);
    return kIsSigned<T> && right == T(-1) ? negate(quotient) : quotient;
  }
}

template <class T>
__device__ __forceinline__ T remainder(T left, T right) {
  if constexpr (!kIsFloat<T>) {
    return left % safe_divisor(right);
  } else if constexpr (sizeof(T) == 4) {
    return fmodf(left, right);
  } else {
    return fmod(left, right);
  }
}

template <class T>
__device__ __forceinline__ T euclidean_quotient(T left, T right) {
  T quotient = divide(left, right);
  if constexpr (kIsFloat<T>) quotient = round_to_zero(quotient);
  return is_negative(remainder<T>(left, right)) ? subtract(quotient, signum(right)) : quotient;
}

template <class T>
__device__ __forceinline__ T euclidean_remainder(T left, T right) {
  const T rest = remainder<T>(left, right);
  return is_negative(rest) ? add(rest, magnitude(right)) : rest;
}

template <class T>
__device__ __forceinline__ T divide_up(T left, T right) {
  const T rest = remainder<T>(left, right);
  const bool is_short = rest != 0 && is_negative(rest) == is_negative(right);
  return add(divide(left, right), T(is_short));
}

template <class T>
__device__ __forceinline__ Bits<T> absolute_difference(T left, T right) {
  return Bits<T>(left < right ? subtract(right, left) : subtract(left, right));
}

// Square and multiply, from the exponent's lowest bit. For a literal exponent, the compiler unrolls
// the loop and keeps only the products that are needed.
template <class T>
__device__ __forceinline__ T power(T base, u32 exponent) {
  T product = exponent & 1 ? base : T(1);
  while (exponent >>= 1) {
    base = multiply(base, base);
    if (exponent & 1) product = multiply(product, base);
  }
  return product;
}

template <class T>
__device__ __forceinline__ T signed_power(T base, i32 exponent) {
  const T product = power(base, unsigned_magnitude(exponent));
  return exponent < 0 ? reciprocal(product) : product;
}

template <class T>
__device__ __forceinline__ T minimum(T left, T right) {
  return left < right ? left : right;
}

template <class T>
__device__ __forceinline__ T maximum(T left, T right) {
  return left > right ? left : right;
}

// In PTX a NaN loses to a number, and -0.0 is below +0.0. `fmin` leaves the order of zeros to the
// optimiser.

__device__ __forceinline__ f32 minimum(f32 left, f32 right) {
  asm("min.f32 %0, %0, %1;" : "+f"(left) : "f"(right));
  return left;
}

__device__ __forceinline__ f64 minimum(f64 left, f64 right) {
  asm("min.f64 %0, %0, %1;" : "+d"(left) : "d"(right));
  return left;
}

__device__ __forceinline__ f32 maximum(f32 left, f32 right) {
  asm("max.f32 %0, %0, %1;" : "+f"(left) : "f"(right));
  return left;
}

__device__ __forceinline__ f64 maximum(f64 left, f64 right) {
  asm("max.f64 %0, %0, %1;" : "+d"(left) : "d"(right));
  return left;
}

template <class T, class Amount>
__device__ __forceinline__ T shift_left(T value, Amount amount) {
  return T(Wrapping<T>(value) << u32(amount) % kWidth<T>);
}

template <class T, class Amount>
__device__ __forceinline__ T shift_right(T value, Amount amount) {
  return T(value >> u32(amount) % kWidth<T>);
}

template <class T, class Amount>
__device__ __forceinline__ T rotate_left(T value, Amount amount) {
  return T(shift_left(Bits<T>(value), amount) | shift_right(Bits<T>(value), 0 - u32(amount)));
}

template <class T, class Amount>
__device__ __forceinline__ T rotate_right(T value, Amount amount) {
  return rotate_left(value, 0 - u32(amount));
}

// Saturating operations

template <class T>
__device__ __forceinline__ T saturating_add(T left, T right) {
  const T sum = add(left, right);
  if (is_negative(right)) return sum > left ? kLeast<T> : sum;
  return sum < left ? kGreatest<T> : sum;
}

template <class T>
__device__ __forceinline__ T saturating_subtract(T left, T right) {
  const T difference = subtract(left, right);
  if (is_negative(right)) return difference < left ? kGreatest<T> : difference;
  return difference > left ? kLeast<T> : difference;
}

template <class T>
__device__ __forceinline__ T saturating_multiply(T left, T right) {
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
__device__ __forceinline__ T saturating_negate(T value) {
  return saturating_subtract(T(0), value);
}

template <class T>
__device__ __forceinline__ T saturating_magnitude(T value) {
  return is_negative(value) ? saturating_negate(value) : value;
}

template <class T>
__device__ __forceinline__ T saturating_divide(T left, T right) {
  return kIsSigned<T> && right == T(-1) ? saturating_negate(left) : divide(left, right);
}

// Operations on three values

template <class T>
__device__ __forceinline__ T clamp(T value, T low, T high) {
  const T raised = value < low ? low : value;
  return raised > high ? high : raised;
}

__device__ __forceinline__ f32 multiply_add(f32 value, f32 factor, f32 term) {
  return __fmaf_rn(value, factor, term);
}

__device__ __forceinline__ f64 multiply_add(f64 value, f64 factor, f64 term) {
  return __fma_rn(value, factor, term);
}

}  // namespace scalar
