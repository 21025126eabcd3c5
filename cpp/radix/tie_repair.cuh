// Finishes the order of tags that are sorted by an estimate of their keys, by insertion within each
// run of equal estimates.
#pragma once

#include "radix/keys.cuh"
#include "radix/tags.cuh"

namespace thrustle {

// One thread repairs a run, and each step waits for the last. This many take about as long
// as two radix passes.
constexpr u32 kMostRepairSteps = 28;
// Longer runs are mostly of equal keys, which all threads together pass over much faster.
constexpr u32 kLongestUncheckedRun = 12;

// A bit for each slot, in the counters' memory, that says something of it and the next slot.
struct SlotBits {
  u32 first_word;

  __device__ __forceinline__ u32* words() const { return shared().counters + first_word; }
  __device__ __forceinline__ bool operator[](u32 slot) const {
    return words()[slot / 32] >> slot % 32 & 1;
  }
};
__device__ __forceinline__ SlotBits tie_bits() { return {0}; }
__device__ __forceinline__ SlotBits descent_bits() { return {kCounters / 2}; }

__device__ __forceinline__ bool are_tied(u32 tag, u32 next) {
  return (tag ^ next) <= kPositionMask;
}

// Sets the descent bit of each slot whose key is greater than the next one's, among those whose
// tags are `suspect`. Returns how many threads found one. Ends with a barrier.
template <class Word, class Suspect>
__device__ __forceinline__ u32 find_descents(const TileKeys<Word>& tile, Suspect suspect) {
  u32 any = 0;
#pragma unroll 1
  for (u32 first = thread(); first - lane() < tile.count; first += kRowsAtOnce * kThreads) {
    u32 pairs[2 * kRowsAtOnce], wanted = 0;
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      const u32 slot = first + i * kThreads, last = tile.count - 1;
      const u32 tag = tag_at(min(slot, last)), next = tag_at(min(slot + 1, last));
      pairs[2 * i] = position_in(tag), pairs[2 * i + 1] = position_in(next);
      if (slot < last && suspect(tag, next)) wanted |= 1 << i;
    }
    const u32 found = tile.keys.descents(tile.word, pairs, wanted);
    any |= found;
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      const u32 bits = __ballot_sync(kAllLanes, found >> i & 1);
      if (lane() == 0) descent_bits().words()[first / kLanes + i * kWarps] = bits;
    }
  }
  return __syncthreads_count(any);
}

// The first slot from `slot` on that ends its run, or whose key is greater than the next one's.
__device__ __forceinline__ u32 skip_ascents(u32 slot) {
  const auto stops = [](u32 word) {
    return ~tie_bits().words()[word] | descent_bits().words()[word];
  };
  u32 word = slot / 32, found = stops(word) >> slot % 32 << slot % 32;
#pragma unroll 1
  while (!found) found = stops(++word);
  return word * 32 + __ffs(found) - 1;
}

// No run may be longer than `longest_run`. Returns false, with the tags in some order, if the
// repair takes too long.
template <class Word>
__device__ __forceinline__ bool repair_ties(const TileKeys<Word>& tile, u32 longest_run) {
  const bool knows_descents = longest_run > kLongestUncheckedRun;
  if (knows_descents) {
    const u32 finders = find_descents(tile, are_tied);
    if (finders == 0) return true;
    // Then about one slot in ten has a descent, and some thread is sure to run out of steps.
    const float share = float(finders) / min(tile.count, kThreads);
    if (1 - share < __powf(0.9f, divide_up(tile.count, kThreads))) return false;
  }
  const u32 own = test_neighbours(tile.count, are_tied), first = thread() * kRows;
  reinterpret_cast<u16*>(tie_bits().words())[thread()] = own;
  if (!__syncthreads_or(own)) return true;
  trace(tile.keys.job, Step::TieRepair);

  // Each thread takes the runs that begin in its slots. The tags up to `sorted` are in order, but
  // for one at `hole` that is still sinking. A warp's lanes step together: were each to loop by
  // itself, they would end up taking turns.
  u32 runs = own & ~(own << 1 | (first > 0 && tie_bits()[first - 1]));
  u32 begin = 0, sorted = 0, hole = 0;
#pragma unroll 1
  for (u32 step = 0; step < kMostRepairSteps && __any_sync(kAllLanes, runs | hole); ++step) {
    bool last_moved = false, advances = hole == 0 && runs;
    if (advances) {
      begin = sorted = first + __ffs(runs) - 1;
      runs &= runs - 1;
    } else if (hole > 0) {
      const u32 earlier = tag_at(hole - 1), tag = tag_at(hole);
      const bool swaps = tile.keys.less(tile.word, position_in(tag), position_in(earlier));
      if (swaps) tag_at(hole) = earlier, tag_at(--hole) = tag;
      last_moved = hole < sorted;
      advances = !swaps || hole == begin;
    }
    if (advances) {
      if (knows_descents && !last_moved) sorted = skip_ascents(sorted);
      hole = tie_bits()[sorted] ? ++sorted : 0;
    }
  }
  return !__syncthreads_or(runs | hole);
}

}  // namespace thrustle
