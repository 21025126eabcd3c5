// What the primitives share.
#pragma once

#include "common/failure.cuh"
#include "job.cuh"

#define THRUSTLE_INLINE __device__ __forceinline__

namespace thrustle {

constexpr int kLaneBits = 5, kLanes = 1 << kLaneBits;
constexpr int kWarps = kThreads / kLanes;
constexpr unsigned kAllLanes = ~0u;
constexpr Position kEndless = ~Position{0};

// Generated sources say whether an item of their job can fail, and whether a function calls
// `Failure::gives_up`. Neither holds of a precompiled job.
#ifndef __CUDACC_RTC__
constexpr bool kJobCanFail = false, kJobGivesUp = false;
#endif

// The base of a member that needs no word. C++ would give it a byte, so Rust gives it a word.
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
__device__ T instance();

THRUSTLE_INLINE unsigned lane() { return threadIdx.x % kLanes; }
THRUSTLE_INLINE unsigned warp() { return threadIdx.x / kLanes; }
THRUSTLE_INLINE unsigned lanes_below() { return (1u << lane()) - 1; }
THRUSTLE_INLINE Position thread_number() { return Position{blockIdx.x} * blockDim.x + threadIdx.x; }

__host__ __device__ constexpr int clamped(int number, int least, int most) {
  return number < least ? least : number > most ? most : number;
}

__host__ __device__ constexpr int power_of_two_within(int number) {
  return number < 2 ? 1 : 2 * power_of_two_within(number / 2);
}

// Any value, as it crosses between lanes or blocks.
template <class T>
struct Words {
  static constexpr int kCount = (sizeof(T) + sizeof(u32) - 1) / sizeof(u32);
  u32 words[kCount];

  THRUSTLE_INLINE static Words of(const T& value) {
    Words all{};
    memcpy(&all, &value, sizeof(T));
    return all;
  }

  THRUSTLE_INLINE T get() const {
    T value;
    memcpy(&value, this, sizeof(T));
    return value;
  }
};

// The whole warp calls this together.
template <class T>
THRUSTLE_INLINE T shuffle(const T& value, unsigned from_lane) {
  auto all = Words<T>::of(value);
#pragma unroll
  for (u32& word : all.words) word = __shfl_sync(kAllLanes, word, from_lane);
  return all.get();
}

THRUSTLE_INLINE unsigned sum_up_to_lane(unsigned own) {
  for (int distance = 1; distance < kLanes; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(kAllLanes, own, distance);
    if (lane() >= distance) own += earlier;
  }
  return own;
}

// `partition_point`, for which the whole warp probes together.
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

// A negative index becomes one past every array.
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

// Where a count goes.
struct Integer {
  void* address;
  u64 bytes;

  THRUSTLE_INLINE void set(Position count) const {
    if (bytes == 4) {
      *static_cast<u32*>(address) = count;
    } else {
      *static_cast<u64*>(address) = count;
    }
  }
};

template <class Sink>
THRUSTLE_INLINE void store_position(const Sink& sink, Position at, Position position) {
  using Index = typename Sink::Value;
  sink.store(at, Index{{typename Index::Unit(position)}});
}

}  // namespace thrustle
