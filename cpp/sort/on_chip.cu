// The kernels of the sorts on chip. The limits on their registers decide how many warps fit a
// multiprocessor.

#include "common/kernel.cuh"
#include "common/overlap.cuh"
#include "sort/medium_segments.cuh"
#include "sort/short_segments.cuh"

namespace thrustle {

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

// A name ends with the bytes of a word, and the items of each thread.
#define ON_CHIP_KERNEL(name, registers, ...) \
  THRUSTLE_KERNEL(name, OnChipSort, __maxnreg__(registers)) { run<__VA_ARGS__>(job); }

ON_CHIP_KERNEL(ShortSegments_4_8, 56 + kExtraRegisters, ShortSegments<u32, 8>)
ON_CHIP_KERNEL(ShortSegments_4_16, 64 + kExtraRegisters, ShortSegments<u32, 16>)
ON_CHIP_KERNEL(ShortSegments_4_32, 88 + kExtraRegisters, ShortSegments<u32, 32>)
ON_CHIP_KERNEL(ShortSegments_8_8, 64 + kExtraRegisters, ShortSegments<u64, 8>)
ON_CHIP_KERNEL(ShortSegments_8_32, 96 + kExtraRegisters, ShortSegments<u64, 32>)
ON_CHIP_KERNEL(MediumSegments_4_4, 64, MediumSegments<u32, 4>)
ON_CHIP_KERNEL(MediumSegments_4_8, 64, MediumSegments<u32, 8>)
ON_CHIP_KERNEL(MediumSegments_4_16, 64, MediumSegments<u32, 16>)
ON_CHIP_KERNEL(MediumSegments_8_8, 64, MediumSegments<u64, 8>)

}  // namespace thrustle
