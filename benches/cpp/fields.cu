// Records of 16 bytes by their first field: moved in every pass, or gathered once at the end.
#include <cuda/std/tuple>

#include "radix.cuh"

namespace {

template <class Key>
struct alignas(16) Record {
  Key key;
  Key payload[16 / sizeof(Key) - 1];
};

struct FirstField {
  template <class Key>
  __host__ __device__ cuda::std::tuple<Key&> operator()(Record<Key>& record) const {
    return {record.key};
  }
};

template <class Key>
__global__ void extract(const Record<Key>* records, Key* keys, uint32_t* positions, uint32_t len) {
  if (const size_t i = thread_position(); i < len) {
    keys[i] = records[i].key;
    positions[i] = i;
  }
}

__global__ void gather(const uint32_t* positions, const uint4* from, uint4* to, uint32_t len) {
  if (const size_t i = thread_position(); i < len) to[i] = from[positions[i]];
}

template <class Key>
cudaError_t sort_records(Call* call) {
  return with_double_buffers<Record<Key>>(call, [&](auto& records, auto&) {
    return cub::DeviceRadixSort::SortKeys(call->temp, call->temp_bytes, records, call->len,
                                          FirstField{}, call->stream);
  });
}

template <class Key>
cudaError_t sort_positions_and_gather(Call* call) {
  const uint32_t len = call->len;
  Temp temp(call);
  auto keys = temp.take_halves<Key>(len);
  auto positions = temp.take_halves<uint32_t>(len);
  size_t bytes = call->temp_bytes - temp.taken;
  const auto sort = [&] {
    return cub::DeviceRadixSort::SortPairs(temp.rest, bytes, keys, positions, len, 0,
                                           sizeof(Key) * 8, call->stream);
  };
  if (call->temp == nullptr) {
    RETURN_IF_FAILED(sort());
    call->temp_bytes = temp.taken + bytes;
    return cudaSuccess;
  }

  extract<<<blocks_for(len), kBlockThreads, 0, call->stream>>>(
      static_cast<const Record<Key>*>(call->keys[0]), keys.Current(), positions.Current(), len);
  RETURN_IF_FAILED(sort());
  auto records = halves<uint4>(call->keys);
  gather<<<blocks_for(len), kBlockThreads, 0, call->stream>>>(
      positions.Current(), records.Current(), records.Alternate(), len);
  call->key_selector = 1;
  return cudaGetLastError();
}

}  // namespace

extern "C" {
cudaError_t radix_rows_by_first(Call* call) { return sort_records<int>(call); }
cudaError_t radix_events(Call* call) { return sort_records<uint64_t>(call); }
cudaError_t gathered_rows_by_first(Call* call) { return sort_positions_and_gather<int>(call); }
cudaError_t gathered_events(Call* call) { return sort_positions_and_gather<uint64_t>(call); }
}
