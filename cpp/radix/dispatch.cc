#include "radix/dispatch.h"

#include "radix/two_pass/layout.h"
#include "thrustle/src/ffi/kernels.rs.h"

namespace thrustle {
namespace {

PartitionEntry entry_for(std::uint32_t word_bytes) {
  return word_bytes == 4 ? partition_entry_32() : partition_entry_64();
}

TwoPassEntry two_pass_for(std::uint32_t word_bytes) {
  return word_bytes == 4 ? two_pass_entry_32() : two_pass_entry_64();
}

}  // namespace

std::uint32_t configure_partition(std::uint32_t word_bytes) {
  return entry_for(word_bytes).configure();
}

std::size_t partition_module(std::uint32_t word_bytes) { return entry_for(word_bytes).module; }

std::uint32_t sort_long_segments(const PartitionJob& job, const PartitionGrid& grid,
                                 std::size_t stream) {
  return entry_for(job.word_bytes).sort_long_segments(job, grid, stream);
}

std::size_t two_pass_module(std::uint32_t word_bytes) { return two_pass_for(word_bytes).module; }

std::uint32_t configure_two_pass(std::uint32_t word_bytes) {
  return two_pass_for(word_bytes).configure();
}

std::size_t two_pass_scratch_bytes(const TwoPassPlan& plan) {
  return TwoPassLayout(plan).scratch_end - plan.scratch;
}

std::uint32_t sort_in_two_passes(const PartitionJob& job, const TwoPassPlan& plan,
                                 std::size_t stream) {
  return two_pass_for(job.word_bytes).sort(job, plan, stream);
}

}  // namespace thrustle
