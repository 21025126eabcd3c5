// The kernels of the sorts on chip, for segments that fit a warp or a block. They find a segment's
// order in shared memory, and then move each array once. Blocks may run in any order.

#include "common/kernel.cuh"
#include "common/overlap.cuh"
#include "sort/key_sort.cuh"
#include "sort/permute.cuh"
#include "sort/segment_choice.cuh"
#include "sort/warp_sort.cuh"

namespace thrustle {

// Sorts segments that fit a warp. Each warp packs as many neighbouring segments as it can into one
// range, sorts them with the network, and moves their items. Warps never wait for each other.
template <class Word, int kItems>
class ShortSegments {
 public:
  THRUSTLE_INLINE explicit ShortSegments(const OnChipSort& job)
      : job_(job), sort_(job, dynamic_shared + uniform_warp() * job.team_bytes) {}

  // Each warp takes the segments that begin in its window of the work. Each item is a unit of work,
  // and so is each listed segment, since any number of those may be empty.
  THRUSTLE_INLINE void operator()() const {
    const SegmentTable& table = job_.segments;
    const Position window_begin =
        (Position{blockIdx.x} * (blockDim.x / kLanes) + uniform_warp()) * job_.window;
    const Position window_end = window_begin + job_.window;
    Position next = 0;
    if (table.begins) {
      next = warp_partition_point(0, table.count, [&](Position segment) {
        return segment + segment_begin(table, segment) < window_begin;
      });
    }
#pragma unroll 1
    for (bool is_last = false; !is_last;) {
      Range range;
      if (table.begins) {
        is_last = !take_listed(next, window_end, range);
      } else {
        // A window is a whole number of uniform segments, and fits the warp.
        range = {u32(window_begin), u32(min(window_end, table.len) - min(window_begin, table.len))};
        is_last = true;
      }
      if (range.count == 0) continue;
      Permute<WholeWarp>{job_, range, range}.prefetch(sort_.order());
      sort_.sort(range.begin, range.count);
      Permute<WholeWarp>{job_, range, job_.kept_each ? keep_starts(range) : range}.write(
          sort_.order());
      __syncwarp();
    }
  }

 private:
  using Sort = WarpSort<Word, kItems>;

  // Compacts the order to the first `kept_each` items of each segment. Returns their output range.
  THRUSTLE_INLINE Range keep_starts(Range range) const {
    const u32 len = job_.segments.uniform_length;
    const SmallDivisor kept(job_.kept_each);
    const u32 count = range.count / len * kept.divisor + min(range.count % len, kept.divisor);
#pragma unroll 1
    for (u32 slot = lane(); slot - lane() < count; slot += kLanes) {
      const u32 item =
          slot < count ? sort_.order()[kept.quotient(slot) * len + kept.remainder(slot)] : 0;
      __syncwarp();
      sort_.order()[slot] = item;
    }
    __syncwarp();
    return {range.begin / len * kept.divisor, count};
  }

  // Marks as many segments from `next` on as fit one range, and moves `next` past them. A segment
  // that is too long for a warp is skipped. Returns whether the window has more segments.
  THRUSTLE_INLINE bool take_listed(Position& next, Position window_end, Range& range) const {
    const SegmentTable& table = job_.segments;
    sort_.clear_marks();
    range = {0, 0};
#pragma unroll 1
    for (bool is_first = true;; is_first = false) {
      const Position segment = min(next + lane(), table.count - 1);
      const u32 begin = segment_begin(table, segment), end = segment_end(table, segment);
      if (is_first) range.begin = shuffle(begin, 0);
      const bool is_own = next + lane() < table.count && segment + begin < window_end;
      const bool fits = is_own && end - range.begin <= Sort::kSlots;
      const bool is_marked = fits && begin < end;
      const u32 start = begin - range.begin, stop = end - range.begin;
      __syncwarp();
      if (is_marked && stop < Sort::kSlots) sort_.marks()[stop] = Sort::gap_mark(stop);
      __syncwarp();
      if (is_marked) sort_.marks()[start] = Sort::segment_mark(start, end - begin);
      range.count = max(range.count, ~warp_min(is_marked ? ~stop : ~0u));

      const u32 taken = __popc(__ballot_sync(kAllLanes, fits));
      const u32 passed = max(taken, u32{is_first});
      next += passed;
      if (taken < kLanes) return passed < __popc(__ballot_sync(kAllLanes, is_own));
    }
  }

