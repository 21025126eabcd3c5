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
// Of `MovedArray::buffers`. The last level writes `kSpare`, the one before it `kResult`, and so on.
enum Buffer : u32 { kResult, kSpare, kInput };

// A tile's cut for a bucket is the slot where that bucket's run begins. One more cut marks the end
// of the last run. The cuts of a range are stored bucket by bucket, in groups of this many.
constexpr u32 kCutsTogether = u32(LevelSize::CutsTogether);

THRUSTLE_INLINE u32 cut_offset(u32 tiles, u32 tile, u32 bucket) {
  return (bucket / kCutsTogether * tiles + tile) * kCutsTogether + bucket % kCutsTogether;
}

// Where the items of a bucket lie: in one run in each of some tiles of its parent.
struct Runs {
  // Of the parent.
  u32 begin, tile_len;
  // The indices of the two cuts around the run in tile 0.
  u32 begin_cuts, end_cuts;
  u32 first_tile, end_tile;
};

// A task of a segment whose order is checked has the index of a flag among the splitters'
// positions. Other tasks have this.
constexpr u32 kUnchecked = ~0u;

// To gather a tile, order it by bucket, and write it with its cuts.
struct alignas(16) TileTask {
  // A task with no items is an unused place in the list.
  u32 count, sorted_flag;
  // The tile takes these runs' items after the first `skipped`.
  Runs runs;
  u32 skipped;
  // Where it is written, and how many items of its range lie before that.
  u32 begin, earlier;
  u16 buffer, buckets;
  u32 first_splitter;
  // The index of its first cut, and how many tiles its range has.
  u32 first_cut, tiles;
};

constexpr u32 kNoSplitter = ~0u;

// To split a bucket further, or to sort it on chip.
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

// They start as zeros.
struct ListCounters {
  // A block's first task has the block's own number, and `taken` counts the later ones.
  u32 listed, taken;
};

struct alignas(kCounterBytes) Counters {
  ListCounters tiles[kMostLevels], parents[kMostLevels - 1], leaves;
  // How many of each have been dealt out.
  u32 cuts, splitters;
  // Whether some segment's sample was in order.
  u32 has_sorted_sample;
};
static_assert(sizeof(Counters) == kCounterBytes);

THRUSTLE_INLINE Counters& counters(const SampleSort& job) {
  return *global_at<Counters>(job.scratch.counters);
}

// A bucket ends with its splitter, in the order of key and then of position in the range. So a
// repeated key is cut like any other stretch of keys. The last bucket has no splitter, and the
// place for its position holds the flag that says whether the range is sorted.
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

// Once the order has been checked.
THRUSTLE_INLINE bool is_skipped(const SampleSort& job, u32 flag) {
  if (!looks_sorted(job, flag)) return false;
  trace(job, KernelStep::SkippedSegment);
  return true;
}

}  // namespace thrustle
