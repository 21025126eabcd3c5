// Combines each value into the item that its index names, with atomics. The operators commute
// exactly, so the order has no say. A block first combines what it can in shared memory.
#pragma once

#include "rows.cuh"
#include "terms.cuh"

namespace thrustle {

// A block's totals start as 0, which changes nothing. `total_of` gives that of one value.
template <class Operator>
struct Atomic;

template <class Word>
struct Atomic<IntegerSum<Word>> : IntegerSum<Word> {
  THRUSTLE_INLINE Word total_of(Word value) const { return value; }
  THRUSTLE_INLINE static Word join(Word a, Word b) { return a + b; }
  THRUSTLE_INLINE void add_to_item(Word* item, Word total) const { atomicAdd(item, total); }

  // Shared memory has no fast atomics of 64 bits.
  THRUSTLE_INLINE static void add_in_block(Word* total, Word added) {
    u32* const halves = reinterpret_cast<u32*>(total);
    const u32 low = added, before = atomicAdd(halves, low);
    if constexpr (sizeof(Word) == 8) {
      if (const u32 high = u32(added >> 32) + (before + low < low)) atomicAdd(halves + 1, high);
    }
  }
};

// A total is the complement of a rank.
template <class Word>
struct Atomic<Extreme<Word>> : Extreme<Word> {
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

template <class Indices, bool kIsSigned, class Values, class Operator, int kBytes, int kRows>
struct ScatterReduce {
  using Word = typename Values::Value::Unit;
  static constexpr unsigned kWords = kBytes / sizeof(Word);
  Both<Indices, Values> source;
  Atomic<Operator> atomic;
  Word* items;
  Position count;

  THRUSTLE_INLINE void operator()() const {
    __shared__ Word words[kWords + kLanes];
    if (count <= kWords) {
      combine_all(words);
    } else {
      combine_frequent(words, reinterpret_cast<u32*>(words + kWords / 2));
    }
  }

 private:
  // Each item has a total in the block, or several if they fit, so that lanes seldom meet.
  THRUSTLE_INLINE void combine_all(Word* totals) const {
    const unsigned len = count, copy_bits = min(kLaneBits, 31 - __clz(kWords / len));
    const unsigned copy_mask = (1 << copy_bits) - 1;
    for (unsigned slot = threadIdx.x; slot < len << copy_bits; slot += kThreads) totals[slot] = 0;
    Word* const own = totals + (lane() & copy_mask);
    // An index that is out of range adds to totals past the last, which spares a branch.
    for_each_value([&, copies = copy_mask + 1](Position index, Word total) {
      atomic.add_in_block(own + unsigned(min(index, Position{len})) * copies, total);
    });
    for (unsigned index = threadIdx.x; index < len; index += kThreads) {
      Word total = 0;
      for (unsigned copy = 0; copy <= copy_mask; ++copy) {
        total = atomic.join(total, totals[index << copy_bits | ((copy + index) & copy_mask)]);
      }
      if (total) atomic.add_to_item(items + index, total);
    }
  }

  // The first index to come to a slot keeps it, and that is likely to be a frequent one. A slot's
  // owner is 0, or one more than the high bits of that index.
  THRUSTLE_INLINE void combine_frequent(Word* totals, u32* owners) const {
    constexpr unsigned kSlots = kWords / 2;
    const auto scrambled = [](unsigned low_bits, u32 owner) {
      return (low_bits ^ owner * 0x9e3779b9 >> 16) % kSlots;
    };
    for (unsigned slot = threadIdx.x; slot < kSlots; slot += kThreads) {
      totals[slot] = owners[slot] = 0;
    }
    for_each_value([&](Position index, Word total) {
      if (index >= count || total == 0) return;
      const u32 owner = index / kSlots + 1, slot = scrambled(index, owner);
      const u32 earlier = atomicCAS(owners + slot, 0, owner);
      if (earlier == 0 || earlier == owner) {
        atomic.add_in_block(totals + slot, total);
      } else {
        atomic.add_to_item(items + index, total);
      }
    });
    for (unsigned slot = threadIdx.x; slot < kSlots; slot += kThreads) {
      const Position index = Position{owners[slot] - 1} * kSlots + scrambled(slot, owners[slot]);
      if (totals[slot]) atomic.add_to_item(items + index, totals[slot]);
    }
  }

  // Visits the block's values, between two barriers. One that does not exist has a total of 0.
  template <class Visit>
  THRUSTLE_INLINE void for_each_value(Visit visit) const {
    __syncthreads();
    const Position len = source.len();
    for (Position number = thread_number() / kLanes;; number += gridDim.x * kWarps) {
      const WarpItems<kRows> items(len, number);
      if (items.count == 0) break;
      for_each_row(source, items, [&](int row, const auto& pair) {
        const Word total = items.has(row) ? atomic.total_of(pair.second.units[0]) : 0;
        // Several indices may share a value.
#pragma unroll
        for (const auto unit : pair.first.units) {
          visit(position_of<kIsSigned>(Record<typename Indices::Value::Unit, 1>{{unit}}), total);
        }
      });
    }
    __syncthreads();
  }
};

}  // namespace thrustle
