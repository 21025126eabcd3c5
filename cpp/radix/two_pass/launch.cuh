// Queues the kernels of a two-pass sort.
#pragma once

#include "module.cuh"
#include "radix/dispatch.h"
#include "radix/shared_limit.cuh"
#include "radix/two_pass/gathering.cuh"
#include "radix/two_pass/layout.h"
#include "radix/two_pass/ordering.cuh"
#include "radix/two_pass/splitter_choice.cuh"

namespace thrustle {

template <class Word>
class TwoPassLaunch {
 public:
  static u32 run(const PartitionJob& job, const TwoPassPlan& plan, std::size_t stream) {
    TwoPassLaunch launch(plan, reinterpret_cast<cudaStream_t>(stream));
    launch.choose_splitters(job);
    launch.order_tiles(job, 0);
    launch.sort_buckets(job, 0);
    return launch.status_;
  }

 private:
  TwoPassLaunch(const TwoPassPlan& plan, cudaStream_t stream)
      : plan_(plan), layout_(plan), stream_(stream) {}

  void choose_splitters(const PartitionJob& job) {
    const auto& [items, samples] = layout_.of_level;
    const u32 top = layout_.levels - 1;
    const auto short_sample = arrays(layout_.short_sample),
               long_sample = arrays(layout_.long_sample[0]);
    const u32 ranked =
        plan_.lengths_vary ? short_sample.stride : layout_.of_level[top].longest.samples();
    const u32 rows = Room::pieces(ranked, kSampleRow);
    const SampleDraw<Word> draw{plan_.seed,
                                layout_.levels,
                                {items.room, samples.room},
                                {items.longest, samples.longest},
                                notes(),
                                short_sample,
                                long_sample};
    launch(draw_samples_kernel<Word>, (rows * kSampleRow + long_sample.stride) / kThreads + 1, 0,
           draw, job);
    if (rows > 0) {
      launch(rank_sample_kernel<Word>, rows, kRankingHeaderBytes + rows * kSampleRow * sizeof(Word),
             level(top), short_sample);
    }
    if (top == 0) return;
    const PartitionJob of_sample = sample_job();
    order_tiles(of_sample, 1);
    sort_buckets(of_sample, 1);
    launch(pick_splitters_kernel<Word>, Room::pieces(items.most.buckets, kThreads), 0, level(0),
           long_sample);
  }

  // Each array is staged after the one before, as long as there is room.
  void order_tiles(PartitionJob job, u32 depth) {
    constexpr u32 kEntriesAtOnce = kThreads * kTileRowsAtOnce;
    const Geometry& most = largest(depth);
    // Positions are made, and not staged.
    job.array_count -= job.positions.bytes != 0;
    const u32 work_bytes = (plan_.levels[depth].most_buckets + 1) * sizeof(Word);
    const u32 first_offset =
        sizeof(Shared) + Room::pieces(most.tile_len, kEntriesAtOnce) * kEntriesAtOnce * sizeof(u16);
    const Ordering ordering{plan_.tile_shared_bytes - work_bytes, work_bytes / u32{sizeof(u32)},
                            plan_.multiprocessors, depth == 0 && !plan_.lengths_vary};
    for (u32 index = 0, offset = first_offset, end = ordering.work_offset; index < job.array_count;
         ++index) {
      const u32 bytes = most.tile_len * job.arrays[index].item_bytes + kChunkBytes;
      if (offset + bytes > end) offset = first_offset, end = plan_.tile_shared_bytes;
      job.arrays[index].shared_offset = offset;
      offset += bytes;
    }
    launch(order_tiles_kernel<Word>, most.tiles, plan_.tile_shared_bytes, level(depth), ordering,
           job);
  }

  void sort_buckets(PartitionJob job, u32 depth) {
    const LevelPlan& plan = plan_.levels[depth];
    job.capacity = plan.bucket_capacity;
    u32 offset = sizeof(Shared) + job.capacity * sizeof(u32);
    for (u32 index = 0; index < job.array_count; ++index) {
      job.arrays[index].shared_offset = offset;
      offset += job.capacity * job.arrays[index].item_bytes;
    }
    const auto words =
        plan.encodes ? StagedWords<Word>::encoded(offset) : StagedWords<Word>::in_keys(job);
    const u32 buckets = largest(depth).buckets,
              resident = kBucketBlocksEach * plan_.multiprocessors;
    // A count on the device may leave most buckets out, so then the blocks take them in turn.
    const bool takes_turns = plan_.lengths_vary && plan_.segments == 1 && buckets > resident;
    const u32 blocks = takes_turns ? resident : buckets;
    // In the first few waves, the runs are still in the cache.
    const Gathering<Word> gathering{words, plan.encodes, buckets > 3 * resident, takes_turns};
    launch(sort_buckets_kernel<Word>, blocks, offset + plan.encodes * job.capacity * sizeof(Word),
           gathering, level(depth), job);
  }

  PartitionJob sample_job() const {
    const SampleLayout &current = layout_.long_sample[0], &alternate = layout_.long_sample[1];
    PartitionJob job{};
    job.arrays[0] = {
        {current.words, alternate.words, current.words}, sizeof(Word), 0, sizeof(Word)};
    job.arrays[1] = {
        {current.positions, alternate.positions, current.positions}, sizeof(u32), 0, sizeof(u32)};
    job.array_count = 2;
    job.parts[0].mask = ~Word{0};
    job.words[0] = {0, 1, true};
    return job;
  }

  static SampleArrays<Word> arrays(const SampleLayout& sample) {
    return {reinterpret_cast<Word*>(sample.words), reinterpret_cast<u32*>(sample.positions),
            sample.stride};
  }

  LevelNotes* notes() const { return reinterpret_cast<LevelNotes*>(layout_.notes); }

  const Geometry& largest(u32 depth) const {
    return plan_.lengths_vary ? layout_.of_level[depth].most : layout_.of_level[depth].longest;
  }

  SplitLevel level(u32 depth) const {
    const LevelLayout& level = layout_.of_level[depth];
    return {level.longest,
            plan_.lengths_vary ? notes() + depth : nullptr,
            level.most.buckets,
            level.cut_stride,
            level.splitter_words,
            level.splitter_positions,
            level.cuts};
  }

  // Each segment gets a row of `blocks`.
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), u32 blocks, std::size_t shared_bytes,
              const Arguments&... arguments) {
    cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{{blocks, plan_.segments},
                                    kThreads,
                                    shared_bytes,
                                    stream_,
                                    &overlap,
                                    plan_.overlaps_kernels && has_launched_};
    if (!status_) status_ = cudaLaunchKernelEx(&config, kernel, arguments...);
    has_launched_ = true;
  }

  const TwoPassPlan& plan_;
  const TwoPassLayout layout_;
  const cudaStream_t stream_;
  cudaError_t status_ = cudaSuccess;
  bool has_launched_ = false;
};

// Static, since each file that includes this is a module of its own.
template <class Word>
static TwoPassEntry two_pass_entry() {
  return {&TwoPassLaunch<Word>::run,
          &allow_all_shared_memory<rank_sample_kernel<Word>, order_tiles_kernel<Word>,
                                   sort_buckets_kernel<Word>>,
          this_module()};
}

}  // namespace thrustle
