// The first kernel, for a lone segment whose keys are one word. One block would take long to sort
// the sample while the rest of the device waited. So every block reads the whole sample, and each
// of its warps ranks a few of the keys, by counting those that go before. Block 0 lists the tasks.
#pragma once

#include "common/overlap.cuh"
#include "sort/levels/listing.cuh"
#include "sort/rank_by_counting.cuh"

namespace thrustle {

template <class Word>
class LoneSplitting {
 public:
  THRUSTLE_INLINE explicit LoneSplitting(const SampleSort& job) : job_(job) {}

  THRUSTLE_INLINE void operator()() const {
    wait_then_let_next_start();
    const RangePlan plan = RangePlan::of_segment(job_, 0);
    if (blockIdx.x == 0) return list_tasks(plan);
    const u32 first = blockIdx.x - 1, blocks = gridDim.x - 1;
    if (first >= plan.shape.samples) return;
    draw_sample(plan);
#pragma unroll 1
    for (u32 own = first + uniform_warp() * blocks; own < plan.shape.samples;
         own += blocks * (blockDim.x / kLanes))
      offer(plan, own);
  }

 private:
  // A warp compares with this many keys at a time.
  static constexpr u32 kOfLane = 16 / sizeof(Word), kOfWarp = kOfLane * kLanes;

  THRUSTLE_INLINE static Word* sample() { return reinterpret_cast<Word*>(level_memory()); }

  THRUSTLE_INLINE void list_tasks(const RangePlan& plan) const {
    clear_counters(job_);
    if (plan.shape.tiles == 0) return;
    __syncthreads();
    allocate(job_, [&] { return plan; });
    list_buckets(job_);
    if (plan.sorted_flag(job_) == kUnchecked) return;
    draw_sample(plan);
    bool is_in_order = true;
#pragma unroll 1
    for (u32 next = threadIdx.x + 1; next < plan.shape.samples; next += blockDim.x)
      is_in_order &= sample()[next - 1] <= sample()[next];
    note_sample_order(job_, is_in_order);
  }

  // Pads it with the greatest word. Ends with a barrier.
  THRUSTLE_INLINE void draw_sample(const RangePlan& plan) const {
    const u32 count = plan.shape.samples;
    const bool is_blind = is_traced(job_, KernelStep::BlindSample);
    for_each_word<WholeBlock, Word>(
        job_.key, 0, count,
        [&](u32 i) { return plan.range.begin + (is_blind ? 0 : plan.sample_position(job_, i)); },
        [&](u32 i, Word word) { sample()[i] = word; },
        InArray{global_at<const u8>(job_.arrays[0].buffers[kInput])});
    if (warp() == 0) {
      for (u32 i = count + lane(); i < divide_up(count, kOfWarp) * kOfWarp; i += kLanes)
        sample()[i] = ~Word{0};
    }
    __syncthreads();
  }

  // How many of the lane's keys pass `test(key, index)`, from one multiple of `kOfWarp` to `end`.
  template <class Test>
  THRUSTLE_INLINE static u32 count_if(u32 begin, u32 end, Test test) {
    u32 count = 0;
#pragma unroll 4
    for (; begin < end; begin += kOfWarp) {
      const u32 first = begin + lane() * kOfLane;
      const auto keys = Vector<Word, kOfLane>::at(sample() + first);
#pragma unroll
      for (u32 i = 0; i < kOfLane; ++i) add_if(test(keys.items[i], first + i), count, 1);
    }
    return count;
  }

  // The warp makes sample `own` a splitter, if its rank is that of one.
  THRUSTLE_INLINE void offer(const RangePlan& plan, u32 own) const {
    const Shape& shape = plan.shape;
    const Word word = sample()[own];
    // Equal samples keep their order, so splitters ascend by key and then by position.
    const u32 near = own / kOfWarp * kOfWarp, far = near + kOfWarp;
    const u32 through =
        1 + warp_sum(count_if(0, near, [&](Word other, u32) { return other <= word; }) +
                     count_if(near, far,
                              [&](Word other, u32 index) {
                                return goes_before(other, index, word, own);
                              }) +
                     count_if(far, shape.samples, [&](Word other, u32) { return other < word; }));
    const u32 bucket = divide_up(through * shape.buckets, shape.samples) - 1;
    if (bucket + 1 == shape.buckets || shape.samples_through(bucket) != through) return;
    const bool is_repeated = warp_sum(count_if(near, shape.samples, [&](Word other, u32 index) {
      return (other == word) & (index > own);
    }));
    const Splitters<Word> splitters{job_, 0};
    const bool has_position = is_repeated && !is_traced(job_, KernelStep::BlindSample);
    splitters.word(bucket, 0) = word;
    splitters.position(bucket) =
        has_position ? plan.sample_position(job_, own) : splitters.kAfterAll;
  }

  const SampleSort& job_;
};

}  // namespace thrustle
