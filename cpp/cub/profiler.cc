#include "cub/profiler.h"

// NVTX is an optional part of a toolkit. It is headers only, and idle unless a profiler is
// attached.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

void thrustle::push_range(rust::Str name) {
  char label[64];
  std::snprintf(label, sizeof label, "thrustle %.*s", static_cast<int>(name.size()), name.data());
  nvtxRangePushA(label);
}

void thrustle::pop_range() { nvtxRangePop(); }
#else
void thrustle::push_range(rust::Str) {}
void thrustle::pop_range() {}
#endif
