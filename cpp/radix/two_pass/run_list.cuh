// Where the items of a bucket are: in one run in each tile.
#pragma once

#include "radix/tag_pass.cuh"
#include "radix/two_pass/level.cuh"

namespace thrustle {

constexpr u32 kHeadWords = kThreads * kRows / kLanes;

// A bit marks the first slot of each run, and there an offset turns a slot into a position. The
// first slot of each row counts as the first of a run.
struct RunList {
  __device__ __forceinline__ static u32* heads() { return reinterpret_cast<u32*>(shared().heads); }
  __device__ __forceinline__ static u32* offsets() { return spare_memory<u32>(); }

  // Needs a barrier after.
  __device__ __forceinline__ static void clear() {
    if (threadIdx.x < kHeadWords) heads()[threadIdx.x] = 1;
  }

  // The whole warp calls it, each lane with a run of its own, which may be empty.
  __device__ __forceinline__ static void add(int slot, int end, u32 offset) {
    const int next_row = (slot | (kLanes - 1)) + 1;
    if (slot < end) {
      atomicOr(&heads()[slot / kLanes], 1u << slot % kLanes);
      offsets()[slot] = offset;
    }
    if (next_row < end) offsets()[next_row] = offset;
#pragma unroll 1
    for (u32 longer = __ballot_sync(kAllLanes, next_row + int(kLanes) < end); longer;
         longer &= longer - 1) {
      const auto theirs = [&](int value) {
        return __shfl_sync(kAllLanes, value, __ffs(longer) - 1);
      };
      const int their_end = theirs(end), their_offset = theirs(offset);
#pragma unroll 1
      for (int row = theirs(next_row) + (threadIdx.x % kLanes + 1) * kLanes; row < their_end;
           row += kLanes * kLanes)
        offsets()[row] = their_offset;
    }
  }

  // Of a slot in the lane's own column. It means nothing past the last run.
  __device__ __forceinline__ static u32 position_in_row(u32 row_first) {
    const u32 up_to_own = earlier_lanes() * 2 + 1;
    const u32 head = highest_lane(heads()[row_first / kLanes] & up_to_own);
    return row_first + threadIdx.x % kLanes + offsets()[row_first + head];
  }

  __device__ __forceinline__ static u32 position(u32 slot) {
    return slot + offsets()[slot - __clz(heads()[slot / kLanes] << (kLanes - 1 - slot % kLanes))];
  }
};

// Lists the runs that hold up to `most` of the bucket's items, after the first `skipped`. Returns
// the whole bucket's place. Ends with a barrier.
template <class Word>
__device__ __forceinline__ Piece list_runs(const LevelSegment<Word>& segment, u32 bucket,
                                           u32 skipped, int most) {
  const u32 each = (segment.tiles + kThreads - 1) / kThreads, first_tile = threadIdx.x * each;
  const u32 own = min(max(int(segment.tiles - first_tile), 0), each);
  const u16* const begins = &segment.cut(first_tile, bucket);
  const u16* const ends = &segment.cut(first_tile, bucket + 1);
  // Each run's begin and, above it, its length.
  constexpr u32 kMostEach = kMostTiles / kThreads;
  u32 runs[kMostEach], before = 0, count = 0;
#pragma unroll
  for (u32 i = 0; i < kMostEach; ++i) {
    const u32 begin = i < own ? begins[i * kCutsTogether] : 0;
    const u32 length = (i < own ? ends[i * kCutsTogether] : 0) - begin;
    runs[i] = length << 16 | begin;
    before += begin, count += length;
  }
  RunList::clear();
  const u32 lane = threadIdx.x % kLanes;
  before = warp_reduce<cg::plus>(before);
  if (lane == 0) shared().reductions[0][threadIdx.x / kLanes] = before;
  int slot = block_exclusive_sum(count) - skipped;
  if (threadIdx.x / kLanes * kLanes * each < segment.tiles) {
#pragma unroll
    for (u32 i = 0; i < kMostEach; ++i) {
      if (i >= each) break;
      const int end = slot + (runs[i] >> 16);
      const u32 position = segment.begin + (first_tile + i) * segment.tile_len + runs[i] % 0x10000;
      RunList::add(max(slot, 0), min(end, most), position - slot);
      slot = end;
    }
  }
  const Piece place{
      segment.begin + warp_reduce<cg::plus>(lane < kWarps ? u32(shared().reductions[0][lane]) : 0),
      warp_reduce<cg::plus>(lane < kWarps ? shared().warp_sums[lane] : 0)};
  __syncthreads();
  return place;
}

// Lists consecutive items. Ends with a barrier.
__device__ __forceinline__ void list_one_run(const Piece& piece) {
  RunList::clear();
  if (threadIdx.x * kLanes < piece.count) RunList::offsets()[threadIdx.x * kLanes] = piece.begin;
  __syncthreads();
}

}  // namespace thrustle
