// The kernels of `top_k`: a radix select in one block or in many, and the end of a full sort.

#include <algorithm>

#include "module.cuh"
#include "radix_select.cuh"

namespace thrustle {
namespace {

// Two blocks fit a multiprocessor. The registers of a third would spill.
#define THRUSTLE_SELECT_KERNEL __global__ void __launch_bounds__(kSelectThreads, 2)

constexpr Position kMostBlocks = 1 << 20;

// The sum of the first `count` tallies, in every lane.
template <class Tally>
__device__ Tally sum_of(const Tally* tallies, unsigned count) {
  Tally sum{};
  for (unsigned index = lane(); index < count; index += kLanes) sum = sum + tallies[index];
  return sum_of_lanes(sum);
}

template <class Reader>
THRUSTLE_SELECT_KERNEL select_in_one_block(const __grid_constant__ TopJob job,
                                           const __grid_constant__ RadixSelect select) {
  using Tally = typename Selection<Reader>::Tally;
  __shared__ typename Selection<Reader>::Shared shared;
  __shared__ Tally tallies[kSelectWarps];
  const unsigned warp = threadIdx.x / kLanes;
  for (Position segment = blockIdx.x; segment < job.segments.count; segment += gridDim.x) {
    Selection<Reader> selection(job, select, shared, segment, 0);
    while (selection.cut.open_bits > 0) {
      selection.count_digits();
      selection.narrow(shared.histogram);
    }
    const Tally own = selection.tally();
    if (lane() == 0) tallies[warp] = own;
    __syncthreads();
    selection.take(own, sum_of(tallies, warp));
    __syncthreads();
  }
}

__host__ __device__ unsigned digit_passes(const RadixSelect& select) {
  return (select.bits + kDigitBits - 1) / kDigitBits;
}

// Each step is a launch: one for each digit, one that tallies, and one that takes.
template <class Reader>
THRUSTLE_SELECT_KERNEL select_step(const __grid_constant__ TopJob job,
                                   const __grid_constant__ RadixSelect select, unsigned step) {
  using Tally = typename Selection<Reader>::Tally;
  __shared__ typename Selection<Reader>::Shared shared;
  __shared__ Tally shares[kSelectWarps];
  const unsigned segment = blockIdx.y, passes = digit_passes(select), warp = threadIdx.x / kLanes;
  auto* const histograms =
      reinterpret_cast<typename Reader::Count*>(select.histograms) + segment * passes * kDigits;
  const unsigned first_piece = segment * gridDim.x * kSelectWarps;
  Tally* const tallies = reinterpret_cast<Tally*>(select.tallies) + first_piece;
  Tally* const block_tallies = tallies + blockIdx.x * kSelectWarps;
  Position& least =
      reinterpret_cast<Position*>(select.leasts)[first_piece + blockIdx.x * kSelectWarps + warp];

  Selection<Reader> selection(job, select, shared, segment, blockIdx.x);
  if (step > 0) selection.least = least;
  for (unsigned pass = 0; pass < step && selection.cut.open_bits > 0; ++pass) {
    selection.narrow(histograms + pass * kDigits);
  }
  if (step < passes && selection.cut.open_bits > 0) {
    selection.count_digits();
    for (unsigned digit = threadIdx.x; digit < kDigits; digit += kSelectThreads) {
      const auto count = shared.histogram[digit];
      if (count > 0) atomicAdd(&histograms[step * kDigits + digit], count);
    }
  } else if (step == passes) {
    const Tally own = selection.tally();
    if (lane() == 0) block_tallies[warp] = own;
  } else if (step > passes) {
    // The warps share out the tallies of the blocks before this one.
    const Tally share = sum_of(tallies + warp * blockIdx.x, blockIdx.x);
    if (lane() == 0) shares[warp] = share;
    __syncthreads();
    selection.take(block_tallies[warp], sum_of(shares, kSelectWarps) + sum_of(block_tallies, warp));
  }
  if (step == 0 && lane() == 0) least = selection.least;
}

template <class Reader>
void launch_select(const TopJob& job, const RadixSelect& select, cudaStream_t stream) {
  if (select.blocks_per_segment == 1) {
    const unsigned blocks = std::min(job.segments.count, kMostBlocks);
    return select_in_one_block<Reader><<<blocks, kSelectThreads, 0, stream>>>(job, select);
  }
  const dim3 blocks(select.blocks_per_segment, job.segments.count);
  for (unsigned step = 0; step < digit_passes(select) + 2; ++step) {
    select_step<Reader><<<blocks, kSelectThreads, 0, stream>>>(job, select, step);
  }
}

__global__ void take_sorted(const __grid_constant__ TopJob job, const void* sorted,
                            Position bytes) {
  const Position slot = thread_number(), segment = slot / job.k;
  if (segment >= job.segments.count) return;
  const Position rank = segment_begin(job.segments, segment) + slot % job.k;
  if (rank < segment_end(job.segments, segment))
    take_key(job, read_offset(sorted, bytes, rank), slot);
}

}  // namespace

std::size_t top_k_module() { return this_module(); }

std::uint32_t select_top(const TopJob& job, const RadixSelect& select, std::size_t stream) {
  const auto& [part, items, stride] = select.word.parts[0];
  const bool is_plain =
      select.word.part_count == 1 && part.is_aligned && part.bytes == stride && part.low_bit == 0;
  auto launch = launch_select<PartReader<unsigned>>;
  if (is_plain && stride == 4) launch = launch_select<PlainReader<std::uint32_t>>;
  if (is_plain && stride == 8) launch = launch_select<PlainReader<std::uint64_t>>;
  if (select.is_wide) launch = launch_select<PartReader<Position>>;
  launch(job, select, reinterpret_cast<cudaStream_t>(stream));
  return cudaGetLastError();
}

std::uint32_t take_top(const TopJob& job, std::size_t sorted, std::size_t bytes,
                       std::size_t stream) {
  const unsigned blocks = (job.segments.count * job.k + kThreads - 1) / kThreads;
  take_sorted<<<blocks, kThreads, 0, reinterpret_cast<cudaStream_t>(stream)>>>(
      job, reinterpret_cast<const void*>(sorted), bytes);
  return cudaGetLastError();
}

}  // namespace thrustle
