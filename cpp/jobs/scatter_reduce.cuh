// Combines each value into the item that its index names, with atomics. The operators are exactly
// associative and commutative, so the order of the atomics does not affect the result.
//
// Global atomics on one address serialize, so a block first combines values in shared memory: in a
// private copy of the destination if that fits, and otherwise in a cache of frequent items. Blocks
// stride over the tiles, and none waits for another. A float sum takes several passes of the same
// job, in fixed point: see `ScatterSum` in src/request/primitives.
#pragma once

#include "terms/terms.cuh"

namespace thrustle {

// Atomics that return nothing. Reporting a failure takes a fence, and in a kernel with a fence
// `atomicAdd` and `atomicMax` compile to slower instructions that fetch the old value.
THRUSTLE_INLINE void reduce_add(u32* item, u32 value) {
  asm volatile("red.global.add.u32 [%0], %1;" ::"l"(item), "r"(value));
}
THRUSTLE_INLINE void reduce_add(u64* item, u64 value) {
  asm volatile("red.global.add.u64 [%0], %1;" ::"l"(item), "l"(value));
}
THRUSTLE_INLINE void reduce_max(u32* item, u32 value) {
  asm volatile("red.global.max.u32 [%0], %1;" ::"l"(item), "r"(value));
}

// Adapts an operator to atomics. It works on totals, an encoding of values in which 0 is the
// identity: `total_of` encodes a value, and `join` combines two totals. `add_in_block` is an atomic
// on shared memory, and `add_to_item` one on the destination.
template <class Operator>
struct Atomic;

template <class Word>
struct Atomic<IntegerSum<Word>> : IntegerSum<Word> {
  using Total = Word;
  THRUSTLE_INLINE Word total_of(Word value) const { return value; }
  THRUSTLE_INLINE static Word join(Word a, Word b) { return a + b; }
  THRUSTLE_INLINE void add_to_item(Word* item, Word total) const { reduce_add(item, total); }

  // Shared memory has no fast 64-bit atomics, so the halves are added separately, with a carry.
  THRUSTLE_INLINE static void add_in_block(Word* total, Word added) {
    u32* const halves = reinterpret_cast<u32*>(total);
    const u32 low = added, before = atomicAdd(halves, low);
    if constexpr (sizeof(Word) == 8) {
      if (const u32 high = u32(added >> 32) + (before + low < low)) atomicAdd(halves + 1, high);
    }
  }
};

// A total is the complement of a rank, so that the best value has the greatest total.
template <class Word>
struct Atomic<Extreme<Word>> : Extreme<Word> {
  using Total = Word;
  THRUSTLE_INLINE Word total_of(Word value) const { return ~this->rank(value); }
  THRUSTLE_INLINE static Word join(Word a, Word b) { return max(a, b); }
  THRUSTLE_INLINE static void add_in_block(Word* total, Word added) { atomicMax(total, added); }

  THRUSTLE_INLINE void add_to_item(Word* item, Word total) const {
    Word seen = *static_cast<volatile Word*>(item);
    while (total_of(seen) < total) {
      const Word expected = seen;
      seen = atomicCAS(item, expected, this->with_rank(~total));
      if (seen == expected) return;
    }
  }
};

// A block's totals for some of the items: a direct-mapped cache, in which the first item to claim a
// slot keeps it until the next flush. Each `salt` makes other items collide.
template <class Word, unsigned kSlots>
struct TotalCache {
  Word totals[kSlots];
  // A free slot has the tag 0.
  u32 tags[kSlots];

  // The slot and the tag together identify an item.
  struct Place {
    unsigned slot;
    u32 tag;
  };

  THRUSTLE_INLINE static Place place_of(Position item, u32 salt) {
    const u32 quotient = item / kSlots, tag = quotient + 1;
    const unsigned slot = u32(item) - quotient * kSlots + rotation(tag, salt);
    return {min(slot, slot - kSlots), tag};
  }

  // Takes the slot if it is free, and returns whether the item now owns it.
  THRUSTLE_INLINE bool claim(Place place) {
    const u32 earlier = atomicCAS(tags + place.slot, 0, place.tag);
    return earlier == 0 || earlier == place.tag;
  }

