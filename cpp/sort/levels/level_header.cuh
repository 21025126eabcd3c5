// The start of shared memory in the kernels of a sample sort.
#pragma once

#include "sort/levels/shape.cuh"

namespace thrustle {

// A bucket that does not fit a block gets an insertion sort: the block adds some items to the
// sorted ones, and sorts a window that carries them from the end to the front.
struct Insertion {
  Range bucket;
  u32 gathered, added, window_end;

  THRUSTLE_INLINE bool is_done() const { return window_end == 0 && gathered == bucket.count; }

  THRUSTLE_INLINE Range add(u32 most) {
    const Range piece{bucket.begin + gathered, min(bucket.count - gathered, most)};
    window_end = gathered == 0 ? 0 : gathered + piece.count;
    gathered += added = piece.count;
    return piece;
  }

  THRUSTLE_INLINE Range next_window(u32 capacity) {
    const u32 count = min(window_end, capacity), skipped = window_end - count;
    window_end = skipped == 0 ? 0 : skipped + added;
    return {bucket.begin + skipped, count};
  }
};

// What the kernels keep in shared memory after the block's header, to spare registers.
struct LevelHeader {
  // The current task and the next.
  TileTask tasks[2];
  RangePlan plan;
  u32 listed_tasks;
  // Of the bucket whose runs are being listed.
  u32 cut_sum, run_sum;
  // Of the tile that is being ordered.
  u32 ties, empty_buckets;
  // Of the bucket that is being sorted.
  Insertion insertion;
  Range piece;
};
static_assert(sizeof(LevelHeader) == u32(LevelSize::HeaderBytes));

THRUSTLE_INLINE LevelHeader& level_header() {
  return *reinterpret_cast<LevelHeader*>(block_memory());
}
THRUSTLE_INLINE RangePlan& range_plan() { return level_header().plan; }
THRUSTLE_INLINE u8* level_memory() { return block_memory() + sizeof(LevelHeader); }

}  // namespace thrustle