  const OnChipSort& job_;
  const Sort sort_;
};

// Sorts segments that fit a block but not a warp, one at a time, with the tile sort.
template <class Word, int kItems>
struct MediumSegments {
  const OnChipSort& job;

  THRUSTLE_INLINE void operator()() const {
    const SegmentTable& table = job.segments;
#pragma unroll 1
    for (Position segment = blockIdx.x; segment < table.count; segment += gridDim.x) {
      if (!SegmentChoice{table, job.shortest, job.longest}.skip_to_chosen(segment)) continue;
      const auto keys = KeySort<Word, kItems, OnChipSort>::in(job, block_memory(), job.capacity);
      const Range range = range_of(segment);
      Permute<WholeBlock>{job, range, range}.prefetch(keys.order());
      if (threadIdx.x == 0) block_header().segment = segment;
      keys.sort(InColumns{}, range.begin, range.count, range.begin);
      const Range sorted = range_of(segment = block_header().segment);
      Permute<WholeBlock>{job, sorted, sorted}.write(keys.order());
      __syncthreads();
    }
  }

  THRUSTLE_INLINE Range range_of(Position segment) const {
    const u32 begin = segment_begin(job.segments, segment);
    return {begin, u32(segment_end(job.segments, segment)) - begin};
  }
};

template <class Kernel>
THRUSTLE_INLINE void run(const OnChipSort& job) {
  // The kernels of one sort take different segments, so they can run side by side.
  let_next_kernel_start();
  Kernel{job}();
  // Later work waits only for the last of them, so that one must not end before the others.
  if (job.is_overlapped && blockIdx.x + 1 == gridDim.x) wait_for_previous_kernel();
}

// The network needs a few more registers before sm_90.
#if __CUDA_ARCH__ < 900
constexpr int kExtraRegisters = 8;
#else
constexpr int kExtraRegisters = 0;
#endif

// A name ends with the bytes of a word, and the items of each thread. The limit on registers
// decides how many warps fit a multiprocessor.
#define ON_CHIP_KERNEL(name, registers, ...) \
  THRUSTLE_KERNEL(name, OnChipSort, __maxnreg__(registers)) { run<__VA_ARGS__>(job); }

ON_CHIP_KERNEL(ShortSegments_4_8, 56 + kExtraRegisters, ShortSegments<u32, 8>)
ON_CHIP_KERNEL(ShortSegments_4_16, 64 + kExtraRegisters, ShortSegments<u32, 16>)
ON_CHIP_KERNEL(ShortSegments_4_32, 88 + kExtraRegisters, ShortSegments<u32, 32>)
ON_CHIP_KERNEL(ShortSegments_8_8, 64 + kExtraRegisters, ShortSegments<u64, 8>)
ON_CHIP_KERNEL(ShortSegments_8_32, 96 + kExtraRegisters, ShortSegments<u64, 32>)
ON_CHIP_KERNEL(MediumSegments_4_4, 64, MediumSegments<u32, 4>)
ON_CHIP_KERNEL(MediumSegments_4_8, 64, MediumSegments<u32, 8>)
ON_CHIP_KERNEL(MediumSegments_4_16, 64, MediumSegments<u32, 16>)
ON_CHIP_KERNEL(MediumSegments_8_8, 64, MediumSegments<u64, 8>)

}  // namespace thrustle
