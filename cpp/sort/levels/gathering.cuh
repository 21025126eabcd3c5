// Gathers the runs of a bucket into shared memory, end to end.
#pragma once

#include "sort/levels/level_header.cuh"
#include "sort/levels/writing.cuh"

namespace thrustle {

// The slots of one tile at which a run begins and ends.
struct Run {
  u32 begin, end;

  THRUSTLE_INLINE u32 count() const { return end - begin; }
};

THRUSTLE_INLINE Run run_in(const SampleSort& job, const Runs& runs, u32 tile) {
  if (tile >= runs.end_tile) return {};
  const u16* const cuts = global_at<const u16>(job.scratch.cuts);
  return {cuts[runs.begin_cuts + tile * kCutsTogether], cuts[runs.end_cuts + tile * kCutsTogether]};
}

// A thread's share of the runs from tile `first` on: one, or two if there are more than threads.
struct OwnRuns {
  Run first_run, second_run;

  THRUSTLE_INLINE static u32 count(const Runs& runs, u32 first) {
    return runs.end_tile - first > blockDim.x ? 2 : 1;
  }

  THRUSTLE_INLINE OwnRuns(const SampleSort& job, const Runs& runs, u32 first) {
    const u32 tile = first + count(runs, first) * unhoisted_thread();
    first_run = run_in(job, runs, tile);
    second_run = run_in(job, runs, count(runs, first) == 2 ? tile + 1 : runs.end_tile);
  }

  THRUSTLE_INLINE OwnRuns(const SampleSort& job, const Runs& runs)
      : OwnRuns(job, runs, runs.first_tile) {}
};

// Maps each slot of a block to its item's position in global memory. A head flag marks the first
// slot of each run, and that slot stores the run's offset: position minus slot. The first slot of
// each row of 32 stores its run's offset too, so a lookup never leaves the row.
class RunList {
 public:
  // `heads` has 4 bytes for each row. Each group of rows has its offsets at the start of its own
  // part of `offsets`, which has `stride` bytes for each slot.
  THRUSTLE_INLINE RunList(const SampleSort& job, u32 capacity, u8* heads, u8* offsets, u32 stride)
      : job_(job),
        heads_(reinterpret_cast<u32*>(heads)),
        offsets_(offsets),
        capacity_(capacity),
        stride_(stride) {}

  // Lists up to `most` items after the first `skipped`. `own` has the first runs, loaded ahead. If
  // the runs are a whole bucket, it returns the bucket's range, since the sum of its cuts is the
  // number of items before it. Ends with a barrier.
  THRUSTLE_INLINE Range list(const Runs& runs, OwnRuns own, u32 skipped, u32 most) const {
    const u32 thread = unhoisted_thread();
    LevelHeader& header = level_header();
    if (thread < capacity_ / kLanes) heads_[thread] = 0;
    if (thread == 0) header.cut_sum = header.run_sum = 0;
#pragma unroll 1
    for (u32 first = runs.first_tile, listed = 0;; own = {job_, runs, first}) {
      const u32 each = own.count(runs, first), tile = first + each * thread;
      const bool is_busy = tile - each * lane() < runs.end_tile;
      const u32 count = own.first_run.count() + own.second_run.count();
      u32 cuts = 0, through_lane = 0;
      if (is_busy) {
        through_lane = sum_up_to_lane(count);
        cuts = warp_sum(own.first_run.begin + own.second_run.begin);
        if (lane() == kLanes - 1) block_header().sums[warp()] = through_lane;
      }
      __syncthreads();
      if (is_busy) {
        if (lane() == kLanes - 1)
          atomicAdd(&header.cut_sum, cuts), atomicAdd(&header.run_sum, through_lane);
        const auto slot = [&](u32 item) { return min(max(item, skipped) - skipped, most); };
        const auto add_run = [&](Run run, u32 tile, u32 earlier) {
          const u32 position = runs.begin + tile * runs.tile_len + run.begin;
          add(slot(earlier), slot(earlier + run.count()), position - (earlier - skipped));
        };
        const u32 earlier = listed + sum_of_earlier_warps() + through_lane - count;
        add_run(own.first_run, tile, earlier);
        if (each == 2) add_run(own.second_run, tile + 1, earlier + own.first_run.count());
      }
      __syncthreads();
      first += each * blockDim.x;
      if (first >= runs.end_tile) return {runs.begin + header.cut_sum, header.run_sum};
      listed = header.run_sum;
    }
  }

  // Lists consecutive items. Ends with a barrier.
  THRUSTLE_INLINE void list(Range range) const {
    const u32 row = unhoisted_thread();
    if (row < capacity_ / kLanes) heads_[row] = 0, offset_at(row * kLanes) = range.begin;
    __syncthreads();
  }

