// CUB's radix sorts, by type tag. src/ffi/cub.rs describes the arguments.
#pragma once

#include <cstddef>
#include <cstdint>

namespace thrustle {

struct CubCall;
enum class KeyType : std::uint8_t;

std::uint32_t cub_sort(CubCall& call, std::size_t stream);
std::size_t cub_module(KeyType key_type);
std::uint32_t check_room_for_kernels();
std::uint32_t compiled_architecture(std::uint32_t& architecture);

// Each `keys_*.cu` file defines these for the types of one width, so that they build in parallel.
struct CubEntry {
  std::uint32_t (*sort)(CubCall& call, std::size_t stream);
  std::size_t module;
};
template <KeyType kType>
CubEntry cub_entry();

}  // namespace thrustle
