// The kernels of the sample sort. src/ffi/sample_sort.rs describes them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace thrustle {

enum class LevelKernel : std::uint8_t;

std::size_t sample_sort_module();
std::size_t sample_sort_kernel(LevelKernel kernel, std::size_t word_bytes);

}  // namespace thrustle
