// Items of any size are copied in units of 1 to 16 bytes. NVRTC compiles this too.
#pragma once

namespace thrustle {

// Calls `action` with a value of the widest type whose size divides `sizes_and_addresses`, which
// is all of them ORed together.
#pragma nv_exec_check_disable
template <class Action>
__host__ __device__ __forceinline__ auto with_widest_unit(unsigned long long sizes_and_addresses,
                                                          Action action) {
  if (sizes_and_addresses % 16 == 0) return action(uint4{});
  if (sizes_and_addresses % 8 == 0) return action(0ull);
  if (sizes_and_addresses % 4 == 0) return action(0u);
  if (sizes_and_addresses % 2 == 0) return action(static_cast<unsigned short>(0));
  return action(static_cast<unsigned char>(0));
}

}  // namespace thrustle
