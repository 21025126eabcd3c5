// What each operation of a `device_fn!` means on the device; src/device_fn/primitive.rs is its
// twin. It needs --fmad=false and --device-int128.
#pragma once

#include "record.cuh"

namespace scalar {

template <class T>
__device__ __forceinline__ T from_words(u64 low, u64 high = 0) {
  if constexpr (sizeof(T) == 16) {
    return T(u128(high) << 64 | low);
  } else {
    return from_bits<T>(Bits<T>(low));
  }
}

// Registers cannot be indexed, so in a record that may be held in them, an element is chosen from
// all the candidates. A larger record is addressed instead.
enum : u64 { kMaxRegisterRecordBytes = 64 };

// The field at `Offset + position * Pitch`, for a `position` below `Positions`.
template <class T, u64 Offset, u64 Pitch, u64 Positions, class Unit, int N>
__device__ __forceinline__ T load_indexed(const Record<Unit, N>& record, u64 position) {
  if constexpr (sizeof(record) > kMaxRegisterRecordBytes) {
    return load<T>(record, Offset + position * Pitch);
  } else {
    // Masks, because a chain of selects is optimised back into an address.
    Bits<T> bits = 0;
#pragma unroll
    for (u32 candidate = 0; candidate < Positions; ++candidate) {
      const Bits<T> mask = Bits<T>(0) - Bits<T>(candidate == u32(position));
      bits |= load<Bits<T>>(record, Offset + candidate * Pitch) & mask;
    }
    return from_bits<T>(bits);
  }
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
    return T(Wrapping<T>(0) - Wrapping<T>(value));
  }
}

template <class T>
__device__ __forceinline__ T magnitude(T value) {
  if constexpr (kIsFloat<T>) {
    return from_bits<T>(to_bits(value) & ~kSignBit<T>);
  } else if constexpr (kIsSigned<T>) {
    return value < 0 ? negate(value) : value;
  } else {
    return value;
  }
}

template <class T>
__device__ __forceinline__ T invert(T value) {
  return T(~value);
}

__device__ __forceinline__ bool invert(bool value) { return !value; }

__device__ __forceinline__ f32 square_root(f32 value) { return __fsqrt_rn(value); }

__device__ __forceinline__ f64 square_root(f64 value) { return __dsqrt_rn(value); }

// Rust's `as`: a float saturates at an integer's bounds, and a NaN becomes 0.
template <class To, class From>
__device__ __forceinline__ To cast(From value) {
  if constexpr (kIsFloat<From> && !kIsFloat<To>) {
    constexpr To kMin = kIsSigned<To> ? To(kSignBit<To>) : To(0);
    constexpr To kMax = To(~kMin);
    // Exact, unlike kMax as a float. Doubled for u128 as f32 it is infinity, which is right too.
    const From half_range = From(kSignBit<To>);
    if (is_nan(value)) return 0;
    if (value <= From(kMin)) return kMin;
    if (value >= (kIsSigned<To> ? half_range : half_range + half_range)) return kMax;
  }
  return To(value);
}

// Operations on two values

template <class T>
__device__ __forceinline__ T add(T left, T right) {
  if constexpr (kIsFloat<T>) {
    return left + right;
  } else {
    return T(Wrapping<T>(left) + Wrapping<T>(right));
  }
}

template <class T>
__device__ __forceinline__ T subtract(T left, T right) {
  if constexpr (kIsFloat<T>) {
    return left - right;
  } else {
    return T(Wrapping<T>(left) - Wrapping<T>(right));
  }
}

template <class T>
__device__ __forceinline__ T multiply(T left, T right) {
  if constexpr (kIsFloat<T>) {
    return left * right;
  } else {
    return T(Wrapping<T>(left) * Wrapping<T>(right));
  }
}

template <class T>
__device__ __forceinline__ T divide(T left, T right) {
  if constexpr (!kIsFloat<T>) {
    if (right == 0) return 0;
    if (kIsSigned<T> && right == T(-1)) return negate(left);
  }
  return T(left / right);
}

template <class T>
__device__ __forceinline__ T remainder(T left, T right) {
  if constexpr (!kIsFloat<T>) {
    if (right == 0) return left;
    return kIsSigned<T> && right == T(-1) ? T(0) : T(left % right);
  } else if constexpr (sizeof(T) == 4) {
    return fmodf(left, right);
  } else {
    return fmod(left, right);
  }
}

// For floats, a NaN loses to a number, and -0.0 is below +0.0.
template <class T>
__device__ __forceinline__ T minimum(T left, T right) {
  if constexpr (kIsFloat<T>) {
    if (left == right) return from_bits<T>(to_bits(left) | to_bits(right));
    if (is_nan(right)) return left;
  }
  return left < right ? left : right;
}

template <class T>
__device__ __forceinline__ T maximum(T left, T right) {
  if constexpr (kIsFloat<T>) {
    if (left == right) return from_bits<T>(to_bits(left) & to_bits(right));
    if (is_nan(right)) return left;
  }
  return left > right ? left : right;
}

template <class T, class Amount>
__device__ __forceinline__ T shift_left(T value, Amount amount) {
  return T(Wrapping<T>(value) << u32(amount) % kWidth<T>);
}

template <class T, class Amount>
__device__ __forceinline__ T shift_right(T value, Amount amount) {
  return T(value >> u32(amount) % kWidth<T>);
}

}  // namespace scalar
