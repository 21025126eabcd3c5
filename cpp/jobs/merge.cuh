// A stable merge of two sources of keys and values, in two kernels whose blocks are independent.
//
// `SplitMerge` finds where the merge path crosses each tile boundary. In `MergeTiles`, a block
// loads its keys into shared memory, and each thread searches for its own split and merges `kItems`
// keys serially. That yields the input index of each output, by which the block then copies the
// items. Even if the inputs are unsorted, each output is a copy of some input, and a key keeps its
// value.
#pragma once

#include "terms/terms.cuh"

namespace thrustle {

template <class Value>
constexpr bool kIsReference = false;
template <class Source>
constexpr bool kIsReference<Reference<Source>> = true;

// Both inputs and their order. It is also the source that a `Reference` to a large key points to:
// the bit `kInSecond` of the position says which input has the key.
template <class First, class Second, class Order>
struct MergeInputs {
  static constexpr Position kInSecond = Position{1} << 63;
  static constexpr bool kHoldsKeys = !kIsReference<typename decltype(First::first)::Value>;
  First first;
  Second second;
  Order order;

  THRUSTLE_INLINE Position fetch(Position at, Failure&) const { return at; }

  THRUSTLE_INLINE decltype(auto) finish(Position at, Failure&) const {
    return at & kInSecond ? load(second.first.source, at - kInSecond)
                          : load(first.first.source, at);
  }

  // What a tile keeps in shared memory for a key: the key itself, or a reference to it.
  THRUSTLE_INLINE auto held(bool is_second, Position at) const {
    if constexpr (kHoldsKeys) {
      return is_second ? load(second.first, at) : load(first.first, at);
    } else {
      return Reference<MergeInputs>{this, is_second ? at | kInSecond : at};
    }
  }
};

// Finds, for each tile boundary, how many of the outputs before it come from the first input.
template <class Inputs>
struct SplitMerge {
  Inputs inputs;
  Position tile;
  Items<Record<u64, 1>> splits;

  THRUSTLE_INLINE void operator()() const {
    const Position number = thread_number(), lens[] = {inputs.first.len(), inputs.second.len()};
    if (number >= splits.count) return;
    const auto& order = inputs.order;
    const auto overtakes = [&](Position b, Position a) {
      return order.less(order.key(inputs.held(true, b)), order.key(inputs.held(false, a)));
    };
    const Position diagonal = min(number * tile, lens[0] + lens[1]);
    store_position(splits, number, merge_path(lens[0], lens[1], diagonal, overtakes));
  }
};

template <class Inputs, class Sink, int kItems>
struct MergeTiles {
  static_assert(kItems % 2 == 1, "an odd stride avoids bank conflicts");
  static constexpr int kTile = kThreads * kItems;
  static constexpr int kResidentBlocks = sizeof(typename Sink::Value) <= 8 ? 6 : 4;
  Inputs inputs;
  const Position* splits;
  Sink sink;

  // The inputs of one tile are numbered from 0, with those of the first source first.
  struct Window {
    Position output, begins[2];
    int middle, count;

    THRUSTLE_INLINE Position position(int input) const {
      return input < middle ? begins[0] + input : begins[1] + (input - middle);
    }
  };

  THRUSTLE_INLINE void operator()() const {
    __shared__ Held held[kHeld];
    __shared__ u16 sources[kTile];
    const Position len = inputs.first.len() + inputs.second.len();
    Window window{Position{blockIdx.x} * kTile};
    if (window.output >= len) return;
    window.count = min(len - window.output, Position{kTile});
    const Position split = splits[blockIdx.x];
    window.begins[0] = split, window.begins[1] = window.output - split;
    // Splits of unsorted keys need not ascend. Clamped so, both ranges stay within their inputs.
    window.middle = min(max(splits[blockIdx.x + 1], split) - split, Position(window.count));
    load_keys(window, held);
    merge_keys(held, window, sources);
    __syncthreads();
    write(held, window, sources);
  }

 protected:
  using Held = decltype(declval<Inputs>().held(false, 0));
  // A thread reads, and ignores, up to this far past the inputs.
  static constexpr int kHeld = kTile + kItems + 1;

