// Hands out the tasks of a list to persistent blocks, nearly in order, so that blocks which gather
// neighbouring runs share them in the L2 cache.
#pragma once

#include "sort/levels/level_header.cuh"

namespace thrustle {

template <class Task>
struct TaskQueue {
  const SampleSort& job;
  const std::size_t list;
  ListCounters& counters;

  THRUSTLE_INLINE static Task& task() { return *reinterpret_cast<Task*>(level_header().tasks); }
  // The next task, which is all zeros at the end of the list.
  THRUSTLE_INLINE static Task& fetched() { return (&task())[1]; }

  // Makes the fetched task the current one, if there was one. Starts and ends with a barrier.
  THRUSTLE_INLINE bool advance() const {
    constexpr u32 kWords = sizeof(Task) / sizeof(u32);
    u32* const words = reinterpret_cast<u32*>(&task());
    __syncthreads();
    if (unhoisted_thread() < kWords) words[threadIdx.x] = words[kWords + threadIdx.x];
    __syncthreads();
    return task().count > 0;
  }

  // One thread fetches the block's first task. For a lone segment's tile, it reads nothing that the
  // sort has written.
  THRUSTLE_INLINE void fetch_first() const {
    if (!is_fetcher()) return;
    if (is_lone()) range_plan() = RangePlan::of_segment(job, 0);
    listed() = is_lone() ? range_plan().shape.tiles : counters.listed;
    fetch(blockIdx.x);
  }

  // Getting the next task takes two steps, to hide their latency: the block claims an index as it
  // starts a task, and fetches the claimed task while it waits for the current one's items.
  THRUSTLE_INLINE u32 claim() const {
    if (!is_fetcher() || listed() <= gridDim.x) return 0;
    return atomicAdd(&counters.taken, 1);
  }

  THRUSTLE_INLINE void fetch_claimed(u32 claimed) const {
    if (is_fetcher()) fetch(gridDim.x + claimed);
  }

 private:
  static constexpr bool kAreTiles = std::is_same_v<Task, TileTask>;

  THRUSTLE_INLINE static bool is_fetcher() { return unhoisted_thread() == blockDim.x - 1; }
  THRUSTLE_INLINE static u32& listed() { return level_header().listed_tasks; }
  THRUSTLE_INLINE bool is_lone() const { return kAreTiles && RangePlan::is_lone(job); }

  THRUSTLE_INLINE void fetch(u32 index) const {
#pragma unroll 1
    for (; index < listed(); index = gridDim.x + claim()) {
      if constexpr (kAreTiles) {
        if (is_lone()) return void(fetched() = range_plan().tile(job, index));
      }
      fetched() = global_at<const Task>(list)[index];
      if (fetched().count > 0 && !is_skipped(job, fetched().sorted_flag)) return;
    }
    fetched() = {};
  }
};

}  // namespace thrustle
