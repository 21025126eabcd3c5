// Lets Rust find the module that a source file compiles to, and load it ahead of any launch.
#pragma once

#include <cstddef>

namespace thrustle {
namespace {

__global__ void module_marker() {}

inline std::size_t this_module() { return reinterpret_cast<std::size_t>(&module_marker); }

}  // namespace
}  // namespace thrustle
