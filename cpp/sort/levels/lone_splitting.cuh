// The first kernel, for a lone segment whose keys are one word. One block would take long to sort
// the sample while the rest of the device waited. So every block reads the whole sample, and ranks
// a share of it by counting. Block 0 lists the tasks instead.
//
// Counting is quadratic. So a long sample is first cut into parts by a few of its own words, the
// pivots, and a block ranks one part by itself.
#pragma once

#include "common/overlap.cuh"
#include "sort/levels/listing.cuh"
#include "sort/rank_by_counting.cuh"

namespace thrustle {

template <class Word>
struct LoneSplitting {
  const SampleSort& job;

  // The grid has from 3 to `blockDim.x` blocks. The planner leaves room for at least one sample for
  // each bucket, and for at most `kItems` for each thread.
  THRUSTLE_INLINE void operator()() const {
    wait_then_let_next_start();
    const RangePlan plan = RangePlan::of_segment(job, 0);
    if (blockIdx.x == 0) return list_tasks(plan);
    if (plan.shape.samples == 0) return;
    draw_sample(plan);
    plan.shape.samples <= kLongestShortSample ? rank_share(plan) : rank_part(plan);
  }

 private:
  static constexpr u32 kItems = u32(LevelSize::SampledItems), kLongestShortSample = 3000;
  // A warp compares a word with this many others at a time.
  static constexpr u32 kOfLane = 16 / sizeof(Word), kOfWarp = kOfLane * kLanes;

  // Equal words keep their order, so splitters ascend by key and then by position.
  struct Sample {
    Word word;
    u32 number;
  };

  // The block's number among those that rank.
  THRUSTLE_INLINE static u32 part() { return blockIdx.x - 1; }
  // The pivots around the block's part, which includes the second. They borrow the header's
  // `bounds`.
  THRUSTLE_INLINE static Sample* ends() { return reinterpret_cast<Sample*>(block_header().bounds); }
  // The whole sample, and then the part.
  THRUSTLE_INLINE static Word* words() { return reinterpret_cast<Word*>(level_memory()); }
  THRUSTLE_INLINE Word* pivot_words() const {
    return words() + job.limits.sample_capacity + kCountedAtOnce;
  }
  // These two take the place of the pivots.
  THRUSTLE_INLINE u16* kept_numbers() const { return reinterpret_cast<u16*>(pivot_words()); }
  THRUSTLE_INLINE u16* order() const { return kept_numbers() + job.limits.sample_capacity; }

  // One at random from each equal stretch of the sample.
  THRUSTLE_INLINE u32 pivot_sample(const RangePlan& plan, u32 pivots, u32 pivot) const {
    const u32 stretch = plan.shape.samples / pivots;
    return pivot * stretch + __umulhi(scramble(~job.seed + pivot), stretch);
  }

  // Pads it with the greatest word. Ends with a barrier.
  THRUSTLE_INLINE void draw_sample(const RangePlan& plan) const {
    const u32 count = plan.shape.samples;
    const bool is_blind = is_traced(job, KernelStep::BlindSample);
    for_each_word<WholeBlock, Word>(
        job.key, 0, count,
        [&](u32 i) { return plan.range.begin + (is_blind ? 0 : plan.sample_position(job, i)); },
        [&](u32 i, Word word) { words()[i] = word; },
        InArray{global_at<const u8>(job.arrays[0].buffers[kInput])});
    if (threadIdx.x < -count % kOfWarp) words()[count + threadIdx.x] = ~Word{0};
    __syncthreads();
  }

  // How many of the lane's words pass `test(word, number)`, from a multiple of `kOfWarp` to `end`.
  template <class Test>
  THRUSTLE_INLINE static u32 count_if(u32 begin, u32 end, Test test) {
    u32 count = 0;
#pragma unroll 4
    for (; begin < end; begin += kOfWarp) {
      const u32 first = begin + lane() * kOfLane;
      const auto some = Vector<Word, kOfLane>::at(words() + first);
#pragma unroll
      for (u32 i = 0; i < kOfLane; ++i) add_if(test(some.items[i], first + i), count, 1);
    }
    return count;
  }

  // Each warp ranks a few samples among all.
  THRUSTLE_INLINE void rank_share(const RangePlan& plan) const {
    const u32 count = plan.shape.samples, blocks = gridDim.x - 1;
#pragma unroll 1
    for (u32 own = part() + uniform_warp() * blocks; own < count;
         own += blockDim.x / kLanes * blocks) {
      const Word word = words()[own];
      const u32 near = own / kOfWarp * kOfWarp, far = near + kOfWarp;
      const auto is_before = [&](Word other, u32 number) {
        return goes_before(other, number, word, own);
      };
      const u32 rank =
          warp_sum(count_if(0, near, [&](Word other, u32) { return other <= word; }) +
                   count_if(near, far, is_before) +
                   count_if(far, count, [&](Word other, u32) { return other < word; }));
      const auto is_later_copy = [&](Word other, u32 number) {
        return (other == word) & (number > own);
      };
      offer(plan, {word, own}, rank,
            [&] { return __any_sync(kAllLanes, count_if(near, count, is_later_copy)); });
    }
  }

