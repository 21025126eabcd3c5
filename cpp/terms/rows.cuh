// How a warp loads and stages its items. They are consecutive, and form rows of 32: lane `l` has
// item `32 * row + l`, so that accesses coalesce.
#pragma once

#include "terms/memory.cuh"

namespace thrustle {

// The items of warp `number`, where each warp takes `kRows` rows. `len` must not be 0.
template <int kRows>
struct WarpItems {
  static constexpr unsigned kFull = kRows * kLanes;
  // A warp past the end has no items. It begins at the last item, so that its loads are in bounds.
  Position begin;
  unsigned count;

  THRUSTLE_INLINE explicit WarpItems(Position len, Position number = thread_number() / kLanes)
      : begin(min(number * kFull, len - 1)),
        count(min(len - min(number * kFull, len), Position{kFull})) {}

  THRUSTLE_INLINE static unsigned slot(int row) { return row * kLanes + lane(); }
  THRUSTLE_INLINE bool has(int row) const { return slot(row) < count; }
  // Whether this lane reports a failure in `row`. A warp past the end reports for the last item,
  // since it may use that item before the warp that owns it has reported.
  THRUSTLE_INLINE bool reports(int row) const { return slot(row) < max(count, 1u); }
  THRUSTLE_INLINE Position position(int row) const { return begin + lane() + row * kLanes; }
};

// The default budget of registers, in bytes, for the loads that a thread has in flight.
constexpr int kUsualBatchBytes = 80;

// The largest divisor of `rows` whose items fit that budget.
__host__ __device__ constexpr int rows_in_batch(int rows, int item_bytes,
                                                int batch_bytes = kUsualBatchBytes) {
  int batch = clamped(batch_bytes / clamped(item_bytes, 4, batch_bytes), 1, rows);
  while (rows % batch != 0) --batch;
  return batch;
}

// When `for_each_row` reports failures. `kAtTheEnd` is faster, but needs a visitor that calls no
// user function and writes nothing that the source reads.
enum class Reports { kBeforeVisits, kAtTheEnd };

// Loads some rows again to report their failures, so the first load need keep only a flag.
template <class Source, int kRows>
THRUSTLE_INLINE void report_rows(const Source& source, const WarpItems<kRows>& items, int first,
                                 int end) {
#pragma unroll 1
  for (int row = first; row < end && items.reports(row); ++row) load(source, items.position(row));
}

// Calls `visit(row, item)` in every lane, for each row in turn. Lanes past the end get the last
// item, so no load is behind a branch, and no function sees an item that does not exist.
template <int kBatchBytes = kUsualBatchBytes, Reports kReports = Reports::kBeforeVisits, int kRows,
          class Source, class Visit>
THRUSTLE_INLINE void for_each_row(const Source& source, const WarpItems<kRows>& items,
                                  Visit visit) {
  using Value = typename Source::Value;
  constexpr int kBatch = rows_in_batch(
      kRows, clamped(kHeldBytes<Value>, kHeldBytes<Fetched<Source>>, 1 << 30), kBatchBytes);
  // The bounds are checked once for a whole batch of rows, so that their loads overlap.
  bool has_unreported = false;
#pragma unroll 1
  for (int done = 0; done < kRows; done += kBatch) {
    Fetched<Source> fetched[kBatch];
    Failure failures[kBatch];
    if (kBatch > 1 && items.count == items.kFull) {
      const Position first = items.position(done);
#pragma unroll
      for (int row = 0; row < kBatch; ++row) {
        fetched[row] = source.fetch(first + row * kLanes, failures[row]);
      }
    } else {
      const unsigned last = max(items.count, 1u) - 1;
#pragma unroll
      for (int row = 0; row < kBatch; ++row) {
        fetched[row] = source.fetch(items.begin + min(items.slot(done + row), last), failures[row]);
      }
      // Keeps the compiler from merging the loads of both branches, at two registers per address.
      asm volatile("");
    }
    // All items are finished before any is visited, as a table load cannot move above a store.
    Value values[kBatch];
#pragma unroll
    for (int row = 0; row < kBatch; ++row) values[row] = source.finish(fetched[row], failures[row]);
    if constexpr (kJobCanFail && kBatch == 1) {
      if (items.reports(done)) failures[0].report();
    } else if constexpr (kJobCanFail) {
#pragma unroll
      for (int row = 0; row < kBatch; ++row) has_unreported |= failures[row].has_failed;
      if (kReports == Reports::kBeforeVisits && has_unreported) {
        report_rows(source, items, done, done + kBatch);
        has_unreported = false;
      }
    }
    // A lane past the end has a copy of an item that another lane reports.
    if constexpr (kJobCanFail && kReports == Reports::kBeforeVisits) __syncwarp();
#pragma unroll
    for (int row = 0; row < kBatch; ++row) visit(done + row, values[row]);
  }
  if (has_unreported) report_rows(source, items, 0, kRows);
}

// A block's items in shared memory, for transposing between rows and `kRows` consecutive items per
// thread. Each word of a value has its own padded plane, so neither access has bank conflicts.
template <class Value, int kRows>
struct Staging {
  static constexpr int kWords = Words<Value>::kCount, kSlots = kThreads * kRows;

  // The slots of this thread's item in a row, of its consecutive items, and of any item.
  THRUSTLE_INLINE static unsigned in_row(int row) {
    return warp() * kRows * (kLanes + 1) + lane() + row * (kLanes + 1);
  }
  THRUSTLE_INLINE static unsigned consecutive(int item) { return at(threadIdx.x * kRows) + item; }
  THRUSTLE_INLINE static unsigned at(unsigned item) { return item + item / kLanes; }

  THRUSTLE_INLINE Value get(unsigned slot) const {
    Words<Value> all;
#pragma unroll
    for (int word = 0; word < kWords; ++word) all.words[word] = plane(word)[slot];
    return all.get();
  }

  // Reads any of the warp's items. All lanes must call this together.
  THRUSTLE_INLINE Value of_warp(unsigned item) const {
    return get(at(warp() * kRows * kLanes + item));
  }

  THRUSTLE_INLINE void set(unsigned slot, const Value& value) {
    const auto all = Words<Value>::of(value);
#pragma unroll
    for (int word = 0; word < kWords; ++word) plane(word)[slot] = all.words[word];
  }

 private:
  THRUSTLE_INLINE static u32* plane(int word) {
    __shared__ u32 planes[kWords][kSlots + kSlots / kLanes];
    return planes[word];
  }
};

// With one row there is nothing to transpose, so the item stays in its thread and can be large.
template <class Value>
struct Staging<Value, 1> {
  Value own;

  THRUSTLE_INLINE static unsigned in_row(int) { return 0; }
  THRUSTLE_INLINE static unsigned consecutive(int) { return 0; }
  THRUSTLE_INLINE static unsigned at(unsigned) { return 0; }
  THRUSTLE_INLINE Value get(unsigned) const { return own; }
  THRUSTLE_INLINE Value of_warp(unsigned item) const { return shuffle(own, item); }
  THRUSTLE_INLINE void set(unsigned, const Value& value) { own = value; }
};

template <int kBatchBytes = kUsualBatchBytes, class Source, int kRows>
THRUSTLE_INLINE auto stage(const Source& source, const WarpItems<kRows>& items) {
  Staging<typename Source::Value, kRows> staging;
  for_each_row<kBatchBytes, Reports::kAtTheEnd>(
      source, items, [&](int row, const auto& item) { staging.set(staging.in_row(row), item); });
  __syncwarp();
  return staging;
}

}  // namespace thrustle
