// NVTX ranges, which nest on each thread.
#pragma once

#include "rust/cxx.h"

namespace thrustle {

void push_range(rust::Str name);
void pop_range();

}  // namespace thrustle
