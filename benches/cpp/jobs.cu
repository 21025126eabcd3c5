// CUB's reductions of segments, and whole jobs as they are written in CUDA C++. All only queue
// their work, unless they say otherwise.
#include <thrust/iterator/discard_iterator.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>

#include "baseline.cuh"

namespace {

// A few lanes share each row.
__global__ void multiply_rows(const int* offsets, const uint32_t* columns, const float* a,
                              const float* x, float* y, size_t rows) {
  const size_t row = min(thread_position() / 8, rows - 1);
  float sum = 0;
  for (int at = offsets[row] + threadIdx.x % 8; at < offsets[row + 1]; at += 8) {
    sum += a[at] * x[columns[at]];
  }
  for (int distance = 4; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  if (threadIdx.x % 8 == 0) y[row] = sum;
}

// As in examples/splat_binning.rs.
constexpr uint32_t kColumns = 120, kRows = 68, kTiles = kColumns * kRows, kKeyBits = 45;

// The first column and row, and how many there are of each.
__device__ uint4 footprint(float4 splat) {
  const uint32_t left = __float2uint_rz(splat.x - splat.z),
                 top = __float2uint_rz(splat.y - splat.z);
  const uint32_t right = min(__float2uint_ru(splat.x + splat.z), kColumns);
  const uint32_t bottom = min(__float2uint_ru(splat.y + splat.z), kRows);
  return {left, top, max(right, left) - left, max(bottom, top) - top};
}

__global__ void count_tiles(const float4* splats, size_t len, uint32_t* counts) {
  if (thread_position() >= len) return;
  const uint4 tiles = footprint(splats[thread_position()]);
  counts[thread_position()] = tiles.z * tiles.w;
}

__global__ void list_pairs(const float4* splats, size_t len, const uint32_t* offsets,
                           uint64_t* keys, uint32_t* ids) {
  const size_t id = thread_position();
  if (id >= len) return;
  const float4 splat = splats[id];
  const uint4 tiles = footprint(splat);
  uint32_t at = offsets[id];
  for (uint32_t row = tiles.y; row < tiles.y + tiles.w; ++row) {
    for (uint32_t column = tiles.x; column < tiles.x + tiles.z; ++column, ++at) {
      keys[at] = uint64_t{row * kColumns + column} << 32 | __float_as_uint(splat.w);
      ids[at] = id;
    }
  }
}

__global__ void find_starts(const uint64_t* keys, uint32_t len, uint32_t* starts) {
  const size_t at = thread_position();
  if (at > len) return;
  const uint32_t last = at < len ? keys[at] >> 32 : kTiles;
  for (uint32_t tile = at ? (keys[at - 1] >> 32) + 1 : 0; tile <= last; ++tile) starts[tile] = at;
}

}  // namespace

// Mirrors `SegmentSums` in src/gpu/segment_sums.rs.
struct SegmentSums {
  const uint32_t *values, *keys;
  const int* offsets;
  uint32_t* sums;
  void* temp;
  size_t temp_bytes;
  int len, count, uniform_length;
  cudaStream_t stream;
};

// Mirrors `SplatCall` in src/gpu/jobs.rs.
struct SplatCall {
  const float4* splats;
  size_t len;
  uint32_t* offsets;
  uint64_t* keys[2];
  uint32_t* ids[2];
  uint32_t* starts;
  void* temp;
  size_t temp_bytes;
  cudaStream_t stream;
  // The half that holds the result.
  int selector;
};

extern "C" {
cudaError_t cub_sums_by_offsets(SegmentSums* call) {
  return cub::DeviceSegmentedReduce::Sum(call->temp, call->temp_bytes, call->values, call->sums,
                                         call->count, call->offsets, call->offsets + 1,
                                         call->stream);
}

cudaError_t cub_sums_by_key(SegmentSums* call) {
  const thrust::discard_iterator<> nowhere;
  return cub::DeviceReduce::ReduceByKey(call->temp, call->temp_bytes, call->keys, nowhere,
                                        call->values, call->sums, nowhere, cuda::std::plus<>{},
                                        call->len, call->stream);
}

cudaError_t cub_sums_by_length(SegmentSums* call) {
#if CUB_VERSION >= 300100
  return cub::DeviceSegmentedReduce::Sum(call->temp, call->temp_bytes, call->values, call->sums,
                                         int64_t{call->count}, call->uniform_length, call->stream);
#else
  return cub_sums_by_offsets(call);
#endif
}

cudaError_t plain_csr_product(const int* offsets, const uint32_t* columns, const float* a,
                              const float* x, float* y, size_t rows, cudaStream_t stream) {
  multiply_rows<<<blocks_for(8 * rows), kBlockThreads, 0, stream>>>(offsets, columns, a, x, y,
                                                                    rows);
  return cudaGetLastError();
}

// It waits for the number of pairs, which CUB's sort takes from the host.
cudaError_t cub_splat_binning(SplatCall* call) {
  auto& [splats, len, offsets, key_halves, id_halves, starts, temp, temp_bytes, stream, selector] =
      *call;
  count_tiles<<<blocks_for(len), kBlockThreads, 0, stream>>>(splats, len, offsets + 1);
  RETURN_IF_FAILED(
      cub::DeviceScan::InclusiveSum(temp, temp_bytes, offsets + 1, offsets + 1, int(len), stream));
  uint32_t pairs;
  RETURN_IF_FAILED(
      cudaMemcpyAsync(&pairs, offsets + len, sizeof(pairs), cudaMemcpyDeviceToHost, stream));
  RETURN_IF_FAILED(cudaStreamSynchronize(stream));
  cub::DoubleBuffer<uint64_t> keys(key_halves[0], key_halves[1]);
  cub::DoubleBuffer<uint32_t> ids(id_halves[0], id_halves[1]);
  list_pairs<<<blocks_for(len), kBlockThreads, 0, stream>>>(splats, len, offsets, keys.Current(),
                                                            ids.Current());
  RETURN_IF_FAILED(
      cub::DeviceRadixSort::SortPairs(temp, temp_bytes, keys, ids, pairs, 0, kKeyBits, stream));
  find_starts<<<blocks_for(pairs + 1), kBlockThreads, 0, stream>>>(keys.Current(), pairs, starts);
  selector = ids.selector;
  return cudaGetLastError();
}
}
