// The kernels of `top_k`. src/ffi/top_k.rs describes the arguments.
#pragma once

#include <cstddef>
#include <cstdint>

namespace thrustle {

struct RadixSelect;
struct TopJob;

std::size_t top_k_module();
std::uint32_t shortlist_top(const TopJob& job, const RadixSelect& select, std::size_t stream);
std::uint32_t select_top(const TopJob& job, const RadixSelect& select, std::size_t stream);
std::uint32_t take_top(const TopJob& job, std::size_t sorted, std::size_t bytes,
                       std::size_t stream);

}  // namespace thrustle
