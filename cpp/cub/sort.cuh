// The calls to CUB's radix sorts, for one key type.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <array>
#include <atomic>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <type_traits>

#include "common/segments.cuh"
#include "cub/module.cuh"
#include "thrustle/src/ffi/cub.rs.h"

namespace thrustle {

// Call this before each call of CUB. CUB asks once per device which architecture its kernels were
// compiled for, and caches the answer even if it is an error. Asking loads a module, so on a full
// GPU one failure would fail every later call. This lets CUB ask only after the same query
// succeeds.
inline cudaError_t prepare_cub() {
  // CUB supports this many devices.
  static std::array<std::atomic<bool>, 128> is_prepared;
  int device = 0, version = 0;
  if (const cudaError_t status = cudaGetDevice(&device)) return status;
  if (std::size_t(device) >= is_prepared.size()) return cudaErrorInvalidDevice;
  if (is_prepared[device]) return cudaSuccess;
  if (const cudaError_t status = check_load_room()) return status;
  if (const cudaError_t status = cub::PtxVersionUncached(version)) return status;
  const cudaError_t status = cub::PtxVersion(version);
  is_prepared[device] = status == cudaSuccess;
  return status;
}

// Reads a `SegmentTable` for CUB. All kinds of segments share one iterator type, since CUB's
// kernels are compiled again for each type.
struct SegmentBound {
  SegmentTable table;
  bool is_end;

  __host__ __device__ int operator()(std::int64_t segment) const {
    return static_cast<int>(is_end ? segment_end(table, segment) : segment_begin(table, segment));
  }
};

inline auto segment_bounds(const SegmentTable& table, bool is_end) {
  return thrust::make_transform_iterator(thrust::counting_iterator<std::int64_t>(0),
                                         SegmentBound{table, is_end});
}

template <class Item>
cub::DoubleBuffer<Item> double_buffer(const std::array<std::size_t, 2>& halves) {
  return {reinterpret_cast<Item*>(halves[0]), reinterpret_cast<Item*>(halves[1])};
}

// Which directions are compiled, as each takes seconds. `takes` in src/gpu/sort/cub.rs must agree.
enum class Directions { kNone, kAscending, kBoth };

// `extent` is what CUB takes between the buffers and the bit range.
template <class Algorithm, bool kDescending, class Key, class Value, class... Extent>
cudaError_t call_in_direction(CubCall& call, cudaStream_t stream, Extent... extent) {
  void* const temp = reinterpret_cast<void*>(call.temp);
  std::size_t& bytes = call.temp_bytes;
  const int begin = call.begin_bit, end = call.end_bit;
  auto keys = double_buffer<Key>(call.keys);
  cudaError_t status;
  if constexpr (std::is_void_v<Value> && kDescending) {
    status = Algorithm::SortKeysDescending(temp, bytes, keys, extent..., begin, end, stream);
  } else if constexpr (std::is_void_v<Value>) {
    status = Algorithm::SortKeys(temp, bytes, keys, extent..., begin, end, stream);
  } else if constexpr (auto values = double_buffer<Value>(call.values); kDescending) {
    status =
        Algorithm::SortPairsDescending(temp, bytes, keys, values, extent..., begin, end, stream);
  } else {
    status = Algorithm::SortPairs(temp, bytes, keys, values, extent..., begin, end, stream);
  }
  call.flipped = keys.selector == 1;
  return status;
}

template <class Algorithm, Directions kDirections, class Key, class Value, class... Extent>
cudaError_t call_cub(CubCall& call, cudaStream_t stream, Extent... extent) {
  if constexpr (kDirections == Directions::kBoth) {
    if (call.descending)
      return call_in_direction<Algorithm, true, Key, Value>(call, stream, extent...);
  }
  if constexpr (kDirections != Directions::kNone) {
    if (!call.descending)
      return call_in_direction<Algorithm, false, Key, Value>(call, stream, extent...);
  }
  return cudaErrorInvalidValue;
}

// With a 32-bit count, CUB can hang near 2^32 items, and compiling both widths doubles the build
// time. So the count has 64 bits, except where CUB's tuning for 32 bits is faster, by up to 8%.
template <class Key, class Value>
cudaError_t sort_flat(CubCall& call, cudaStream_t stream) {
  if constexpr (sizeof(Key) == 4 && std::is_same_v<Value, std::uint32_t>) {
    if (call.len <= 1u << 31) {
      return call_cub<cub::DeviceRadixSort, Directions::kBoth, Key, Value>(call, stream,
                                                                           std::uint32_t(call.len));
    }
  }
  return call_cub<cub::DeviceRadixSort, Directions::kBoth, Key, Value>(call, stream,
                                                                       std::uint64_t{call.len});
}

// Rust has checked that the counts fit an `int`.
template <Directions kDirections, class Key, class Value>
cudaError_t sort_segments(CubCall& call, cudaStream_t stream) {
  return call_cub<cub::DeviceSegmentedRadixSort, kDirections, Key, Value>(
      call, stream, static_cast<int>(call.len), static_cast<int>(call.segments.count),
      segment_bounds(call.segments, false), segment_bounds(call.segments, true));
}

template <class Key, Directions kInSegments>
std::uint32_t sort_with_cub(CubCall& call, std::size_t raw_stream) {
  const auto stream = reinterpret_cast<cudaStream_t>(raw_stream);
  if (const cudaError_t status = prepare_cub()) return status;
  switch (call.value_bytes) {
    case 0:
      return call.segmented ? sort_segments<kInSegments, Key, void>(call, stream)
                            : sort_flat<Key, void>(call, stream);
    case 4:
      return call.segmented ? sort_segments<kInSegments, Key, std::uint32_t>(call, stream)
                            : sort_flat<Key, std::uint32_t>(call, stream);
    case 8:
      return call.segmented ? cudaErrorInvalidValue : sort_flat<Key, std::uint64_t>(call, stream);
    default:
      return cudaErrorInvalidValue;
  }
}

}  // namespace thrustle

#define THRUSTLE_CUB_KEY(tag, Key, in_segments)                           \
  template <>                                                             \
  thrustle::CubEntry thrustle::cub_entry<thrustle::KeyType::tag>() {      \
    return {&sort_with_cub<Key, Directions::in_segments>, this_module()}; \
  }
