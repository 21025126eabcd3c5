// How a block that splits a range takes scratch for it, and lists its tiles and buckets as tasks.
#pragma once

#include "sort/levels/level_header.cuh"

namespace thrustle {

THRUSTLE_INLINE TileTask* tile_list(const SampleSort& job) {
  return global_at<TileTask>(job.scratch.tiles);
}

// Only for a lone segment; otherwise the host clears the counters. Needs a barrier after.
THRUSTLE_INLINE void clear_counters(const SampleSort& job) {
  if (threadIdx.x < sizeof(Counters) / sizeof(u32))
    global_at<u32>(job.scratch.counters)[threadIdx.x] = 0;
}

// Stores `make_plan()` as the block's plan, with its offsets in scratch. Lanes 0 to 4 each allocate
// from one counter. Ends with a barrier.
template <class MakePlan>
THRUSTLE_INLINE void allocate(const SampleSort& job, MakePlan make_plan) {
  if (const u32 piece = unhoisted_thread(); piece < kLanes) {
    RangePlan own = make_plan();
    const Shape& shape = own.shape;
    const bool is_last = shape.levels == 1;
    Counters& all = counters(job);
    u32 *counter = &all.cuts, amount = shape.cuts();
    if (piece == 1) counter = &all.splitters, amount = shape.buckets;
    if (piece == 2)
      counter = &(is_last ? all.leaves : all.parents[job.level]).listed, amount = shape.buckets;
    if (piece == 3)
      counter = &all.tiles[job.level + !is_last].listed,
      amount = shape.buckets * shape.places_each(job.limits, own.range.count);
    if (piece == 4)
      counter = &all.tiles[job.level].listed,
      amount = max(shape.tiles, own.source.places) - own.source.places;
    if (RangePlan::is_lone(job)) {
      if (piece < 5 && amount > 0) *counter = amount;
    } else {
      const u32 first = piece < 5 ? atomicAdd(counter, amount) : 0;
      own.first_cut = shuffle(first, 0), own.first_splitter = shuffle(first, 1),
      own.first_bucket = shuffle(first, 2);
      own.first_reserved = shuffle(first, 3), own.first_added = shuffle(first, 4);
    }
    if (piece == 0) range_plan() = own;
  }
  __syncthreads();
}

// Finds the task of each tile of a range. The places that sibling buckets have in the list are
// interleaved, and each bucket spreads its tiles evenly over its places. So tasks that are close in
// the list gather from nearly the same tiles of the parent, and share them in the L2 cache.
class TileTasks {
 public:
  THRUSTLE_INLINE explicit TileTasks(const SampleSort& job) : list_(tile_list(job)) {
    spacing_ = __fdiv_rd(source().places, min(range_plan().shape.tiles, source().places));
  }

  THRUSTLE_INLINE TileTask& operator[](u32 tile) const {
    if (tile >= source().places) return list_[range_plan().first_added + tile - source().places];
    return list_[source().first_place + u32(__fmul_rd(tile, spacing_)) * source().place_stride];
  }

 private:
  THRUSTLE_INLINE static const BucketTask& source() { return range_plan().source; }

  TileTask* const list_;
  float spacing_;
};

THRUSTLE_INLINE void list_tiles(const SampleSort& job) {
  const TileTasks tasks(job);
#pragma unroll 1
  for (u32 tile = unhoisted_thread(); tile < range_plan().shape.tiles; tile += blockDim.x)
    tasks[tile] = range_plan().tile(job, tile);
}

THRUSTLE_INLINE void list_buckets(const SampleSort& job) {
  const RangePlan& own = range_plan();
  const Shape& shape = own.shape;
  const std::size_t list = shape.levels > 1 ? job.scratch.parents[job.level] : job.scratch.leaves;
  const auto cuts = [&](u32 bucket) { return own.first_cut + cut_offset(shape.tiles, 0, bucket); };
#pragma unroll 1
  for (u32 bucket = unhoisted_thread(); bucket < shape.buckets; bucket += blockDim.x) {
    const Runs runs{own.range.begin, shape.tile_len, cuts(bucket), cuts(bucket + 1), 0,
                    shape.tiles};
    global_at<BucketTask>(list)[own.first_bucket + bucket] = {
        1,
        range_plan().sorted_flag(job),
        runs,
        shape.levels - 1,
        own.first_reserved + bucket,
        shape.buckets,
        shape.places_each(job.limits, own.range.count),
        bucket > 0 ? own.first_splitter + bucket - 1 : own.source.lower_splitter,
        bucket + 1 < shape.buckets ? own.first_splitter + bucket : own.source.upper_splitter};
  }
}

// Sets the range's sorted flag if every thread found its part of the sample in order.
THRUSTLE_INLINE void note_sample_order(const SampleSort& job, bool is_in_order) {
  const u32 flag = range_plan().sorted_flag(job);
  if (flag == kUnchecked) return;
  is_in_order = __syncthreads_and(is_in_order);
  if (threadIdx.x == 0) sorted_flag(job, flag) = is_in_order;
  if (threadIdx.x == 0 && is_in_order) counters(job).has_sorted_sample = true;
}

}  // namespace thrustle
