// Thrust's set operations, on the halves of an array.
#include <thrust/set_operations.h>

#include "thrust_call.cuh"

namespace {

size_t run(const Policy& on, std::string_view name, const uint32_t* a, const uint32_t* b,
           uint32_t* x, uint32_t* y, size_t len) {
  using namespace thrust;
  const uint32_t *middle = a + len / 2, *end = a + len, *later = b + len / 2;
  if (name == "set_union") return set_union(on, a, middle, middle, end, x) - x;
  if (name == "set_intersection") return set_intersection(on, a, middle, middle, end, x) - x;
  if (name == "set_difference") return set_difference(on, a, middle, middle, end, x) - x;
  if (name == "set_symmetric_difference") {
    return set_symmetric_difference(on, a, middle, middle, end, x) - x;
  }
  if (name == "set_union_by_key") {
    return set_union_by_key(on, a, middle, middle, end, b, later, x, y).first - x;
  }
  if (name == "set_difference_by_key") {
    return set_difference_by_key(on, a, middle, middle, end, b, later, x, y).first - x;
  }
  throw std::invalid_argument("no such algorithm");
}

}  // namespace

extern "C" cudaError_t thrust_set_operation(AlgorithmCall* call) { return answer(call, run); }
