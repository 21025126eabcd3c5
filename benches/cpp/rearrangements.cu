// Thrust's algorithms that move items, and what its users write for those that it lacks.
#include <thrust/adjacent_difference.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/shuffle.h>
#include <thrust/tabulate.h>
#include <thrust/unique.h>

#include "thrust_call.cuh"

namespace {

struct Square {
  __host__ __device__ uint32_t operator()(uint32_t item) const { return item * item; }
};

struct Place {
  __host__ __device__ uint32_t operator()(uint32_t at) const { return at * 0x9e3779b9 % (1 << 26); }
};

struct Row {
  __host__ __device__ uint32_t operator()(uint32_t at) const { return at / 1000; }
};

template <class Value>
struct AddAtomically {
  const uint32_t *keys, *values;
  uint32_t* totals;
  uint32_t shift, mask;

  __device__ void operator()(uint32_t at) const {
    atomicAdd(reinterpret_cast<Value*>(totals) + (keys[at] >> shift & mask),
              reinterpret_cast<const Value*>(values)[at]);
  }
};

size_t run(const Policy& on, std::string_view name, const uint32_t* a, const uint32_t* b,
           uint32_t* x, uint32_t* y, size_t len) {
  using namespace thrust;
  const auto numbers = make_counting_iterator(0u);
  if (name == "remove_if") return remove_if(on, x, x + len, IsOdd{}) - x;
  if (name == "partition_copy") return partition_copy(on, a, a + len, x, y, IsOdd{}).first - x;
  if (name == "unique_copy") return unique_copy(on, a, a + len, x) - x;
  if (name == "unique_by_key_copy") return unique_by_key_copy(on, a, a + len, b, x, y).first - x;

  if (name == "adjacent_difference") {
    adjacent_difference(on, a, a + len, x);
  } else if (name == "tabulate") {
    tabulate(on, x, x + len, Square{});
  } else if (name == "scatter_if") {
    scatter_if(on, a, a + len, make_transform_iterator(numbers, Place{}), b, x, IsOdd{});
  } else if (name == "shuffle") {
    shuffle(on, x, x + len, default_random_engine(1));
  } else if (name == "inclusive_scan_segments of 1000") {
    const auto rows = make_transform_iterator(numbers, Row{});
    inclusive_scan_by_key(on, rows, rows + len, a, x);
  } else if (name == "scatter_reduce into 2^8") {
    for_each_n(on, numbers, len, AddAtomically<uint32_t>{a, b, x, 24, ~0u});
  } else if (name == "scatter_reduce into 2^20") {
    for_each_n(on, numbers, len, AddAtomically<uint32_t>{a, b, x, 12, ~0u});
  } else if (name == "scatter_reduce of floats into 2^8") {
    for_each_n(on, numbers, len, AddAtomically<float>{a, b, x, 0, 255});
  } else {
    throw std::invalid_argument("no such algorithm");
  }
  return 0;
}

}  // namespace

extern "C" cudaError_t thrust_rearrangement(AlgorithmCall* call) { return answer(call, run); }
