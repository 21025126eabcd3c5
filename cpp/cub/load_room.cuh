// The driver never recovers from loading a kernel on a full GPU: a second attempt seems to succeed,
// but each launch then fails. So a load is attempted only where there is room.
#pragma once

#include <cstddef>

namespace thrustle {

// Several times the largest module, for one architecture.
constexpr std::size_t kLoadRoom = 16 << 20;

inline cudaError_t check_load_room() {
  std::size_t free = 0, total = 0;
  if (const cudaError_t status = cudaMemGetInfo(&free, &total)) return status;
  if (free >= kLoadRoom) return cudaSuccess;
  // A GPU that shares the host's memory, or can page its own out, may have more than it says.
  void* room = nullptr;
  const cudaError_t status = cudaMalloc(&room, kLoadRoom);
  return status ? status : cudaFree(room);
}

}  // namespace thrustle
