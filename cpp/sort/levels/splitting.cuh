// The first kernel of a level. A block takes a segment, or a bucket of the level above. It lists
// that range's tiles and buckets as tasks, and takes splitters from a random sample of its keys.
#pragma once

#include "common/overlap.cuh"
#include "sort/key_sort.cuh"
#include "sort/levels/gathering.cuh"
#include "sort/levels/listing.cuh"
#include "sort/segment_choice.cuh"

namespace thrustle {

template <class Word>
struct Splitting {
  const SampleSort& job;

  THRUSTLE_INLINE void operator()() const {
    wait_then_let_next_start();
    const bool is_top = job.level == 0;
    if (RangePlan::is_lone(job)) clear_counters(job);
#pragma unroll 1
    for (Position index = blockIdx.x; index < count(); index += gridDim.x) {
      __syncthreads();
      if (!(is_top ? take_segment(index) : take_bucket(index))) continue;
      if (threadIdx.x == 0) block_header().segment = index;
      if (!RangePlan::is_lone(job)) list_tiles(job);
      list_buckets(job);
      is_top ? sample_segment() : sweep_runs();
      __syncthreads();
      if (plan().shape.samples > 0) choose_splitters();
      index = block_header().segment;
    }
  }

 private:
  static constexpr int kItems = int(LevelSize::SampledItems);

  THRUSTLE_INLINE static RangePlan& plan() { return range_plan(); }
  THRUSTLE_INLINE Position count() const {
    return job.level == 0 ? job.segments.count : counters(job).parents[job.level - 1].listed;
  }
  // Where each sample is in the array.
  THRUSTLE_INLINE static u32* sampled() { return reinterpret_cast<u32*>(level_memory()); }

  THRUSTLE_INLINE std::size_t key_buffer() const {
    return job.arrays[0].buffers[job.level == 0 ? kInput : 1 - plan().shape.levels % 2];
  }

  // These two return whether there is a range to split, and if so fill in the plan.
  THRUSTLE_INLINE bool take_segment(Position& segment) const {
    const SegmentTable& table = job.segments;
    if (!SegmentChoice{table, job.shortest, ~0u}.skip_to_chosen(segment)) return false;
    allocate(job, [&] { return RangePlan::of_segment(job, segment); });
    return true;
  }

  THRUSTLE_INLINE bool take_bucket(u32 index) const {
    const BucketTask& task = global_at<const BucketTask>(job.scratch.parents[job.level - 1])[index];
    for (u32 place = unhoisted_thread(); place < task.places; place += blockDim.x)
      tile_list(job)[task.first_place + place * task.place_stride].count = 0;
    if (is_skipped(job, task.sorted_flag)) return false;

    Range sums{};
    for_each_run(task.runs,
                 [&](u32, Run run) { sums.begin += run.begin, sums.count += run.count(); });
    u32* const cut_sums = reinterpret_cast<u32*>(block_header().varying_bits);
    sums = {warp_sum(sums.begin), warp_sum(sums.count)};
    if (lane() == 0) cut_sums[warp()] = sums.begin, block_header().sums[warp()] = sums.count;
    __syncthreads();
    const auto total = [](const u32* of_warps) {
      return warp_sum(lane() < blockDim.x / kLanes ? of_warps[lane()] : 0);
    };
    const Range range{task.runs.begin + total(cut_sums), total(block_header().sums)};
    if (range.count == 0) return false;
    allocate(job, [&] {
      return RangePlan{task, {job.limits, range.count, task.levels_left, 0}, range};
    });
    return true;
  }

  // Each warp takes consecutive tiles, a row of lanes at a time.
  template <class Visit>
  THRUSTLE_INLINE void for_each_run(Runs runs, Visit visit) const {
    constexpr u32 kAtOnce = 4;
    const u32 each = divide_up(runs.end_tile, blockDim.x) * kLanes, thread = unhoisted_thread();
    const u32 first = thread / kLanes * each, end = min(first + each, runs.end_tile);
#pragma unroll 1
    for (u32 row = first; row < end; row += kAtOnce * kLanes) {
      Run own[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i)
        own[i] = run_in(job, runs, row + i * kLanes + thread % kLanes);
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        if (row + i * kLanes < end) visit(row + i * kLanes + thread % kLanes, own[i]);
      }
    }
  }

