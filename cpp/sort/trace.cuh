// Lets a test see which steps the kernels took.
#pragma once

#include "common/key_words.cuh"

namespace thrustle {

template <class Job>
THRUSTLE_INLINE void trace(const Job& job, KernelStep step) {
  if (job.trace) atomicOr(global_at<u32>(job.trace), 1u << u32(step));
}

template <class Job>
THRUSTLE_INLINE bool is_traced(const Job& job, KernelStep step) {
  return job.trace && *global_at<const u32>(job.trace) >> u32(step) & 1;
}

}  // namespace thrustle
