// The kernels of the sorts on chip. The limits on their registers decide how many warps fit a
// multiprocessor.

#include "common/module.cuh"
#include "common/overlap.cuh"
#include "sort/medium_segments.cuh"
#include "sort/on_chip.h"
#include "sort/short_segments.cuh"

namespace thrustle {
namespace {

template <class Kernel>
THRUSTLE_INLINE void run(const OnChipSort& job) {
  // The kernels of one sort take different segments, so they can run side by side.
  let_next_kernel_start();
  Kernel{job}();
  // The last of them must not end before the others.
  if (job.is_overlapped && blockIdx.x + 1 == gridDim.x) wait_for_previous_kernel();
}

// The network needs a few more registers before sm_90.
#if __CUDA_ARCH__ < 900
constexpr int kExtraRegisters = 8;
#else
constexpr int kExtraRegisters = 0;
#endif

template <class Word, int kItems, int kRegisters>
__global__ void __maxnreg__(kRegisters + kExtraRegisters)
    sort_short_segments(const __grid_constant__ OnChipSort job) {
  run<ShortSegments<Word, kItems>>(job);
}

template <class Word, int kItems>
__global__ void __maxnreg__(64) sort_medium_segments(const __grid_constant__ OnChipSort job) {
  run<MediumSegments<Word, kItems>>(job);
}

}  // namespace

std::size_t on_chip_module() { return this_module(); }

std::size_t short_segments_kernel(std::size_t word_bytes, std::size_t items) {
  if (word_bytes == 8) {
    return address(items == 8 ? sort_short_segments<u64, 8, 64> : sort_short_segments<u64, 32, 96>);
  }
  return address(items == 8    ? sort_short_segments<u32, 8, 56>
                 : items == 16 ? sort_short_segments<u32, 16, 64>
                               : sort_short_segments<u32, 32, 88>);
}

std::size_t medium_segments_kernel(std::size_t word_bytes, std::size_t items) {
  if (word_bytes == 8) return address(sort_medium_segments<u64, 8>);
  return address(items == 4   ? sort_medium_segments<u32, 4>
                 : items == 8 ? sort_medium_segments<u32, 8>
                              : sort_medium_segments<u32, 16>);
}

}  // namespace thrustle
