// A Rust value of any type, and the numbers in it. NVRTC compiles this too, so it includes nothing.
#pragma once

#define THRUSTLE_INLINE __device__ __forceinline__

// A value, as an array of units: unsigned integers as wide as its alignment allows. C++ has no
// zero-sized type, so a record with `N == 0` has one unused unit.
template <class U, int N>
struct Record {
  using Unit = U;
  static constexpr int kUnits = N;
  static constexpr unsigned long long kBytes = N * sizeof(Unit);
  Unit units[N ? N : 1];
};

namespace scalar {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using u128 = unsigned __int128;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using i128 = __int128;
using f32 = float;
using f64 = double;

// clang-format off
template <int Bytes> struct UnsignedOf;
template <> struct UnsignedOf<1> { using Type = u8; };
template <> struct UnsignedOf<2> { using Type = u16; };
template <> struct UnsignedOf<4> { using Type = u32; };
template <> struct UnsignedOf<8> { using Type = u64; };
template <> struct UnsignedOf<16> { using Type = u128; };

template <class T> using Bits = typename UnsignedOf<sizeof(T)>::Type;
// Arithmetic in this type wraps: it is unsigned, and too wide to be promoted to `int`.
template <class T> using Wrapping = typename UnsignedOf<(sizeof(T) < 4 ? 4 : sizeof(T))>::Type;

template <class A, class B> constexpr bool kIsSame = false;
template <class A> constexpr bool kIsSame<A, A> = true;
template <class T> constexpr bool kIsFloat = kIsSame<T, f32> || kIsSame<T, f64>;
template <class T> constexpr bool kIsSigned = T(-1) < T(1);
template <class T> constexpr u32 kWidth = 8 * sizeof(T);
template <class T> constexpr Bits<T> kSignBit = Bits<T>(1) << (kWidth<T> - 1);
// clang-format on

// Bits

// The move is opaque, or the optimiser could turn work on these bits back into float instructions,
// which do not keep a NaN's sign and payload.
THRUSTLE_INLINE u32 to_bits(f32 value) {
  u32 bits;
  asm("mov.b32 %0, %1;" : "=r"(bits) : "f"(value));
  return bits;
}

THRUSTLE_INLINE u64 to_bits(f64 value) {
  u64 bits;
  asm("mov.b64 %0, %1;" : "=l"(bits) : "d"(value));
  return bits;
}

template <class T>
THRUSTLE_INLINE T from_bits(Bits<T> bits) {
  if constexpr (!kIsFloat<T>) {
    return T(bits);
  } else if constexpr (sizeof(T) == 4) {
    return __uint_as_float(bits);
  } else {
    return __longlong_as_double(i64(bits));
  }
}

// Fields

// Reads the number at byte `offset`, touching only the units that it overlaps. With a constant
// offset every index and shift is constant too, so a record in registers stays there.
template <class T, class Unit, int N>
THRUSTLE_INLINE T load(const Record<Unit, N>& record, u64 offset) {
  const u64 first = offset / sizeof(Unit);
  const u32 skipped = offset % sizeof(Unit);
  Bits<T> bits = Bits<T>(record.units[first] >> 8 * skipped);
#pragma unroll
  for (u32 next = 1; next * sizeof(Unit) < sizeof(Unit) - 1 + sizeof(T); ++next) {
    const u32 filled = next * sizeof(Unit) - skipped;
    if (filled < sizeof(T)) bits |= Bits<T>(Wrapping<T>(record.units[first + next]) << 8 * filled);
  }
  return from_bits<T>(bits);
}

// The reverse of `load`, for an unsigned integer.
template <class T, class Unit, int N>
THRUSTLE_INLINE void store(Record<Unit, N>& record, u64 offset, T bits) {
  const u64 first = offset / sizeof(Unit);
  const u32 skipped = offset % sizeof(Unit);
  const auto replace = [&](u32 next, Unit mask, Unit own) {
    record.units[first + next] = Unit(record.units[first + next] & ~mask) | own;
  };
  constexpr Wrapping<T> kOnes = T(~T(0));
  replace(0, Unit(Wrapping<Unit>(kOnes) << 8 * skipped), Unit(Wrapping<Unit>(bits) << 8 * skipped));
#pragma unroll
  for (u32 next = 1; next * sizeof(Unit) < sizeof(Unit) - 1 + sizeof(T); ++next) {
    const u32 filled = next * sizeof(Unit) - skipped;
    if (filled < sizeof(T)) replace(next, Unit(kOnes >> 8 * filled), Unit(bits >> 8 * filled));
  }
}

// A field that is a record itself.
template <class Part, class Unit, int N>
THRUSTLE_INLINE Part part(const Record<Unit, N>& record, u64 offset) {
  using Piece = typename Part::Unit;
  Part part{};
#pragma unroll
  for (int i = 0; i < Part::kUnits; ++i) {
    part.units[i] = load<Piece>(record, offset + i * sizeof(Piece));
  }
  return part;
}

template <class Unit, int N, class Piece, int kPieces>
THRUSTLE_INLINE void set_part(Record<Unit, N>& record, u64 offset,
                              const Record<Piece, kPieces>& part) {
#pragma unroll
  for (int i = 0; i < kPieces; ++i) store(record, offset + i * sizeof(Piece), part.units[i]);
}

// The record with the bytes of a number, a bool or another record.
template <class Whole, class T>
THRUSTLE_INLINE Whole as_record(const T& value) {
  Whole whole{};
  if constexpr (__is_class(T)) {
    set_part(whole, 0, value);
  } else if constexpr (kIsFloat<T>) {
    store(whole, 0, to_bits(value));
  } else {
    store(whole, 0, Bits<T>(value));
  }
  return whole;
}

}  // namespace scalar
