// The kernels of `top_k`. select.cuh explains the method.

#include "common/kernel.cuh"
#include "common/overlap.cuh"
#include "jobs/top_k/by_sorting.cuh"
#include "jobs/top_k/minima.cuh"
#include "jobs/top_k/select.cuh"

namespace thrustle {

// A name ends with the bytes of a word, and for a selection the entries that each thread sorts.
#define TOP_K_KERNELS(Word, bytes, most_items)                                                 \
  THRUSTLE_KERNEL(FindMinima_##bytes, FindMinima) {                                            \
    let_next_kernel_start(), find_minima<Word>(job);                                           \
  }                                                                                            \
  THRUSTLE_KERNEL(GatherGroups_##bytes, GatherGroups) {                                        \
    wait_for_previous_kernel(), gather_groups<Word>(job);                                      \
  }                                                                                            \
  THRUSTLE_KERNEL(SelectTop_##bytes##_4, SelectTop, __maxnreg__(64)) { select<Word, 4>(job); } \
  THRUSTLE_KERNEL(SelectTop_##bytes##_##most_items, SelectTop, __maxnreg__(64)) {              \
    select<Word, most_items>(job);                                                             \
  }

template <class Word, int kItems>
THRUSTLE_INLINE void select(const SelectTop& job) {
  wait_for_previous_kernel();
  Selection<Word, kItems>{job}(job.first_segment + blockIdx.x);
}

TOP_K_KERNELS(u32, 4, 12)
TOP_K_KERNELS(u64, 8, 8)

THRUSTLE_KERNEL(TakeSorted, TakeSorted) {
  wait_for_previous_kernel();
  take_sorted(job);
}

}  // namespace thrustle
