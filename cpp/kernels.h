// The launches of our own kernels. src/ffi/kernels.rs describes the arguments.
#pragma once

#include <cstddef>
#include <cstdint>

namespace thrustle {

struct Indices;
struct RowMove;
struct WordEncoding;

std::size_t utilities_module();
std::uint32_t check_room_for_kernels();
std::uint32_t compiled_architecture(std::uint32_t& architecture);
std::uint32_t move_rows(const RowMove& request, std::size_t stream);
std::uint32_t copy_indices(const Indices& from, const Indices& to, std::size_t len, std::size_t row,
                           std::size_t stream);
std::uint32_t encode_words(const WordEncoding& request, std::size_t stream);
std::uint32_t check_indices(const Indices& indices, std::size_t count, std::size_t bound,
                            std::size_t findings, std::size_t stream);
std::uint32_t check_offsets(const Indices& begins, const Indices& ends, std::size_t count,
                            std::size_t findings, std::size_t stream);

}  // namespace thrustle
