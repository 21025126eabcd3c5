// The first kernel of a level. A block takes a segment, or a bucket of the level above. It lists
// that range's tiles and buckets as tasks, and takes splitters from a random sample of its keys.
#pragma once

#include "common/overlap.cuh"
#include "sort/key_sort.cuh"
#include "sort/levels/gathering.cuh"
#include "sort/levels/level_header.cuh"
#include "sort/segment_choice.cuh"

namespace thrustle {

template <class Word>
class Splitting {
 public:
  THRUSTLE_INLINE explicit Splitting(const SampleSort& job) : job_(job) {}

  THRUSTLE_INLINE void operator()() const {
    wait_then_let_next_start();
    const bool is_top = job_.level == 0;
    // For several segments, the host clears the counters.
    if (RangePlan::is_lone(job_) && threadIdx.x < sizeof(Counters) / sizeof(u32))
      global_at<u32>(job_.scratch.counters)[threadIdx.x] = 0;
#pragma unroll 1
    for (Position index = blockIdx.x; index < count(); index += gridDim.x) {
      __syncthreads();
      if (!(is_top ? take_segment(index) : take_bucket(index))) continue;
      if (threadIdx.x == 0) block_header().segment = index;
      if (!RangePlan::is_lone(job_)) list_tiles();
      list_buckets();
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
    return job_.level == 0 ? job_.segments.count : counters(job_).parents[job_.level - 1].listed;
  }
  // Where each sample is in the array.
  THRUSTLE_INLINE static u32* sampled() { return reinterpret_cast<u32*>(level_memory()); }
  THRUSTLE_INLINE TileTask* tiles() const { return global_at<TileTask>(job_.scratch.tiles); }

  // These two return whether there is a range to split, and if so fill in the plan.
  THRUSTLE_INLINE bool take_segment(Position& segment) const {
    const SegmentTable& table = job_.segments;
    if (!SegmentChoice{table, job_.shortest, ~0u}.skip_to_chosen(segment)) return false;
    allocate([&] { return RangePlan::of_segment(job_, segment); });
    return true;
  }

  THRUSTLE_INLINE bool take_bucket(u32 index) const {
    const BucketTask task =
        global_at<const BucketTask>(job_.scratch.parents[job_.level - 1])[index];
    for (u32 place = unhoisted_thread(); place < task.places; place += blockDim.x)
      tiles()[task.first_place + place * task.place_stride].count = 0;
    if (is_skipped(job_, task.sorted_flag)) return false;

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
    allocate(
        [&] { return RangePlan{task, {job_.limits, range.count, task.levels_left, 0}, range}; });
    return true;
  }

  // Each warp takes consecutive tiles, a row of lanes at a time.
  template <class Visit>
  THRUSTLE_INLINE void for_each_run(const Runs& runs, Visit visit) const {
    constexpr u32 kAtOnce = 4;
    const u32 each = divide_up(runs.end_tile, blockDim.x) * kLanes, thread = unhoisted_thread();
    const u32 first = thread / kLanes * each, end = min(first + each, runs.end_tile);
#pragma unroll 1
    for (u32 row = first; row < end; row += kAtOnce * kLanes) {
      Run own[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i)
        own[i] = run_in(job_, runs, row + i * kLanes + thread % kLanes);
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        if (row + i * kLanes < end) visit(row + i * kLanes + thread % kLanes, own[i]);
      }
    }
  }

  // Completes the plan: five lanes each take a piece of scratch. Ends with a barrier.
  template <class MakePlan>
  THRUSTLE_INLINE void allocate(MakePlan make_plan) const {
    if (const u32 piece = unhoisted_thread(); piece < kLanes) {
      RangePlan own = make_plan();
      const Shape& shape = own.shape;
      const bool is_last = shape.levels == 1;
      Counters& all = counters(job_);
      u32 *counter = &all.cuts, amount = shape.cuts();
      if (piece == 1) counter = &all.splitters, amount = shape.buckets;
      if (piece == 2)
        counter = &(is_last ? all.leaves : all.parents[job_.level]).listed, amount = shape.buckets;
      if (piece == 3)
        counter = &all.tiles[job_.level + !is_last].listed,
        amount = shape.buckets * shape.places_each(job_.limits, own.range.count);
      if (piece == 4)
        counter = &all.tiles[job_.level].listed,
        amount = max(shape.tiles, own.source.places) - own.source.places;
      if (RangePlan::is_lone(job_)) {
        if (piece < 5 && amount > 0) *counter = amount;
      } else {
        const u32 first = piece < 5 ? atomicAdd(counter, amount) : 0;
        own.first_cut = shuffle(first, 0), own.first_splitter = shuffle(first, 1),
        own.first_bucket = shuffle(first, 2);
        own.first_reserved = shuffle(first, 3), own.first_added = shuffle(first, 4);
      }
      if (piece == 0) plan() = own;
    }
    __syncthreads();
  }

  // The places of sibling buckets interleave, and each spreads its tiles evenly over its own. So
  // tiles that are near in the list gather from nearly the same tiles of the parent.
  THRUSTLE_INLINE TileTask& tile_task(u32 tile) const {
    const BucketTask& source = plan().source;
    if (tile >= source.places) return tiles()[plan().first_added + tile - source.places];
    const u32 place =
        __fmul_rd(tile, __fdiv_rd(source.places, min(plan().shape.tiles, source.places)));
    return tiles()[source.first_place + place * source.place_stride];
  }

