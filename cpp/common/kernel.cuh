// Defines a kernel that Rust finds by its name, and whose only parameter is a struct, `job`.
#pragma once

#define THRUSTLE_KERNEL(name, Job, ...) \
  extern "C" __global__ void __VA_ARGS__ thrustle_##name(const __grid_constant__ Job job)
