// Sorts a tile whose keys are one word, in a time that depends little on how they are spread:
// counting sorts from the lowest bit that varies, or of the leading bits alone if they tell nearly
// all keys apart. The result is checked against the keys, which also finds the ties to repair.
#pragma once

#include "radix/staged_words.cuh"
#include "radix/tag_pass.cuh"

namespace thrustle {

// A tag holds two digits.
constexpr u32 kFieldBits = 2 * kPassBits;
// With more bits than this, the leading ones are tried even if a few digits have most items.
constexpr u32 kBitsWorthAnyShortcut = 4 * kPassBits;
// One thread repairs a run of ties, and each step waits for the last. These take about as long as
// two passes.
constexpr u32 kMostInsertionSteps = 24;

// Keys less `least` differ only in bits `low..high`.
template <class Word>
struct VaryingBits {
  Word least;
  u32 low, high;

  __device__ __forceinline__ static VaryingBits of(const StagedWords<Word>& words, u32 count,
                                                   const WarpSlots& own) {
    const Word first = words[0];
    Extent<Word> extent{first, first};
    Word varying = 0;
#pragma unroll 1
    for (u32 row = 0; row < own.rows; row += kRowsAtOnce) {
#pragma unroll
      for (u32 i = 0; i < kRowsAtOnce; ++i) {
        const Word word = words[min(own.first + (row + i) * kLanes, count - 1)];
        extent.include(word);
        varying |= word ^ first;
      }
    }
    // With no bit, this wraps to the greatest number.
    const u32 low = warp_min(u32(bit_width(Word(varying & -varying)) - 1));
    if (threadIdx.x % kLanes == 0) shared().warp_sums[threadIdx.x / kLanes] = low;
    extent = block_extent(extent);
    return {extent.least, warp_min(shared().warp_sums[threadIdx.x % kWarps]),
            u32(bit_width(extent.range()))};
  }
};

// Gives each tag the field at bit `shift` of its key. With `anew`, the tags are first put in the
// order of their positions.
template <class Word>
__device__ __forceinline__ void load_field(const StagedWords<Word>& words, u32 count,
                                           const WarpSlots& own, Word least, u32 shift, bool anew) {
#pragma unroll 1
  for (u32 row = 0; row < own.rows; row += kRowsAtOnce) {
    const u32 first = own.first + row * kLanes;
    u32 tags[kRowsAtOnce];
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      const u32 slot = first + i * kLanes;
      const u32 position = anew ? min(slot, count - 1) : position_in(plain_tags()[slot]);
      tags[i] = make_tag(u32((words[position] - least) >> shift), position);
      if (slot >= count) tags[i] |= ~kPositionMask;
    }
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) plain_tags()[first + i * kLanes] = tags[i];
  }
}

template <class Word>
__device__ __forceinline__ bool precedes(Word word, u32 position, Word next, u32 next_position) {
  if constexpr (sizeof(Word) == 4) {
    return (u64{word} << 32 | position) < (u64{next} << 32 | next_position);
  } else {
    return (word < next) | ((word == next) & (position < next_position));
  }
}

// The slots whose item belongs after the next one.
struct Descents {
  static constexpr u32 kMost = kThreads;

  __device__ __forceinline__ static u32& count() { return shared().listed; }
  __device__ __forceinline__ static u16* slots() { return reinterpret_cast<u16*>(shared().heads); }

  // Needs a cleared count. Ends with a barrier.
  template <class Word>
  __device__ __forceinline__ static u32 list(const StagedWords<Word>& words, u32 items,
                                             const WarpSlots& own) {
    const u32 first = own.first / kLanes * kLanes + threadIdx.x % kLanes * 4;
    u32 found = 0;
#pragma unroll 1
    for (u32 row = 0; row < own.rows; row += kRowsAtOnce) {
      const u32 slot = first + row * kLanes;
      const uint4 four = *reinterpret_cast<const uint4*>(plain_tags() + slot);
      const u32 positions[] = {position_in(four.x), position_in(four.y), position_in(four.z),
                               position_in(four.w),
                               position_in(plain_tags()[min(slot + 4, items - 1)])};
      u32 own_four = 0;
#pragma unroll
      for (u32 i = 0; i < 4; ++i) {
        if (!precedes(words[positions[i]], positions[i], words[positions[i + 1]], positions[i + 1]))
          own_four |= 1 << i;
      }
      found |= (own_four & (1 << min(max(int(items - 1 - slot), 0), 4)) - 1) << row;
    }
    if (found) {
      u32 index = atomicAdd(&count(), __popc(found));
#pragma unroll 1
      for (; found && index < kMost; found &= found - 1) {
        const u32 bit = __ffs(found) - 1;
        slots()[index++] = first + bit / 4 * kGroupSlots + bit % 4;
      }
    }
    __syncthreads();
    return count();
  }
};

