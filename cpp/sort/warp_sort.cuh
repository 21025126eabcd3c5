// One warp orders a range of whole segments, of up to 32 x `kItems` items, with the network.
//
// The network sorts a 32-bit tag for each item, so the result is stable by construction:
//
//   | start of the item's segment + leading bits of its word | the item's slot |
//
// A segment of n items owns n x 2^`kFieldBits` tags from its start, and its words use the largest
// power of two of those. So one sort of the tags orders all the segments, whatever their lengths.
//
// Words are first cut down to the range that they span. If they are still too wide for the field,
// a few neighbours tie, and are swapped into place by their whole words. If many tie, the network
// runs again as a radix sort, from the lowest digit up.
#pragma once

#include "common/block.cuh"
#include "common/key_words.cuh"
#include "sort/network.cuh"
#include "sort/trace.cuh"

namespace thrustle {

template <class Word, int kItems>
class WarpSort {
 public:
  static constexpr u32 kSlots = kLanes * kItems;
  static constexpr u32 kSlotBits = kItems == 8 ? 8 : kItems == 16 ? 9 : 10;
  static_assert(kSlots == 1 << kSlotBits);

  // `memory` holds the order, then the words, and then the marks if the segments are listed.
  THRUSTLE_INLINE WarpSort(const OnChipSort& job, u8* memory) : job_(job), memory_(memory) {}

  // The item of the range that belongs in each slot.
  THRUSTLE_INLINE u16* order() const { return reinterpret_cast<u16*>(memory_); }

  // For listed segments, a mark stands in the first slot of each segment and of each gap. Marks
  // ascend, so a running maximum gives each item the mark of its segment.
  THRUSTLE_INLINE u16* marks() const { return reinterpret_cast<u16*>(&word_of(kSlots)); }
  THRUSTLE_INLINE static u16 gap_mark(u32 start) { return start << kMarkShiftBits; }
  THRUSTLE_INLINE static u16 segment_mark(u32 start, u32 len) {
    return gap_mark(start) + digit_shift(len) + 1;
  }

  THRUSTLE_INLINE void clear_marks() const { Shorts::at(marks() + first_slot()) = {}; }

  // Fills `order` for the `count` items from `begin`. Ends with a barrier.
  THRUSTLE_INLINE void sort(u32 begin, u32 count) const {
    // A key of several words, which then have 64 bits, is sorted from its last word to its first.
    bool is_first = true;
#pragma unroll 1
    for (u32 word = word_count<Word>(job_.key); word-- > 0;) {
      const Bounds<Word> bounds = load(word, begin, count);
      const u32 bits = max(bit_width(bounds.greatest - bounds.least), 1u);
      const u32 digit_bits = kFieldBits - (is_listed() ? kSlotBits - 1 : uniform_shift());
      // The first round takes the leading digit. Any later ones go up from the lowest.
#pragma unroll 1
      for (u32 round = 0;; ++round) {
        const u32 top = round == 0 ? bits : min(round * digit_bits, bits);
        const Ties ties = sort_by_digit({bounds.least, kWordBits - top}, count, is_first);
        is_first = false;
        if (round == 0 ? bits <= digit_bits || repair(ties) : top == bits) break;
        trace(job_, KernelStep::DigitRounds);
      }
    }
  }

 private:
  static constexpr u32 kWordBits = 8 * sizeof(Word), kFieldBits = 32 - kSlotBits;
  static constexpr u32 kInVector = 16 / sizeof(Word);
  static constexpr u32 kMarkShiftBits = 5, kMarkShiftMask = (1 << kMarkShiftBits) - 1;
  // Short runs of ties need fewer swaps in each round. If the first round has many swaps, or a
  // later one does not halve their number, more rounds of the network are faster.
  static constexpr u32 kMostSwapRounds = 8, kMostFirstSwaps = kSlots / 8, kFewSwaps = 3;

  using Shorts = Vector<u16, kItems>;
  // Bit i says that a lane's item i ties with the next item.
  using Ties = u32;

