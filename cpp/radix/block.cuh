// The shape of a block, and its shared memory. src/gpu/sort/partition_layout.rs follows both.
#pragma once

#include "thrustle/src/ffi/kernels.rs.h"

namespace thrustle {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr u32 kLanes = 32;
constexpr u32 kAllLanes = ~0u;
constexpr u32 kThreads = 512;
constexpr u32 kWarps = kThreads / kLanes;
// Two blocks let one compute while the other waits for memory.
constexpr u32 kBlocksPerMultiprocessor = 2;

// A tile is up to this many items for each thread, which takes them a few at a time.
constexpr u32 kRows = 16;
constexpr u32 kRowsAtOnce = 4;
// Where tiles are full, as many keys as fit in eight registers.
template <class Word>
constexpr u32 kKeysAtOnce = 32 / sizeof(Word);
constexpr u32 kPositionBits = 13;
constexpr u32 kPositionMask = (1 << kPositionBits) - 1;
static_assert(kThreads * kRows == 1 << kPositionBits);

constexpr u32 kDigitBits = 8;
constexpr u32 kDigits = 1 << kDigitBits;
constexpr u32 kCounters = kWarps * kDigits;

// Consecutive items that fit a block.
struct alignas(8) Piece {
  u32 begin, count;
};
constexpr u32 kLargestTaskBytes = 48;

// The start of shared memory. The tags follow it, then the staged items.
struct alignas(128) Shared {
  u32 counters[kCounters];
  union {
    // For each digit, what turns a slot of the tile into a position in the array.
    u32 destinations[kDigits];
    u32 granule_count;
    // The two-pass sort keeps its list of runs here, and then some slots.
    uint2 heads[kThreads * kRows / kLanes];
  };
  // Of the first key of the bucket in hand.
  u64 leading_words[16];
  u64 reductions[2][kWarps];
  u32 warp_sums[kWarps];
  u32 task_index;
  // How many entries a list in shared memory has.
  u32 listed;
  alignas(16) u8 task[kLargestTaskBytes];
};
static_assert(sizeof(Shared) == u32(Size::FixedSharedBytes));

extern __shared__ __align__(128) u8 shared_memory[];

__device__ __forceinline__ Shared& shared() { return *reinterpret_cast<Shared*>(shared_memory); }

// The memory of the tags and the staged items, while it holds neither.
template <class T>
__device__ __forceinline__ T* spare_memory() {
  return reinterpret_cast<T*>(shared_memory + sizeof(Shared));
}

// Tells the compiler that the address cannot alias shared memory.
template <class T>
__device__ __forceinline__ T* in_global(std::size_t address) {
  T* const pointer = reinterpret_cast<T*>(address);
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// Opaque, or the compiler would compute each row's position once, outside the loop over tiles, and
// then spill them all.
__device__ __forceinline__ u32 thread() {
  u32 index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(index < kThreads);
  return index;
}

// `gridDim.x`, opaque for the same reason.
__device__ __forceinline__ u32 blocks() {
  u32 count;
  asm volatile("mov.u32 %0, %%nctaid.x;" : "=r"(count));
  return count;
}

// The same argument of a kernel, opaque for the same reason: its fields are cheaper to read again
// than to keep.
template <class Argument>
__device__ __forceinline__ const Argument& afresh(const Argument& argument) {
  u32 zero;
  asm volatile("mov.u32 %0, 0;" : "=r"(zero));
  return (&argument)[zero];
}

__device__ __forceinline__ u32 lane() { return thread() % kLanes; }
__device__ __forceinline__ u32 warp() { return thread() / kLanes; }
__device__ __forceinline__ u32 divide_up(u32 count, u32 each) {
  return count / each + (count % each != 0);
}

__device__ __forceinline__ int bit_width(u32 value) { return 32 - __clz(value); }
__device__ __forceinline__ int bit_width(u64 value) { return 64 - __clzll(value); }

__device__ __forceinline__ void clear_counters() {
  for (u32 four = thread(); four < kCounters / 4; four += kThreads) {
    reinterpret_cast<uint4*>(shared().counters)[four] = {};
  }
}

// These two are predicated instructions. In C++ each would be a branch, and a thread's rows would
// wait for each other. Only a barrier orders them with other accesses to the same memory.
__device__ __forceinline__ u32 add_if(bool condition, u32& in_shared, u32 amount = 1) {
  u32 before = 0;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p atom.shared.add.u32 %0, [%1], %2; }"
               : "+r"(before)
               : "r"(u32(__cvta_generic_to_shared(&in_shared))), "r"(amount), "r"(u32{condition}));
  return before;
}

__device__ __forceinline__ void store_if(bool condition, u32& in_shared, u32 value) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.shared.u32 [%0], %1; }" ::"r"(
                   u32(__cvta_generic_to_shared(&in_shared))),
               "r"(value), "r"(u32{condition}));
}

// Calls `visit(row)` for the first row of each group of `kGroup`, of at least one row.
template <u32 kGroup = kRowsAtOnce, class Visit>
__device__ __forceinline__ void for_each_row_group(u32 rows, Visit visit) {
#pragma unroll
  for (u32 row = 0; row < kRows; row += kGroup) {
    if (row > 0 && row >= rows) break;
    visit(row);
  }
}

// A test sets a step beforehand to force one that no keys can.
__device__ __forceinline__ bool is_traced(const PartitionJob& job, Step step) {
  return job.trace && *in_global<const u32>(job.trace) >> u32(step) & 1;
}

__device__ __forceinline__ void trace(const PartitionJob& job, Step step) {
  if (job.trace && thread() == 0) atomicOr(in_global<u32>(job.trace), 1u << u32(step));
}

}  // namespace thrustle
