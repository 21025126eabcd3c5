// Passes prefixes between tiles in a single pass, after Merrill and Garland's decoupled look-back
// (2016). There a tile takes whatever its predecessors have ready, so rounding varies between runs.
// That suits counts, which use `CountLookBack`. In `LookBack`, tiles publish a fixed tree of
// totals: their own, then those of 32, of 1,024 and so on. No total waits for another of its level,
// so no chain forms.
//
// Tile `i` belongs to block `i`, and spins on earlier tiles. So both assume that blocks start in
// the order of `blockIdx.x`, as CUB's scans do, and that a block that has started keeps running.
#pragma once

#include "common/tree.cuh"

namespace thrustle {

// Polling any faster takes bandwidth from the blocks that are being waited for.
constexpr unsigned kTreePollNanoseconds = 100, kCountPollNanoseconds = 300;

// The `kResidentBlocks` of a job that looks back. A waiting block loads nothing, so it pays to cap
// the registers and have more blocks resident.
__host__ __device__ constexpr int resident_with_look_back(int item_bytes) {
  return item_bytes <= 8 ? 6 : item_bytes <= 32 ? 4 : 0;
}

// The carries of a warp are the totals of the subtrees that together cover all items before it: one
// for each set bit of the warp's number, and then of the block's. The nearest comes first.
template <class Total>
struct Carries {
  const Words<Total>*of_warps, *of_tiles;

  THRUSTLE_INLINE static int count() { return __popc(warp()) + __popc(blockIdx.x); }

  THRUSTLE_INLINE Total operator[](int index) const {
    const int near = __popc(warp());
    return (index < near ? of_warps : of_tiles - near)[index].get();
  }
};

template <int kEntryWords>
struct LookBack {
  // The bits of a warp's and of a tile's number, and so the most carries of each kind.
  static constexpr int kWarpBits = 3, kTileBits = 31;
  // The entries start as 0. Each word holds 32 bits of a total, and a ready flag in bit 32. One
  // store publishes both, so no fence is needed.
  volatile u64* entries;
  Position tiles;

  // The whole block calls this with the total of each warp. Tiles before `earliest` are not
  // waited for, as the caller will not use their totals. `of_warp.skipped()` takes their place: it
  // is a real value, on which a user's operator is safe to run.
  template <class Total, class Join>
  THRUSTLE_INLINE Carries<Total> carries(const Total& of_warp, Join join, unsigned earliest) const {
    __shared__ Words<Total> totals[kWarps], of_warps[kWarps][kWarpBits], of_tiles[kTileBits];
    if (lane() == 0) totals[warp()] = Words<Total>::of(of_warp);
    __syncthreads();
    // Warp `i` reads level `i` of the tree. The last warp has no level, and totals this block.
    if (warp() == kWarps - 1) {
      const auto keep = [&](int level, const Total& carry) {
        if (lane() < kWarps) of_warps[lane()][rank(lane(), level)] = Words<Total>::of(carry);
      };
      publish(0, blockIdx.x, tree_total<kWarps>(totals[lane() % kWarps].get(), kWarps, join, keep));
    } else {
      look(warp(), join, earliest, of_warp.skipped(), of_tiles);
    }
    __syncthreads();
    return {of_warps[warp()], of_tiles};
  }

 private:
  // The index of the carry for bit `level` of `position`: the number of set bits below that one.
  THRUSTLE_INLINE static int rank(unsigned position, int level) {
    return __popc(position & ((1u << level) - 1));
  }

  // For simplicity, every level above the first gets as much room as the second needs.
  THRUSTLE_INLINE volatile u64* entry(unsigned level, unsigned number) const {
    const unsigned count = tiles, first = level ? count + (level - 1) * (count / kLanes + 1) : 0;
    return entries + Position{first + number} * kEntryWords;
  }

  template <class Total>
  THRUSTLE_INLINE void publish(unsigned level, unsigned number, const Total& total) const {
    static_assert(Words<Total>::kCount <= kEntryWords, "Rust must reserve the whole entry");
    if (lane() > 0) return;
    volatile u64* word = entry(level, number);
#pragma unroll
    for (const u32 bits : Words<Total>::of(total).words) *word++ = u64{1} << 32 | bits;
  }

