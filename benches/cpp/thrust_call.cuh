// A call of one of Thrust's algorithms, by name, on arrays of words.
#pragma once

#include <thrust/execution_policy.h>

#include <map>
#include <stdexcept>
#include <string_view>

#include "baseline.cuh"

// Mirrors `AlgorithmCall` in src/gpu/beside_thrust.rs.
struct AlgorithmCall {
  const char* name;
  size_t name_len;
  const uint32_t* inputs[2];
  uint32_t* outputs[2];
  size_t len;
  cudaStream_t stream;
  bool caches_temp;
  size_t answer;
};

// Without the cache, this does what Thrust does by default.
struct Allocator {
  using value_type = char;
  static inline std::multimap<size_t, char*> cache;
  bool caches;

  char* allocate(size_t bytes) {
    if (caches && cache.count(bytes)) return cache.extract(bytes).mapped();
    char* memory;
    if (cudaMalloc(&memory, bytes) != cudaSuccess) throw std::bad_alloc();
    return memory;
  }

  void deallocate(char* memory, size_t bytes) {
    if (caches) {
      cache.emplace(bytes, memory);
    } else {
      cudaFree(memory);
    }
  }
};

// Sets the call's answer to `run(call)`.
inline cudaError_t answer(AlgorithmCall* call, size_t (*run)(const AlgorithmCall&)) {
  try {
    call->answer = run(*call);
    return cudaSuccess;
  } catch (const std::exception&) {
    return cudaErrorUnknown;
  }
}
