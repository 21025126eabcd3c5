// One stable counting sort of a tile by bucket, with thousands of buckets. There is seldom room for
// each warp to have counters of its own, so warps take turns on a set.
#pragma once

#include "radix/lane_matching.cuh"
#include "radix/two_pass/splitter_search.cuh"

namespace thrustle {

constexpr u32 kTileRows = 64, kTileRowsAtOnce = 8;

// An entry of a tile's order is an item's position, and this bit if it is the first of its bucket.
constexpr u32 kBeginsRun = 1 << 15;
static_assert(kThreads * kTileRows <= kBeginsRun);

// A counter has its own number above its count, so that one atomic returns both.
constexpr u32 kCountBits = 16, kCountMask = (1 << kCountBits) - 1;

// Before its turn, an item is the address of its counter, and below that what it adds.
constexpr u32 kAmountBits = 6;

// Each warp takes consecutive items, a row of lanes at a time.
struct TileRows {
  u32 rows, first, count;

  __device__ __forceinline__ TileRows(u32 count, u32 lane)
      : rows(divide_up(count, kThreads * kTileRowsAtOnce) * kTileRowsAtOnce),
        first(warp() * rows * kLanes + lane),
        count(count) {}

  __device__ __forceinline__ u32 position(u32 row) const { return first + row * kLanes; }

  // Rows are taken in whole groups, so some may be past the tile's end.
  template <class Visit>
  __device__ __forceinline__ void for_each_group(Visit visit) const {
#pragma unroll
    for (u32 group = 0; group < kTileRows; group += kTileRowsAtOnce) {
      if (group > 0 && group >= rows) break;
      visit(group);
    }
  }

  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    for_each_group([&](u32 group) {
#pragma unroll
      for (u32 row = group; row < group + kTileRowsAtOnce; ++row) visit(row);
    });
  }
};

// As many sets of counters as there is room for, side by side. The warps of a set take turns.
struct CounterSets {
  // The stride is odd, which spreads a set over all banks.
  u32 turns = 1, stride = kWarps + 1;

  __device__ __forceinline__ CounterSets(u32 buckets, u32 most_counters) {
    while (turns < kWarps && buckets * stride > most_counters) turns *= 2, stride = stride / 2 | 1;
  }

  __device__ __forceinline__ u32 own() const { return warp() >> (__ffs(turns) - 1); }

  // Ends with a barrier.
  template <class Turn>
  __device__ __forceinline__ void take_turns(bool has_items, Turn turn) const {
    const u32 own_turn = has_items ? warp() & (turns - 1) : turns;
#pragma unroll 1
    for (u32 each = 0; each < turns; ++each) {
      if (each == own_turn) turn();
      __syncthreads();
    }
  }
};

// Where many lanes have one bucket, one adds for them all, and the others add nothing to
// counters that are free. Leaves in each entry its leader's lane and its rank in the crowd.
__device__ __forceinline__ u32 elect_leader(u16& entry, u32 counters, u32 stride) {
  const u32 bucket = entry;
  const Crowd crowd(bucket);
  entry = crowd.rank() * kLanes + crowd.leader();
  const u32 idle = __cvta_generic_to_shared(shared().counters + threadIdx.x % kLanes);
  return crowd.leads() ? (counters + bucket * stride) << kAmountBits | crowd.size()
                       : idle << kAmountBits;
}

