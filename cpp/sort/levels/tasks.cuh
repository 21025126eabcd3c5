// The scratch through which the kernels of a sample sort pass work to each other. The host sizes it
// for the worst case and never reads it.
#pragma once

#include "common/block.cuh"
#include "common/key_words.cuh"
#include "sort/trace.cuh"
#include "thrustle/src/ffi/sample_sort.rs.h"

namespace thrustle {

constexpr u32 kMostLevels = sizeof(LevelLimits::reaches) / sizeof(u32);
constexpr u32 kTaskBytes = u32(LevelSize::TaskBytes), kCounterBytes = u32(LevelSize::CounterBytes);
constexpr u32 kMostPlainArrays = u32(LevelSize::PlainArrays);
// Indices into `MovedArray::buffers`. The last level writes `kSpare`, the level before it
// `kResult`, and so on alternately.
enum Buffer : u32 { kResult, kSpare, kInput };

// A tile's cut for a bucket is the slot where that bucket's run begins. One more cut marks the end
// of the last run. The cuts of a range are stored bucket by bucket, in groups of this many.
constexpr u32 kCutsTogether = u32(LevelSize::CutsTogether);

THRUSTLE_INLINE u32 cut_offset(u32 tiles, u32 tile, u32 bucket) {
  return (bucket / kCutsTogether * tiles + tile) * kCutsTogether + bucket % kCutsTogether;
}

// Where the items of a bucket lie: in one run in each of some tiles of its parent.
struct Runs {
  // The parent range's first position, and the length of its tiles.
  u32 begin, tile_len;
  // The indices of the two cuts around the run in tile 0.
  u32 begin_cuts, end_cuts;
  u32 first_tile, end_tile;
};

// A task's `sorted_flag` indexes `splitter_positions`, or is this if the order is not checked.
constexpr u32 kUnchecked = ~0u;

// A tile to gather, order by bucket, and write with its cuts.
struct alignas(16) TileTask {
  // A task with no items is an unused place in the list.
  u32 count, sorted_flag;
  // The tile takes these runs' items after the first `skipped`.
  Runs runs;
  u32 skipped;
  // The position that the tile is written to, and how many items of its range come before it.
  u32 begin, earlier;
  u16 buffer, buckets;
  u32 first_splitter;
  // The index of its first cut, and how many tiles its range has.
  u32 first_cut, tiles;
};

constexpr u32 kNoSplitter = ~0u;

// A bucket to split further, or to sort on chip.
struct alignas(16) BucketTask {
  // The count is 1, to mark a task. The bucket's length is known only from its cuts.
  u32 count, sorted_flag;
  Runs runs;
  u32 levels_left;
  // The places that its parent has reserved for it in the next list of tiles.
  u32 first_place, place_stride, places;
  // The indices of the splitters around it, or `kNoSplitter` at the ends of a segment.
  u32 lower_splitter, upper_splitter;
  u32 unused[2];
};
static_assert(sizeof(TileTask) == kTaskBytes && sizeof(BucketTask) == kTaskBytes);

struct ListCounters {
  // A block's first task is number `blockIdx.x`, and `taken` counts the tasks claimed later.
  u32 listed, taken;
};

struct alignas(kCounterBytes) Counters {
  ListCounters tiles[kMostLevels], parents[kMostLevels - 1], leaves;
  // How many cuts and splitters have been allocated.
  u32 cuts, splitters;
  // Whether some segment's sample was in order.
  u32 has_sorted_sample;
};
static_assert(sizeof(Counters) == kCounterBytes);

THRUSTLE_INLINE Counters& counters(const SampleSort& job) {
  return *global_at<Counters>(job.scratch.counters);
}

// A splitter is the last item of its bucket, in the order of key and then of position in the range.
// So a repeated key can be spread over several buckets. The last bucket has no splitter, and its
// entry among the positions holds the range's sorted flag.
template <class Word>
struct Splitters {
  // The position of a splitter that all equal keys go before.
  static constexpr u32 kAfterAll = ~0u;
  const SampleSort& job;
  u32 first;

  THRUSTLE_INLINE Word& word(u32 splitter, u32 word) const {
    return global_at<Word>(
        job.scratch.splitter_words)[(first + splitter) * word_count<Word>(job.key) + word];
  }
  THRUSTLE_INLINE u32& position(u32 splitter) const {
    return global_at<u32>(job.scratch.splitter_positions)[first + splitter];
  }
};

THRUSTLE_INLINE volatile u32& sorted_flag(const SampleSort& job, u32 index) {
  return global_at<u32>(job.scratch.splitter_positions)[index];
}

THRUSTLE_INLINE bool looks_sorted(const SampleSort& job, u32 flag) {
  return flag != kUnchecked && sorted_flag(job, flag);
}

// Whether the task's segment is sorted already. It is valid only after `OrderCheck` has run.
THRUSTLE_INLINE bool is_skipped(const SampleSort& job, u32 flag) {
  if (!looks_sorted(job, flag)) return false;
  trace(job, KernelStep::SkippedSegment);
  return true;
}

}  // namespace thrustle
