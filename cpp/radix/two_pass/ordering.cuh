// The first pass: orders each tile by bucket where it lies, and notes where it is cut.
#pragma once

#include "radix/two_pass/tile_ranking.cuh"
#include "radix/two_pass/tile_staging.cuh"

namespace thrustle {

// Shared memory has an entry for each item: first its bucket, and then the tile's order. The staged
// arrays follow. At the end is room for the splitters and then the counters, until the second
// batch.
struct Ordering {
  u32 work_offset, most_counters;
  u32 resident_blocks;
  // Whether the items and their number were settled before the first kernel.
  bool stages_early;

  __device__ __forceinline__ u16* entries() const { return spare_memory<u16>(); }
  __device__ __forceinline__ u8* work() const { return shared_memory + work_offset; }
};

// Items past the tile's end go to a bucket after the last.
template <class Word>
__device__ __forceinline__ void classify(const Tile& tile, const SplitterSearch<Word>& search,
                                         u32 buckets, u16* entries) {
  const Keys<Word> keys = tile.staged_keys<Word>();
#pragma unroll 1
  for (u32 first = thread(); first - thread() < tile.count; first += kTileRowsAtOnce * kThreads) {
    u32 positions[kTileRowsAtOnce], found[kTileRowsAtOnce];
    Word words[kTileRowsAtOnce];
    stride_up_to(first, kThreads, tile.count - 1, positions);
    keys.load(0, positions, words);
    search.find(words, positions, found);
#pragma unroll
    for (u32 i = 0; i < kTileRowsAtOnce; ++i)
      entries[first + i * kThreads] = first + i * kThreads < tile.count ? found[i] : buckets;
  }
  __syncthreads();
}

// Turns the entries from buckets into the tile's order, and writes its cuts. Ends with a barrier.
template <class Word>
__device__ __forceinline__ void order_by_bucket(const Tile& tile, const LevelSegment<Word>& segment,
                                                const Ordering& ordering) {
  // A test makes the lanes take their items backwards.
  const bool is_backwards = is_traced(tile.job, Step::BackwardLanes);
  const TileRows own(tile.count, is_backwards ? kLanes - 1 - lane() : lane());
  u32* const counters = reinterpret_cast<u32*>(ordering.work());
  const CounterSets sets(segment.buckets + 1, ordering.most_counters);
  const u32 counter_count = divide_up((segment.buckets + 1) * sets.stride, kScanUnit) * kScanUnit;
  for (u32 counter = thread(); counter < counter_count; counter += kThreads)
    counters[counter] = counter << kCountBits;
  __syncthreads();

  u32 ranked[kTileRows];
  rank_by_bucket(own, ordering.entries(), counters, sets, ranked);
  scan_counts(counters, counter_count, kCountMask);
  __syncthreads();
  place_by_bucket(own, counters, ranked, ordering.entries());
  for (u32 bucket = thread(); bucket <= segment.buckets; bucket += kThreads)
    segment.cut(blockIdx.x, bucket) = counters[bucket * sets.stride];
  __syncthreads();
  make_stable(tile.job, ordering.entries(), tile.count);
}

template <class Word>
__global__ void __launch_bounds__(kThreads, 1)
    order_tiles_kernel(const __grid_constant__ SplitLevel level, const Ordering ordering,
                       const __grid_constant__ PartitionJob job) {
  if (!ordering.stages_early) wait_for_earlier_kernels();
  const auto segment = level.segment<Word>(blockIdx.y);
  if (blockIdx.x >= segment.tiles) return;
  const u32 skipped = blockIdx.x * segment.tile_len;
  const Tile tile{job, kInput, segment.begin + skipped,
                  min(segment.len - skipped, segment.tile_len)};
  const ArrayRange first_batch = batch_from(job, 0);
  BatchStaging staging;
  staging.start(tile, first_batch);
  if (ordering.stages_early) wait_for_earlier_kernels();

  u16* const order = ordering.entries();
  if (segment.buckets > 1) {
    const SplitterSearch<Word> search(segment, skipped, tile.count, ordering.work());
    staging.finish();
    if (thread() == 0) tile.prefetch_arrays({first_batch.end, job.array_count});
    classify(tile, search, segment.buckets, order);
    order_by_bucket(tile, segment, ordering);
  } else {
    for (u32 slot = thread(); slot < tile.count; slot += kThreads) order[slot] = slot;
    if (thread() < 2) segment.cut(blockIdx.x, thread()) = thread() * tile.count;
    staging.finish();
  }

  if (job.positions.bytes) {
    u32* const positions = in_global<u32>(job.arrays[job.array_count].halves[1]) + tile.begin;
    const u32 first = job.positions.are_in_rows ? skipped : tile.begin;
#pragma unroll 4
    for (u32 slot = thread(); slot < tile.count; slot += kThreads)
      positions[slot] = first + order[slot] % kBeginsRun;
  }

#pragma unroll 1
  for (ArrayRange batch = first_batch;;) {
    const bool is_last = batch.end == job.array_count;
    if (is_last && thread() == 0 && blockIdx.x + ordering.resident_blocks + 1 < segment.tiles) {
      const Tile later{job, kInput, tile.begin + ordering.resident_blocks * tile.count, tile.count};
      later.prefetch_arrays(first_batch);
    }
#pragma unroll 1
    for (u32 index = batch.first; index < batch.end; ++index) {
      const MovedArray& array = job.arrays[index];
      write_in_order<kTileRowsAtOnce>(array, tile.staged(array), 1, {tile.begin, tile.count},
                                      [&](u32 slot) { return order[slot] % kBeginsRun; });
    }
    if (is_last) return;
    __syncthreads();
    staging.start(tile, batch = batch_from(job, batch.end));
    staging.finish();
  }
}

}  // namespace thrustle