// Gives each item its counter's number and its rank there. `buckets` must be padded for every row.
__device__ __forceinline__ void rank_by_bucket(const TileRows& own, u16* buckets, u32* counters,
                                               const CounterSets& sets, u32 (&ranked)[kTileRows]) {
  u16* const entries = buckets + own.first;
  const bool has_crowds =
      Crowd::are_large(entries[0]) | Crowd::are_large(entries[(own.rows - 1) * kLanes]);
  const u32 address = __cvta_generic_to_shared(counters + sets.own()),
            stride = sets.stride * sizeof(u32);
  if (has_crowds) {
    own.for_each(
        [&](u32 row) { ranked[row] = elect_leader(entries[row * kLanes], address, stride); });
  } else {
    own.for_each([&](u32 row) {
      ranked[row] = entries[row * kLanes] * (stride << kAmountBits) + (address << kAmountBits | 1);
    });
  }
  // All other warps wait meanwhile, so a turn has as few instructions as can be.
  sets.take_turns(own.first / kLanes * kLanes < own.count, [&] {
    own.for_each([&](u32 row) {
      asm volatile(
          "{ .reg .b32 amount; and.b32 amount, %0, %1; shr.u32 %0, %0, %2; atom.shared.add.u32 %0, "
          "[%0], amount; }"
          : "+r"(ranked[row])
          : "n"((1 << kAmountBits) - 1), "n"(kAmountBits));
    });
  });
  if (!has_crowds) return;
  own.for_each([&](u32 row) {
    const u32 entry = entries[row * kLanes];
    ranked[row] = __shfl_sync(kAllLanes, ranked[row], entry) + entry / kLanes;
  });
}

// Needs the first slot of each counter.
__device__ __forceinline__ void place_by_bucket(const TileRows& own, const u32* first_slots,
                                                const u32 (&ranked)[kTileRows], u16* order) {
  if (own.first / kLanes * kLanes >= own.count) return;
  own.for_each_group([&](u32 group) {
    u32 slots[kTileRowsAtOnce];
#pragma unroll
    for (u32 i = 0; i < kTileRowsAtOnce; ++i)
      slots[i] = first_slots[ranked[group + i] >> kCountBits];
#pragma unroll
    for (u32 i = 0; i < kTileRowsAtOnce; ++i) {
      const u32 rank = ranked[group + i] & kCountMask;
      order[slots[i] + rank] = own.position(group + i) | (rank == 0 ? kBeginsRun : 0);
    }
  });
}

// The ranks are stable only if a warp's lanes are served in order, which CUDA does not promise. So
// they are checked, and if need be mended by swapping neighbours. Ends with a barrier.
__device__ __forceinline__ void make_stable(const PartitionJob& job, u16* order, u32 count) {
  constexpr u32 kAtOnce = sizeof(uint4) / sizeof(u16), kFlags = kBeginsRun * 0x10001;
  // The slots up to there hold positions past the tile's end.
  count = divide_up(count, kAtOnce) * kAtOnce;
#pragma unroll 1
  for (;;) {
    u32 in_order = kFlags;
#pragma unroll 2
    for (u32 slot = thread() * kAtOnce; slot < count; slot += kThreads * kAtOnce) {
      const uint4 four = *reinterpret_cast<const uint4*>(order + slot);
      const u32 pairs[] = {four.x, four.y, four.z, four.w,
                           slot + kAtOnce < count ? order[slot + kAtOnce] : kBeginsRun};
#pragma unroll
      for (u32 i = 0; i < 4; ++i) {
        // Two at a time: a flag survives the subtraction if the next position is the greater.
        const u32 next = __funnelshift_r(pairs[i], pairs[i + 1], 16);
        in_order &= next | ((next | kFlags) - (pairs[i] & ~kFlags));
      }
    }
    if (__syncthreads_and(in_order == kFlags)) return;
    trace(job, Step::MendedRanking);
#pragma unroll 1
    for (u32 parity = 0; parity < 2; ++parity) {
#pragma unroll 1
      for (u32 slot = 2 * thread() + parity; slot + 1 < count; slot += 2 * kThreads) {
        const u32 entry = order[slot], next = order[slot + 1];
        if (next >= entry % kBeginsRun) continue;
        order[slot] = next | (entry & kBeginsRun);
        order[slot + 1] = entry % kBeginsRun;
      }
      __syncthreads();
    }
  }
}

}  // namespace thrustle
