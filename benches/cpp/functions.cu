// The twins of the functions in src/gpu/functions.rs and src/gpu/writes.rs, as one would write them
// in CUDA C++. This file is compiled without fused multiply-adds.
#include <initializer_list>

#include "baseline.cuh"

namespace {

#define FOR_EACH_ITEM(i)              \
  const size_t i = thread_position(); \
  if (i >= call.items) return

// Mirrors `TwinCall` in src/gpu/functions.rs.
struct TwinCall {
  void* arrays[6];
  size_t lens[6];
  size_t items;
  cudaStream_t stream;

  template <class T>
  __device__ const T* __restrict__ in(int array) const {
    return static_cast<const T*>(arrays[array]);
  }
  template <class T>
  __device__ T* out(int array) const {
    return static_cast<T*>(arrays[array]);
  }
};

struct Point {
  float at[32];
};

__global__ void nearest_centre(TwinCall call) {
  FOR_EACH_ITEM(i);
  const Point point = call.in<Point>(0)[i];
  const Point* centres = call.in<Point>(1);
  float best = INFINITY;
  uint32_t nearest = 0;
  for (uint32_t c = 0; c < call.lens[1]; ++c) {
    float sum = 0;
    for (int d = 0; d < 32; ++d) {
      sum += (point.at[d] - centres[c].at[d]) * (point.at[d] - centres[c].at[d]);
    }
    if (sum < best) best = sum, nearest = c;
  }
  call.out<uint32_t>(2)[i] = nearest;
}

struct Body {
  float at[3], mass;
};

__global__ void gravity(TwinCall call) {
  FOR_EACH_ITEM(i);
  const Body own = call.in<Body>(0)[i];
  float pull[3] = {};
  for (uint32_t j = 0; j < call.lens[1]; ++j) {
    const Body other = call.in<Body>(1)[j];
    const float x = other.at[0] - own.at[0], y = other.at[1] - own.at[1],
                z = other.at[2] - own.at[2];
    const float squared = x * x + y * y + z * z + 0.01f;
    const float scale = other.mass / (squared * sqrtf(squared));
    pull[0] += x * scale, pull[1] += y * scale, pull[2] += z * scale;
  }
  call.out<float>(2)[i] = pull[0] + pull[1] + pull[2];
}

struct Matrix {
  float at[8][8];
};

__global__ void power_iteration(TwinCall call) {
  FOR_EACH_ITEM(i);
  const Matrix matrix = call.in<Matrix>(0)[i];
  float x[8] = {1, 1, 1, 1, 1, 1, 1, 1};
  for (int round = 0; round < 20; ++round) {
    float y[8] = {};
    for (int row = 0; row < 8; ++row) {
      for (int column = 0; column < 8; ++column) y[row] += matrix.at[row][column] * x[column];
    }
    for (int row = 0; row < 8; ++row) x[row] = y[row] * 0.25f;
  }
  call.out<float>(1)[i] = x[0];
}

struct Window {
  uint32_t at[25];
};

__global__ void median(TwinCall call) {
  FOR_EACH_ITEM(i);
  Window sorted = call.in<Window>(0)[i];
  for (int next = 1; next < 25; ++next) {
    const uint32_t item = sorted.at[next];
    int at = next;
    for (; at > 0 && sorted.at[at - 1] > item; --at) sorted.at[at] = sorted.at[at - 1];
    sorted.at[at] = item;
  }
  call.out<uint32_t>(1)[i] = sorted.at[12];
}

__global__ void mandelbrot(TwinCall call) {
  FOR_EACH_ITEM(i);
  const float re = float(uint32_t(i) % 2048) / 800 - 2,
              im = float(uint32_t(i) / 2048) / 800 - 1.25f;
  float x = 0, y = 0;
  uint32_t steps = 0;
  for (; steps < 500 && x * x + y * y <= 4; ++steps) {
    const float next_x = x * x - y * y + re;
    y = 2 * x * y + im, x = next_x;
  }
  call.out<uint32_t>(0)[i] = steps;
}

__global__ void damped_waves(TwinCall call) {
  FOR_EACH_ITEM(i);
  const float x = fabsf(call.in<float>(0)[i]);
  float sum = 0;
  for (uint32_t k = 1; k <= 16; ++k) {
    const float t = x * float(k);
    sum += expf(-0.1f * t) * sinf(t) + logf(1 + t);
  }
  call.out<float>(1)[i] = sum;
}

__global__ void bisect(TwinCall call) {
  FOR_EACH_ITEM(i);
  const uint32_t needle = call.in<uint32_t>(0)[i];
  size_t low = 0, high = call.lens[1];
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (call.in<uint32_t>(1)[middle] < needle) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  call.out<uint32_t>(2)[i] = low;
}

__global__ void blur(TwinCall call) {
  FOR_EACH_ITEM(i);
  float sum = 0;
  for (int row = 0; row < 5; ++row) {
    for (int column = 0; column < 5; ++column) {
      sum += call.in<float>(1)[5 * row + column] * call.in<float>(0)[i + 4096 * row + column];
    }
  }
  call.out<float>(2)[i] = sum;
}

// The arrays are the frontier, offsets, targets, depths, the next frontier and its length.
__global__ void bfs_level(TwinCall call) {
  FOR_EACH_ITEM(i);
  const uint32_t v = call.in<uint32_t>(0)[i], end = call.in<uint32_t>(1)[v + 1];
  for (uint32_t edge = call.in<uint32_t>(1)[v]; edge < end; ++edge) {
    const uint32_t w = call.in<uint32_t>(2)[edge];
    if (atomicMin(call.out<uint32_t>(3) + w, 1) > 1) {
      call.out<uint32_t>(4)[atomicAdd(call.out<uint32_t>(5), 1)] = w;
    }
  }
}

__global__ void hash_build(TwinCall call) {
  FOR_EACH_ITEM(i);
  const uint32_t key = call.in<uint32_t>(0)[i] | 1;
  uint2* const slots = call.out<uint2>(1);
  for (size_t at = key * 0x9e3779b9u;; ++at) {
    at &= call.lens[1] - 1;
    const uint32_t found = atomicCAS(&slots[at].x, 0, key);
    if (found == 0 || found == key) return void(atomicAdd(&slots[at].y, 1));
  }
}

// The rest is as in examples/bvh.rs.
struct Bounds {
  float low[3], high[3];
};

// The arrays are the keys, children, parents, boxes, bounds and visits.
__global__ void refit(TwinCall call) {
  FOR_EACH_ITEM(leaf);
  uint32_t node = call.lens[1] + leaf;
  Bounds own = call.in<Bounds>(3)[uint32_t(call.in<uint64_t>(0)[leaf])];
  call.out<Bounds>(4)[node] = own;
  while (node != 0) {
    const uint32_t parent = call.in<uint32_t>(2)[node];
    __threadfence();
    if (atomicAdd(call.out<uint32_t>(5) + parent, 1) % 2 == 0) return;
    const uint2 pair = call.in<uint2>(1)[parent];
    const Bounds* sibling = call.out<Bounds>(4) + (pair.x ^ pair.y ^ node);
    for (int axis = 0; axis < 3; ++axis) {
      own.low[axis] = fminf(own.low[axis], __ldcg(&sibling->low[axis]));
      own.high[axis] = fmaxf(own.high[axis], __ldcg(&sibling->high[axis]));
    }
    call.out<Bounds>(4)[node = parent] = own;
  }
}

// The arrays are the children, bounds, starts and found leaves. The queries are the leaves' bounds.
__global__ void list_neighbours(TwinCall call) {
  FOR_EACH_ITEM(i);
  const uint32_t first_leaf = call.lens[0];
  const Bounds query = call.in<Bounds>(1)[first_leaf + i];
  uint32_t stack[64], len = 1, at = call.in<uint32_t>(2)[i];
  for (stack[0] = 0; len > 0;) {
    const uint2 pair = call.in<uint2>(0)[stack[--len]];
    for (const uint32_t child : {pair.x, pair.y}) {
      const Bounds other = call.in<Bounds>(1)[child];
      bool all = true;
      for (int axis = 0; axis < 3; ++axis) {
        all &= query.low[axis] <= other.high[axis] && other.low[axis] <= query.high[axis];
      }
      if (all && child < first_leaf) stack[len++] = child;
      if (all && child >= first_leaf) call.out<uint32_t>(3)[at++] = child - first_leaf;
    }
  }
}

}  // namespace

#define TWIN(kernel)                                                         \
  extern "C" cudaError_t twin_##kernel(const void* erased) {                 \
    const TwinCall& call = *static_cast<const TwinCall*>(erased);            \
    kernel<<<blocks_for(call.items), kBlockThreads, 0, call.stream>>>(call); \
    return cudaGetLastError();                                               \
  }
TWIN(nearest_centre)
TWIN(gravity)
TWIN(power_iteration)
TWIN(median)
TWIN(mandelbrot)
TWIN(damped_waves)
TWIN(bisect)
TWIN(blur)
TWIN(bfs_level)
TWIN(hash_build)
TWIN(refit)
TWIN(list_neighbours)
