// Chooses a bucket's `DigitRule` from a sample of its keys: equal ranges where the keys are spread
// evenly, a table where their density is smooth, and otherwise splitters.
//
// Whatever the sample, two keys that differ get different digits, so each level makes progress.
#pragma once

#include "radix/sample.cuh"

namespace thrustle {

// Children then vary by about a quarter of their size.
constexpr u32 kSamplesPerDigit = 16;
// The shares of a block that a child should fill: room is left for what the sample cannot show.
constexpr float kLinearFill = 0.82f, kFullestLinearFill = 0.95f, kSampledFill = 0.5f;

__device__ __forceinline__ u32 sampled_fanout(float tiles) {
  const u32 wanted = min(__float2uint_ru(tiles / kSampledFill), kDigits);
  return max(1u << bit_width(wanted - 1), kLeastFanout);
}

// As few levels as will do, with about the same fanout, since fewer digits make longer writes.
__device__ __forceinline__ u32 linear_fanout(float tiles) {
  // Leaves the later levels room for uneven children.
  constexpr float kHeadStart = 1.15f;
  const float levels = ceilf(__log2f(tiles / kFullestLinearFill) / kDigitBits);
  const float children = tiles / kLinearFill;
  const float fanout = levels > 1 ? kHeadStart * __powf(children, 1 / levels) : children;
  return min(max(__float2uint_ru(fanout), 3), kDigits);
}

// Of `Sample::write_table`. Its scale is 0 if the extent's floats are too far apart or too close.
template <class Word>
__device__ __forceinline__ DigitRule<Word> table_rule(const PartitionJob& job,
                                                      const Sample<Word>& sample, u32 fanout) {
  const u32 entries = fanout * kEntriesPerDigit;
  const PartRange range = job.words[sample.word];
  const auto [least, greatest] = sample.extent;
  if (!range.is_plain || !job.parts[range.first].sign) {
    return {Interpolation<Word>::over(sample.extent, entries * kCellsPerStep), greatest, fanout,
            u16(sample.word), RuleKind::kTable};
  }
  const float scale = (entries - 1) / float(float_in(greatest) - float_in(least));
  const bool is_usable = scale > 0x1p-100f && scale < 0x1p100f;
  return {{least, 0, is_usable ? __float_as_uint(scale) : 0},
          greatest,
          fanout,
          u16(sample.word),
          RuleKind::kFloatTable};
}

// The cheapest rule that gives the children about equal shares. Needs cleared counters.
template <class Word>
__device__ __forceinline__ DigitRule<Word> fit_rule(const PartitionJob& job,
                                                    const Sample<Word>& sample, float tiles,
                                                    u64* lookup) {
  const auto [least, greatest] = sample.extent;
  if (least < greatest) {
    const u32 fanout = linear_fanout(tiles);
    const DigitRule<Word> linear{Interpolation<Word>::over(sample.extent, fanout * kCellsPerStep),
                                 greatest, fanout, u16(sample.word), RuleKind::kLinear};
    // With a digit for each value, nothing can do better.
    if (greatest - least < fanout - 1 || sample.is_even_under(linear)) return linear;
    const DigitRule<Word> table = table_rule(job, sample, sampled_fanout(tiles));
    if (table.line.scale && sample.write_table(table, lookup)) return table;
  }
  sample.sort();
  sample.write_splitters(lookup, sampled_fanout(tiles));
  return {{}, 0, sampled_fanout(tiles), u16(sample.word), RuleKind::kSplitters};
}

// Also lists the bucket's tiles. Ends with a barrier.
template <class Word>
__device__ __forceinline__ void choose_digits(const Level<Word>& level, u32 index) {
  const PartitionJob& job = level.job;
  Bucket<Word>& bucket = level.bucket(index);
  const u32 begin = bucket.begin, size = bucket.size, first_tile = bucket.first_tile;
  for (u32 tile = thread(); tile < divide_up(size, job.capacity); tile += kThreads) {
    level.owners()[first_tile + tile] = index;
  }

  const float tiles = float(size) / job.capacity;
  clear_counters();
  const auto sample = Sample<Word>::draw(
      level, begin, size,
      min(max(sampled_fanout(tiles) * kSamplesPerDigit, kThreads), job.most_samples));
  const bool looks_sorted = sample.ascends();
  const DigitRule<Word> rule = fit_rule(job, sample, tiles, level.lookup(begin));
  trace(job, rule.kind == RuleKind::kLinear      ? Step::LinearDigits
             : rule.kind == RuleKind::kSplitters ? Step::SplitterDigits
                                                 : Step::TableDigits);
  if (rule.word > 0) trace(job, Step::LaterWord);
  if (thread() == 0) {
    bucket.rule = rule;
    bucket.looks_sorted = looks_sorted;
  }
  __syncthreads();
}

}  // namespace thrustle