  THRUSTLE_INLINE void rank_part(const RangePlan& plan) const {
    const u32 pivots = gridDim.x - 2;
    if (threadIdx.x < pivots)
      pivot_words()[threadIdx.x] = words()[pivot_sample(plan, pivots, threadIdx.x)];
    pad(pivot_words(), pivots);
    rank_by_counting<true>(pivot_words(), pivots, [&](u32 rank, Word word, u32 pivot) {
      if (rank == part() || rank + 1 == part())
        ends()[rank + 1 - part()] = {word, pivot_sample(plan, pivots, pivot)};
    });
    __syncthreads();
    const Range kept = keep_part(plan, pivots);
    if (kept.count == 0) return;
    rank_by_counting<true>(words(), kept.count,
                           [&](u32 rank, Word, u32 index) { order()[rank] = index; });
    __syncthreads();
#pragma unroll 1
    for (u32 rank = threadIdx.x; rank < kept.count; rank += blockDim.x) {
      const Sample own{words()[order()[rank]], kept_numbers()[order()[rank]]};
      // The part's last word counts as repeated, since the next part may start with it.
      offer(plan, own, kept.begin + rank,
            [&] { return words()[order()[min(rank + 1, kept.count - 1)]] == own.word; });
    }
  }

  // For `rank_by_counting`. Ends with a barrier.
  THRUSTLE_INLINE static void pad(Word* some, u32 count) {
    if (threadIdx.x < kCountedAtOnce) some[count + threadIdx.x] = ~Word{0};
    __syncthreads();
  }

  // Lists the samples of the block's part, and returns the range of their ranks. Ends with a
  // barrier.
  THRUSTLE_INLINE Range keep_part(const RangePlan& plan, u32 pivots) const {
    const u32 each = divide_up(plan.shape.samples, blockDim.x), first = threadIdx.x * each;
    const u32 end = min(first + each, plan.shape.samples);
    Word own[kItems] = {};
    const Sample lower = ends()[0], upper = ends()[1];
    // A bit for each of the thread's samples that is in the part.
    u32 kept = 0, earlier = 0;
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      if (first + i >= end) break;
      own[i] = words()[first + i];
      if (part() > 0 && !goes_before(lower.word, lower.number, own[i], first + i)) {
        ++earlier;
      } else if (part() == pivots || !goes_before(upper.word, upper.number, own[i], first + i)) {
        kept |= 1 << i;
      }
    }
    // One scan sums both counts, in 16 bits each.
    u32 next = sum_before_thread(earlier << 16 | __popc(kept)) % 65536;
    const u32 totals = warp_sum(lane() < blockDim.x / kLanes ? block_header().sums[lane()] : 0);
#pragma unroll
    for (u32 i = 0; i < kItems; ++i) {
      if (kept >> i & 1) words()[next] = own[i], kept_numbers()[next++] = first + i;
    }
    pad(words(), totals % 65536);
    return {totals >> 16, totals % 65536};
  }

  // Makes the sample a splitter, if its rank is that of one.
  template <class IsRepeated>
  THRUSTLE_INLINE void offer(const RangePlan& plan, Sample own, u32 rank,
                             IsRepeated is_repeated) const {
    const Shape& shape = plan.shape;
    const u32 bucket = divide_up((rank + 1) * shape.buckets, shape.samples) - 1;
    if (bucket + 1 == shape.buckets || shape.samples_through(bucket) != rank + 1) return;
    const Splitters<Word> splitters{job, 0};
    const bool has_position = is_repeated() && !is_traced(job, KernelStep::BlindSample);
    splitters.word(bucket, 0) = own.word;
    splitters.position(bucket) =
        has_position ? plan.sample_position(job, own.number) : splitters.kAfterAll;
  }

  THRUSTLE_INLINE void list_tasks(const RangePlan& plan) const {
    clear_counters(job);
    if (plan.shape.tiles == 0) return;
    __syncthreads();
    allocate(job, [&] { return plan; });
    list_buckets(job);
    if (plan.sorted_flag(job) == kUnchecked) return;
    draw_sample(plan);
    bool is_in_order = true;
#pragma unroll 1
    for (u32 next = threadIdx.x + 1; next < plan.shape.samples; next += blockDim.x)
      is_in_order &= words()[next - 1] <= words()[next];
    note_sample_order(job, is_in_order);
  }
};

}  // namespace thrustle