  template <class Total>
  THRUSTLE_INLINE Total await(unsigned level, unsigned number) const {
    const volatile u64* const words = entry(level, number);
    for (Words<Total> total;; __nanosleep(kTreePollNanoseconds)) {
      u32 is_ready = 1;
#pragma unroll
      for (int index = 0; index < total.kCount; ++index) {
        const u64 word = words[index];
        total.words[index] = word;
        is_ready &= word >> 32;
      }
      if (is_ready) {
        // The total may include a failed item, whose claim `Failure::gives_up` must then see.
        if constexpr (kJobGivesUp) __threadfence();
        return total.get();
      }
    }
  }

  // Reads the totals that precede this tile's in its group of 32 at `level`, and stores the carries
  // among them. The last tile of the group also publishes the group's total, one level up.
  template <class Total, class Join>
  THRUSTLE_INLINE void look(unsigned level, Join join, unsigned earliest, const Total& skipped,
                            Words<Total>* carries) const {
    const unsigned shift = level * kLaneBits, own = blockIdx.x >> shift, place = own % kLanes;
    if (place == 0) return;
    const bool is_last = place == kLanes - 1 && rank(blockIdx.x, shift) == shift;
    const unsigned count = is_last ? kLanes : place, number = own - place + lane();
    const bool is_needed = lane() < count && (is_last || number >= earliest >> shift);
    const Total read = is_needed ? await<Total>(level, number) : skipped;
    const Total total = tree_total<kLanes>(read, count, join, [&](int bit, const Total& carry) {
      if (lane() == place) carries[rank(blockIdx.x, shift + bit)] = Words<Total>::of(carry);
    });
    if (is_last) publish(level + 1, own / kLanes, total);
  }
};

// Tells each warp how many items all earlier warps of the grid have counted.
struct CountLookBack {
  // A word for each block, which starts as 0. The block publishes its own count with `kOwnCount`,
  // and later its inclusive prefix with `kTotalCount`.
  volatile Position* states;

  struct Place {
    Position before_block;
    unsigned before_warp, in_block;
  };

  // The whole block calls this with the count of each warp. A compaction in place sets
  // `is_fenced`, so that all earlier blocks have read their items before this one overwrites any.
  THRUSTLE_INLINE Place place(unsigned of_warp, bool is_fenced) const {
    __shared__ unsigned counts[kWarps];
    __shared__ Position before_block;
    if (lane() == 0) counts[warp()] = of_warp;
    __syncthreads();
    unsigned in_block = 0, before_warp = 0;
#pragma unroll
    for (unsigned other = 0; other < kWarps; ++other) {
      if (other == warp()) before_warp = in_block;
      in_block += counts[other];
    }
    if (warp() == 0) {
      const Position before = count_before(in_block, is_fenced);
      if (lane() == 0) before_block = before;
    }
    __syncthreads();
    return {before_block, before_warp, in_block};
  }

 private:
  static constexpr Position kOwnCount = Position{1} << 62, kTotalCount = Position{1} << 63;

  THRUSTLE_INLINE Position count_before(Position own, bool is_fenced) const {
    const long long block = blockIdx.x;
    if (is_fenced) __threadfence();
    if (lane() == 0) states[block] = own | kOwnCount;
    Position before = 0;
    unsigned totals = 0;
    for (long long other = block - 1 - lane(); totals == 0; other -= kLanes) {
      Position state = other < 0 ? Position{kTotalCount} : Position{states[other]};
      while (__any_sync(kAllLanes, state == 0)) {
        __nanosleep(kCountPollNanoseconds);
        if (state == 0) state = states[other];
      }
      totals = __ballot_sync(kAllLanes, state >= kTotalCount);
      if ((totals & lanes_below()) == 0) before += state % kOwnCount;
    }
    before = wide_warp_sum(before);
    if (is_fenced) __threadfence();
    if (lane() == 0) states[block] = (before + own) | kTotalCount;
    return before;
  }
};

}  // namespace thrustle
