// The jobs that nvcc compiles, so that arrays with built-in operators and orders need no NVRTC.
// src/gpu/kernel finds each by its type, spelled as it would spell it for NVRTC.
#pragma once

#include <cstddef>
#include <vector>

#include "rust/cxx.h"

namespace thrustle {

struct PrecompiledJob;

struct ListedJob {
  const char* name;
  std::size_t symbol, module, bytes;
};

std::vector<ListedJob> fold_jobs();
std::vector<ListedJob> moving_jobs();
std::vector<ListedJob> ordered_jobs();

rust::Vec<PrecompiledJob> precompiled_jobs();

}  // namespace thrustle
