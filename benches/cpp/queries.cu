// Thrust's algorithms that find, compare and search.
#include <thrust/binary_search.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/logical.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include "thrust_call.cuh"

namespace {

template <uint32_t kLimit>
struct IsBelow {
  __device__ bool operator()(uint32_t item) const { return item < kLimit; }
};

struct IsLarge {
  __device__ bool operator()(uint32_t item) const { return item > 1 << 30; }
};

struct Square {
  __host__ __device__ uint32_t operator()(uint32_t item) const { return item * item; }
};

struct BoundInRow {
  const uint32_t* keys;

  __device__ uint32_t operator()(size_t at) const {
    const uint32_t* const row = keys + at / 4096 * 4096;
    return thrust::lower_bound(thrust::seq, row, row + 4096, keys[at]) - keys;
  }
};

size_t run(const Policy& on, std::string_view name, const uint32_t* a, const uint32_t* b,
           uint32_t* x, uint32_t* y, size_t len) {
  using namespace thrust;
  if (name == "find_if of none") return find_if(on, a, a + len, IsLarge{}) - a;
  if (name == "find_if of an early one") return find_if(on, a, a + len, IsBelow<1 << 16>{}) - a;
  if (name == "find") return find(on, a, a + len, 1u << 30) - a;
  if (name == "all_of") return all_of(on, a, a + len, IsBelow<1 << 30>{});
  if (name == "mismatch") return mismatch(on, a, a + len, x).first - a;
  if (name == "is_sorted_until") return is_sorted_until(on, a, a + len) - a;
  if (name == "partition_point") return partition_point(on, a, a + len, IsBelow<1 << 30>{}) - a;
  if (name == "unique_count") return unique_count(on, a, a + len);
  if (name == "inner_product") return inner_product(on, a, a + len, b, 0u);
  if (name == "transform_reduce") {
    return transform_reduce(on, a, a + len, Square{}, 0u, ::cuda::std::plus<uint32_t>{});
  }
  if (name == "minmax_element") {
    const auto ends = minmax_element(on, a, a + len);
    return (ends.first - a) << 32 | (ends.second - a);
  }

  if (name == "binary_search") {
    binary_search(on, a, a + len, b, b + len, reinterpret_cast<bool*>(x));
  } else if (name == "lower_bound_segments of 4096") {
    tabulate(on, x, x + len, BoundInRow{a});
  } else {
    throw std::invalid_argument("no such algorithm");
  }
  return 0;
}

}  // namespace

extern "C" cudaError_t thrust_query(AlgorithmCall* call) { return answer(call, run); }
