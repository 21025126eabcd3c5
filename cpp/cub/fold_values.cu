// CUB's reductions and scans of values without keys.

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "common/module.cuh"
#include "first_call.cuh"
#include "fold_operators.cuh"
#include "segment_bounds.cuh"

namespace thrustle {

std::size_t fold_values_module() { return this_module(); }

#define REDUCES_BY_LENGTH (CUB_VERSION >= 300100)

bool reduces_by_length() { return REDUCES_BY_LENGTH; }

std::uint32_t fold_values(FoldCall& call, std::size_t raw_stream) {
  const auto stream = reinterpret_cast<cudaStream_t>(raw_stream);
  if (const cudaError_t status = prepare_cub()) return status;
  return with_operator(call, [&](auto initial, auto combine) {
    using Value = decltype(initial);
    void* const temp = pointer<void>(call.temp);
    Value* const input = pointer<Value>(call.values);
    Value* const output = pointer<Value>(call.output_values);
    if (call.function == FoldFunction::Reduce) {
      return cub::DeviceReduce::Reduce(temp, call.temp_bytes, input, output, call.len, combine,
                                       initial, stream);
    }
    const SegmentTable& segments = call.segments;
    if (call.function == FoldFunction::ReduceByOffsets) {
      return cub::DeviceSegmentedReduce::Reduce(
          temp, call.temp_bytes, input, output, int(segments.count),
          segment_bounds(segments, false), segment_bounds(segments, true), combine, initial,
          stream);
    }
#if REDUCES_BY_LENGTH
    if (call.function == FoldFunction::ReduceByLength) {
      return cub::DeviceSegmentedReduce::Reduce(
          temp, call.temp_bytes, input, output, std::int64_t(segments.count),
          int(segments.uniform_length), combine, initial, stream);
    }
#endif
    if (call.has_initial) {
      return cub::DeviceScan::ExclusiveScan(temp, call.temp_bytes, input, output, combine, initial,
                                            call.len, stream);
    }
    return cub::DeviceScan::InclusiveScan(temp, call.temp_bytes, input, output, combine, call.len,
                                          stream);
  });
}

}  // namespace thrustle