// Sorts by insertion each run of tags with one field that holds a descent. Returns false if that
// would take long, or a descent is in no such run. Ends with a barrier.
//
// A warp's lanes step together. Were each to loop by itself, they would end up taking turns.
template <class Word>
__device__ __forceinline__ bool repair_runs(const StagedWords<Word>& words, u32 count,
                                            u32 descents) {
  u32* const tags = plain_tags();
  const auto are_tied = [](u32 tag, u32 other) {
    return sorted_by(tag ^ other) % (1 << kFieldBits) == 0;
  };
  const bool has_descent = threadIdx.x < descents,
             has_any = threadIdx.x / kLanes * kLanes < descents;
  bool fails = false;
  u32 begin = 0, last = 0;
  if (has_any) {
    const u32 slot = Descents::slots()[min(threadIdx.x, descents - 1)], tag = tags[slot];
    begin = slot, last = slot + 1;
    fails = !are_tied(tag, tags[last]);
#pragma unroll 1
    for (bool grows = true; __any_sync(kAllLanes, grows);) {
      const bool back = (begin > 0) & are_tied(tag, tags[max(begin, 1u) - 1]);
      const bool on = (last + 1 < count) & are_tied(tag, tags[min(last + 1, count - 1)]);
      begin -= back, last += on;
      fails |= last - begin > kMostInsertionSteps;
      grows = (back | on) & !fails;
    }
    // Of the threads that find a run, the last to write here repairs it.
    if (has_descent) atomicExch(&shared().counters[begin / 2], threadIdx.x);
  }
  if (__syncthreads_or(fails)) return false;
  if (has_any) {
    bool works = has_descent && shared().counters[begin / 2] == threadIdx.x;
    u32 slot = begin + 1, hole = slot;
#pragma unroll 1
    for (u32 step = 0; step < kMostInsertionSteps && __any_sync(kAllLanes, works); ++step) {
      if (!works) continue;
      const u32 earlier = tags[hole - 1], tag = tags[hole];
      const u32 before = position_in(earlier), position = position_in(tag);
      const bool swaps = !precedes(words[before], before, words[position], position);
      fails |= before == position;
      tags[hole - 1] = swaps ? tag : earlier, tags[hole] = swaps ? earlier : tag;
      const bool sinks = swaps && hole - 1 > begin;
      slot += !sinks;
      hole = sinks ? hole - 1 : slot;
      works = slot <= last;
    }
    fails |= works;
  }
  return !__syncthreads_or(fails);
}

// Leaves the order in `plain_tags`. Needs a barrier before, and ends with one.
template <class Word>
__device__ __forceinline__ void sort_words(const PartitionJob& job, const StagedWords<Word>& words,
                                           u32 count) {
  const WarpSlots own(count);
  const auto [found_least, low, high] = VaryingBits<Word>::of(words, count, own);
  if (high == 0) {
    for (u32 slot = threadIdx.x; slot < count; slot += kThreads) plain_tags()[slot] = slot;
    return __syncthreads();
  }
  // In shared memory, to spare registers.
  Word& least = *reinterpret_cast<Word*>(shared().leading_words + warp());
  if (threadIdx.x % kLanes == 0) least = found_least;
  __syncwarp();
  bool leading_only = high - low > kFieldBits;
  Ranking ranking = Ranking::kFastest;
#pragma unroll 1
  for (;;) {
    const u32 first = leading_only ? high - kFieldBits : low;
    // Where the lower digit is uneven, ties are likely to be many.
    u32 most = leading_only && high - low <= kBitsWorthAnyShortcut ? count / 128 + 12 : ~0u;
    u32 shift = first;
    if (threadIdx.x == 0) Descents::count() = 0;
#pragma unroll 1
    for (bool is_upper = false; shift < high;
         shift += kPassBits, is_upper = !is_upper, most = ~0u) {
      if (!is_upper) load_field(words, count, own, least, shift, shift == first);
      if (!sort_by_digit(own, kPositionBits + is_upper * kPassBits, ranking, most)) break;
    }
    if (shift >= high) {
      if (ranking == Ranking::kStable) return trace(job, Step::MatchRanking);
      const u32 descents =
          is_traced(job, Step::RepeatedRanking) ? ~0u : Descents::list(words, count, own);
      if (descents == 0) return;
      if (leading_only && descents <= Descents::kMost && repair_runs(words, count, descents))
        return;
      __syncthreads();
    }
    if (!leading_only) ranking = Ranking::kStable;
    leading_only = false;
  }
}

}  // namespace thrustle