  // A digit is the 32 bits of `word - least` that follow its `skipped` leading bits.
  struct Digit {
    Word least;
    u32 skipped;

    THRUSTLE_INLINE u32 of(Word word) const {
      return (word - least) << skipped >> (kWordBits - 32);
    }
  };

  // The right shift that fits a digit into the range of tags that a segment of `len` items owns.
  THRUSTLE_INLINE static u32 digit_shift(u32 len) { return kSlotBits + 1 - bit_width(len); }
  THRUSTLE_INLINE u32 uniform_shift() const { return digit_shift(job_.segments.uniform_length); }
  THRUSTLE_INLINE bool is_listed() const { return job_.segments.begins; }

  // In the network, a lane has consecutive slots.
  THRUSTLE_INLINE static u32 first_slot() { return WholeWarp::rank() * kItems; }

  // 16 bytes are skipped after each 128, so that the lanes' vectors fall in different banks.
  THRUSTLE_INLINE static u32 padded(u32 item) { return item + item / (8 * kInVector) * kInVector; }
  THRUSTLE_INLINE Word& word_of(u32 item) const {
    return reinterpret_cast<Word*>(order() + kSlots)[padded(item)];
  }

  // Stages word number `word` of each key, and returns their bounds. Ends with a barrier.
  THRUSTLE_INLINE Bounds<Word> load(u32 word, u32 begin, u32 count) const {
    Bounds<Word> bounds;
    if (job_.key.is_scalar) {
      constexpr u32 kAtOnce = kItems * sizeof(Word) > 64 ? 64 / sizeof(Word) : kItems;
#pragma unroll 1
      for (u32 first = WholeWarp::rank(); first < kSlots; first += kAtOnce * kLanes) {
        u32 items[kAtOnce];
        Word words[kAtOnce];
#pragma unroll
        for (u32 i = 0; i < kAtOnce; ++i) items[i] = min(first + i * kLanes, count - 1);
        load_scalars(job_.key, begin, items, words);
#pragma unroll
        for (u32 i = 0; i < kAtOnce; ++i) {
          bounds.add(words[i]);
          (&word_of(first))[padded(i * kLanes)] = words[i];
        }
      }
    } else {
      for_each_word<WholeWarp, Word>(
          job_.key, word, count, [&](u32 item) { return begin + item; },
          [&](u32 item, Word each) { bounds.add(word_of(item) = each); });
    }
    __syncwarp();
    return bounds.of_warp();
  }

  // The digits of this lane's slots. In the first round, `order` is not yet written.
  THRUSTLE_INLINE void read_digits(Digit digit, bool is_first, u32 (&digits)[kItems]) const {
    if (is_first) {
      const Word* const own = &word_of(first_slot());
#pragma unroll
      for (u32 first = 0; first < kItems; first += kInVector) {
        const auto words = Vector<Word, kInVector>::at(own + padded(first));
#pragma unroll
        for (u32 i = 0; i < kInVector; ++i) digits[first + i] = digit.of(words.items[i]);
      }
    } else {
      const Shorts items = Shorts::at(order() + first_slot());
#pragma unroll
      for (u32 i = 0; i < kItems; ++i) digits[i] = digit.of(word_of(items.items[i]));
    }
  }

  THRUSTLE_INLINE static u32 tag(u32 start, u32 shifted_digit, u32 slot) {
    return (start << kFieldBits) + (shifted_digit & -kSlots) + slot;
  }

  // An item in a gap or past the end is a segment of its own, so it stays in its slot.
  THRUSTLE_INLINE static u32 fixed_tag(u32 slot) { return tag(slot, 0, slot); }

