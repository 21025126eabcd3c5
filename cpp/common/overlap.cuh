// Programmatic dependent launch: from sm_90, a kernel whose launch asks for it can start before the
// one ahead of it ends. Unless the later kernel is launched in that way, these two do nothing.
#pragma once

namespace thrustle {

__device__ __forceinline__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ __forceinline__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The next kernel may then read at once what the kernels before this one have written.
__device__ __forceinline__ void wait_then_let_next_start() {
  wait_for_previous_kernel();
  let_next_kernel_start();
}

}  // namespace thrustle
