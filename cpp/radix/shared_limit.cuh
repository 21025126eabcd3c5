// A kernel gets more than 48 KiB of shared memory only once it is allowed to.
#pragma once

#include <cstdint>

namespace thrustle {

// Allows all that the current device has, so that no launch need ask again.
template <auto... kKernels>
std::uint32_t allow_all_shared_memory() {
  int device = 0, bytes = 0;
  cudaError_t status = cudaGetDevice(&device);
  if (!status)
    status = cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  for (const void* kernel : {reinterpret_cast<const void*>(kKernels)...}) {
    if (!status)
      status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  }
  return status;
}

}  // namespace thrustle
