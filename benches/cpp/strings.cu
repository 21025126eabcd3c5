// A stable argsort of strings as libcudf makes it: a merge sort of positions that compares their
// bytes.
#include <cub/device/device_merge_sort.cuh>

#include "thrust_call.cuh"

// Mirrors `StringSort` in src/gpu/strings.rs.
struct StringSort {
  const int32_t* offsets;
  const uint8_t* bytes;
  uint32_t* positions;
  uint32_t len;
  cudaStream_t stream;
};

namespace {

struct StringLess {
  const int32_t* offsets;
  const uint8_t* bytes;

  __device__ bool operator()(uint32_t first, uint32_t second) const {
    const uint8_t *a = bytes + offsets[first], *b = bytes + offsets[second];
    const int32_t a_len = offsets[first + 1] - offsets[first];
    const int32_t b_len = offsets[second + 1] - offsets[second];
    for (int32_t at = 0; at < min(a_len, b_len); ++at) {
      if (a[at] != b[at]) return a[at] < b[at];
    }
    return a_len < b_len;
  }
};

}  // namespace

extern "C" cudaError_t cub_sort_strings(const StringSort* call) {
  return with_storage(call->stream, [&](void* storage, size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(storage, bytes, call->positions, call->len,
                                                StringLess{call->offsets, call->bytes},
                                                call->stream);
  });
}
