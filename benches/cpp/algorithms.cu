// Thrust's algorithms around a sort, on `uint32_t`s.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include "thrust_call.cuh"

namespace {

struct Affine {
  __device__ uint32_t operator()(uint32_t item) const { return item * 3 + 1; }
};

size_t run(const Policy& on, std::string_view name, const uint32_t* a, const uint32_t* b,
           uint32_t* x, uint32_t* y, size_t len) {
  using namespace thrust;
  const size_t half = len / 2;

  if (name == "reduce") return reduce(on, a, a + len, 0u);
  if (name == "min_element") return min_element(on, a, a + len) - a;
  if (name == "max_element") return max_element(on, a, a + len) - a;
  if (name == "count_if") return count_if(on, a, a + len, IsOdd{});
  if (name == "is_sorted") return is_sorted(on, a, a + len);
  if (name == "reduce_by_key") return reduce_by_key(on, a, a + len, b, x, y).first - x;
  if (name == "run_length_encode") {
    return reduce_by_key(on, a, a + len, make_constant_iterator(1u), x, y).first - x;
  }
  if (name == "unique") return unique(on, x, x + len) - x;
  if (name == "unique_by_key") return unique_by_key(on, x, x + len, y).first - x;
  if (name == "copy_if") return copy_if(on, a, a + len, x, IsOdd{}) - x;
  if (name == "stable_partition") return stable_partition(on, x, x + len, IsOdd{}) - x;

  if (name == "fill") {
    fill(on, x, x + len, 7u);
  } else if (name == "copy") {
    copy(on, b, b + len, x);
  } else if (name == "reverse") {
    reverse(on, x, x + len);
  } else if (name == "transform") {
    transform(on, a, a + len, x, Affine{});
  } else if (name == "transform_binary") {
    transform(on, a, a + len, b, x, ::cuda::std::plus<uint32_t>{});
  } else if (name == "inclusive_scan") {
    inclusive_scan(on, a, a + len, x);
  } else if (name == "exclusive_scan") {
    exclusive_scan(on, a, a + len, x, 0u);
  } else if (name == "inclusive_scan_by_key") {
    inclusive_scan_by_key(on, a, a + len, b, x);
  } else if (name == "exclusive_scan_by_key") {
    exclusive_scan_by_key(on, a, a + len, b, x, 0u);
  } else if (name == "lower_bound") {
    lower_bound(on, a, a + len, b, b + len, x);
  } else if (name == "upper_bound") {
    upper_bound(on, a, a + len, b, b + len, x);
  } else if (name == "merge") {
    merge(on, a, a + half, a + half, a + len, x);
  } else if (name == "merge_by_key") {
    merge_by_key(on, a, a + half, a + half, a + len, b, b + half, x, y);
  } else {
    throw std::invalid_argument("no such algorithm");
  }
  return 0;
}

}  // namespace

extern "C" {
cudaError_t thrust_algorithm(AlgorithmCall* call) { return answer(call, run); }

void thrust_free_cache() {
  for (const auto& [bytes, memory] : Allocator::cache) cudaFree(memory);
  Allocator::cache.clear();
}
}