  // The whole block calls these two, between barriers.
  THRUSTLE_INLINE void clear() {
    for (unsigned slot = threadIdx.x; slot < kSlots; slot += kThreads)
      totals[slot] = tags[slot] = 0;
  }

  template <class Add>
  THRUSTLE_INLINE void flush(u32 salt, Add add_to_item) {
    for (unsigned slot = threadIdx.x; slot < kSlots; slot += kThreads) {
      const u32 tag = tags[slot];
      if (tag == 0) continue;
      const unsigned remainder = slot - rotation(tag, salt);
      add_to_item(Position{tag - 1} * kSlots + min(remainder, remainder + kSlots), totals[slot]);
      totals[slot] = tags[slot] = 0;
    }
  }

 private:
  THRUSTLE_INLINE static unsigned rotation(u32 tag, u32 salt) {
    return __umulhi(tag * ((2 * salt + 1) * 0x9e3779b9), kSlots);
  }
};

// A route maps an index and a value to a destination item and the value to combine into it. This
// one is the identity. `ToPeaks` and `ToLimbs` are the routes of a float sum.
struct Direct : Stateless {
  // Whether it accepts padding and indices that are out of range, which saves a branch.
  static constexpr bool kTakesAnything = true;

  template <class Word>
  THRUSTLE_INLINE Pair<Position, Word> operator()(Position index, Record<Word, 1> value) const {
    return {index, value.units[0]};
  }
};

// An index that is out of range is skipped, and reported too if `kChecksIndices`.
template <class Indices, bool kIsSigned, class Values, class Route, class Operator,
          bool kChecksIndices, int kBytes, int kRows>
struct ScatterReduce {
  using Word = typename Atomic<Operator>::Total;
  Both<Indices, Values> source;
  Route route;
  Atomic<Operator> atomic;
  Word* items;
  Position count;
  // The least index that is out of range.
  Position index_limit;
  // How many values a warp takes from each tile: up to `kRows` rows.
  Position warp_values;
  FailureRecord* record;

  THRUSTLE_INLINE void operator()() const {
    __shared__ union {
      Word all[kWords + kLanes];
      Caches caches;
    } shared;
    if (0 < count && count <= kWords) {
      combine_all(shared.all);
    } else {
      combine_frequent(shared.caches);
    }
  }

 private:
  static constexpr unsigned kWords = kBytes / sizeof(Word), kSpareSlots = kWords / 16;
  static constexpr unsigned kSlotBytes = sizeof(Word) + sizeof(u32);
  static constexpr unsigned kMainSlots =
      (kBytes - kSpareSlots * (kSlotBytes + sizeof(u32))) / kSlotBytes;

  struct Caches {
    TotalCache<Word, kMainSlots> main;
    TotalCache<Word, kSpareSlots> spare;
    // For each spare slot, the tag of the last item to miss the main cache.
    u32 last_missed[kSpareSlots];
  };

  // Keeps a total for every item in shared memory, with up to 32 copies to reduce conflicts.
  THRUSTLE_INLINE void combine_all(Word* totals) const {
    const unsigned len = count, copy_bits = min(kLaneBits, 31 - __clz(kWords / len));
    const unsigned copies = 1 << copy_bits, copy_mask = copies - 1;
    for (unsigned slot = threadIdx.x; slot < len << copy_bits; slot += kThreads) totals[slot] = 0;
    __syncthreads();
    u8* const own = reinterpret_cast<u8*>(totals + (lane() & copy_mask));
    // Hidden from the compiler, which would turn one multiply-add into two shifts and an addition.
    unsigned item_bytes = copies * sizeof(Word);
    asm("" : "+r"(item_bytes));
    for_each_tile([&](const WarpItems<kRows>& values, u32) {
      // An item that is out of range adds to totals past the last, which spares a branch.
      for_each_value(values, [&](Position item, Word total) {
        const unsigned kept = item >> 32 ? len : min(unsigned(item), len);
        atomic.add_in_block(reinterpret_cast<Word*>(own + kept * item_bytes), total);
      });
    });
    __syncthreads();
    for (unsigned item = threadIdx.x; item < len; item += kThreads) {
      Word total = 0;
      for (unsigned copy = 0; copy < copies; ++copy) {
        total = atomic.join(total, totals[item << copy_bits | ((copy + item) & copy_mask)]);
      }
      if (total) atomic.add_to_item(items + item, total);
    }
  }

