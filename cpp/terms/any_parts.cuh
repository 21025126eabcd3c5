// The order of precompiled jobs that take keys of any type. It reads a struct of a cxx bridge,
// which NVRTC cannot include.
#pragma once

#include "common/key_order.cuh"
#include "terms/memory.cuh"
#include "thrustle/src/ffi/kernels.rs.h"

namespace thrustle {

// Orders `Handles` by a whole key or by fields, as described at run time.
struct ByAnyParts {
  // If this is 0, a handle is an address. Otherwise it is the key itself, which has one part.
  u64 held_bytes;
  u64 count;
  // The most significant first.
  KeyPart parts[32];

  THRUSTLE_INLINE u64 key(Handles::Value handle) const {
    if (held_bytes) order_part(parts[0], handle.units);
    return handle.units[0];
  }

  THRUSTLE_INLINE bool less(u64 a, u64 b) const { return held_bytes ? a < b : compare(a, b) < 0; }
  THRUSTLE_INLINE bool differ(u64 a, u64 b) const { return held_bytes ? a != b : compare(a, b); }

  // If this were inlined in each unrolled loop, it would dominate the compile time.
  __device__ __noinline__ int compare(u64 a, u64 b) const {
    for (u64 part = 0; part < count; ++part) {
      std::uint64_t words[2] = {};
      const auto item = [&](unsigned which) { return reinterpret_cast<const u8*>(which ? b : a); };
      add_part<2>(parts[part], item, words);
      if (words[0] != words[1]) return words[0] < words[1] ? -1 : 1;
    }
    return 0;
  }
};

}  // namespace thrustle
