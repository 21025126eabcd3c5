// A job is a struct of 64-bit words that is a kernel's only parameter, and whose `operator()` is
// the kernel's body. src/gpu/kernel writes its C++ type and fills in its members. NVRTC compiles
// jobs too, so the headers that they include must include no system header.
#pragma once

#include "common/kernel.cuh"
#include "common/numbers.cuh"

namespace thrustle {

constexpr int kThreads = 256;

// A job may define `kResidentBlocks`, the minimum blocks per multiprocessor in its launch bounds.
template <class Job, class = void>
constexpr int kResidentBlocksOf = 0;

#if __CUDA_ARCH__ == 750
constexpr int kMostResidentBlocks = 4;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int kMostResidentBlocks = 8;
#else
constexpr int kMostResidentBlocks = 6;
#endif

template <class Job>
constexpr int kResidentBlocksOf<Job, decltype(void(Job::kResidentBlocks))> =
    Job::kResidentBlocks < kMostResidentBlocks ? Job::kResidentBlocks : kMostResidentBlocks;

}  // namespace thrustle

#define THRUSTLE_JOB(name, ...)                                                                   \
  using Job_##name = __VA_ARGS__;                                                                 \
  THRUSTLE_KERNEL(name, Job_##name, __launch_bounds__(kThreads, kResidentBlocksOf<Job_##name>)) { \
    job();                                                                                        \
  }
