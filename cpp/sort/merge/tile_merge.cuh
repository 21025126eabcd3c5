// A tile of items in shared memory, and the one merge step that every merge kernel is made of.
// The generated code before this defines the types, the `k` constants and `F0`, the comparator.
#pragma once

#include "common/searching.cuh"
#include "common/segments.cuh"

namespace thrustle {

using UserKey = Record<Unit, kUnits>;

// What a merge moves: the user's key, or if that is large its position.
struct alignas(kKeyAlignment) Key : Record<MovedUnit, kMovedUnits> {};

struct Comparator {
  const UserKey* records;
  F0 less;

  __device__ __forceinline__ bool operator()(Key first, Key second) const {
    if constexpr (kIndirect) {
      return less(records[first.units[0]], records[second.units[0]]).units[0];
    } else {
      return less(first, second).units[0];
    }
  }
};

// Positions in a tile.
struct Slots {
  int begin, end;
};

// Global memory promises only the alignment of `GlobalUnit`.
__device__ __forceinline__ Key load_key(const Key* key) {
  constexpr int kPieces = sizeof(Key) / sizeof(GlobalUnit);
  GlobalUnit pieces[kPieces];
#pragma unroll
  for (int piece = 0; piece < kPieces; ++piece) {
    pieces[piece] = reinterpret_cast<const GlobalUnit*>(key)[piece];
  }
  Key loaded;
  memcpy(&loaded, pieces, sizeof(Key));
  return loaded;
}

template <class Piece>
__device__ __forceinline__ void start_loading(void* shared, const void* global, int bytes) {
  const int pieces = bytes / sizeof(Piece);
#pragma unroll 4
  for (int piece = threadIdx.x; piece < pieces; piece += kThreads) {
    Piece* const to = static_cast<Piece*>(shared) + piece;
    const Piece* const from = static_cast<const Piece*>(global) + piece;
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(Piece) >= 4) {
      const unsigned address = __cvta_generic_to_shared(to);
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                   "n"(sizeof(Piece))
                   : "memory");
      continue;
    }
#endif
    *to = *from;
  }
}

template <class Piece>
__device__ __forceinline__ void copy_pieces(void* to, const void* from, int first_byte,
                                            int end_byte) {
  const int end = end_byte / sizeof(Piece);
#pragma unroll 4
  for (int piece = first_byte / sizeof(Piece) + threadIdx.x; piece < end; piece += kThreads) {
    static_cast<Piece*>(to)[piece] = static_cast<const Piece*>(from)[piece];
  }
}

// Stores 16 bytes at a time if the address is aligned for it.
template <class Piece>
__device__ __forceinline__ void store_pieces(void* global, const void* shared, int bytes) {
  const int wide_bytes = reinterpret_cast<Position>(global) % sizeof(uint4) ? 0 : bytes & -16;
  copy_pieces<uint4>(global, shared, 0, wide_bytes);
  copy_pieces<Piece>(global, shared, wide_bytes, bytes);
}

// One half of the ping-pong buffers.
struct Arrays {
  Key* keys;
  Value* values;
};

// A thread's `kItems` consecutive items. The count is odd, which avoids bank conflicts.
struct ThreadItems {
  Key keys[kItems];
  Value values[kItems];
};

// `shared_bytes` in src/gpu/sort/merge_tuning.rs follows this layout.
struct MergeTile {
  // A merge reads, and ignores, up to this far past its runs.
  static constexpr int kPadded = (kThreads + 1) * kItems + 1;

  alignas(16) Key keys[kPadded];
  alignas(16) Value values[kHasValues ? kPadded : 1];
  int splits[kThreads + 1];
  // The segment around each thread's first item.
  Slots segments[kSegmented ? kThreads : 1];

  __device__ void start_load(int at, Arrays from, Position first, int count) {
    start_loading<GlobalUnit>(keys + at, from.keys + first, count * sizeof(Key));
    if constexpr (kHasValues) {
      start_loading<Value>(values + at, from.values + first, count * sizeof(Value));
    }
  }

  __device__ void finish_loads() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
  }

  __device__ void store(Arrays to, Position first, int count) const {
    store_pieces<GlobalUnit>(to.keys + first, keys, count * sizeof(Key));
    if constexpr (kHasValues) {
      store_pieces<Value>(to.values + first, values, count * sizeof(Value));
    }
    __syncthreads();
  }

  __device__ __forceinline__ void take(int position, ThreadItems& items, int item) const {
    items.keys[item] = keys[position];
    if constexpr (kHasValues) items.values[item] = values[position];
  }

  __device__ __forceinline__ void put_back(const ThreadItems& items) {
#pragma unroll
    for (int item = 0; item < kItems; ++item) {
      keys[threadIdx.x * kItems + item] = items.keys[item];
      if constexpr (kHasValues) values[threadIdx.x * kItems + item] = items.values[item];
    }
  }

  // Merges two runs, which may have a gap between them, into the slots from `left.begin` on. That
  // must be the first slot of a thread. Only items in `segment` change places.
  //
  // A comparator that is no strict weak order can give two threads overlapping inputs. So each
  // thread checks that it stopped where the next one started. If any did not, the runs are only
  // concatenated.
  template <bool kWithinSegment>
  __device__ __forceinline__ void merge(const Comparator& less, Slots left, Slots right,
                                        Slots segment) {
    const auto may_swap = [&](int b, int a) {
      return !kWithinSegment || (a >= segment.begin && b < segment.end);
    };
    const int first = threadIdx.x * kItems, gap = right.begin - left.end, end = right.end - gap;
    const bool has_items = first < end;
    ThreadItems items;
    int a = 0;
    if (has_items) {
      const auto overtakes = [&](int b, int a) {
        return may_swap(right.begin + b, left.begin + a) &&
               less(keys[right.begin + b], keys[left.begin + a]);
      };
      a = left.begin +
          merge_path(left.end - left.begin, right.end - right.begin, first - left.begin, overtakes);
      splits[threadIdx.x] = a;
      a = merge_serially<kItems>(
          a, left.end, right.begin + first - a, right.end, [&](int at) { return keys[at]; },
          [&](int b, Key b_key, int a, Key a_key) { return may_swap(b, a) && less(b_key, a_key); },
          [&](int item, int taken, Key key) {
            items.keys[item] = key;
            if constexpr (kHasValues) items.values[item] = values[taken];
          });
    }
    __syncthreads();
    if (__syncthreads_or(first + kItems < end && splits[threadIdx.x + 1] != a)) {
#pragma unroll
      for (int item = 0; item < kItems; ++item) {
        if (has_items) take(first + item + (first + item < left.end ? 0 : gap), items, item);
      }
      __syncthreads();
    }
    if (has_items) put_back(items);
    __syncthreads();
  }
};

}  // namespace thrustle
