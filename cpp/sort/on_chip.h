// The kernels of the sorts on chip. src/ffi/on_chip.rs describes them.
#pragma once

#include <cstddef>

namespace thrustle {

std::size_t on_chip_module();
std::size_t short_segments_kernel(std::size_t word_bytes, std::size_t items);
std::size_t medium_segments_kernel(std::size_t word_bytes, std::size_t items);

}  // namespace thrustle
