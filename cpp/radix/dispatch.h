// The launches of the partition and two-pass sorts, for one width of key word.
#pragma once

#include "kernels.h"

namespace thrustle {

struct PartitionEntry {
  std::uint32_t (*sort_long_segments)(const PartitionJob& job, const PartitionGrid& grid,
                                      std::size_t stream);
  std::uint32_t (*configure)();
  std::size_t module;
};

struct TwoPassEntry {
  std::uint32_t (*sort)(const PartitionJob& job, const TwoPassPlan& plan, std::size_t stream);
  std::uint32_t (*configure)();
  std::size_t module;
};

// Each has a file of its own, so that they build in parallel.
PartitionEntry partition_entry_32();
PartitionEntry partition_entry_64();
TwoPassEntry two_pass_entry_32();
TwoPassEntry two_pass_entry_64();

}  // namespace thrustle
