// Lets Rust load the module that a source file compiles to, ahead of any launch.
#pragma once

#include <cstddef>

namespace thrustle {

// This is several times the size of the largest module, for one architecture.
constexpr std::size_t kLoadRoom = 16 << 20;

// The driver never recovers from loading a kernel on a full GPU: a second attempt seems to succeed,
// but each launch then fails. So a load is attempted only after this check.
inline cudaError_t check_load_room() {
  std::size_t free = 0, total = 0;
  if (const cudaError_t status = cudaMemGetInfo(&free, &total)) return status;
  if (free >= kLoadRoom) return cudaSuccess;
  // A GPU that shares the host's memory, or can page its own out, may have more than it says.
  void* room = nullptr;
  const cudaError_t status = cudaMalloc(&room, kLoadRoom);
  return status ? status : cudaFree(room);
}

namespace {

// Each source file gets its own copy of this kernel, whose address identifies the module.
__global__ void module_marker() {}

inline std::size_t this_module() { return reinterpret_cast<std::size_t>(&module_marker); }

}  // namespace
}  // namespace thrustle
