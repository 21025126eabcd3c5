// Sorts a tile whose keys are spread evenly, in about one pass however wide they are: estimate each
// item's place from its key, bin the items by the estimates, sort the bins, and repair the ties.
#pragma once

#include "radix/block_network.cuh"
#include "radix/interpolation.cuh"
#include "radix/keys.cuh"
#include "radix/tie_repair.cuh"

namespace thrustle {

constexpr u32 kEstimates = 1 << (32 - kPositionBits);
constexpr u32 kEstimatesPerBin = kEstimates / kCounters;
// The average clump, when repeated keys overfill a bin. Skewed keys leave many smaller ones.
constexpr u32 kLeastClump = 64;

// Counts the items of each bin. Gives each of the thread's items its estimate, and in place of its
// position its number in the bin.
template <class Word>
__device__ __forceinline__ void count_bins(const TileKeys<Word>& tile, u32 (&binned)[kRows]) {
  const auto line = Interpolation<Word>::over(tile.extent, kEstimates);
  const u32 first = thread();
  for_each_row_group(divide_up(tile.count, kThreads), [&](u32 row) {
    u32 positions[kRowsAtOnce], estimates[kRowsAtOnce];
    Word words[kRowsAtOnce];
    stride_up_to(first + row * kThreads, kThreads, tile.count - 1, positions);
    tile.keys.load(tile.word, positions, words);
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) estimates[i] = line.cell(words[i]);
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      u32& bin = shared().counters[estimates[i] / kEstimatesPerBin];
      binned[row + i] =
          make_tag(estimates[i], add_if(first + (row + i) * kThreads < tile.count, bin));
    }
  });
  __syncthreads();
}

struct BinSummary {
  u32 largest;
  // Whether the thread's own bins hold any item.
  bool any_own;
};

// Turns the counts into first slots.
__device__ __forceinline__ BinSummary scan_bins() {
  static_assert(kCounters == 8 * kThreads);
  uint4* const own = reinterpret_cast<uint4*>(shared().counters) + 2 * thread();
  const uint4 front = own[0], back = own[1];
  u32 bins[] = {front.x, front.y, front.z, front.w, back.x, back.y, back.z, back.w};
  u32 total = 0, largest = 0;
#pragma unroll
  for (u32& bin : bins) {
    largest = max(largest, bin);
    total += bin;
    bin = total - bin;
  }
  const u32 base = block_exclusive_sum(total);
  own[0] = {base + bins[0], base + bins[1], base + bins[2], base + bins[3]};
  own[1] = {base + bins[4], base + bins[5], base + bins[6], base + bins[7]};
  return {block_reduce<cg::greater>(largest), total > 0};
}

// Puts `tag_of(estimate, position)` in each item's slot.
template <class TagOf>
__device__ __forceinline__ void fill_bins(u32 count, const u32 (&binned)[kRows], TagOf tag_of) {
  const u32 first = thread();
  for_each_row_group(divide_up(count, kThreads), [&](u32 row) {
    u32 slots[kRowsAtOnce], tags[kRowsAtOnce];
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      slots[i] = shared().counters[sorted_by(binned[row + i]) / kEstimatesPerBin] +
                 position_in(binned[row + i]);
      tags[i] = tag_of(sorted_by(binned[row + i]), first + (row + i) * kThreads);
    }
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i)
      store_if(first + (row + i) * kThreads < count, tag_at(slots[i]), tags[i]);
  });
  pad_tags(count);
  __syncthreads();
}

enum class BinFill {
  kEven,
  // The items are in a few bins, most likely as a few keys repeat.
  kClumped,
  kSkewed,
};

// Needs cleared counters. Sorts the tags only if the spread is even, with no bin above
// `largest_bin`. Bare keys then have their words for tags.
template <class Word>
__device__ __forceinline__ BinFill interpolation_sort(const TileKeys<Word>& tile, u32 largest_bin) {
  u32 binned[kRows] = {};
  count_bins(tile, binned);
  const auto [largest, any_own] = scan_bins();
  if (largest > largest_bin) {
    return __syncthreads_count(any_own) * kLeastClump <= tile.count ? BinFill::kClumped
                                                                    : BinFill::kSkewed;
  }
  trace(tile.keys.job, Step::Interpolation);
  if (tile.are_bare()) {
    const u32* const keys = reinterpret_cast<const u32*>(tile.keys.items);
    const u32 flip = tile.keys.job.parts[0].flip;
    fill_bins(tile.count, binned,
              [&](u32, u32 position) { return keys[min(position, tile.count - 1)] ^ flip; });
  } else {
    fill_bins(tile.count, binned,
              [](u32 estimate, u32 position) { return make_tag(estimate, position); });
  }
  sort_nearly_sorted_tags(tile.count, largest);
  const bool estimates_are_keys =
      tile.word + 1 == tile.keys.job.word_count && tile.extent.range() < kEstimates / 2;
  const bool is_sorted = tile.are_bare() || estimates_are_keys || repair_ties(tile, largest);
  return is_sorted ? BinFill::kEven : BinFill::kSkewed;
}

}  // namespace thrustle
