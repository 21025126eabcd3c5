// The kernels of `top_k`: shortlists, a radix select in one block or in many, and the end of a full
// sort.

#include <algorithm>

#include "module.cuh"
#include "shortlist.cuh"

namespace thrustle {
namespace {

// Two blocks fit a multiprocessor. The registers of a third would spill.
#define THRUSTLE_SELECT_KERNEL __global__ void __launch_bounds__(kSelectThreads, 2)

constexpr Position kMostBlocks = 1 << 20;

template <class Reader>
__global__ void __launch_bounds__(kThreads)
    shortlist_short_segments(const __grid_constant__ TopJob job,
                             const __grid_constant__ RadixSelect select) {
  __shared__ u32 words[kWarps][kLanes][kLanes + 1];
  const Position segment = thread_number() / kLanes;
  if (segment >= job.segments.count) return;
  const Range range = range_of(job, segment);
  const unsigned taken = min(range.len, Position{job.k});
  const u32 place = shortlist_in_warp<Reader>(select.word, range, taken, words[warp()]);
  if (lane() < taken) take_key(job, range.begin + place, segment * job.k + lane());
}

// A segment that blocks share takes two launches: each block lists `k` keys of its piece, and then
// one block reads those lists. Equal words are listed in the order of their positions.
enum class Stage { kWhole, kPieces, kLists };

template <class Reader>
THRUSTLE_SELECT_KERNEL shortlist_segments(const __grid_constant__ TopJob job,
                                          const __grid_constant__ RadixSelect select, Stage stage) {
  __shared__ typename Shortlist<Reader>::Shared shared;
  u32* const words = reinterpret_cast<u32*>(select.listed_words);
  u32* const positions = reinterpret_cast<u32*>(select.listed_positions);
  const Position segment = blockIdx.x, pieces = select.blocks_per_segment, k = job.k;
  const Range whole = range_of(job, segment), lists{segment * pieces * k, pieces * k};
  // Only the last piece with any keys is shorter than `k`, so a list's padding follows all keys.
  const Range piece = whole.piece(blockIdx.y, max(k, (whole.len + pieces - 1) / pieces));
  const Range range = stage == Stage::kLists ? lists : piece;
  const unsigned taken = min(k, stage == Stage::kPieces ? piece.len : whole.len);
  Shortlist<Reader>::find(select, range, taken, shared);
  for (unsigned rank = threadIdx.x; rank < k; rank += kSelectThreads) {
    const Entry entry = rank < taken ? shared.entries[rank] : kNoEntry;
    const Position position = range.begin + u32(entry);
    if (stage == Stage::kPieces) {
      const Position slot = lists.begin + blockIdx.y * k + rank;
      words[slot] = entry >> 32, positions[slot] = position;
    } else if (rank < taken) {
      take_key(job, stage == Stage::kLists ? positions[position] : position, segment * k + rank);
    }
  }
}

template <class Reader>
void launch_shortlist(const TopJob& job, const RadixSelect& select, cudaStream_t stream) {
  const unsigned count = job.segments.count, pieces = select.blocks_per_segment;
  if (pieces == 0) {
    const unsigned blocks = (count + kWarps - 1) / kWarps;
    return shortlist_short_segments<Reader><<<blocks, kThreads, 0, stream>>>(job, select);
  }
  const Stage first = pieces == 1 ? Stage::kWhole : Stage::kPieces;
  shortlist_segments<Reader>
      <<<dim3(count, pieces), kSelectThreads, 0, stream>>>(job, select, first);
  if (pieces == 1) return;
  RadixSelect of_lists = select;
  of_lists.bits = 32;
  of_lists.word.parts[0] = {};
  of_lists.word.parts[0].items = select.listed_words;
  of_lists.word.parts[0].part.mask = ~u32{0};
  shortlist_segments<PlainReader<u32>>
      <<<count, kSelectThreads, 0, stream>>>(job, of_lists, Stage::kLists);
}

// Notes which part of the segment's row is filled, and gives the function that fills it.
__device__ auto row_filler(const TopJob& job, const RadixSelect& select, Position segment) {
  const Position row = segment * job.k;
  if (select.row_begins && threadIdx.x == 0) {
    reinterpret_cast<unsigned*>(select.row_begins)[segment] = row;
    reinterpret_cast<unsigned*>(select.row_ends)[segment] =
        row + min(range_of(job, segment).len, Position{job.k});
  }
  return
      [&job, row](auto, Position position, Position slot) { take_key(job, position, row + slot); };
}

template <class Reader>
THRUSTLE_SELECT_KERNEL select_in_one_block(const __grid_constant__ TopJob job,
                                           const __grid_constant__ RadixSelect select) {
  __shared__ typename Selection<Reader>::Shared shared;
  for (Position segment = blockIdx.x; segment < job.segments.count; segment += gridDim.x) {
    Selection<Reader>(select, shared, range_of(job, segment), job.k)
        .select_alone(row_filler(job, select, segment));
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
  const unsigned segment = blockIdx.y, passes = digit_passes(select), warp = threadIdx.x / kLanes;
  auto* const histograms =
      reinterpret_cast<typename Reader::Count*>(select.histograms) + segment * passes * kDigits;
  const unsigned first_piece = segment * gridDim.x * kSelectWarps;
  Tally* const tallies = reinterpret_cast<Tally*>(select.tallies) + first_piece;
  Tally* const block_tallies = tallies + blockIdx.x * kSelectWarps;
  Position& least =
      reinterpret_cast<Position*>(select.leasts)[first_piece + blockIdx.x * kSelectWarps + warp];

  Selection<Reader> selection(select, shared, range_of(job, segment), job.k, blockIdx.x, gridDim.x);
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
    if (lane() == 0) shared.tallies[warp] = share;
    __syncthreads();
    const Tally before = sum_of(shared.tallies, kSelectWarps) + sum_of(block_tallies, warp);
    selection.take(block_tallies[warp], before, row_filler(job, select, segment));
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

// The bytes of a key that is one aligned word, or else 0.
Position plain_bytes(const WordEncoding& word) {
  const auto& [part, items, stride] = word.parts[0];
  const bool is_whole = word.part_count == 1 && part.bytes == stride && part.low_bit == 0;
  return is_whole && part.is_aligned ? stride : 0;
}

}  // namespace

std::size_t top_k_module() { return this_module(); }

std::uint32_t shortlist_top(const TopJob& job, const RadixSelect& select, std::size_t stream) {
  auto launch = launch_shortlist<PartReader<unsigned>>;
  if (plain_bytes(select.word) == 4) launch = launch_shortlist<PlainReader<u32>>;
  launch(job, select, reinterpret_cast<cudaStream_t>(stream));
  return cudaGetLastError();
}

std::uint32_t select_top(const TopJob& job, const RadixSelect& select, std::size_t stream) {
  auto launch = launch_select<PartReader<unsigned>>;
  if (plain_bytes(select.word) == 4) launch = launch_select<PlainReader<std::uint32_t>>;
  if (plain_bytes(select.word) == 8) launch = launch_select<PlainReader<std::uint64_t>>;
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
