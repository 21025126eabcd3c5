// The passes of a `ScatterSum` request: two routes for `ScatterReduce`, and the job that ends it.
#pragma once

#include "jobs/scatter_reduce.cuh"

namespace thrustle {

// Gives each index a slot, by open addressing. With no keys, an index is its own slot.
struct SlotTable {
  // One more than the index of each slot, or 0. At least half of them stay 0.
  u64* keys;
  Position len;

  THRUSTLE_INLINE Position slot_of(Position index) const {
    if (len == 0) return index;
    constexpr u64 kGoldenRatio = 0x9e3779b97f4a7c15;
    const u64 wanted = index + 1, product = wanted * kGoldenRatio;
    Position slot = __umul64hi((product ^ product >> 32) * kGoldenRatio, len);
    for (;; slot = slot + 1 == len ? 0 : slot + 1) {
      u64 key = *static_cast<volatile u64*>(keys + slot);
      if (key == 0) key = atomicCAS(keys + slot, 0, wanted);
      if (key == 0 || key == wanted) return slot;
    }
  }

  THRUSTLE_INLINE Position index_of(Position slot) const { return len ? keys[slot] - 1 : slot; }
};

// The operator of the first pass. Unlike `Extreme`, it never waits for a global atomic.
struct Peak;

template <>
struct Atomic<Peak> : Stateless {
  using Total = u32;
  THRUSTLE_INLINE u32 total_of(u32 magnitude) const { return magnitude; }
  THRUSTLE_INLINE static u32 join(u32 a, u32 b) { return max(a, b); }
  THRUSTLE_INLINE static void add_in_block(u32* total, u32 added) { atomicMax(total, added); }
  THRUSTLE_INLINE void add_to_item(u32* peak, u32 total) const { reduce_max(peak, total); }
};

template <class Magnitude>
struct ToPeaks {
  static constexpr bool kTakesAnything = false;
  SlotTable table;
  Magnitude magnitude_of;

  template <class Value>
  THRUSTLE_INLINE Pair<Position, u32> operator()(Position index, const Value& value) const {
    return {table.slot_of(index), magnitude_of(value).units[0]};
  }
};

template <class Limb>
struct ToLimbs {
  static constexpr bool kTakesAnything = false;
  SlotTable table;
  const u32* peaks;
  u64 number;
  Limb limb_of;

  template <class Value>
  THRUSTLE_INLINE Pair<Position, u64> operator()(Position index, const Value& value) const {
    const Position slot = table.slot_of(index);
    const Record<u32, 2> peak_and_number{{__ldg(peaks + slot), u32(number)}};
    return {slot, limb_of(value, peak_and_number).units[0]};
  }
};

// Each thread adds the sum in one slot to its item.
template <class Finish, int kMostLimbs>
struct FinishSums {
  SlotTable table;
  const u32* peaks;
  Position slots;
  const u64* limbs;
  Position limb_count;
  Finish finish;
  typename Finish::Value* items;

  THRUSTLE_INLINE void operator()() const {
    const Position slot = thread_number();
    if (slot >= slots || peaks[slot] == 0) return;
    Record<u64, 1 + kMostLimbs> sum{{peaks[slot]}};
#pragma unroll
    for (int limb = 0; limb < kMostLimbs; ++limb) {
      if (limb < limb_count) sum.units[1 + limb] = limbs[limb * slots + slot];
    }
    auto& item = items[table.index_of(slot)];
    item = finish(item, sum);
  }
};

}  // namespace thrustle
