// Reduce-by-key: writes the first key and the total of each run, as far as the sinks have room, and
// counts the runs. It is a segmented scan (see runs.cuh) whose look-back also counts the heads,
// which gives each run its output position.
#pragma once

#include "jobs/folds/runs.cuh"

namespace thrustle {

template <class Runs, class Values, class Operator, class KeySink, class ValueSink, class States,
          int kRows>
struct ReduceRuns {
  static constexpr int kValueBytes = sizeof(typename Values::Value);
  static constexpr bool kNeedsFewRegisters = kValueBytes + Runs::kKeyBytes <= 12 && kRows <= 16;
  static constexpr int kResidentBlocks = kNeedsFewRegisters ? 5 : kValueBytes <= 32 ? 4 : 0;
  Runs runs;
  Values values;
  Operator combine;
  KeySink key_sink;
  ValueSink value_sink;
  IntegerOutput count;
  States look_back;

  THRUSTLE_INLINE void operator()() const {
    const Position len = min(values.len(), runs.len());
    if (len == 0 && thread_number() == 0) count.set(0);
    if (Position{blockIdx.x} * kThreads * kRows >= len) return;
    const WarpItems<kRows> items(len);
    const Position end = items.begin + items.count;
    const bool ends_a_run = items.count > 0 && (end == len || runs.is_head(end));
    auto staging = stage(values, items);

    const unsigned heads = runs.heads_of_rows(items);
    const unsigned up_to_row = sum_up_to_lane(__popc(heads));
    const unsigned in_warp = shuffle(up_to_row, kLanes - 1);

    // If the warp's last item ends a run, the slot after it acts as a head, so that the run gets
    // its total.
    const unsigned after_last = unsigned{ends_a_run && items.count / kLanes == lane()}
                                << items.count % kLanes;
    const unsigned own =
        heads_of_thread<kRows>(shuffle(heads | after_last, lane() * kRows / kLanes)) |
        masked_items<Operator, kRows>(len, runs);
    // Padding counts as a head too. Only warps that have no items come after it.
    const unsigned passed_on = in_warp + (Operator::kCanFail && items.count < items.kFull);
    const auto carries = total_runs<Position>(staging, own, passed_on, combine, look_back, 0);
    Position first = 0;
#pragma unroll 1
    for (int index = 0; index < carries.count(); ++index) first += carries[index].heads;
    __syncwarp();

    // Each head gives the key of its run, and the total of the one before.
    const Position room = min(key_sink.len(), value_sink.len());
    const auto write_total = [&](bool is_wanted, Position run, unsigned slot) {
      const auto total = staging.of_warp(slot);
      if (is_wanted && run < room) value_sink.store(run, combine.canonical(total));
    };
#pragma unroll 1
    for (unsigned done = 0; done < in_warp; done += kLanes) {
      const unsigned number = min(done + lane(), in_warp - 1),
                     slot = find_head(heads, up_to_row, number);
      const bool exists = done + lane() < in_warp;
      // `heads_of_rows` has reported any failure of this key.
      Failure ignored;
      const auto key = runs.keys.fetch(items.begin + slot, ignored);
      write_total(exists && slot > 0, first + number - 1, max(slot, 1u) - 1);
      if (exists && first + number < room) {
        key_sink.store(first + number, runs.keys.finish(key, ignored));
      }
    }
    write_total(ends_a_run && lane() == 0, first + in_warp - 1, max(items.count, 1u) - 1);
    if (end == len && items.count > 0 && lane() == 0) count.set(first + in_warp);
  }

 private:
  // The slot of the warp's head `number`. Lane `r` has the head bits of row `r` in `heads`, and the
  // number of heads in rows 0 to `r` in `up_to_row`.
  THRUSTLE_INLINE static unsigned find_head(unsigned heads, unsigned up_to_row, unsigned number) {
    unsigned row = 0, column = 0;
#pragma unroll
    for (int step = kRows / 2; step > 0; step /= 2) {
      if (shuffle(up_to_row, row + step - 1) <= number) row += step;
    }
    const unsigned of_row = shuffle(heads, row), from_there = shuffle(up_to_row, row) - number;
#pragma unroll
    for (int step = kLanes / 2; step > 0; step /= 2) {
      if (__popc(of_row >> (column + step)) >= from_there) column += step;
    }
    return row * kLanes + column;
  }
};

}  // namespace thrustle
