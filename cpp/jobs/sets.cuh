// Set operations on sorted multisets: a merge in which the n-th copy of a key in one input is
// matched with the n-th copy in the other.
//
// `SplitSets` cuts the inputs into tiles without separating a match. In `CombineSets`, each thread
// walks its part of a tile and marks the items to keep. A look-back over their counts, which needs
// blocks to start in order, gives the output offset. Even if the inputs are unsorted, each output
// is a copy of some input.
#pragma once

#include "common/look_back.cuh"
#include "jobs/merge.cuh"

namespace thrustle {

// moderngpu's balanced path: how many items of each input lie before a cut that separates no match.
// They add up to `diagonal`, or to one more. `key(is_second, position)` reads a key.
template <class Count, class Order, class Key>
THRUSTLE_INLINE Pair<Count, Count> balanced_path(Count a_count, Count b_count, Count diagonal,
                                                 const Order& order, Key key) {
  const Count a = merge_path(a_count, b_count, diagonal, [&](Count b, Count a) {
    return order.less(key(true, b), key(false, a));
  });
  const Count b = diagonal - a;
  if (b == b_count) return {a, b};
  // A stable merge takes the first input's copies of the next key before any of the second's.
  const auto next = key(true, b);
  const auto copies_before = [&](bool is_second, Count end, Count most) {
    return gallop(most,
                  [&](Count back) { return !order.less(key(is_second, end - 1 - back), next); });
  };
  const Count in_first = copies_before(false, a, a);
  const Count unmatched = in_first - copies_before(true, b, min(b, in_first));
  const Count added = gallop(min((unmatched + 1) / 2, b_count - b),
                             [&](Count ahead) { return !order.less(next, key(true, b + ahead)); });
  return {a - min(added, unmatched / 2), b + added};
}

// Finds the position in each input of each tile boundary.
template <class Inputs>
struct SplitSets : SplitMerge<Inputs> {
  THRUSTLE_INLINE void operator()() const {
    const Inputs& inputs = this->inputs;
    const Position number = thread_number(), lens[] = {inputs.first.len(), inputs.second.len()};
    if (2 * number >= this->splits.count) return;
    const auto [a, b] = balanced_path(
        lens[0], lens[1], min(number * this->tile, lens[0] + lens[1]), inputs.order,
        [&](bool is_second, Position at) { return inputs.order.key(inputs.held(is_second, at)); });
    store_position(this->splits, 2 * number, a);
    store_position(this->splits, 2 * number + 1, b);
  }
};

// The cuts are one item less than a tile apart, which leaves room to complete a match.
template <class Inputs, class Sink, int kItems>
struct CombineSets : MergeTiles<Inputs, Sink, kItems> {
  using Tiles = MergeTiles<Inputs, Sink, kItems>;
  using Window = typename Tiles::Window;
  // Whether to keep the unmatched items of each input, and the first input's item of each match.
  u64 keeps_first, keeps_second, keeps_match;
  IntegerOutput count;
  CountLookBack look_back;

  THRUSTLE_INLINE void operator()() const {
    __shared__ typename Tiles::Held held[Tiles::kHeld];
    __shared__ u16 sources[Tiles::kTile];
    const Position* const splits = this->splits + 2 * Position{blockIdx.x};
    // Splits of unsorted keys need not ascend.
    const auto length = [&](int input, int most) -> int {
      return min(max(splits[2 + input], splits[input]) - splits[input], Position(most));
    };
    Window window{0, {splits[0], splits[1]}, length(0, Tiles::kTile)};
    window.count = window.middle + length(1, Tiles::kTile - window.middle);

    Steps steps{};
    if (window.count > 0) {
      this->load_keys(window, held);
      steps = walk(held, window);
    }
    const unsigned kept = (keeps_first ? steps.in_first & ~steps.in_second : 0) |
                          (keeps_second ? steps.in_second & ~steps.in_first : 0) |
                          (keeps_match ? steps.in_first & steps.in_second : 0);
    const unsigned up_to_own = sum_up_to_lane(__popc(kept));
    const CountLookBack::Place place = look_back.place(shuffle(up_to_own, kLanes - 1), false);
    unsigned slot = place.before_warp + up_to_own - __popc(kept);
#pragma unroll
    for (int item = 0; item < kItems; ++item) {
      const bool is_first = steps.in_first >> item & 1;
      if (kept >> item & 1) sources[slot++] = is_first ? steps.a : steps.b;
      steps.a += is_first, steps.b += steps.in_second >> item & 1;
    }
    __syncthreads();

    const Position room = this->sink.len();
    window.output = place.before_block;
    window.count = min(Position{place.in_block}, room - min(window.output, room));
    this->write(held, window, sources);
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) count.set(window.output + place.in_block);
  }

 private:
  // A thread's walk through the tile. Each step consumes an unmatched item or a matched pair.
  struct Steps {
    // Where the walk starts in each input.
    int a, b;
    // A bit for each step that takes an item of that input.
    unsigned in_first, in_second;
  };

  template <class Held>
  THRUSTLE_INLINE Steps walk(const Held* held, const Window& window) const {
    const auto& order = this->inputs.order;
    const auto key = [&](int input) { return order.key(held[input]); };
    const int middle = window.middle, end = window.count, first = threadIdx.x * kItems;
    auto [a, b] =
        balanced_path(middle, end - middle, min(first, end), order,
                      [&](bool is_second, int at) { return key(is_second ? middle + at : at); });
    b += middle;
    Steps steps{a, b};
    const int stop = middle + min(first + kItems, end);
    auto a_key = key(a), b_key = key(b);
#pragma unroll
    for (int item = 0; item < kItems; ++item) {
      const bool exists = a + b < stop, has_a = a < middle, has_b = b < end;
      const bool only_b = !has_a | (has_b & order.less(b_key, a_key));
      const bool only_a = !only_b & (!has_b | order.less(a_key, b_key));
      if (exists & !only_b) a_key = key(++a), steps.in_first |= 1u << item;
      if (exists & !only_a) b_key = key(++b), steps.in_second |= 1u << item;
    }
    return steps;
  }
};

}  // namespace thrustle
