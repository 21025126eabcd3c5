// Sorts the segments that fit a block, as many at a time as fit. Each block takes those that begin
// in its window of the array.
#pragma once

#include "radix/block_sort.cuh"
#include "segments.cuh"

namespace thrustle {

// Windows are equal shares of the work. A listed segment counts as an item, since any number of
// them may be empty.
__host__ __device__ __forceinline__ Position work_before(const SegmentTable& table,
                                                         Position segment, Position begin) {
  return table.begins ? segment + begin : begin;
}

// Each step tries as many segments as there are threads.
__device__ __forceinline__ Position first_segment_from(const SegmentTable& table,
                                                       Position position) {
  if (!table.begins) return divide_up(position, table.uniform_length);
  Position low = 0, high = table.count;
#pragma unroll 1
  while (low < high) {
    const Position step = (high - low - 1) / kThreads + 1, probe = low + (thread() + 1) * step - 1;
    low +=
        step * __syncthreads_count(probe < high && probe + segment_begin(table, probe) < position);
    high = min(high, low + step - 1);
  }
  return low;
}

// Marks the heads of the segments from `first` on that begin before `window_end` and fit a tile
// that starts at `begin`. Returns the first that does not.
__device__ __forceinline__ Position take_listed_segments(const PartitionJob& job, Position first,
                                                         u32 begin, Position window_end) {
  const SegmentTable& table = job.segments;
  clear_heads();
#pragma unroll 1
  for (Position next = first;;) {
    const Position segment = next + thread();
    bool fits = false;
    if (segment < table.count) {
      const u32 start = segment_begin(table, segment), end = segment_end(table, segment);
      const u32 gap_start = segment > first ? segment_end(table, segment - 1) : begin;
      fits = segment + start < window_end && end - begin <= job.capacity;
      if (fits) mark_heads(gap_start - begin, start - begin + (start < end));
    }
    const u32 taken = __syncthreads_count(fits);
    next += taken;
    if (taken < kThreads) return next;
  }
}

// The same, without reading any offsets.
__device__ __forceinline__ Position take_uniform_segments(const PartitionJob& job, Position first,
                                                          u32 begin, u32 window_end) {
  const u32 length = job.segments.uniform_length, left = job.segments.len - begin;
  const u32 in_window = divide_up(window_end - begin, length);
  const u32 taken = left <= job.capacity ? in_window : min(in_window, job.capacity / length);
  mark_uniform_heads(length, min(u64{taken} * length, u64{left}));
  return first + taken;
}

template <class Word>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    short_segments_kernel(const __grid_constant__ PartitionJob job, Position window) {
  // In shared memory while a tile is sorted, to spare registers.
  struct Progress {
    Position first, window_end;
    Piece piece;
  };
  auto& [saved_first, window_end, piece] = *reinterpret_cast<Progress*>(shared().task);
  const Position window_begin = blockIdx.x * window;
  const Position work = work_before(job.segments, job.segments.count, job.segments.len);
  if (window_begin >= work) return;
  if (thread() == 0) window_end = min(window_begin + window, work);
  __syncthreads();
#pragma unroll 1
  for (Position first = first_segment_from(job.segments, window_begin);
       first < job.segments.count;) {
    const SegmentTable& table = afresh(job).segments;
    const u32 begin = segment_begin(table, first);
    if (work_before(table, first, begin) >= window_end) return;
    const Position next = table.begins ? take_listed_segments(job, first, begin, window_end)
                                       : take_uniform_segments(job, first, begin, window_end);
    const u32 end = next > first ? segment_end(table, next - 1) : begin;
    // If none was taken, the first is a long one.
    first = max(next, first + 1);
    if (end - begin < 2) continue;

    const Tile tile{afresh(job), 0, begin, end - begin};
    tile.start_staging();
    number_segments(tile.count);
    if (thread() == 0) saved_first = first, piece = {tile.begin, tile.count};
    sort_tile<Word>(job, 0, piece, true);
    __syncthreads();
    first = saved_first;
  }
}

}  // namespace thrustle