  THRUSTLE_INLINE void tag_uniform(u32 count, u32 (&digits)[kItems]) const {
    const u32 len = job_.segments.uniform_length, shift = uniform_shift(), first = first_slot();
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      const u32 slot = first + i, start = __umulhi(2 * slot, job_.len_reciprocal) * len;
      digits[i] = tag(start, digits[i] >> shift, slot);
    }
    if (first + kItems <= count) return;
    // The padding sorts after all the real tags, even where the last segment is cut short.
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      if (first + i >= count) digits[i] = -kSlots + first + i;
    }
  }

  THRUSTLE_INLINE void tag_listed(u32 (&digits)[kItems]) const {
    const u32 first = first_slot();
    const Shorts own = Shorts::at(marks() + first);
    u32 mark = 0;
#pragma unroll
    for (const u32 each : own.items) mark = max(mark, each);
    mark = shuffle(scan_up_to_lane(mark, [](u32 a, u32 b) { return max(a, b); }), lane() - 1);
    if (lane() == 0) mark = 0;
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      mark = max(mark, u32{own.items[i]});
      const u32 slot = first + i, shifted = __funnelshift_r(digits[i], 0, mark - 1);
      digits[i] =
          mark & kMarkShiftMask ? tag(mark >> kMarkShiftBits, shifted, slot) : fixed_tag(slot);
    }
  }

  // Sorts `order` stably by a digit, within each segment. Ends with a barrier.
  THRUSTLE_INLINE Ties sort_by_digit(Digit digit, u32 count, bool is_first) const {
    u32 tags[kItems];
    read_digits(digit, is_first, tags);
    is_listed() ? tag_listed(tags) : tag_uniform(count, tags);
    sort_in_lanes(tags, job_.merged_lanes);

    const u32 next_tag = __shfl_down_sync(kAllLanes, tags[0], 1);
    Ties ties = 0;
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      if (!((tags[i] ^ (i + 1 < kItems ? tags[i + 1] : next_tag)) & -kSlots)) ties |= Ties{1} << i;
    }
    // The last item, and the slots after it, tie with nothing.
    const int pairs = int(count - 1 - first_slot());
    if (pairs < kItems) ties &= (Ties{1} << max(pairs, 0)) - 1;

    if (!is_first) {
#pragma unroll
      for (u32& tag : tags) tag = order()[tag % kSlots];
      __syncwarp();
    }
    Vector<u32, kItems / 2> packed;
#pragma unroll
    for (u32 i = 0; i < kItems / 2; ++i) {
      packed.items[i] = __byte_perm(tags[2 * i], tags[2 * i + 1], 0x5410) & (kSlots - 1) * 0x10001;
    }
    packed.at(reinterpret_cast<u32*>(order() + first_slot())) = packed;
    __syncwarp();
    return ties;
  }

  // An odd-even transposition sort of the neighbours whose tags tie. Returns false if it gives up,
  // in which case equal words are still in their original order.
  THRUSTLE_INLINE bool repair(Ties ties) const {
    constexpr Ties kEvenSlots = ~Ties{0} / 3, kEdges = Ties{1} << (kItems - 1) | 1;
    u16* const own = order() + first_slot();
#pragma unroll 1
    for (u32 round = 0, most = kMostFirstSwaps; round < kMostSwapRounds; ++round) {
      u32 swaps = 0;
#pragma unroll 1
      for (u32 parity = 0; parity < 2; ++parity) {
#pragma unroll 1
        for (Ties left = ties & kEvenSlots << parity; left;) {
          const u32 last = bit_width(left) - 1;
          left ^= Ties{1} << last;
          u16* const pair = own + last;
          const u16 first = pair[0], second = pair[1];
          if (word_of(second) < word_of(first)) pair[0] = second, pair[1] = first, ++swaps;
        }
        __syncwarp();
      }
      swaps = warp_sum(swaps);
      if (swaps == 0) return true;
      if (swaps > most) break;
      most = max(swaps / 2, kFewSwaps);
      trace(job_, KernelStep::SwappedTies);
      // A pair that ties with no third item is now in order.
      ties &= ties << 1 | ties >> 1 | kEdges;
    }
    return false;
  }

  const OnChipSort& job_;
  u8* const memory_;
};

}  // namespace thrustle
