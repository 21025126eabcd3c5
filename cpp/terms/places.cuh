// How a `device_fn!` reads and writes the parts of records, and reads tables. The caller has
// checked every index.
#pragma once

#include "common/record.cuh"

namespace scalar {

// Reads a number, a bool or a record at byte `offset`.
template <class T, class Unit, int N>
THRUSTLE_INLINE T read(const Record<Unit, N>& record, u64 offset) {
  if constexpr (__is_class(T)) {
    return part<T>(record, offset);
  } else if constexpr (kIsSame<T, bool>) {
    return load<u8>(record, offset) != 0;
  } else {
    return load<T>(record, offset);
  }
}

// Reads a captured number or record from the words of a job.
template <class T>
THRUSTLE_INLINE T from_words(const u64* words) {
  if constexpr (__is_class(T)) {
    using Unit = typename T::Unit;
    T record{};
#pragma unroll
    for (int i = 0; i < T::kUnits; ++i) {
      record.units[i] = Unit(words[i * sizeof(Unit) / 8] >> i * kWidth<Unit> % 64);
    }
    return record;
  } else if constexpr (sizeof(T) == 16) {
    return T(u128(words[1]) << 64 | words[0]);
  } else {
    return from_bits<T>(Bits<T>(words[0]));
  }
}

// Normalizes the byte at `offset` to 0 or 1.
template <class Unit, int N>
THRUSTLE_INLINE Record<Unit, N> with_bool(Record<Unit, N> record, u64 offset) {
  store(record, offset, u8(load<u8>(record, offset) != 0));
  return record;
}

template <class Array, class Unit, int N>
THRUSTLE_INLINE Array repeated(const Record<Unit, N>& item) {
  Array array{};
  if constexpr (N > 0) {
    constexpr u32 kItems = Array::kBytes / sizeof(item);
#pragma unroll(kItems > 64 ? 1 : 64)
    for (u32 i = 0; i != kItems; ++i) set_part(array, i * sizeof(item), item);
  }
  return array;
}

// Indexed parts
//
// These access the part at `Offset + position * Pitch`, for a `position` below `Positions`. A
// dynamic index would move a record from registers to local memory. So in a small record, every
// candidate part is accessed under a mask. Selects would not do: the optimiser turns them back into
// an index.

template <class Whole, u64 Positions>
constexpr bool kIsMasked = sizeof(Whole) <= 64 || (sizeof(Whole) <= 256 && Positions <= 4);

template <class T>
THRUSTLE_INLINE T mask_if(bool condition) {
  return T(0) - T(condition);
}

template <class T, u64 Offset, u64 Pitch, u64 Positions, class Unit, int N>
THRUSTLE_INLINE T read_indexed(const Record<Unit, N>& record, u64 position) {
  if constexpr (!kIsMasked<Record<Unit, N>, Positions>) {
    return read<T>(record, Offset + position * Pitch);
  } else if constexpr (__is_class(T)) {
    T chosen{};
#pragma unroll
    for (u32 candidate = 0; candidate < Positions; ++candidate) {
      const T own = part<T>(record, Offset + candidate * Pitch);
      const auto mask = mask_if<typename T::Unit>(candidate == u32(position));
#pragma unroll
      for (int i = 0; i < T::kUnits; ++i) chosen.units[i] |= own.units[i] & mask;
    }
    return chosen;
  } else {
    return read<T>(read_indexed<Record<Bits<T>, 1>, Offset, Pitch, Positions>(record, position), 0);
  }
}

template <u64 Offset, u64 Pitch, u64 Positions, class Whole, class Part>
THRUSTLE_INLINE void write_indexed(Whole& record, u64 position, const Part& value) {
  if constexpr (!kIsMasked<Whole, Positions>) {
    set_part(record, Offset + position * Pitch, value);
  } else {
#pragma unroll
    for (u32 candidate = 0; candidate < Positions; ++candidate) {
      Part own = part<Part>(record, Offset + candidate * Pitch);
      const auto mask = mask_if<typename Part::Unit>(candidate == u32(position));
#pragma unroll
      for (int i = 0; i < Part::kUnits; ++i)
        own.units[i] = (own.units[i] & ~mask) | (value.units[i] & mask);
      set_part(record, Offset + candidate * Pitch, own);
    }
  }
}

// Tables

// No call writes to a table that it reads, so these loads can use the read-only cache.
template <class Pieces>
THRUSTLE_INLINE Pieces fetch(u64 address) {
  using Piece = typename Pieces::Unit;
  Pieces pieces{};
#pragma unroll
  for (int i = 0; i < Pieces::kUnits; ++i) {
    if constexpr (sizeof(Piece) == 16) {
      const ulonglong2 halves = __ldg(reinterpret_cast<const ulonglong2*>(address) + i);
      pieces.units[i] = u128(halves.y) << 64 | halves.x;
    } else {
      pieces.units[i] = __ldg(reinterpret_cast<const Piece*>(address) + i);
    }
  }
  return pieces;
}

// The compiler neither merges two `__ldg`s of one address nor lifts one out of a loop. It does both
// with plain loads.
template <class Pieces>
THRUSTLE_INLINE Pieces fetch_in_loop(u64 address) {
  if constexpr (Pieces::kUnits == 0) return {};
  return *static_cast<const Pieces*>(__cvta_global_to_generic(address));
}

}  // namespace scalar
