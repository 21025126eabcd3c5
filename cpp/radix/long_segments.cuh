// Sorts long segments. Each level splits every bucket by its leading
// digits; children that fit a block are sorted on chip, and the rest are the next level's buckets.
//
// The number of levels depends on the keys. One cooperative kernel runs them all, so that the host
// need not wait to learn it, and the sort can be captured in a graph.
#pragma once

#include "common/overlap.cuh"
#include "common/segments.cuh"
#include "radix/block_sort.cuh"
#include "radix/counting.cuh"
#include "radix/locating.cuh"
#include "radix/sampling.cuh"
#include "radix/scattering.cuh"
#include "radix/task_queue.cuh"

namespace thrustle {

template <class Word>
__device__ __forceinline__ void list_long_segments(const Level<Word>& level) {
  const SegmentTable& table = level.job.segments;
  for (Position segment = blockIdx.x * kThreads + thread(); segment < table.count;
       segment += blocks() * kThreads) {
    const u32 begin = segment_begin(table, segment), size = segment_end(table, segment) - begin;
    if (size >= level.job.shortest) level.add_piece(level.half, begin, size);
  }
}

template <class Word>
__device__ __forceinline__ void sort_leaves(const Level<Word>& level) {
  Header& header = level.header();
  for_each_task(level, level.leaves(), header.leaves, &header.taken_leaves,
                [](const Level<Word>& level, const Piece& leaf) {
                  sort_tile<Word>(level.job, level.half, leaf);
                });
}

template <class Word>
__device__ __forceinline__ void scatter_tiles(const Level<Word>& level) {
  for_each_task(
      level, level.tiles(), level.tile_count, &level.header().taken_tiles,
      [](const Level<Word>& level, const TileTask<Word>& task) { scatter_tile(level, task); });
}

template <class Word>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    long_segments_kernel(const __grid_constant__ PartitionJob job) {
  const auto sync_grid = [] { blocks() == 1 ? __syncthreads() : cg::this_grid().sync(); };
  const auto clear_header = [](const Level<Word>& level) {
    if (blockIdx.x == 0 && thread() == 0) level.header() = {};
  };
  Level<Word> level{job, 0};
  const auto for_each_bucket = [&](auto step) {
#pragma unroll 1
    for (u32 bucket = blockIdx.x; bucket < level.bucket_count; bucket += blocks())
      step(level.again(), bucket);
  };

  // The sorts on chip take the other segments meanwhile.
  let_next_kernel_start();
  clear_header(level);
  sync_grid();
  list_long_segments(level);
#pragma unroll 1
  for (;; level.half ^= 1) {
    sync_grid();
    const u64 listed = level.header().listed[level.half];
    level.bucket_count = listed >> 32;
    level.tile_count = u32(listed);
    for_each_bucket([](const Level<Word>& level, u32 bucket) { choose_digits(level, bucket); });
    sort_leaves(level.again());
    if (level.bucket_count == 0) return;

    sync_grid();
    clear_header(level);
    count_digits(level.again());
    sync_grid();
    sum_carries(level.again());
    describe_tiles(level.again());
    sync_grid();
    for_each_bucket([](const Level<Word>& level, u32 bucket) { locate_children(level, bucket); });
    sync_grid();
    scatter_tiles(level.again());
  }
}

}  // namespace thrustle
