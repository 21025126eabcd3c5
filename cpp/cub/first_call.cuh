// CUB asks CUDA once for each device which architecture its kernels were compiled for, and keeps
// the answer, even if that is an error. Asking loads a module, so on a full GPU one failed call
// would fail every later one.
#pragma once

#include <array>
#include <atomic>
#include <cub/util_device.cuh>

#include "cub/load_room.cuh"

namespace thrustle {

// Goes before each call of CUB. It lets CUB ask only once the question has succeeded.
inline cudaError_t prepare_cub() {
  // CUB's own limit.
  static std::array<std::atomic<bool>, 128> is_prepared;
  int device = 0, version = 0;
  if (const cudaError_t status = cudaGetDevice(&device)) return status;
  if (std::size_t(device) >= is_prepared.size()) return cudaErrorInvalidDevice;
  if (is_prepared[device]) return cudaSuccess;
  if (const cudaError_t status = check_load_room()) return status;
  if (const cudaError_t status = cub::PtxVersionUncached(version)) return status;
  const cudaError_t status = cub::PtxVersion(version);
  is_prepared[device] = status == cudaSuccess;
  return status;
}

}  // namespace thrustle
