// Elementwise kernels that every `Gpu` loads: they gather and scatter rows, copy indices, encode
// keys and check arguments. Each is a grid-stride loop over a `Step`, whose `load` reads what one
// position needs and whose `store` writes the result. Blocks are independent.

#include "common/job_basics.cuh"
#include "common/key_order.cuh"
#include "thrustle/src/ffi/kernels.rs.h"

namespace thrustle {

// Enough independent loads in each thread to keep the memory system busy.
constexpr int kItemsPerThread = int(UtilitySize::ItemsPerThread);
constexpr Position kTile = kThreads * kItemsPerThread;

// Runs `step.store(i, step.load(i))` for each `i` below `count`. A thread's loads come first.
template <class Step>
THRUSTLE_INLINE void run_steps(Step step, Position count) {
  for (Position first = blockIdx.x * kTile + threadIdx.x; first < count;
       first += gridDim.x * kTile) {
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

// A null array is the identity. A negative index is sign-extended, and so exceeds every length.
__device__ Position read_index(const IndexArray& indices, Position position) {
  if (indices.address == 0) return position;
  if (indices.bytes == 8) return reinterpret_cast<const Position*>(indices.address)[position];
  const auto index = reinterpret_cast<const std::uint32_t*>(indices.address)[position];
  return indices.is_signed ? Position(std::int64_t{std::int32_t(index)}) : index;
}

template <class Unit>
struct MoveUnit {
  const RowMove& move;

  struct Loaded {
    Unit unit;
    Unit* destination;
  };

  __device__ Loaded load(Position step) const {
    const Position units = move.row_bytes / sizeof(Unit);
    const Position row = step >> move.row_shift, unit = step - (row << move.row_shift);
    const Position index = read_index(move.indices, row);
    if (unit >= units || index >= move.bound) return {};
    const Position from = move.is_scatter ? row : index, to = move.is_scatter ? index : row;
    return {reinterpret_cast<const Unit*>(move.source)[from * units + unit],
            reinterpret_cast<Unit*>(move.destination) + to * units + unit};
  }

  __device__ void store(Position step, const Loaded& loaded) const {
    const Position row = step >> move.row_shift;
    if (loaded.destination) {
      *loaded.destination = loaded.unit;
    } else if (move.failure_record && step == row << move.row_shift) {
      const Position index = read_index(move.indices, row);
      if (index < move.bound) return;
      report_failure(reinterpret_cast<FailureRecord*>(move.failure_record),
                     move.indices.is_signed ? Cause::kSignedIndex : Cause::kIndex, 0, index,
                     move.bound);
    }
  }
};

struct CopyIndex {
  const IndexCopy& copy;

  __device__ Position load(Position position) const { return read_index(copy.from, position); }
  __device__ void store(Position position, Position index) const {
    const IntegerOutput to{reinterpret_cast<void*>(copy.to.address), copy.to.bytes};
    to.set(copy.row ? index % copy.row : index, position);
  }
};

struct EncodeWord {
  const WordEncoding& request;

  __device__ Position load(Position position) const {
    const Position index = read_index(request.order, position);
    Position word = 0;
    for (std::size_t part = 0; part < request.part_count; ++part) {
      const ColumnPart& column = request.parts[part];
      const auto* items = reinterpret_cast<const std::uint8_t*>(column.items);
      add_part<1>(column.part, [&](unsigned) { return items + index * column.stride; }, &word);
    }
    return word;
  }

  __device__ void store(Position position, Position word) const {
    IntegerOutput{reinterpret_cast<void*>(request.words), request.word_bytes}.set(word, position);
  }
};

// An atomic maximum. It reads first, so that threads with nothing to add do not serialize.
__device__ void raise_to(std::size_t report, int word, Position value) {
  Position* const own = reinterpret_cast<Position*>(report) + word;
  if (value > *static_cast<volatile Position*>(own)) atomicMax(own, value);
}

struct CheckIndex {
  const IndexCheck& check;

  __device__ Position load(Position position) const { return read_index(check.indices, position); }
  __device__ void store(Position position, Position index) const {
    if (index >= check.bound) raise_to(check.report, 0, ~position);
  }
};

struct CheckSegment {
  const OffsetCheck& check;

  struct Loaded {
    Position previous_end, begin, end;
  };

  __device__ Loaded load(Position segment) const {
    return {segment ? read_index(check.ends, segment - 1) : 0, read_index(check.begins, segment),
            read_index(check.ends, segment)};
  }

  __device__ void store(Position segment, const Loaded& range) const {
    const bool is_negative = check.begins.is_signed && std::int64_t(range.begin | range.end) < 0;
    if (is_negative || range.end < range.begin || range.begin < range.previous_end) {
      raise_to(check.report, 0, ~segment);
    }
    raise_to(check.report, 1, range.end - range.begin);
    raise_to(check.report, 2, range.begin != range.previous_end);
  }
};

#define STEP_KERNEL(name, Job, Step) \
  THRUSTLE_KERNEL(name, Job, __launch_bounds__(kThreads)) { run_steps(Step{job}, job.count); }

STEP_KERNEL(MoveRows_1, RowMove, MoveUnit<u8>)
STEP_KERNEL(MoveRows_2, RowMove, MoveUnit<u16>)
STEP_KERNEL(MoveRows_4, RowMove, MoveUnit<u32>)
STEP_KERNEL(MoveRows_8, RowMove, MoveUnit<u64>)
STEP_KERNEL(MoveRows_16, RowMove, MoveUnit<uint4>)
STEP_KERNEL(CopyIndices, IndexCopy, CopyIndex)
STEP_KERNEL(EncodeWords, WordEncoding, EncodeWord)
STEP_KERNEL(CheckIndices, IndexCheck, CheckIndex)
STEP_KERNEL(CheckOffsets, OffsetCheck, CheckSegment)

}  // namespace thrustle
