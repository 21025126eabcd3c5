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

// Makes one of CUB's calls with storage that is kept, and waits for it.
template <class Call>
cudaError_t with_storage(cudaStream_t stream, Call call) {
  Allocator allocator{true};
  size_t bytes = 0;
  if (const cudaError_t status = call(nullptr, bytes)) return status;
  char* const storage = allocator.allocate(bytes);
  const cudaError_t status = call(storage, bytes);
  allocator.deallocate(storage, bytes);
  return status ? status : cudaStreamSynchronize(stream);
}

using Policy = decltype(thrust::cuda::par(std::declval<Allocator&>()).on(cudaStream_t{}));

struct IsOdd {
  __device__ bool operator()(uint32_t item) const { return item % 2 == 1; }
};

// Runs `body(on, name, a, b, x, y, len)`, where `on` is Thrust's policy, and sets the call's
// answer.
template <class Body>
cudaError_t answer(AlgorithmCall* call, Body body) {
  try {
    Allocator allocator{call->caches_temp};
    call->answer = body(thrust::cuda::par(allocator).on(call->stream),
                        std::string_view(call->name, call->name_len), call->inputs[0],
                        call->inputs[1], call->outputs[0], call->outputs[1], call->len);
    return cudaSuccess;
  } catch (const std::exception&) {
    return cudaErrorUnknown;
  }
}
