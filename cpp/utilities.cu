// The elementwise kernels: moves, positions, key words and argument checks.

#include <algorithm>

#include "common/failure.cuh"
#include "common/key_part.cuh"
#include "common/load_room.cuh"
#include "common/module.cuh"
#include "common/units.cuh"

namespace thrustle {
namespace {

using Count = unsigned long long;

constexpr int kThreads = 256;
// Enough independent loads in each thread to keep the memory system busy.
constexpr int kItemsPerThread = 4;
constexpr Count kTile = kThreads * kItemsPerThread;
constexpr Count kMaxBlocks = 1 << 30;

// Runs `step.store(i, step.load(i))` for each i below `count`, with a thread's loads together.
template <class Step>
__global__ void __launch_bounds__(kThreads)
    for_each(const __grid_constant__ Step step, Count count) {
  for (Count first = blockIdx.x * kTile + threadIdx.x; first < count; first += gridDim.x * kTile) {
    decltype(step.load(0)) loaded[kItemsPerThread];
#pragma unroll
    for (int item = 0; item < kItemsPerThread; ++item) {
      loaded[item] = step.load(min(first + item * kThreads, count - 1));
    }
#pragma unroll
    for (int item = 0; item < kItemsPerThread; ++item) {
      if (first + item * kThreads < count) step.store(first + item * kThreads, loaded[item]);
    }
  }
}

template <class Step>
cudaError_t launch(const Step& step, Count count, std::size_t stream) {
  if (count == 0) return cudaSuccess;
  const unsigned blocks = std::min((count + kTile - 1) / kTile, kMaxBlocks);
  for_each<<<blocks, kThreads, 0, reinterpret_cast<cudaStream_t>(stream)>>>(step, count);
  return cudaGetLastError();
}

// A negative index comes out above every length.
__device__ Count read_index(const Indices& indices, Count position) {
  if (indices.address == 0) return position;
  if (indices.bytes == 8) return reinterpret_cast<const Count*>(indices.address)[position];
  const auto index = reinterpret_cast<const std::uint32_t*>(indices.address)[position];
  return indices.is_signed ? Count(std::int64_t{std::int32_t(index)}) : index;
}

__device__ void write_integer(std::size_t address, std::size_t bytes, Count position, Count value) {
  if (bytes == 8) {
    reinterpret_cast<Count*>(address)[position] = value;
  } else {
    reinterpret_cast<std::uint32_t*>(address)[position] = value;
  }
}

// A row takes a power of two of steps, one for each unit, so that no step divides.
template <class Unit>
struct MoveUnit {
  RowMove move;
  int row_shift;

  struct Loaded {
    Unit unit;
    Unit* destination;
  };

  __device__ Loaded load(Count step) const {
    const Count units = move.row_bytes / sizeof(Unit);
    const Count row = step >> row_shift, unit = step - (row << row_shift);
    const Count index = read_index(move.indices, row);
    if (unit >= units || index >= move.bound) return {};
    const Count from = move.is_scatter ? row : index, to = move.is_scatter ? index : row;
    return {reinterpret_cast<const Unit*>(move.source)[from * units + unit],
            reinterpret_cast<Unit*>(move.destination) + to * units + unit};
  }

  __device__ void store(Count step, const Loaded& loaded) const {
    const Count row = step >> row_shift;
    if (loaded.destination) {
      *loaded.destination = loaded.unit;
    } else if (move.failure_record && step == row << row_shift) {
      const Count index = read_index(move.indices, row);
      if (index < move.bound) return;
      report_failure(reinterpret_cast<FailureRecord*>(move.failure_record),
                     move.indices.is_signed ? Cause::kSignedIndex : Cause::kIndex, 0, index,
                     move.bound);
    }
  }
};

struct CopyIndex {
  Indices from, to;
  Count row;

  __device__ Count load(Count position) const { return read_index(from, position); }
  __device__ void store(Count position, Count index) const {
    write_integer(to.address, to.bytes, position, row ? index % row : index);
  }
};

struct EncodeWord {
  WordEncoding request;

  __device__ Count load(Count position) const {
    const Count index = read_index(request.order, position);
    Count word = 0;
    for (std::size_t part = 0; part < request.part_count; ++part) {
      const ColumnPart& column = request.parts[part];
      const auto* items = reinterpret_cast<const std::uint8_t*>(column.items);
      add_part<1>(column.part, [&](unsigned) { return items + index * column.stride; }, &word);
    }
    return word;
  }

  __device__ void store(Count position, Count word) const {
    write_integer(request.words, request.word_bytes, position, word);
  }
};

// Reads first, so that a million threads with nothing new do not queue at one address.
__device__ void raise_to(Count* finding, Count value) {
  if (value > *static_cast<volatile Count*>(finding)) atomicMax(finding, value);
}

struct CheckIndex {
  Indices indices;
  Count bound;
  Count* findings;

  __device__ Count load(Count position) const { return read_index(indices, position); }
  __device__ void store(Count position, Count index) const {
    if (index >= bound) raise_to(findings, ~position);
  }
};

struct CheckSegment {
  Indices begins, ends;
  Count* findings;

  struct Loaded {
    Count previous_end, begin, end;
  };

  __device__ Loaded load(Count segment) const {
    return {segment ? read_index(ends, segment - 1) : 0, read_index(begins, segment),
            read_index(ends, segment)};
  }

  __device__ void store(Count segment, const Loaded& range) const {
    const bool is_negative = begins.is_signed && std::int64_t(range.begin | range.end) < 0;
    if (is_negative || range.end < range.begin || range.begin < range.previous_end) {
      raise_to(&findings[0], ~segment);
    }
    raise_to(&findings[1], range.end - range.begin);
    raise_to(&findings[2], range.begin != range.previous_end);
  }
};

}  // namespace

std::size_t utilities_module() { return this_module(); }

std::uint32_t check_room_for_kernels() { return check_load_room(); }

std::uint32_t compiled_architecture(std::uint32_t& architecture) {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, module_marker);
  architecture = attributes.ptxVersion;
  return status;
}

std::uint32_t move_rows(const RowMove& request, std::size_t stream) {
  return with_widest_unit(request.row_bytes | request.source | request.destination, [&](auto unit) {
    int row_shift = 0;
    while (sizeof(unit) << row_shift < request.row_bytes) ++row_shift;
    return launch(MoveUnit<decltype(unit)>{request, row_shift}, request.count << row_shift, stream);
  });
}

std::uint32_t copy_indices(const Indices& from, const Indices& to, std::size_t len, std::size_t row,
                           std::size_t stream) {
  return launch(CopyIndex{from, to, row}, len, stream);
}

std::uint32_t encode_words(const WordEncoding& request, std::size_t stream) {
  return launch(EncodeWord{request}, request.len, stream);
}

std::uint32_t check_indices(const Indices& indices, std::size_t count, std::size_t bound,
                            std::size_t findings, std::size_t stream) {
  return launch(CheckIndex{indices, bound, reinterpret_cast<Count*>(findings)}, count, stream);
}

std::uint32_t check_offsets(const Indices& begins, const Indices& ends, std::size_t count,
                            std::size_t findings, std::size_t stream) {
  return launch(CheckSegment{begins, ends, reinterpret_cast<Count*>(findings)}, count, stream);
}

}  // namespace thrustle
