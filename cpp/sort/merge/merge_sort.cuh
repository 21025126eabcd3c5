// A stable merge sort of each segment. `sort_tiles` sorts tiles on chip. Each pass then merges four
// runs into one: `plan_merges` finds where each output tile splits the runs, and `merge_tiles`
// merges those pieces on chip. No block waits for another.
//
// Tiles are aligned to the start of their segment. The array is cut into windows of a tile's
// length, and a block takes the tiles that begin in its window. At most one belongs to a segment
// that began earlier, and one to a segment that ends later. The short segments between those two
// are sorted together, as a third tile.
//
// A segment's sorted tiles go to whichever half of the double buffer lets it end in the first half.
#pragma once

#include "sort/merge/tile_merge.cuh"

namespace thrustle {

// Two levels of merges on chip take about as long as one trip through memory.
constexpr int kWays = 4;
// The items of a tile. It leaves `kItems` slots spare, so that in a four-way merge the second pair
// of runs can start at a thread's first slot.
constexpr int kLength = (kThreads - 1) * kItems;

struct Extent {
  Position begin, end;
};

// What one tile of a merge reads and writes.
struct MergeTask {
  Position begins[kWays], output;
  // The index of the first task that merges the same four runs.
  Position group;
  // All 0 if the task's own splits do not ascend.
  int counts[kWays];
  int count, source_half;
};
static_assert(sizeof(MergeTask) == 72, "must match TASK_BYTES in Rust");

struct MergeJob {
  Arrays halves[2];
  SegmentTable segments;
  // Each window has two tasks, and two entries of `disorder`.
  MergeTask* tasks;
  // For each group of tasks, one more than the last pass in which its splits did not ascend. Only a
  // comparator that is no strict weak order causes that.
  unsigned* disorder;
};

// A position in a gap is a segment of its own.
__device__ inline Extent segment_around(const SegmentTable& table, Position position) {
  if (!kSegmented) return {0, table.len};
  Position low = table.begins ? 0 : position / table.uniform_length;
  for (Position high = table.begins ? table.count : low; low < high;) {
    const Position middle = (low + high) >> 1;
    if (segment_end(table, middle) > position) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  if (low == table.count || segment_begin(table, low) > position) return {position, position + 1};
  return {segment_begin(table, low), segment_end(table, low)};
}

__device__ inline int merge_passes(Extent segment) {
  const int doublings = 64 - __clzll((segment.end - segment.begin - 1) / kLength);
  return (doublings + 1) / 2;
}

// `items` is empty if there is no such tile.
struct SegmentTile {
  Extent segment, items;
};

__device__ inline Extent window_range(const SegmentTable& table, Position window) {
  return {window * kLength, min(window * kLength + kLength, table.len)};
}

__device__ inline SegmentTile tile_at_edge(const SegmentTable& table, Extent window, bool is_last) {
  const Extent segment = segment_around(table, is_last ? window.end - 1 : window.begin);
  const bool began_before = segment.begin < window.begin;
  if (is_last ? began_before || segment.end <= window.end : !began_before) return {segment, {}};
  const Position tiles_before = is_last ? 0 : (window.begin - segment.begin - 1) / kLength + 1;
  const Position begin = min(segment.begin + tiles_before * kLength, segment.end);
  return {segment, {begin, min(begin + kLength, segment.end)}};
}

// Returns a head flag for each of the thread's items: it is set if the item starts a segment or is
// padding, and so must not be swapped with the one before it.
__device__ inline unsigned find_segments(MergeTile& tile, const SegmentTable& table, Extent items) {
  const Position first = items.begin + threadIdx.x * kItems;
  unsigned heads = ~0u << min(Position{kItems}, first < items.end ? items.end - first : 0);
  if (kSegmented && first < items.end) {
    Extent segment = segment_around(table, first);
    tile.segments[threadIdx.x] = {int(max(segment.begin, items.begin) - items.begin),
                                  int(min(segment.end, items.end) - items.begin)};
    while (segment.end < min(first + kItems, items.end)) {
      heads |= 1u << (segment.end - first);
      segment = segment_around(table, segment.end);
    }
  }
  return heads;
}

// An odd-even transposition sort. It is stable, and only swaps, so no comparator can lose an item.
__device__ __forceinline__ void sort_in_threads(MergeTile& tile, const Comparator& less,
                                                unsigned heads) {
  ThreadItems items;
#pragma unroll
  for (int item = 0; item < kItems; ++item) tile.take(threadIdx.x * kItems + item, items, item);
#pragma unroll 1
  for (int round = 0; round < kItems; round += 2) {
#pragma unroll
    for (int step = 0; step < kItems - 1; ++step) {
      const int second = step < kItems / 2 ? 2 * step + 1 : 2 * (step - kItems / 2) + 2;
      const Key early = items.keys[second - 1], late = items.keys[second];
      const bool swaps = !(heads >> second & 1) && less(late, early);
      items.keys[second - 1] = swaps ? late : early;
      items.keys[second] = swaps ? early : late;
      const Value early_value = items.values[second - 1], late_value = items.values[second];
      items.values[second - 1] = swaps ? late_value : early_value;
      items.values[second] = swaps ? early_value : late_value;
    }
  }
  tile.put_back(items);
  __syncthreads();
}

__device__ __forceinline__ void sort_tile(MergeTile& tile, const MergeJob& job,
                                          const Comparator& less, Extent items, int half) {
  const int count = items.end - items.begin;
  tile.start_load(0, job.halves[0], items.begin, count);
  const unsigned heads = find_segments(tile, job.segments, items);
  tile.finish_loads();
  sort_in_threads(tile, less, heads);
#pragma unroll 1
  for (int threads = 1; threads * kItems < count; threads *= 2) {
    const int first_thread = threadIdx.x & -2 * threads;
    const Slots pair = {first_thread * kItems, min((first_thread + 2 * threads) * kItems, count)};
    const int middle = min((first_thread + threads) * kItems, count);
    const Slots segment =
        kSegmented && middle < count ? tile.segments[first_thread + threads] : pair;
    tile.merge<kSegmented>(less, {pair.begin, middle}, {middle, pair.end}, segment);
  }
  tile.store(job.halves[half], items.begin, count);
}

static_assert(sizeof(MergeTile) <= kSharedBytes, "Rust must reserve the whole tile");
extern __shared__ __align__(16) unsigned char shared_memory[];

__device__ __forceinline__ void sort_tiles(const MergeJob& job, const Comparator& less) {
  const Extent window = window_range(job.segments, blockIdx.x);
  // The items past a prefix are in the first half already.
  if (kSegmented && job.segments.is_prefix && window.begin >= prefix_end(job.segments)) return;
  Extent between = window;
#pragma unroll 1
  for (int slot = 0; slot < 3; ++slot) {
    Extent items = between;
    int half = 0;
    if (slot < 2) {
      const SegmentTile edge = tile_at_edge(job.segments, window, slot);
      if (edge.segment.begin < window.begin) between.begin = edge.segment.end;
      if (edge.segment.end > window.end) between.end = edge.segment.begin;
      items = edge.items;
      half = merge_passes(edge.segment) & 1;
    }
    if (items.begin < items.end) {
      sort_tile(*reinterpret_cast<MergeTile*>(shared_memory), job, less, items, half);
    }
  }
}

// Moves the runs' beginnings past the first `wanted` items of their stable merge.
//
// Each round looks at the next `step` items of each run. The piece whose last item is least lies
// within the first `kWays * step` of the merge, so it is skipped whole. Steps are powers of two, so
// that neighbouring threads probe the same items, and share them in the cache.
__device__ __forceinline__ void skip_merged(const Comparator& less, const Key* keys,
                                            Extent (&runs)[kWays], Position wanted) {
#pragma unroll 1
  while (wanted > 0) {
    const Position step = Position{1} << (63 - __clzll((wanted + kWays - 1) / kWays));
    Key lasts[kWays];
    Position ends[kWays];
#pragma unroll
    for (int run = 0; run < kWays; ++run) {
      ends[run] = min(runs[run].begin + step, runs[run].end);
      // An empty run ends where another does, so this is always an item.
      lasts[run] = load_key(keys + ends[run] - 1);
    }
    int chosen = -1;
    Key least = lasts[0];
#pragma unroll
    for (int run = 0; run < kWays; ++run) {
      if (runs[run].begin < ends[run] && (chosen < 0 || less(lasts[run], least)))
        chosen = run, least = lasts[run];
    }
#pragma unroll
    for (int run = 0; run < kWays; ++run) {
      if (run == chosen) wanted -= ends[run] - runs[run].begin, runs[run].begin = ends[run];
    }
  }
}

// Two threads for each task find the splits at its two ends.
__device__ __forceinline__ void plan_merges(const MergeJob& job, const Comparator& less, int pass) {
  const Position thread = Position{blockIdx.x} * blockDim.x + threadIdx.x;
  const Extent window = window_range(job.segments, thread / 4);
  const bool finds_end = thread & 1, exists = window.begin < window.end;
  const auto [segment, items] =
      exists ? tile_at_edge(job.segments, window, thread & 2) : SegmentTile{};
  const int passes_left = items.begin < items.end ? merge_passes(segment) - pass : 0;

  const Position length = Position{kLength} << 2 * pass;
  const Position begin = items.begin - (items.begin - segment.begin) % (kWays * length);
  Extent runs[kWays];
#pragma unroll
  for (int run = 0; run < kWays; ++run) {
    runs[run] = {min(begin + run * length, segment.end),
                 min(begin + (run + 1) * length, segment.end)};
  }
  MergeTask task{{}, items.begin, begin / kLength * 2 + (begin == segment.begin),
                 {}, 0,           passes_left & 1};
  if (passes_left > 0) {
    task.count = items.end - items.begin;
    skip_merged(less, job.halves[task.source_half].keys, runs,
                (finds_end ? items.end : items.begin) - begin);
  }
  bool ascends = true;
#pragma unroll
  for (int run = 0; run < kWays; ++run) {
    const Position end = __shfl_down_sync(~0u, runs[run].begin, 1);
    task.begins[run] = runs[run].begin;
    task.counts[run] = end - runs[run].begin;
    ascends &= end >= runs[run].begin;
  }
  if (finds_end || !exists) return;
  if (!ascends) {
    job.disorder[task.group] = pass + 1;
    for (int& count : task.counts) count = 0;
  }
  job.tasks[thread / 2] = task;
}

__device__ __forceinline__ void merge_tile(MergeTile& tile, const MergeJob& job,
                                           const Comparator& less, const MergeTask& task,
                                           int pass) {
  const Arrays source = job.halves[task.source_half];
  const bool is_disordered = job.disorder[task.group] == pass + 1;
  const int front_end = task.counts[0] + task.counts[1];
  const int back_begin = (front_end + kItems - 1) / kItems * kItems;
  const Slots runs[] = {
      {0, task.counts[0]},
      {task.counts[0], front_end},
      {back_begin, back_begin + task.counts[2]},
      {back_begin + task.counts[2], back_begin + task.counts[2] + task.counts[3]}};
#pragma unroll
  for (int run = 0; run < kWays; ++run)
    tile.start_load(runs[run].begin, source, task.begins[run], task.counts[run]);
  tile.finish_loads();

  if (is_disordered) {
    // Splits that do not ascend would lose items, so such runs are copied unmerged.
    tile.start_load(0, source, task.output, task.count);
    tile.finish_loads();
  } else {
    const bool is_front = threadIdx.x * kItems < back_begin;
    Slots left = is_front ? runs[0] : runs[2], right = is_front ? runs[1] : runs[3];
#pragma unroll 1
    for (int levels = runs[3].end > back_begin ? 2 : 1; levels > 0; --levels) {
      tile.merge<false>(less, left, right, {});
      left = {0, front_end};
      right = {back_begin, runs[3].end};
    }
  }
  tile.store(job.halves[1 - task.source_half], task.output, task.count);
}

__device__ __forceinline__ void merge_tiles(const MergeJob& job, const Comparator& less, int pass) {
  // Without segments, only the first window has its tile in the second slot.
  const int first_slot = !kSegmented && blockIdx.x == 0, slots = kSegmented ? 2 : 1;
#pragma unroll 1
  for (int slot = first_slot; slot < first_slot + slots; ++slot) {
    const MergeTask task = job.tasks[Position{blockIdx.x} * 2 + slot];
    if (task.count > 0)
      merge_tile(*reinterpret_cast<MergeTile*>(shared_memory), job, less, task, pass);
  }
}

// The three jobs are templates, so that NVRTC compiles only the kernel that is asked for.
template <class Function>
struct MergeSortJob {
  MergeJob job;
  Comparator less;
  Position pass;
};

template <class Function>
struct SortTiles : MergeSortJob<Function> {
  static constexpr int kResidentBlocks = kBlocks;
  __device__ void operator()() const { sort_tiles(this->job, this->less); }
};

template <class Function>
struct PlanMerges : MergeSortJob<Function> {
  __device__ void operator()() const { plan_merges(this->job, this->less, this->pass); }
};

template <class Function>
struct MergeRuns : MergeSortJob<Function> {
  static constexpr int kResidentBlocks = kBlocks;
  __device__ void operator()() const { merge_tiles(this->job, this->less, this->pass); }
};

}  // namespace thrustle