  // Keeps totals only for frequent items. The main cache takes the items that come first. An item
  // that becomes frequent later is detected when it misses twice in a row, and goes to the spare
  // cache, which is flushed after each tile. If many values do that, the main cache is stale, and
  // is flushed too.
  THRUSTLE_INLINE void combine_frequent(Caches& caches) const {
    auto& main = caches.main;
    auto& spare = caches.spare;
    const auto add_to_item = [&](Position item, Word total) {
      atomic.add_to_item(items + item, total);
    };
    main.clear();
    spare.clear();
    for (unsigned slot = threadIdx.x; slot < kSpareSlots; slot += kThreads) {
      caches.last_missed[slot] = 0;
    }
    __syncthreads();
    for_each_tile([&](const WarpItems<kRows>& values, u32 tile) {
      int repeats = 0;
      for_each_value(values, [&](Position item, Word total) {
        if (item >= count || total == 0) return;
        const auto first = main.place_of(item, blockIdx.x);
        if (main.claim(first)) return atomic.add_in_block(main.totals + first.slot, total);
        const auto second = spare.place_of(item, tile);
        if (atomicExch(caches.last_missed + second.slot, second.tag) == second.tag) {
          ++repeats;
          if (spare.claim(second)) return atomic.add_in_block(spare.totals + second.slot, total);
        }
        add_to_item(item, total);
      });
      const bool is_out_of_date = __syncthreads_count(repeats >= kRows / 4) > kThreads / 2;
      spare.flush(tile, add_to_item);
      if (is_out_of_date) main.flush(blockIdx.x, add_to_item);
      __syncthreads();
    });
    main.flush(blockIdx.x, add_to_item);
  }

  // The whole block visits each of its tiles, with this warp's values and the tile's number.
  template <class Visit>
  THRUSTLE_INLINE void for_each_tile(Visit visit) const {
    const Position len = source.len();
    const unsigned each = warp_values, tile_values = kWarps * each;
    Position first = Position{blockIdx.x} * tile_values;
    for (u32 tile = blockIdx.x; first < len; tile += gridDim.x, first += gridDim.x * tile_values) {
      const unsigned in_tile = min(len - first, Position{tile_values});
      const unsigned before = min(warp() * each, in_tile);
      WarpItems<kRows> values(len, 0);
      values.begin = first + min(before, in_tile - 1);
      values.count = min(in_tile - before, each);
      visit(values, tile);
    }
  }

  // Calls `visit(item, total)` for each value. It may also call it with a total of 0, or with an
  // item that is out of range.
  template <class Visit>
  THRUSTLE_INLINE void for_each_value(const WarpItems<kRows>& values, Visit visit) const {
    using Unit = typename Indices::Value::Unit;
    const auto index_of = [](Unit unit) { return position_of<kIsSigned>(Record<Unit, 1>{{unit}}); };
    // Indices are compared as unsigned, so if any is out of range, then the greatest is.
    Unit greatest = 0;
    for_each_row<kUsualBatchBytes, Reports::kAtTheEnd>(
        source, values, [&](int row, const auto& pair) {
#pragma unroll
          for (const auto unit : pair.first.units) {  // Several indices may share a value.
            greatest = unit > greatest ? unit : greatest;
            const Position index = index_of(unit);
            const bool exists = values.has(row), is_in_range = index < index_limit;
            if (!Route::kTakesAnything && !(exists && is_in_range)) continue;
            const auto routed = route(index, pair.second);
            visit(routed.first, exists ? atomic.total_of(routed.second) : 0);
          }
        });
    if (kChecksIndices && index_of(greatest) >= index_limit) {
      report_failure(record, kIndexCause<kIsSigned>, 0, index_of(greatest), index_limit);
    }
  }
};

// Gives each index a slot, by hashing with linear probing. If `len` is 0, the slot is the index.
struct SlotTable {
  // Each slot holds its index plus 1, or 0 if it is free. At least half of them stay free.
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

// The operator of a float sum's first pass, which finds each slot's peak: its greatest exponent.
// Unlike `Extreme`, it needs no compare-and-swap loop.
struct Peak : Stateless {};

template <>
struct Atomic<Peak> : Peak {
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

// Routes each value to its slot, as limb `number` of its fixed-point form, aligned to the peak.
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