  // Starts to stage `count` listed items of each array, as `start_staging` does. Plain arrays may
  // overwrite the offsets. Their last group of rows is padded with the item at position `any`.
  THRUSTLE_INLINE void start_gathering(u32 buffer, u32 count, u32 any) const {
    if (job_.has_other_arrays) {
#pragma unroll 1
      for (u32 index = 0; index < job_.array_count; ++index) {
        const MovedArray& array = job_.arrays[index];
        if (array.plain_bytes > 0) continue;
        with_widest_unit(array.unit_bytes,
                         [&](auto unit) { gather_in_units<decltype(unit)>(array, buffer, count); });
      }
      __syncthreads();
    }
    const u32 column = unhoisted_thread() % kLanes;
#pragma unroll 1
    for (u32 first = uniform_warp() * kMovedGroup; first < count;
         first += kMovedRows * blockDim.x) {
      const auto heads = Vector<u32, kMovedRows>::at(heads_ + first / kLanes);
      const u32* const offsets = reinterpret_cast<const u32*>(offsets_ + first * stride_);
      const u32 slot = first + column;
      u32 positions[kMovedRows];
#pragma unroll
      for (u32 i = 0; i < kMovedRows; ++i)
        positions[i] = slot + i * kLanes + (offsets + head_of(column, heads.items[i]))[i * kLanes];
      if (first + kMovedGroup > count) {
#pragma unroll
        for (u32 i = 0; i < kMovedRows; ++i)
          positions[i] = slot + i * kLanes < count ? positions[i] : any;
      }
      __syncwarp();
      for_plain_arrays(job_, [&](u32 index, auto item) {
        using Item = decltype(item);
        const MovedArray& array = job_.arrays[index];
        Item* const to = reinterpret_cast<Item*>(dynamic_shared + array.staged_offset) + slot;
        const Item* const from =
            global_at<const Item>(array.buffers[buffer == kSpare ? kSpare : kResult]);
#pragma unroll
        for (u32 i = 0; i < kMovedRows; ++i) start_copy(to + i * kLanes, from + positions[i]);
      });
    }
  }

 private:
  THRUSTLE_INLINE u32& offset_at(u32 slot) const {
    u8* const group = offsets_ + slot / kMovedGroup * kMovedGroup * stride_;
    return reinterpret_cast<u32*>(group)[slot % kMovedGroup];
  }

  // The column that stores the offset for `column`, in a row with these head flags.
  THRUSTLE_INLINE static u32 head_of(u32 column, u32 heads) {
    return highest_bit(heads & (2u << column) - 1 | 1);
  }

  // The whole warp calls it, each lane with a run of its own, which may be empty.
  THRUSTLE_INLINE void add(u32 slot, u32 end, u32 offset) const {
    constexpr u32 kMostRowsForLane = 12;
    if (slot < end) {
      atomicOr(heads_ + slot / kLanes, 1u << slot % kLanes);
      offset_at(slot) = offset;
    }
    const u32 first_row = slot / kLanes + 1, end_row = divide_up(end, kLanes);
    const bool is_long = first_row + kMostRowsForLane < end_row;
#pragma unroll 1
    for (u32 row = first_row; row < end_row && !is_long; ++row) offset_at(row * kLanes) = offset;
    // The warp shares the rows of each long run.
#pragma unroll 1
    for (u32 left = __ballot_sync(kAllLanes, is_long); left; left &= left - 1) {
      const u32 owner = __ffs(left) - 1, their_end = shuffle(end_row, owner),
                their_offset = shuffle(offset, owner);
#pragma unroll 1
      for (u32 row = shuffle(first_row, owner) + lane(); row < their_end; row += kLanes)
        offset_at(row * kLanes) = their_offset;
    }
  }

  // Neighbouring threads take neighbouring units of the items.
  template <class Unit>
  THRUSTLE_INLINE void gather_in_units(const MovedArray& array, u32 buffer, u32 count) const {
    Unit* const to = reinterpret_cast<Unit*>(dynamic_shared + array.staged_offset);
    const Unit* const from = global_at<const Unit>(array.buffers[buffer]);
    const SmallDivisor units(array.item_bytes / sizeof(Unit));
#pragma unroll 4
    for (u32 index = unhoisted_thread(); index < count * units.divisor; index += blockDim.x) {
      const u32 slot = units.quotient(index);
      const u32 column = slot % kLanes;
      const u32 item = slot + offset_at(slot - column + head_of(column, heads_[slot / kLanes]));
      start_copy(to + index, from + u64{item} * units.divisor + units.remainder(index));
    }
  }

  const SampleSort& job_;
  u32* const heads_;
  u8* const offsets_;
  const u32 capacity_, stride_;
};

}  // namespace thrustle
