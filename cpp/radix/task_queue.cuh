// Hands out a list of tasks to the blocks in turn.
#pragma once

#include "radix/workspace.cuh"

namespace thrustle {

// Each block prefetches the task that another will take in a few microseconds: time enough to fetch
// it, but not to evict it again.
constexpr u32 kPrefetchDistance = 64;

// Starts to stage each task's piece, and calls `work(level, task)`, which must finish the staging.
//
// A block takes a task only when it can start on it. Neighbouring tiles are then written at about
// the same time, and complete each other's sectors while those are still in the cache. Taking tasks
// one turn ahead hides a wait, but makes a scatter a quarter slower.
template <class Word, class Task, class Work>
__device__ __forceinline__ void for_each_task(const Level<Word>& outer, const Task* tasks,
                                              u32 tasks_listed, u32* taken, Work work) {
  constexpr u32 kNoMore = ~0u;
  Task& task = *reinterpret_cast<Task*>(shared().task);
  // In shared memory, to spare a register.
  u32& count = shared().listed;
  if (thread() == 0) count = tasks_listed;
#pragma unroll 1
  for (bool is_first = true;; is_first = false) {
    if (thread() == 0) {
      const u32 index = is_first ? blockIdx.x : blocks() + atomicAdd(taken, 1);
      shared().task_index = index;
      if (index < count) {
        task = tasks[index];
      } else {
        task.begin = kNoMore;
      }
    }
    __syncthreads();
    if (task.begin == kNoMore) return;
    const Level<Word> level = outer.again();
    level.tile(task).start_staging();
    if (const u32 later = shared().task_index + kPrefetchDistance;
        thread() == kThreads - 1 && later < count) {
      level.tile(tasks[later]).prefetch_arrays({0, level.job.array_count});
    }
    work(level, task);
    __syncthreads();
  }
}

}  // namespace thrustle
