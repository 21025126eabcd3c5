// The kernels of `top_k`. src/ffi/top_k.rs describes them.
#pragma once

#include <cstddef>

namespace thrustle {

std::size_t top_k_module();
std::size_t find_minima_kernel(std::size_t word_bytes);
std::size_t select_top_kernel(std::size_t word_bytes, std::size_t items);
std::size_t gather_groups_kernel(std::size_t word_bytes);
std::size_t take_sorted_kernel();

}  // namespace thrustle
