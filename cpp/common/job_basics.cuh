// Small types and functions that all jobs use.
#pragma once

#include "common/failure.cuh"
#include "common/job.cuh"
#include "common/warp.cuh"

namespace thrustle {

constexpr int kWarps = kThreads / kLanes;
constexpr Position kUnbounded = ~Position{0};

// A source for NVRTC defines whether an item of its job can fail, and whether a function calls
// `Failure::gives_up`. Both are false in a precompiled job.
#ifndef THRUSTLE_GENERATED
constexpr bool kJobCanFail = false, kJobGivesUp = false;
#endif

// The base of an empty struct. C++ would give it one byte, but Rust lays out members in words.
struct Stateless {
  u64 unused;
};

using Nothing = Record<u8, 0>;

template <class First, class Second>
struct Pair {
  First first;
  Second second;
};

// The bytes of registers that a value takes.
template <class T>
constexpr int kHeldBytes = (sizeof(T) + 3) / 4 * 4;
template <>
constexpr int kHeldBytes<Nothing> = 0;
template <class First, class Second>
constexpr int kHeldBytes<Pair<First, Second>> = kHeldBytes<First> + kHeldBytes<Second>;

template <class T>
__device__ T declval();

__host__ __device__ constexpr int clamped(int number, int least, int most) {
  return number < least ? least : number > most ? most : number;
}

__host__ __device__ constexpr int power_of_two_within(int number) {
  return number < 2 ? 1 : 2 * power_of_two_within(number / 2);
}

// Sign-extends an index, so that a negative one is out of range for every array.
template <bool kIsSigned, class Unit>
THRUSTLE_INLINE Position position_of(Record<Unit, 1> index) {
  return kIsSigned && sizeof(Unit) == 4 ? Position(int(index.units[0])) : index.units[0];
}

template <bool kIsSigned>
constexpr Cause kIndexCause = kIsSigned ? Cause::kSignedIndex : Cause::kIndex;

template <bool kIsSigned, class Unit>
THRUSTLE_INLINE Position zero_if_negative(Record<Unit, 1> count) {
  return kIsSigned && count.units[0] >> (8 * sizeof(Unit) - 1) ? 0 : count.units[0];
}

// An array of 4- or 8-byte integers, or a single one such as a count.
struct IntegerOutput {
  void* address;
  u64 bytes;

  THRUSTLE_INLINE void set(Position value, Position at = 0) const {
    if (bytes == 4) {
      static_cast<u32*>(address)[at] = value;
    } else {
      static_cast<u64*>(address)[at] = value;
    }
  }
};

template <class Sink>
THRUSTLE_INLINE void store_position(const Sink& sink, Position at, Position position) {
  using Index = typename Sink::Value;
  sink.store(at, Index{{typename Index::Unit(position)}});
}

}  // namespace thrustle
