// The launches of our own kernels. src/ffi/kernels.rs describes the arguments.
#pragma once

#include <cstddef>
#include <cstdint>

namespace thrustle {

struct Indices;
struct PartitionGrid;
struct PartitionJob;
struct RowMove;
struct TwoPassPlan;
struct WordEncoding;

std::size_t utilities_module();
std::uint32_t check_room_for_kernels();
std::uint32_t compiled_architecture(std::uint32_t& architecture);
std::uint32_t move_rows(const RowMove& request, std::size_t stream);
std::uint32_t copy_indices(const Indices& from, const Indices& to, std::size_t len, std::size_t row,
                           std::size_t stream);
std::uint32_t encode_words(const WordEncoding& request, std::size_t stream);
std::uint32_t find_varying_bits(std::size_t keys, std::size_t key_bytes, std::size_t len,
                                std::size_t found, std::size_t stream);
std::uint32_t check_indices(const Indices& indices, std::size_t count, std::size_t bound,
                            std::size_t findings, std::size_t stream);
std::uint32_t check_offsets(const Indices& begins, const Indices& ends, std::size_t count,
                            std::size_t findings, std::size_t stream);

std::size_t partition_module(std::uint32_t word_bytes);
std::uint32_t configure_partition(std::uint32_t word_bytes);
std::uint32_t sort_long_segments(const PartitionJob& job, const PartitionGrid& grid,
                                 std::size_t stream);

std::size_t two_pass_module(std::uint32_t word_bytes);
std::uint32_t configure_two_pass(std::uint32_t word_bytes);
std::size_t two_pass_scratch_bytes(const TwoPassPlan& plan);
std::uint32_t sort_in_two_passes(const PartitionJob& job, const TwoPassPlan& plan,
                                 std::size_t stream);

}  // namespace thrustle
