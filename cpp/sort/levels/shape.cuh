// How a level cuts a range into tiles and buckets. The kernels work this out, as the length may be
// known only on the device. src/gpu/sort/sample_sort/scratch.rs bounds the scratch that it takes.
#pragma once

#include "sort/levels/tasks.cuh"
#include "sort/staging.cuh"

namespace thrustle {

struct Shape {
  // The levels that the range still needs, this one included.
  u32 levels;
  u32 buckets, tile_len, tiles;
  // The sample has one key from each stretch of this many items. One bucket needs no sample.
  u32 stretch, samples;

  // `share` is a segment's fraction of the array, and 0 for a bucket. A segment is cut finer than
  // usual if that is needed to fill its share of the device.
  THRUSTLE_INLINE Shape(const LevelLimits& limits, u32 len, u32 levels, float share)
      : levels(levels) {
    const u32 leaves = divide_up(len, limits.mean_bucket);
    if (levels == 1) {
      buckets = max(leaves, min(len / kSmallestBucket, u32(share * limits.bucket_blocks)));
    } else {
      // Each level gets about the same fan-out. A power of two wastes no step of the search, but
      // more buckets are taken if later levels would otherwise exceed `usual_buckets`.
      const float bits = __log2f(leaves), later_bits = (levels - 1) * __log2f(limits.usual_buckets);
      buckets = min(u32(ceilf(exp2f(fmaxf(rintf(__fdividef(bits, levels)), bits - later_bits)))),
                    leaves / u32(LevelSize::LeavesPerParent) + 1);
    }
    // To bound the scratch for cuts, the third level from the end has at most a quarter of
    // `most_buckets`, and the fourth a sixteenth.
    const u32 thinning = 2 * (max(levels, 2u) - 2);
    buckets = min(buckets, max(limits.most_buckets >> thinning, 1u));

    // The range's blocks all get the same number of tiles.
    const u32 blocks = max(u32(share * limits.tile_blocks), 1u);
    const u32 turns = ceilf(__fdividef(len, blocks * limits.tile_capacity));
    const u32 even_tile = share > 0 ? divide_up(len, blocks * turns) : len;
    const u32 least_tile =
        max(kSmallestTile, (buckets + 1) * u32(LevelSize::ItemsPerCut) << thinning);
    tile_len =
        min(divide_up(max(even_tile, least_tile), kTileGrain), limits.tile_capacity / kTileGrain) *
        kTileGrain;
    tiles = divide_up(len, tile_len);

    // With `s` samples for each bucket, a length's standard deviation is the mean over sqrt(s).
    const float spare_room = __fdividef(float(limits.bucket_capacity) * buckets, len) - 1;
    const float for_leaves = 4 + __fdividef(16, spare_room * spare_room), for_parents = buckets / 4;
    const u32 samples_each = levels == 1
                                 ? fminf(fmaxf(for_leaves, kFewestSamples), kMostSamples)
                                 : fminf(fmaxf(for_parents, 2 * kFewestSamples), kMostSamples);
    stretch = divide_up(len, min(samples_each * buckets, limits.sample_capacity));
    samples = buckets > 1 ? len / stretch : 0;
  }

  THRUSTLE_INLINE static u32 levels_for(const LevelLimits& limits, u32 len) {
    u32 levels = 1;
#pragma unroll
    for (const u32 reach : limits.reaches) levels += len > reach;
    return levels;
  }

  // How many sorted samples fall in this bucket or earlier. The last of them is its splitter.
  THRUSTLE_INLINE u32 samples_through(u32 bucket) const {
    return max((bucket + 1) * samples / buckets, 1u);
  }

  THRUSTLE_INLINE u32 cuts() const {
    return tiles * divide_up(buckets + 1, kCutsTogether) * kCutsTogether;
  }

  // How many places in the next list of tiles each bucket gets: an eighth more than the mean needs.
  THRUSTLE_INLINE u32 places_each(const LevelLimits& limits, u32 len) const {
    const u32 mean = len / buckets / limits.tile_capacity;
    return levels > 1 ? mean + mean / 8 + 1 : 0;
  }

 private:
  static constexpr u32 kSmallestTile = u32(LevelSize::SmallestTile),
                       kSmallestBucket = u32(LevelSize::SmallestBucket);
  // Tiles are whole cache lines.
  static constexpr u32 kTileGrain = 128;
  // For each bucket.
  static constexpr u32 kFewestSamples = 8, kMostSamples = u32(LevelSize::MostSamples);
};

// All that is known of a range before its sample is drawn.
struct RangePlan {
  BucketTask source;
  Shape shape;
  Range range;
  // Offsets in the lists in scratch. `first_reserved` is for the tiles of its buckets, and
  // `first_added` for those of its own tiles that its parent reserved no place for.
  u32 first_cut, first_splitter, first_bucket, first_reserved, first_added;

  // Whether this is the top level of a single segment. All its offsets in scratch are 0, so any
  // block can work out its plan, and its tiles need no list.
  THRUSTLE_INLINE static bool is_lone(const SampleSort& job) {
    return job.level == 0 && job.segments.count == 1;
  }

  THRUSTLE_INLINE static RangePlan of_segment(const SampleSort& job, Position segment) {
    const SegmentTable& table = job.segments;
    const u32 begin = segment_begin(table, segment), len = segment_end(table, segment) - begin;
    const float share =
        table.count == 1 ? 1 : __fdiv_rd(__uint2float_rd(len), __ull2float_ru(table.len));
    RangePlan plan{
        {}, {job.limits, max(len, 1u), Shape::levels_for(job.limits, len), share}, {begin, len}};
    plan.source.lower_splitter = plan.source.upper_splitter = kNoSplitter;
    if (len < job.shortest) plan.shape.tiles = 0;
    return plan;
  }

  THRUSTLE_INLINE u32 sorted_flag(const SampleSort& job) const {
    const bool is_checked = job.skips_sorted && job.level == 0 && shape.samples > 0;
    return is_checked ? first_splitter + shape.buckets - 1 : kUnchecked;
  }

  // Relative to the range. The sample is stratified and random, so no order of keys defeats it.
  THRUSTLE_INLINE u32 sample_position(const SampleSort& job, u32 sample) const {
    return sample * shape.stretch +
           __umulhi(scramble(job.seed + range.begin + sample), shape.stretch);
  }

  // Below the top level, `Splitting::sweep_runs` later narrows the runs to those of this tile.
  THRUSTLE_INLINE TileTask tile(const SampleSort& job, u32 tile) const {
    const u32 earlier = tile * shape.tile_len;
    return {min(range.count - earlier, shape.tile_len),
            sorted_flag(job),
            source.runs,
            0,
            range.begin + earlier,
            earlier,
            u16(shape.levels % 2),
            u16(shape.buckets),
            first_splitter,
            first_cut + cut_offset(shape.tiles, tile, 0),
            shape.tiles};
  }
};

}  // namespace thrustle
