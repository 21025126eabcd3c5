// A block's counting sort by one digit. Each warp has consecutive items, in rows of 32, and its own
// counters. Lanes that share a digit are ranked by lane number, so the sort is stable.
#pragma once

#include "common/block.cuh"

namespace thrustle {

// The mask of lanes whose `holds` equals this lane's. C++ would take one more instruction.
THRUSTLE_INLINE u32 lanes_alike(bool holds) {
  u32 lanes;
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;"
      "  @!p not.b32 %0, %0; }"
      : "=r"(lanes)
      : "r"(u32{holds}));
  return lanes;
}

// Each warp has `kDigits` counters.
template <u32 kDigits>
struct CountingSort {
  u16* counters;

  // A warp calls this before it ranks its first row.
  THRUSTLE_INLINE void clear() const {
#pragma unroll
    for (u32 first = 0; first < kDigits; first += 8 * kLanes)
      Vector<u16, 8>::at(own() + first + lane() * 8) = {};
    __syncwarp();
  }

  // A warp calls this for its rows in order. `peers` masks the lanes with the same digit. Each item
  // gets a ticket: bits 0 to 15 hold its digit, and bits 16 and up hold its rank, from 1, among the
  // warp's items with that digit.
  template <u32 kRows>
  THRUSTLE_INLINE void rank(const u32 (&digits)[kRows], const u32 (&peers)[kRows],
                            u32* tickets) const {
    u16* const counts = own();
    const u32 through_lane = (2u << lane()) - 1;
#pragma unroll
    for (u32 i = 0; i < kRows; ++i) {
      const u32 count = counts[digits[i]] + __popc(peers[i] & through_lane);
      __syncwarp();
      if (peers[i] <= through_lane) counts[digits[i]] = count;
      __syncwarp();
      tickets[i] = count * 65536 + digits[i];
    }
  }

  // Scans the counters of the first `warps` warps into starting slots, and calls `note(digit,
  // slot)` with the start of each digit. A thread takes two digits, whose counters share 32 bits.
  // Needs a barrier before and after.
  template <class Note>
  THRUSTLE_INLINE void locate(u32 digits, u32 warps, Note note) const {
    constexpr u32 kStride = kDigits / 2;
    const u32 thread = unhoisted_thread();
    u32* const pairs = reinterpret_cast<u32*>(counters) + thread;
    const bool is_busy = 2 * (thread - lane()) < digits;
    u32 sums = 0, earlier = 0;
    if (is_busy) {
#pragma unroll 4
      for (u32 warp = 0; warp < warps; ++warp) sums += pairs[warp * kStride];
      earlier = share_sum(sums * 0x10001 >> 16);
    }
    __syncthreads();
    if (!is_busy) return;
    u32 slots = (earlier + sum_of_earlier_warps()) * 0x10001 + (sums << 16);
    if (2 * thread < digits) note(2 * thread, slots % 65536);
    if (2 * thread + 1 < digits) note(2 * thread + 1, slots >> 16);
#pragma unroll 4
    for (u32 warp = 0; warp < warps; ++warp) {
      const u32 counts = pairs[warp * kStride];
      pairs[warp * kStride] = slots;
      slots += counts;
    }
  }

  // Turns tickets into the slots that their items go to.
  template <u32 kCount>
  THRUSTLE_INLINE void redeem(u32 (&tickets)[kCount]) const {
    const u16* const starts = own();
#pragma unroll
    for (u32& ticket : tickets) ticket = starts[ticket % 65536] + (ticket >> 16) - 1;
  }

 private:
  THRUSTLE_INLINE u16* own() const { return counters + unhoisted_thread() / kLanes * kDigits; }
};

}  // namespace thrustle