  THRUSTLE_INLINE void sample_segment() const {
    const bool is_blind = is_traced(job, KernelStep::BlindSample);
#pragma unroll 1
    for (u32 sample = unhoisted_thread(); sample < plan().shape.samples; sample += blockDim.x)
      sampled()[sample] = plan().range.begin + (is_blind ? 0 : plan().sample_position(job, sample));
  }

  // Finds the run in which each sample lies, and that in which each tile begins. The block's header
  // must still hold each warp's item count, from `take_bucket`.
  THRUSTLE_INLINE void sweep_runs() const {
    __syncthreads();
    const Runs& runs = plan().source.runs;
    const Shape& shape = plan().shape;
    // Reciprocals: `__umulhi` by one of them gives the quotient, or one less.
    const u32 per_stretch = ~0u / shape.stretch, per_tile = ~0u / shape.tile_len;
    const TileTasks tasks(job);
    u32 earlier = sum_of_earlier_warps();
    for_each_run(runs, [&](u32 parent_tile, Run run) {
      const u32 end = earlier + sum_up_to_lane(run.count()), begin = end - run.count();
      earlier = shuffle(end, kLanes - 1);
      if (run.count() == 0) return;
#pragma unroll 1
      for (u32 sample = __umulhi(begin, per_stretch);
           sample < shape.samples && sample * shape.stretch < end; ++sample) {
        const u32 in_run = plan().sample_position(job, sample) - begin;
        if (in_run >= run.count()) continue;
        const u32 position = runs.begin + parent_tile * runs.tile_len + run.begin + in_run;
        sampled()[sample] = position;
        prefetch_sector(key_buffer() + u64{position} * job.arrays[0].item_bytes);
      }
#pragma unroll 1
      for (u32 tile = __umulhi(begin, per_tile); tile < shape.tiles && tile * shape.tile_len < end;
           ++tile) {
        if (tile * shape.tile_len < begin) continue;
        TileTask& task = tasks[tile];
        task.runs.first_tile = parent_tile, task.skipped = tile * shape.tile_len - begin;
        if (tile > 0) tasks[tile - 1].runs.end_tile = parent_tile + 1;
      }
      if (end == plan().range.count) tasks[shape.tiles - 1].runs.end_tile = parent_tile + 1;
    });
  }

  THRUSTLE_INLINE void choose_splitters() const {
    const Shape& shape = plan().shape;
    const InArray keys{global_at<const u8>(key_buffer())};
    const u32 capacity = blockDim.x * kItems;
    const auto sample = KeySort<Word, kItems, SampleSort>::in(
        job, level_memory() + capacity * sizeof(u32), capacity);
    sample.sort_scattered(keys, [](u32 item) { return sampled()[item]; }, shape.samples);

    const Splitters<Word> splitters{job, plan().first_splitter};
    bool is_in_order = true;
#pragma unroll 1
    for (u32 bucket = unhoisted_thread(); bucket + 1 < shape.buckets; bucket += blockDim.x) {
      // Equal samples keep their order, so splitters ascend by key and then by position.
      const u32 through = shape.samples_through(bucket);
      const u32 chosen = sample.order()[through - 1],
                next = sample.order()[min(through, shape.samples - 1)];
      is_in_order &= chosen == through - 1;
      bool is_repeated = true;
#pragma unroll 1
      for (u32 word = 0; word < word_count<Word>(job.key); ++word) {
        const u32 positions[2] = {sampled()[chosen], sampled()[next]};
        Word words[2];
        load_words(job.key, word, positions, words, keys);
        splitters.word(bucket, word) = words[0];
        is_repeated &= words[0] == words[1];
      }
      const bool is_blind = is_traced(job, KernelStep::BlindSample);
      splitters.position(bucket) =
          is_repeated && !is_blind ? plan().sample_position(job, chosen) : splitters.kAfterAll;
    }
    note_sample_order(job, is_in_order);
  }
};

}  // namespace thrustle
