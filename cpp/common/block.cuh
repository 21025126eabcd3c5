// Block-wide collectives for any number of whole warps, and the layout of dynamic shared memory.
#pragma once

#include "common/warp.cuh"
#include "thrustle/src/ffi/on_chip.rs.h"

namespace thrustle {

extern __shared__ __align__(16) u8 dynamic_shared[];

// `threadIdx.x`, read so that the compiler cannot treat it as loop-invariant. Otherwise it hoists
// the index of each of a thread's items out of an outer loop, and then spills them all.
THRUSTLE_INLINE u32 unhoisted_thread() {
  u32 index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(index < 1024);
  return index;
}

// Hides from the compiler that `value` is loop-invariant.
THRUSTLE_INLINE u32 unhoisted(u32 value) {
  asm volatile("" : "+r"(value));
  return value;
}

// Consecutive items that are aligned to their total size, and so use vector loads and stores.
template <class T, int kCount>
struct alignas((sizeof(T) * kCount | 16) & -(sizeof(T) * kCount | 16)) Vector {
  T items[kCount];

  THRUSTLE_INLINE static Vector& at(T* first) { return *reinterpret_cast<Vector*>(first); }
  THRUSTLE_INLINE static const Vector& at(const T* first) {
    return *reinterpret_cast<const Vector*>(first);
  }
};

// An unsigned 128-bit integer for the tile sort, since not every host compiler of nvcc has one.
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

// The result is roughly proportional to the value, and is monotonic in it.
THRUSTLE_INLINE float to_float(WordPair value) {
  return value.high ? to_float(value.high) * 0x1p32f : to_float(value.low) * 0x1p-32f;
}

THRUSTLE_INLINE WordPair warp_min(WordPair own) {
  const u64 high = warp_min(own.high);
  return {warp_min(own.high == high ? own.low : ~0ull), high};
}

// The least and the greatest of some words.
template <class Word>
struct Bounds {
  Word least = ~Word(0), greatest = Word(0);

  THRUSTLE_INLINE void add(Word word) {
    least = lesser(least, word), greatest = greater(greatest, word);
  }
  THRUSTLE_INLINE Bounds of_warp() const { return {warp_min(least), ~warp_min(~greatest)}; }
};

// The start of shared memory, in a kernel that uses the collectives below. A collective may be
// called again only after a further barrier.
struct alignas(16) BlockHeader {
  u8 bounds[kLanes][sizeof(Bounds<WordPair>)];
  u64 varying_bits[kLanes];
  u32 sums[kLanes];
  // The tile sort's plan for the current tile.
  u64 tile_plan[6];
  u32 common_bits;
  // For the kernel's own use.
  u32 counters[3];
  u64 copy_barrier;
  // The block's segment number is kept here during a sort, to save registers.
  u64 segment;
};
static_assert(sizeof(BlockHeader) == u32(OnChipSize::BlockHeaderBytes));

THRUSTLE_INLINE BlockHeader& block_header() {
  return *reinterpret_cast<BlockHeader*>(dynamic_shared);
}

// The shared memory after the header.
THRUSTLE_INLINE u8* block_memory() { return dynamic_shared + sizeof(BlockHeader); }

// The total of the sums that earlier warps passed to `share_sum`. A barrier must come between.
THRUSTLE_INLINE u32 sum_of_earlier_warps() {
  return warp_sum(lane() < warp() ? block_header().sums[lane()] : 0);
}

// Stores the warp's sum in the header, and returns the exclusive prefix sum within the warp.
THRUSTLE_INLINE u32 share_sum(u32 own) {
  const u32 inclusive = sum_up_to_lane(own);
  if (lane() == kLanes - 1) block_header().sums[warp()] = inclusive;
  return inclusive - own;
}

// The exclusive prefix sum over the block. It contains one barrier.
THRUSTLE_INLINE u32 sum_before_thread(u32 own) {
  const u32 in_warp = share_sum(own);
  __syncthreads();
  return sum_of_earlier_warps() + in_warp;
}

// The OR over the block. It contains one barrier, and overwrites the header's `bounds`.
THRUSTLE_INLINE u32 block_or(u32 own) {
  u32* const of_warps = reinterpret_cast<u32*>(block_header().bounds);
  const u32 thread = unhoisted_thread(), column = thread % kLanes;
  own = warp_or(own);
  if (column == 0) of_warps[thread / kLanes] = own;
  __syncthreads();
  return warp_or(column < blockDim.x / kLanes ? of_warps[column] : 0);
}

// To find a block's bounds, call this, then `__syncthreads`, and then `shared_bounds`.
template <class Word>
THRUSTLE_INLINE void share_bounds(Bounds<Word> own) {
  own = own.of_warp();
  if (lane() == 0) reinterpret_cast<Bounds<Word>*>(block_header().bounds)[warp()] = own;
}

template <class Word>
THRUSTLE_INLINE Bounds<Word> shared_bounds() {
  const u32 from_warp = lane() < blockDim.x / kLanes ? lane() : 0;
  return reinterpret_cast<const Bounds<Word>*>(block_header().bounds)[from_warp].of_warp();
}

// A team is the set of threads that work on one range together: a warp or a block.
struct WholeWarp {
  THRUSTLE_INLINE static u32 rank() { return unhoisted_thread() % kLanes; }
  THRUSTLE_INLINE static u32 size() { return kLanes; }
  THRUSTLE_INLINE static void sync() { __syncwarp(); }
};

struct WholeBlock {
  THRUSTLE_INLINE static u32 rank() { return unhoisted_thread(); }
  THRUSTLE_INLINE static u32 size() { return blockDim.x; }
  THRUSTLE_INLINE static void sync() { __syncthreads(); }
};

}  // namespace thrustle