  THRUSTLE_INLINE void list_tiles() const {
#pragma unroll 1
    for (u32 tile = unhoisted_thread(); tile < plan().shape.tiles; tile += blockDim.x)
      tile_task(tile) = plan().tile(job_, tile);
  }

  THRUSTLE_INLINE void list_buckets() const {
    const RangePlan& own = plan();
    const Shape& shape = own.shape;
    const std::size_t list =
        shape.levels > 1 ? job_.scratch.parents[job_.level] : job_.scratch.leaves;
    const auto cuts = [&](u32 bucket) {
      return own.first_cut + cut_offset(shape.tiles, 0, bucket);
    };
#pragma unroll 1
    for (u32 bucket = unhoisted_thread(); bucket < shape.buckets; bucket += blockDim.x) {
      const Runs runs{own.range.begin, shape.tile_len, cuts(bucket), cuts(bucket + 1), 0,
                      shape.tiles};
      global_at<BucketTask>(list)[own.first_bucket + bucket] = {
          1,
          plan().sorted_flag(job_),
          runs,
          shape.levels - 1,
          own.first_reserved + bucket,
          shape.buckets,
          shape.places_each(job_.limits, own.range.count)};
    }
  }

  // In the range. Each stretch has one at random, so no order of keys can hide from the sample.
  THRUSTLE_INLINE u32 sample_position(u32 sample) const {
    const u32 stretch = plan().shape.stretch;
    return sample * stretch + __umulhi(scramble(job_.seed + plan().range.begin + sample), stretch);
  }

  THRUSTLE_INLINE void sample_segment() const {
    const bool is_blind = is_traced(job_, KernelStep::BlindSample);
#pragma unroll 1
    for (u32 sample = unhoisted_thread(); sample < plan().shape.samples; sample += blockDim.x)
      sampled()[sample] = plan().range.begin + (is_blind ? 0 : sample_position(sample));
  }

  // Finds the runs in which each sample lies and each tile begins. Needs each warp's sum of runs.
  THRUSTLE_INLINE void sweep_runs() const {
    __syncthreads();
    const Runs& runs = plan().source.runs;
    const Shape& shape = plan().shape;
    // A product with one of these is the quotient, or one less.
    const u32 per_stretch = ~0u / shape.stretch, per_tile = ~0u / shape.tile_len;
    u32 earlier = sum_of_earlier_warps();
    for_each_run(runs, [&](u32 parent_tile, Run run) {
      const u32 end = earlier + sum_up_to_lane(run.count()), begin = end - run.count();
      earlier = shuffle(end, kLanes - 1);
      if (run.count() == 0) return;
#pragma unroll 1
      for (u32 sample = __umulhi(begin, per_stretch);
           sample < shape.samples && sample * shape.stretch < end; ++sample) {
        const u32 in_run = sample_position(sample) - begin;
        if (in_run < run.count())
          sampled()[sample] = runs.begin + parent_tile * runs.tile_len + run.begin + in_run;
      }
#pragma unroll 1
      for (u32 tile = __umulhi(begin, per_tile); tile < shape.tiles && tile * shape.tile_len < end;
           ++tile) {
        if (tile * shape.tile_len < begin) continue;
        TileTask& task = tile_task(tile);
        task.runs.first_tile = parent_tile, task.skipped = tile * shape.tile_len - begin;
        if (tile > 0) tile_task(tile - 1).runs.end_tile = parent_tile + 1;
      }
      if (end == plan().range.count) tile_task(shape.tiles - 1).runs.end_tile = parent_tile + 1;
    });
  }

  THRUSTLE_INLINE void choose_splitters() const {
    const Shape& shape = plan().shape;
    const u32 buffer = job_.level == 0 ? kInput : 1 - shape.levels % 2;
    const InArray keys{global_at<const u8>(job_.arrays[0].buffers[buffer])};
    const u32 capacity = blockDim.x * kItems;
    const auto sample = KeySort<Word, kItems, SampleSort>::in(
        job_, level_memory() + capacity * sizeof(u32), capacity);
    sample.sort_scattered(keys, [](u32 item) { return sampled()[item]; }, shape.samples);

    const Splitters<Word> splitters{job_, plan().first_splitter};
    bool is_in_order = true;
#pragma unroll 1
    for (u32 bucket = unhoisted_thread(); bucket + 1 < shape.buckets; bucket += blockDim.x) {
      // Equal samples keep their order, so splitters ascend by key and then by position.
      const u32 through = max((bucket + 1) * shape.samples / shape.buckets, 1u);
      const u32 chosen = sample.order()[through - 1],
                next = sample.order()[min(through, shape.samples - 1)];
      is_in_order &= chosen == through - 1;
      bool is_repeated = true;
#pragma unroll 1
      for (u32 word = 0; word < word_count<Word>(job_.key); ++word) {
        const u32 positions[2] = {sampled()[chosen], sampled()[next]};
        Word words[2];
        load_words(job_.key, word, positions, words, keys);
        splitters.word(bucket, word) = words[0];
        is_repeated &= words[0] == words[1];
      }
      const bool is_blind = is_traced(job_, KernelStep::BlindSample);
      splitters.position(bucket) =
          is_repeated && !is_blind ? sample_position(chosen) : splitters.kAfterAll;
    }
    if (plan().sorted_flag(job_) == kUnchecked) return;
    is_in_order = __syncthreads_and(is_in_order);
    if (threadIdx.x == 0) sorted_flag(job_, plan().sorted_flag(job_)) = is_in_order;
    if (threadIdx.x == 0 && is_in_order) counters(job_).has_sorted_sample = true;
  }

  const SampleSort& job_;
};

}  // namespace thrustle
