// What the lists of jobs are written with. Those are macros, so that they expand in a job's name.
#pragma once

#include "common/key_part.cuh"
#include "common/module.cuh"
#include "listing.h"
#include "terms/terms.cuh"

namespace thrustle {

template <class Job>
THRUSTLE_KERNEL(Job, run_job)

// Any order by a whole key or by fields, for `Handles`.
struct ByAnyParts {
  // Unless it is 0, a handle is the key, and that is one part.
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

  // Inlined in each unrolled loop, it would take longer to compile than all the rest.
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

#define LISTED(...)                                                                   \
  {#__VA_ARGS__, reinterpret_cast<std::size_t>(&run_job<__VA_ARGS__>), this_module(), \
   sizeof(__VA_ARGS__)},
#define JOB(...) LISTED(__VA_ARGS__)

#define ITEMS(Word) Items<Record<Word, 1>>
#define NO_VALUES Constant<Record<u8, 0>>
#define NOWHERE Discard<Record<u8, 0>>
#define BY_WORD(Word, is_float) ByPart<Word, 0, is_float>

// Applies `JOBS` to the type of the keys and to their order, for each whole key of 4 or 8 bytes.
#define FOR_WORD_KEYS(JOBS) JOBS(u32, false) JOBS(u32, true) JOBS(u64, false) JOBS(u64, true)