  // Loads the window's keys into shared memory. The window must not be empty.
  THRUSTLE_INLINE void load_keys(const Window& window, Held* held) const {
    Held loaded[kItems];
#pragma unroll
    for (int item = 0; item < kItems; ++item) {
      const int input = min(int(item * kThreads + threadIdx.x), window.count - 1);
      loaded[item] = inputs.held(input >= window.middle, window.position(input));
    }
#pragma unroll
    for (int item = 0; item < kItems; ++item) held[item * kThreads + threadIdx.x] = loaded[item];
    if (threadIdx.x <= kItems) held[kTile + threadIdx.x] = loaded[0];
    __syncthreads();
  }

  // Copies the inputs that the first `window.count` of `sources` name.
  THRUSTLE_INLINE void write(const Held* held, const Window& window, const u16* sources) const {
    if constexpr (Inputs::kHoldsKeys) {
#pragma unroll
      for (int item = 0; item < kItems; ++item) {
        const int slot = item * kThreads + threadIdx.x;
        if (slot < window.count) sink.first.store(window.output + slot, held[sources[slot]]);
      }
    } else {
      copy(inputs.first.first, inputs.second.first, sink.first, window, sources);
    }
    copy(inputs.first.second, inputs.second.second, sink.second, window, sources);
  }

 private:
  // Merges the keys, and writes the input index of each output to `sources`.
  THRUSTLE_INLINE void merge_keys(const Held* held, const Window& window, u16* sources) const {
    const auto& order = inputs.order;
    const auto key = [&](int input) { return order.key(held[input]); };
    const int middle = window.middle, end = window.count;
    const int outputs = min(int(threadIdx.x) * kItems, end);
    const int a = merge_path(middle, end - middle, outputs,
                             [&](int b, int a) { return order.less(key(middle + b), key(a)); });
    merge_serially<kItems>(
        a, middle, middle + outputs - a, end, key,
        [&](int, const auto& b_key, int, const auto& a_key) { return order.less(b_key, a_key); },
        [&](int item, int taken, const auto&) { sources[threadIdx.x * kItems + item] = taken; });
  }

  // The size of the items is tested once, outside the loop, which is much faster for words.
  THRUSTLE_INLINE static void copy(const Handles& first, const Handles& second, const Handles& to,
                                   const Window& window, const u16* sources) {
    if (to.held_bytes == 4) {
      copy(first.as_items<u32>(), second.as_items<u32>(), to.as_items<u32>(), window, sources);
    } else if (to.held_bytes == 8) {
      copy(first.as_items<u64>(), second.as_items<u64>(), to.as_items<u64>(), window, sources);
    } else {
#pragma unroll 1
      for (int slot = threadIdx.x; slot < window.count; slot += kThreads) {
        const Handles& from = sources[slot] < window.middle ? first : second;
        to.store(window.output + slot, load(from, window.position(sources[slot])));
      }
    }
  }

  template <class A, class B, class To>
  THRUSTLE_INLINE static void copy(const A& first, const B& second, const To& to,
                                   const Window& window, const u16* sources) {
    using Value = typename A::Value;
    constexpr bool kIsOneType = scalar::kIsSame<Value, typename B::Value>;
    constexpr int kBatch = rows_in_batch(kItems, sizeof(Value));
#pragma unroll 1
    for (int slot = threadIdx.x; !kDiscards<To> && slot < window.count; slot += kBatch * kThreads) {
      Value values[kBatch];
#pragma unroll
      for (int item = 0; item < kBatch; ++item) {
        const int own = slot + item * kThreads, input = sources[min(own, window.count - 1)];
        const Position at = window.position(input);
        if constexpr (kIsOneType) {
          values[item] = input < window.middle ? load(first, at) : load(second, at);
        } else if (own < window.count && input < window.middle) {
          to.store(window.output + own, load(first, at));
        } else if (own < window.count) {
          to.store(window.output + own, load(second, at));
        }
      }
#pragma unroll
      for (int item = 0; item < kBatch; ++item) {
        const int own = slot + item * kThreads;
        if (kIsOneType && own < window.count) {
          to.store(window.output + own, values[item]);
        }
      }
    }
  }
};

}  // namespace thrustle
