// Launches the partition sort's kernel.
#pragma once

#include <algorithm>

#include "module.cuh"
#include "radix/dispatch.h"
#include "radix/long_segments.cuh"
#include "radix/shared_limit.cuh"

namespace thrustle {

template <class Word>
u32 launch_long_segments(const PartitionJob& job, const PartitionGrid& grid, std::size_t stream) {
  const auto kernel = long_segments_kernel<Word>;
  int device = 0, multiprocessors = 0, blocks_on_each = 0;
  cudaError_t status = cudaGetDevice(&device);
  if (!status)
    status = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  if (!status)
    status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_on_each, kernel, kThreads,
                                                           grid.shared_bytes);
  if (status) return status;
  void* arguments[] = {const_cast<PartitionJob*>(&job)};
  const auto on = reinterpret_cast<cudaStream_t>(stream);
  // A context may have only a part of the device. One block needs no help from the launch.
  for (u32 blocks = std::min<u32>(grid.blocks, multiprocessors * blocks_on_each); blocks > 1;
       blocks /= 2) {
    status =
        cudaLaunchCooperativeKernel(kernel, blocks, kThreads, arguments, grid.shared_bytes, on);
    if (status != cudaErrorCooperativeLaunchTooLarge && status != cudaErrorNotSupported)
      return status;
    cudaGetLastError();
  }
  return cudaLaunchKernel(kernel, 1, kThreads, arguments, grid.shared_bytes, on);
}

// Static, since each file that includes this is a module of its own.
template <class Word>
static PartitionEntry partition_entry() {
  return {&launch_long_segments<Word>, &allow_all_shared_memory<long_segments_kernel<Word>>,
          this_module()};
}

}  // namespace thrustle
