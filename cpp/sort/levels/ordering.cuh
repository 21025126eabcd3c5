// The second kernel of a level. A block stages a tile, orders it by bucket, writes it whole, and
// records its cuts: the slot at which each bucket starts.
#pragma once

#include "common/overlap.cuh"
#include "sort/levels/classifier.cuh"
#include "sort/levels/gathering.cuh"
#include "sort/levels/task_queue.cuh"

namespace thrustle {

// The top level reads contiguous tiles of the input. Lower levels gather theirs from runs.
template <class Word, bool kIsTop>
struct Ordering {
  const SampleSort& job;

  THRUSTLE_INLINE void operator()() const {
    const Queue queue{job, job.scratch.tiles, counters(job).tiles[job.level]};
    const BulkStaging staging;
    // A lone segment's first tiles are staged while its splitters are chosen.
    bool is_early = kIsTop && RangePlan::is_lone(job);
    if (!is_early) wait_then_let_next_start();
    queue.fetch_first();
    __syncthreads();
    OwnRuns runs(job, kIsTop ? Runs{} : Queue::fetched().runs);
#pragma unroll 1
    for (Classifier<Word>::reset(); queue.advance(); Classifier<Word>::reset()) {
      if (kIsTop) stage_input(staging);
      if (is_early) {
        is_early = false;
        wait_then_let_next_start();
        if (is_skipped(job, tile().sorted_flag)) return staging.finish();
      }
      const u32 claimed = queue.claim();
      if (!kIsTop) gather(runs);
      queue.fetch_claimed(claimed);
      const Classifier<Word> classifier(job, tile());
      classifier.build();
      if (kIsTop) {
        staging.finish();
      } else {
        __pipeline_commit();
        __pipeline_wait_prior(0);
      }
      __syncthreads();

      const Range slots = warp_slots();
      u32 tickets[kItems] = {};
      rank_in_warp(classifier, slots, tickets);
      __syncthreads();
      write_cuts();
      __syncthreads();
      const bool has_moved = __syncthreads_or(place(slots, tickets));
      // If the keys are nearly sorted, a tile may need no write at all.
      if (kIsTop && !has_moved && is_in_place()) continue;
      if (!kIsTop) runs = {job, Queue::fetched().runs};
      write_arrays(job, {0, job.array_count}, [](const MovedArray& array) { return staged(array); },
                   order(), tile().buffer, {tile().begin, tile().count});
    }
    // A block without tasks must wait too: the next kernel reads its tasks before its own wait.
    if (is_early) wait_then_let_next_start();
  }

 private:
  // A thread holds `kItems` items, and classifies `kRowsAtOnce` of them at a time.
  static constexpr u32 kItems = u32(LevelSize::OrderedItems),
                       kRowsAtOnce = sizeof(Word) == 4 ? 8 : 4;
  using Queue = TaskQueue<TileTask>;
  static_assert(kTreeLeaves == kItems * kLanes, "the counters take as much room as the order");

  THRUSTLE_INLINE static const TileTask& tile() { return Queue::task(); }

  // This memory holds first the head flags of the runs, then the counters, and then the order.
  THRUSTLE_INLINE static u16* order() {
    return reinterpret_cast<u16*>(level_memory() + Classifier<Word>::kBytes);
  }
  THRUSTLE_INLINE static CountingSort<kTreeLeaves> counting() { return {order()}; }

  THRUSTLE_INLINE static std::size_t input(const MovedArray& array) {
    return array.buffers[kInput] + u64{tile().begin} * array.item_bytes;
  }

  THRUSTLE_INLINE static u8* staged(const MovedArray& array) {
    return dynamic_shared + array.staged_offset + (kIsTop ? u32(input(array)) % kChunkBytes : 0);
  }

  // The array of positions is generated, so it is no input.
  THRUSTLE_INLINE u32 input_count() const { return job.array_count - (job.positions.bytes > 0); }

