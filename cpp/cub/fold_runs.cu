// CUB's calls on runs of equal keys.

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>

#include "common/module.cuh"
#include "first_call.cuh"
#include "fold_operators.cuh"

namespace thrustle {
namespace {

template <class Key>
cudaError_t fold_runs_of(FoldCall& call, std::size_t raw_stream) {
  const auto stream = reinterpret_cast<cudaStream_t>(raw_stream);
  if (const cudaError_t status = prepare_cub()) return status;
  void* const temp = pointer<void>(call.temp);
  std::size_t& bytes = call.temp_bytes;
  Key* const keys = pointer<Key>(call.keys);
  Key* const output_keys = pointer<Key>(call.output_keys);
  std::uint64_t* const runs = pointer<std::uint64_t>(call.run_count);
  const int len = call.len;

  if (call.function == FoldFunction::RunLengthEncode) {
    return with_value_word(call, [&](auto word) {
      auto* const lengths = pointer<decltype(word)>(call.output_values);
      return cub::DeviceRunLengthEncode::Encode(temp, bytes, keys, output_keys, lengths, runs, len,
                                                stream);
    });
  }
  return with_operator(call, [&](auto initial, auto combine) {
    using Value = decltype(initial);
    Value* const values = pointer<Value>(call.values);
    Value* const output = pointer<Value>(call.output_values);
    const cuda::std::equal_to<> equal;
    if (call.function == FoldFunction::ReduceByKey) {
      return cub::DeviceReduce::ReduceByKey(temp, bytes, keys, output_keys, values, output, runs,
                                            combine, len, stream);
    }
    if (call.has_initial) {
      return cub::DeviceScan::ExclusiveScanByKey(temp, bytes, keys, values, output, combine,
                                                 initial, len, equal, stream);
    }
    return cub::DeviceScan::InclusiveScanByKey(temp, bytes, keys, values, output, combine, len,
                                               equal, stream);
  });
}

}  // namespace

std::size_t fold_runs_module() { return this_module(); }

std::uint32_t fold_runs(FoldCall& call, std::size_t stream) {
  return call.key_bytes == 4 ? fold_runs_of<std::uint32_t>(call, stream)
                             : fold_runs_of<std::uint64_t>(call, stream);
}

}  // namespace thrustle
