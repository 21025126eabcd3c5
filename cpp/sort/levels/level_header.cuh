// The start of shared memory in the kernels of a sample sort.
#pragma once

#include "sort/levels/shape.cuh"

namespace thrustle {

// A bucket that does not fit a block gets a blocked insertion sort. The block sorts a further piece
// and appends it to the sorted items. It then sorts overlapping windows from the end to the front,
// which carry the new items to their positions.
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
  // Sums over the bucket whose runs are being listed: its offset in the parent, and its length.
  u32 cut_sum, run_sum;
  // The `Classifier`'s state for the current tile.
  u32 ties, empty_buckets;
  // The progress of `Finishing` through the current bucket.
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
