// What Rust must know of the current device before it loads any kernel.

#include "cub/dispatch.h"
#include "cub/module.cuh"

namespace thrustle {

std::uint32_t check_room_for_kernels() { return check_load_room(); }

std::uint32_t compiled_architecture(std::uint32_t& architecture) {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, module_marker);
  architecture = attributes.ptxVersion;
  return status;
}

}  // namespace thrustle
