// CUB's histograms and top-k. Each waits for its work, and keeps its temporary storage.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/tabulate.h>

#include <cub/device/device_histogram.cuh>

#include "thrust_call.cuh"

#define HAS_TOP_K (CUB_VERSION >= 300200)
#if HAS_TOP_K
#include <cub/device/device_topk.cuh>
#endif

// Mirrors `TopCall` in src/gpu/top_k.rs.
struct TopCall {
  const float* keys;
  float* top;
  uint32_t* positions;
  uint32_t len, k;
  cudaStream_t stream;
};

namespace {

template <class Sample, class Level>
cudaError_t even(const AlgorithmCall& call, int bins, Level low, Level high) {
  return with_storage(call.stream, [&](void* storage, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(
        storage, bytes, reinterpret_cast<const Sample*>(call.inputs[0]), call.outputs[0], bins + 1,
        low, high, int(call.len * sizeof(uint32_t) / sizeof(Sample)), call.stream);
  });
}

struct Edge {
  __host__ __device__ uint32_t operator()(uint32_t i) const { return i * i * i * 255; }
};

}  // namespace

extern "C" {
cudaError_t cub_histogram(AlgorithmCall* call) {
  const std::string_view name(call->name, call->name_len);
  if (name == "histogram of 65536 bins") return even<uint32_t>(*call, 65536, 0u, ~0u);
  if (name == "histogram of 2^28 bytes") return even<uint8_t>(*call, 256, 0, 256);
  if (name == "histogram of floats") return even<float>(*call, 256, -2.0f, 2.0f);
  if (name != "histogram_by_edges of 256 bins") return even<uint32_t>(*call, 256, 0u, ~0u);
  uint32_t* const edges = call->outputs[1];
  thrust::tabulate(thrust::cuda::par.on(call->stream), edges, edges + 257, Edge{});
  return with_storage(call->stream, [&](void* storage, size_t& bytes) {
    return cub::DeviceHistogram::HistogramRange(storage, bytes, call->inputs[1], call->outputs[0],
                                                257, edges, int(call->len), call->stream);
  });
}

bool cub_has_top_k() { return HAS_TOP_K; }

cudaError_t cub_top_k(const TopCall* call) {
#if HAS_TOP_K
  namespace execution = cuda::execution;
  const cuda::std::execution::env environment{
      cuda::stream_ref{call->stream}, execution::require(execution::determinism::not_guaranteed,
                                                         execution::output_ordering::unsorted)};
  return with_storage(call->stream, [&](void* storage, size_t& bytes) {
    return cub::DeviceTopK::MaxPairs(storage, bytes, call->keys, call->top,
                                     thrust::make_counting_iterator(0u), call->positions, call->len,
                                     call->k, environment);
  });
#else
  return cudaErrorNotSupported;
#endif
}
}
