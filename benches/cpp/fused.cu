// Thrust with its fancy iterators, on structs and with operators of its user's.
#include <thrust/copy.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform_reduce.h>
#include <thrust/transform_scan.h>

#include <cuda/std/tuple>

#include "thrust_call.cuh"

namespace {

// `x * scale + shift`.
struct Affine {
  uint32_t scale, shift;
};

struct Compose {
  __device__ Affine operator()(Affine a, Affine b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};

struct Span {
  uint32_t low, high;
};

struct Hull {
  __device__ Span operator()(Span a, Span b) const {
    return {min(a.low, b.low), max(a.high, b.high)};
  }
};

struct Digit {
  __host__ __device__ uint32_t operator()(uint32_t item) const { return item % 10; }
};

struct Ascends {
  __device__ bool operator()(Span span) const { return span.low < span.high; }
};

using cuda::std::get;
using Words = cuda::std::tuple<uint32_t, uint32_t>;

struct FirstIsOdd {
  __device__ bool operator()(Words words) const { return get<0>(words) % 2 == 1; }
};

struct AddBoth {
  __device__ Words operator()(Words a, Words b) const {
    return {get<0>(a) + get<0>(b), get<1>(a) + get<1>(b)};
  }
};

size_t run(const Policy& on, std::string_view name, const uint32_t* a, const uint32_t* b,
           uint32_t* x, uint32_t* y, size_t len) {
  using namespace thrust;
  const auto *f = reinterpret_cast<const float*>(a), *g = reinterpret_cast<const float*>(b);
  const auto* const spans = reinterpret_cast<const Span*>(a);
  const auto* const maps = reinterpret_cast<const Affine*>(a);

  if (name == "reduce of a dot product") return long(inner_product(on, f, f + len, g, 0.0f));
  if (name == "reduce of floats") return long(reduce(on, f, f + len, 0.0f));
  if (name == "reduce of structs") {
    const Span all = reduce(on, spans, spans + len, Span{~0u, 0}, Hull{});
    return size_t{all.low} << 32 | all.high;
  }
  if (name == "reduce_by_key of a sum and a count") {
    const auto values = make_zip_iterator(b, make_constant_iterator(1u));
    const auto totals = make_zip_iterator(x, y);
    const auto same = ::cuda::std::equal_to<uint32_t>{};
    return reduce_by_key(on, a, a + len, values, make_discard_iterator(), totals, same, AddBoth{})
               .second -
           totals;
  }
  if (name == "copy_if of structs") {
    Span* const kept = reinterpret_cast<Span*>(x);
    return copy_if(on, spans, spans + len, kept, Ascends{}) - kept;
  }
  if (name == "copy_if with positions") {
    const auto numbered = make_zip_iterator(a, make_counting_iterator(0u));
    const auto kept = make_zip_iterator(x, y);
    return copy_if(on, numbered, numbered + len, kept, FirstIsOdd{}) - kept;
  }

  if (name == "scan of a map") {
    transform_inclusive_scan(on, a, a + len, x, Digit{}, ::cuda::std::plus<uint32_t>{});
  } else if (name == "scan of floats") {
    inclusive_scan(on, f, f + len, reinterpret_cast<float*>(x));
  } else if (name == "scan of structs") {
    inclusive_scan(on, maps, maps + len, reinterpret_cast<Affine*>(x), Compose{});
  } else if (name == "scan_by_key of floats") {
    inclusive_scan_by_key(on, a, a + len, g, reinterpret_cast<float*>(x));
  } else {
    throw std::invalid_argument("no such algorithm");
  }
  return 0;
}

struct Box {
  float low[3], high[3];
};

struct BoxOf {
  __host__ __device__ Box operator()(float3 p) const { return {{p.x, p.y, p.z}, {p.x, p.y, p.z}}; }
};

struct Union {
  __device__ Box operator()(Box a, Box b) const {
    for (int axis = 0; axis < 3; ++axis) {
      a.low[axis] = fminf(a.low[axis], b.low[axis]);
      a.high[axis] = fmaxf(a.high[axis], b.high[axis]);
    }
    return a;
  }
};

}  // namespace

extern "C" {
cudaError_t thrust_fused(AlgorithmCall* call) { return answer(call, run); }

// `box` holds the initial value.
cudaError_t thrust_bounding_box(const float3* points, size_t len, Box* box,
                                cudaStream_t stream) try {
  Allocator allocator{true};
  const auto on = thrust::cuda::par(allocator).on(stream);
  *box = thrust::transform_reduce(on, points, points + len, BoxOf{}, *box, Union{});
  return cudaSuccess;
} catch (const std::exception&) {
  return cudaErrorUnknown;
}
}
