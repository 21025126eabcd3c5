// The levels of a two-pass sort, and their scratch.
#pragma once

#include <algorithm>

#include "radix/two_pass/geometry.h"

namespace thrustle {

struct LevelLayout {
  Room room;
  // Of the longest segment, and the most of any.
  Geometry longest, most;
  std::uint32_t cut_stride;
  std::size_t splitter_words, splitter_positions, cuts;
};

// An array of words and one of positions.
struct SampleLayout {
  std::size_t words, positions;
  std::uint32_t stride;
};

struct TwoPassLayout {
  LevelLayout of_level[2] = {};
  std::uint32_t levels = 1;
  // The sample that is ranked, and both halves of the one that level 1 sorts.
  SampleLayout short_sample, long_sample[2] = {};
  std::size_t notes, scratch_end;

  explicit TwoPassLayout(const TwoPassPlan& plan) : scratch_end(plan.scratch) {
    notes = take(2 * sizeof(LevelNotes));
    const LevelLayout& items = of_level[0] = lay_out_level(plan, plan.levels[0], plan.longest);
    const std::size_t cuts_end = scratch_end;
    // The samples are done with before the first of those cuts is written.
    scratch_end = items.cuts;
    if (const std::uint32_t samples = items.longest.samples(); samples > items.room.sample) {
      levels = 2;
      of_level[1] = lay_out_level(plan, plan.levels[1], samples);
      for (SampleLayout& half : long_sample) half = lay_out_sample(plan, samples);
    }
    const LevelLayout& top = of_level[levels - 1];
    const std::uint32_t ranked = std::min(top.most.samples(), top.room.sample);
    short_sample = lay_out_sample(plan, Room::pieces(ranked, kSampleRow) * kSampleRow);
    scratch_end = std::max(scratch_end, cuts_end);
  }

 private:
  std::size_t take(std::size_t bytes) {
    constexpr std::size_t kAlignment = 256;
    const std::size_t piece = scratch_end;
    scratch_end += (bytes + kAlignment - 1) / kAlignment * kAlignment;
    return piece;
  }

  SampleLayout lay_out_sample(const TwoPassPlan& plan, std::uint32_t each) {
    const std::size_t count = std::size_t{plan.segments} * each;
    return {take(count * plan.word_bytes), take(count * sizeof(std::uint32_t)), each};
  }

  LevelLayout lay_out_level(const TwoPassPlan& plan, const LevelPlan& level, std::uint32_t len) {
    const Room room{level.tile_capacity,       level.bucket_capacity,
                    level.ranked_capacity,     level.most_buckets,
                    plan.multiprocessors_each, kBucketBlocksEach * plan.multiprocessors_each};
    const Geometry most = room.bound(len);
    const std::uint32_t cuts =
        most.tiles * Room::pieces(most.buckets + 1, kCutsTogether) * kCutsTogether;
    const SampleLayout splitters = lay_out_sample(plan, most.buckets);
    return {room,
            room.geometry(len),
            most,
            cuts,
            splitters.words,
            splitters.positions,
            take(std::size_t{plan.segments} * cuts * sizeof(std::uint16_t))};
  }
};

}  // namespace thrustle
