// CUB's reductions, scans and calls on runs. src/ffi/folds.rs describes the arguments.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/segment_table.h"

namespace thrustle {

struct FoldCall;

std::size_t fold_values_module();
bool reduces_by_length();
std::uint32_t fold_values(FoldCall& call, std::size_t stream);
std::size_t fold_runs_module();
std::uint32_t fold_runs(FoldCall& call, std::size_t stream);

}  // namespace thrustle
