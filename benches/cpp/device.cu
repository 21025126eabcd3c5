// Input generation, checksums, copies and event timing.
#include <algorithm>

#include "baseline.cuh"
#include "inputs.cuh"

namespace {

cudaEvent_t start, stop;

// For kernels that stride over `len` items.
unsigned striding_blocks(size_t len) { return std::min<size_t>(len / kBlockThreads + 1, 2048); }

__device__ size_t stride() { return size_t{gridDim.x} * blockDim.x; }

// Draws the first of every `spacing` words, and leaves the others.
template <class Word>
__global__ void generate(Word* words, size_t len, size_t spacing, Input input, uint64_t seed) {
  for (size_t i = thread_position(); i < len; i += stride()) {
    words[i * spacing] = draw<Word>(input, i, len, seed);
  }
}

// Each word is hashed with its position, so the sum depends on the order.
template <class Word>
__global__ void add_checksum(const Word* words, size_t len, unsigned long long* total) {
  __shared__ unsigned long long block_sum;
  if (threadIdx.x == 0) block_sum = 0;
  __syncthreads();
  unsigned long long sum = 0;
  for (size_t i = thread_position(); i < len; i += stride()) {
    sum += scramble(scramble(i) + words[i]);
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(&block_sum, sum);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, block_sum);
}

// Calls `launch` with `data` as a pointer to words of `word_bytes`.
template <class Launch>
cudaError_t with_words(void* data, size_t word_bytes, Launch launch) {
  switch (word_bytes) {
    case 1:
      launch(static_cast<uint8_t*>(data));
      break;
    case 2:
      launch(static_cast<uint16_t*>(data));
      break;
    case 4:
      launch(static_cast<uint32_t*>(data));
      break;
    case 8:
      launch(static_cast<uint64_t*>(data));
      break;
    default:
      return cudaErrorInvalidValue;
  }
  return cudaGetLastError();
}

}  // namespace

extern "C" {
cudaError_t bench_generate(void* data, size_t len, size_t word_bytes, size_t spacing, Input input,
                           uint64_t seed, cudaStream_t stream) {
  if (len == 0) return cudaSuccess;
  return with_words(data, word_bytes, [&](auto* words) {
    generate<<<striding_blocks(len), kBlockThreads, 0, stream>>>(words, len, spacing, input, seed);
  });
}

cudaError_t bench_add_checksum(const void* data, size_t len, size_t word_bytes,
                               unsigned long long* total, cudaStream_t stream) {
  if (len == 0) return cudaSuccess;
  return with_words(const_cast<void*>(data), word_bytes, [&](const auto* words) {
    add_checksum<<<striding_blocks(len), kBlockThreads, 0, stream>>>(words, len, total);
  });
}

cudaError_t bench_clear(void* data, size_t bytes, cudaStream_t stream) {
  return cudaMemsetAsync(data, 0, bytes, stream);
}

cudaError_t bench_copy(const void* from, void* to, size_t bytes, cudaStream_t stream) {
  return bytes == 0 ? cudaSuccess
                    : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

// Waits for the stream first, so that earlier work is not timed.
cudaError_t bench_start_timer(cudaStream_t stream) {
  if (stop == nullptr) {
    RETURN_IF_FAILED(cudaEventCreate(&start));
    RETURN_IF_FAILED(cudaEventCreate(&stop));
  }
  RETURN_IF_FAILED(cudaStreamSynchronize(stream));
  return cudaEventRecord(start, stream);
}

cudaError_t bench_stop_timer(cudaStream_t stream, float* milliseconds) {
  RETURN_IF_FAILED(cudaEventRecord(stop, stream));
  RETURN_IF_FAILED(cudaEventSynchronize(stop));
  return cudaEventElapsedTime(milliseconds, start, stop);
}

const char* bench_error_text(cudaError_t status) { return cudaGetErrorString(status); }

const char* bench_device_name() {
  static cudaDeviceProp properties;
  return cudaGetDeviceProperties(&properties, 0) == cudaSuccess ? properties.name
                                                                : "an unknown GPU";
}

int bench_cub_version() { return CUB_VERSION; }
}