  THRUSTLE_INLINE void stage_input(const BulkStaging& staging) const {
    const u32 inputs = input_count();
#pragma unroll 1
    for (u32 index = 0; index < inputs && staging.takes_part(); ++index) {
      const MovedArray& array = job.arrays[index];
      staging.start(staged(array), input(array), tile().count * array.item_bytes);
    }
    if (inputs == job.array_count) return;
    u32* const positions = reinterpret_cast<u32*>(staged(job.arrays[inputs]));
    const u32 first = job.positions.are_in_rows ? tile().earlier : tile().begin;
#pragma unroll 4
    for (u32 slot = unhoisted_thread(); slot < tile().count; slot += blockDim.x)
      positions[slot] = first + slot;
  }

  THRUSTLE_INLINE void gather(OwnRuns runs) const {
    const RunList list(job, blockDim.x * kItems, reinterpret_cast<u8*>(order()),
                       dynamic_shared + job.work_offset, job.run_stride);
    list.list(tile().runs, runs, tile().skipped, tile().count);
    list.start_gathering(1 - tile().buffer, tile().count, tile().runs.begin);
  }

  // The warp's slots: the fewest groups of rows with which the block still covers the tile.
  THRUSTLE_INLINE static Range warp_slots() {
    constexpr u32 kGroup = kRowsAtOnce * kLanes;
    u32 each = kGroup;
#pragma unroll
    for (u32 rows = kRowsAtOnce; rows < kItems; rows += kRowsAtOnce)
      each += tile().count > rows * blockDim.x ? kGroup : 0;
    const u32 begin = uniform_warp() * each;
    return {begin, min(max(divide_up(tile().count, kGroup) * kGroup, begin) - begin, each)};
  }

  // Each group of rows shifts the earlier tickets up, so `tickets` ends with the last group first.
  THRUSTLE_INLINE void rank_in_warp(const Classifier<Word>& classifier, Range slots,
                                    u32 (&tickets)[kItems]) const {
    counting().clear();
    const InArray keys{staged(job.arrays[0])};
#pragma unroll 1
    for (u32 first = slots.begin; first < slots.begin + slots.count;
         first += kRowsAtOnce * kLanes) {
#pragma unroll
      for (u32 i = kItems - 1; i >= kRowsAtOnce; --i) tickets[i] = tickets[i - kRowsAtOnce];
      u32 buckets[kRowsAtOnce], peers[kRowsAtOnce];
      classifier.classify(keys, first + lane(), buckets, peers);
      counting().rank(buckets, peers, tickets);
    }
  }

  THRUSTLE_INLINE void write_cuts() const {
    counting().locate(tile().buckets + 1, blockDim.x / kLanes, [&](u32 bucket, u32 slot) {
      global_at<u16>(job.scratch.cuts)[tile().first_cut + cut_offset(tile().tiles, 0, bucket)] =
          bucket <= Classifier<Word>::empty_buckets() ? 0 : min(slot, tile().count);
    });
  }

  THRUSTLE_INLINE bool is_in_place() const {
    bool holds = job.positions.bytes == 0;
#pragma unroll 1
    for (u32 index = 0; index < job.array_count; ++index)
      holds &= job.arrays[index].buffers[kInput] == job.arrays[index].buffers[tile().buffer];
    return holds;
  }

  // Writes the order, between two barriers of the caller's. At the top level, returns whether any
  // of the thread's items changes its slot; below it, true.
  THRUSTLE_INLINE bool place(Range slots, u32 (&tickets)[kItems]) const {
    counting().redeem(tickets);
    __syncthreads();
    u32 changes = 0;
#pragma unroll
    for (u32 group = 0; group < kItems; group += kRowsAtOnce) {
      if (group * kLanes >= slots.count) break;
      const u32 first = slots.begin + slots.count - (group + kRowsAtOnce) * kLanes + lane();
#pragma unroll
      for (u32 i = 0; i < kRowsAtOnce; ++i) {
        order()[tickets[group + i]] = first + i * kLanes;
        changes |= tickets[group + i] ^ (first + i * kLanes);
      }
    }
    return !kIsTop || changes;
  }
};

}  // namespace thrustle
