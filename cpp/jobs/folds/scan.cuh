// Inclusive and exclusive scans within each run, in one pass: see runs.cuh. A tile reads all its
// items before it writes any, so the scan works in place.
#pragma once

#include "jobs/folds/runs.cuh"

namespace thrustle {

template <class Runs, class Values, class Operator, class Sink, class States, int kRows>
struct Scan {
  using Value = typename Values::Value;
  using Heads = typename Runs::Heads;
  static constexpr int kResidentBlocks = resident_with_look_back(sizeof(Value) + Runs::kKeyBytes);
  Runs runs;
  Values values;
  Operator combine;
  // The scan is exclusive if this has an item, and inclusive if it is empty.
  Constant<Value> initial;
  Sink sink;
  States look_back;

  THRUSTLE_INLINE void operator()() const {
    const Position len = min(values.len(), runs.len());
    if (Position{blockIdx.x} * kThreads * kRows >= len) return;
    const WarpItems<kRows> items(len);
    auto staging = stage(values, items);
    const unsigned of_rows = runs.heads_of_rows(items);
    static_assert(!kIsOneRun<Heads> || !Operator::kCanFail, "masked items must be heads");
    const unsigned masked = masked_items<Operator, kRows>(len, runs);
    const unsigned heads =
        masked |
        heads_of_thread<kRows>(kIsOneRun<Heads> ? 0 : shuffle(of_rows, lane() * kRows / kLanes));

    // `before` is the total of the run that enters this thread.
    Value before{}, from_lanes[kLaneBits];
    unsigned levels = 0;
    const auto add_before = [&](const Value& carry, bool is_nearest) {
      before = is_nearest ? carry : combine(carry, before);
    };
    const Value last = scan_staged<Operator::kScansPairwise>(staging, heads, combine);
    const auto carries = carry_runs<Heads>(last, heads, 0, combine, look_back, 0,
                                           [&](int level, const Value& carry) {
                                             add_before(carry, levels == 0);
                                             levels |= 1 << level;
                                             if (Operator::kScansPairwise)
                                               from_lanes[level] = carry;
                                           });
    bool has_before = levels;
    carries.for_each(
        [&](const Value& carry) { add_before(carry, !has_before), has_before = true; });

    if constexpr (Operator::kScansPairwise) {
      add_carries(staging, heads, before, has_before, [&](auto add) {
        for_each_level<kLanes, Value>([&](int level) {
          if (levels >> level & 1) add(from_lanes[level]);
        });
        carries.for_each(add);
      });
    } else {
      continue_from(staging, heads | !has_before, masked, before);
    }
    __syncwarp();

#pragma unroll 8
    for (int row = 0; row < kRows; ++row) {
      if (items.has(row) && runs.covers(row)) {
        sink.store(items.position(row), combine.canonical(staging.get(staging.in_row(row))));
      }
    }
  }

 private:
  // Finishes a pairwise scan. Each carry is added separately to each total of the entering run,
  // which keeps the order of tree.cuh. Half of the totals are in registers at a time.
  template <class ForEachCarry>
  THRUSTLE_INLINE void add_carries(Staging<Value, kRows>& staging, unsigned heads, Value previous,
                                   bool has_previous, ForEachCarry for_each_carry) const {
    constexpr int kBatch = kRows > 1 ? kRows / 2 : 1;
    int open = items_before_head<kRows>(heads);
    heads |= !has_previous;
#pragma unroll 1
    for (int done = 0; done < kRows; done += kBatch, open -= kBatch, heads >>= kBatch) {
      Value totals[kBatch];
#pragma unroll
      for (int item = 0; item < kBatch; ++item)
        totals[item] = staging.get(staging.consecutive(done + item));
      if (open > 0) {
        for_each_carry([&](const Value& carry) {
#pragma unroll
          for (int item = 0; item < kBatch; ++item) {
            if (kIsOneRun<Heads> || item < open) totals[item] = combine(carry, totals[item]);
          }
        });
      }
#pragma unroll
      for (int item = 0; item < kBatch; ++item) {
        const Value exclusive =
            heads >> item & 1 ? initial.value : combine(initial.value, previous);
        previous = totals[item];
        staging.set(staging.consecutive(done + item), initial.count ? exclusive : previous);
      }
    }
  }

  // Finishes any other scan serially, from the total before this thread. That calls the operator
  // once per item, where `add_carries` calls it a dozen times.
  THRUSTLE_INLINE void continue_from(Staging<Value, kRows>& staging, unsigned heads,
                                     unsigned masked, Value total) const {
    const bool is_exclusive = initial.count;
    if (is_exclusive && !(heads & 1)) total = combine(initial.value, total);
#pragma unroll 4
    for (int item = 0; item < kRows; ++item, heads >>= 1) {
      if (masked >> item & 1) continue;
      const Value value = staging.get(staging.consecutive(item));
      const Value before = heads & 1 ? initial.value : total;
      total = heads & 1 && !is_exclusive ? value : combine(before, value);
      staging.set(staging.consecutive(item), is_exclusive ? before : total);
    }
  }
};

}  // namespace thrustle
