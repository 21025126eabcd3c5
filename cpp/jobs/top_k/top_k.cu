// The kernels of `top_k`. select.cuh explains the method.

#include "common/module.cuh"
#include "common/overlap.cuh"
#include "jobs/top_k/by_sorting.cuh"
#include "jobs/top_k/minima.cuh"
#include "jobs/top_k/select.cuh"
#include "jobs/top_k/top_k.h"

namespace thrustle {
namespace {

template <class Word>
__global__ void top_k_find_minima(const __grid_constant__ FindMinima job) {
  let_next_kernel_start();
  find_minima<Word>(job);
}

template <class Word, int kItems>
__global__ void __maxnreg__(64) top_k_select(const __grid_constant__ SelectTop job) {
  wait_for_previous_kernel();
  Selection<Word, kItems>{job}(job.first_segment + blockIdx.x);
}

template <class Word>
__global__ void top_k_gather_groups(const __grid_constant__ GatherGroups job) {
  wait_for_previous_kernel();
  gather_groups<Word>(job);
}

__global__ void top_k_take_sorted(const __grid_constant__ TakeSorted job) {
  wait_for_previous_kernel();
  take_sorted(job);
}

}  // namespace

std::size_t top_k_module() { return this_module(); }

std::size_t find_minima_kernel(std::size_t word_bytes) {
  return address(word_bytes == 4 ? top_k_find_minima<u32> : top_k_find_minima<u64>);
}

std::size_t select_top_kernel(std::size_t word_bytes, std::size_t items) {
  if (word_bytes == 4) return address(items == 4 ? top_k_select<u32, 4> : top_k_select<u32, 12>);
  return address(items == 4 ? top_k_select<u64, 4> : top_k_select<u64, 8>);
}

std::size_t gather_groups_kernel(std::size_t word_bytes) {
  return address(word_bytes == 4 ? top_k_gather_groups<u32> : top_k_gather_groups<u64>);
}

std::size_t take_sorted_kernel() { return address(top_k_take_sorted); }

}  // namespace thrustle
