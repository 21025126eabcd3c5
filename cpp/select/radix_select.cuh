// The steps of a radix select, which finds the first k keys of a range without moving the rest.
// Passes count the digits of the keys that may still be the k-th, from the top, to find a cut.
// Then each warp tallies a piece of the range against the cut, and writes out what is within it.
#pragma once

#include <cub/block/block_scan.cuh>

#include "key_part.cuh"
#include "primitives/basics.cuh"
#include "thrustle/src/ffi/top_k.rs.h"
#include "units.cuh"

namespace thrustle {

// src/gpu/primitives/top_k.rs repeats the digit and the warps, to size the scratch.
constexpr unsigned kDigitBits = 11;
constexpr unsigned kDigits = 1 << kDigitBits;
constexpr unsigned kSelectWarps = 16;
constexpr unsigned kSelectThreads = kSelectWarps * kLanes;
constexpr unsigned kDigitsPerThread = kDigits / kSelectThreads;

// A reader sets `words` for the keys at `first` and at each 32nd position from there. This one is
// for keys that are aligned words.
template <class W>
struct PlainReader {
  using Word = W;
  using Count = unsigned;
  static constexpr unsigned kBatch = 64 / sizeof(Word);

  template <unsigned kCount>
  static __device__ void read(const WordEncoding& word, Position first, Word (&words)[kCount]) {
    const Word* const keys = reinterpret_cast<const Word*>(word.parts[0].items) + first;
#pragma unroll
    for (unsigned i = 0; i < kCount; ++i) words[i] = keys[i * kLanes];
    order_part(word.parts[0].part, words);
  }
};

// For any keys, and with a wide `C` for any number of them.
template <class C>
struct PartReader {
  using Word = std::uint64_t;
  using Count = C;
  static constexpr unsigned kBatch = 4;

  template <unsigned kCount>
  static __device__ void read(const WordEncoding& word, Position first, Word (&words)[kCount]) {
#pragma unroll 1
    for (unsigned part = 0; part < word.part_count; ++part) {
      const ColumnPart& column = word.parts[part];
      const auto* const keys = reinterpret_cast<const std::uint8_t*>(column.items);
      const auto key = [&](unsigned i) { return keys + (first + i * kLanes) * column.stride; };
      add_part<kCount>(column.part, key, words);
    }
  }
};

struct Range {
  Position begin, len;

  // Piece `number`, of pieces that are each `piece_len` long.
  __device__ Range piece(Position number, Position piece_len) const {
    const Position skipped = min(number * piece_len, len);
    return {begin + skipped, min(len - skipped, piece_len)};
  }
};

__device__ inline Range range_of(const TopJob& job, Position segment) {
  const Position begin = segment_begin(job.segments, segment);
  return {begin, segment_end(job.segments, segment) - begin};
}

// Calls `visit(word, exists, position)` in every lane, for 32 keys of a range after another. Past
// the end, the last key repeats.
template <class Reader, class Visit>
__device__ __forceinline__ void for_each_word(const WordEncoding& encoding, Position begin,
                                              typename Reader::Count len, Visit visit) {
  using Count = typename Reader::Count;
  constexpr unsigned kBatch = Reader::kBatch;
  Count done = 0;
#pragma unroll 1
  for (; len - done >= kBatch * kLanes; done += kBatch * kLanes) {
    const Position first = begin + done + lane();
    typename Reader::Word words[kBatch] = {};
    Reader::read(encoding, first, words);
#pragma unroll
    for (unsigned i = 0; i < kBatch; ++i) visit(words[i], true, first + i * kLanes);
  }
#pragma unroll 2
  for (; done < len; done += kLanes) {
    const Position position = begin + min(Count{done + lane()}, len - 1);
    typename Reader::Word word[1] = {};
    Reader::read(encoding, position, word);
    visit(word[0], done + lane() < len, position);
  }
}

// Keys whose bits under `mask` are below `prefix` are taken, and the first `ties` that equal it.
template <class Word, class Count>
struct Cut {
  Word prefix, mask;
  Count ties;
  // The low bits that are yet to be looked at. None once every tie is taken.
  unsigned open_bits;

  __device__ unsigned shift() const { return open_bits - min(open_bits, kDigitBits); }
};

template <class Count>
struct Tally {
  Count below, ties;

  __device__ Tally operator+(Tally other) const { return {below + other.below, ties + other.ties}; }
};

template <class Count>
__device__ Tally<Count> sum_of_lanes(Tally<Count> tally) {
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    tally = tally + shuffle(tally, lane() ^ distance);
  }
  return tally;
}

// The sum of the first `count` tallies, in every lane.
template <class Tally>
__device__ Tally sum_of(const Tally* tallies, unsigned count) {
  Tally sum{};
  for (unsigned index = lane(); index < count; index += kLanes) sum = sum + tallies[index];
  return sum_of_lanes(sum);
}

__device__ __noinline__ inline void take_key(const TopJob& job, Position position, Position slot) {
  // A row has `k` slots.
  const Position written = job.row ? position - slot / job.k * job.row : position;
  if (job.position_bytes == 4) {
    reinterpret_cast<u32*>(job.positions)[slot] = written;
  } else {
    reinterpret_cast<u64*>(job.positions)[slot] = written;
  }
  with_widest_unit(job.keys | job.output_keys | job.key_bytes, [&](auto unit) {
    using Unit = decltype(unit);
    const Position units = job.key_bytes / sizeof(Unit);
    const Unit* const from = reinterpret_cast<const Unit*>(job.keys) + position * units;
    Unit* const to = reinterpret_cast<Unit*>(job.output_keys) + slot * units;
#pragma unroll 1
    for (Position index = 0; index < units; ++index) to[index] = from[index];
  });
}

__device__ inline void count_one(unsigned& count) { atomicAdd(&count, 1); }

// Shared memory has no fast atomics of 64 bits.
__device__ inline void count_one(Position& count) {
  unsigned* const halves = reinterpret_cast<unsigned*>(&count);
  if (atomicAdd(&halves[0], 1) == ~0u) atomicAdd(&halves[1], 1);
}

// One block's share of one range. The whole block calls each method together.
template <class Reader>
class Selection {
 public:
  using Word = typename Reader::Word;
  using Count = typename Reader::Count;
  using Tally = thrustle::Tally<Count>;
  using Scan = cub::BlockScan<Count, kSelectThreads, cub::BLOCK_SCAN_WARP_SCANS>;

  struct Shared {
    // The last count is of the keys outside the cut, which spares a branch.
    Count histogram[kDigits + 1];
    typename Scan::TempStorage scan;
    Cut<Word, Count> cut;
    Tally tallies[kSelectWarps];
  };

  Cut<Word, Count> cut;
  // No key of this warp's piece is below this. Most pieces so drop out after a pass or two.
  Word least = 0;

  __device__ Selection(const RadixSelect& select, Shared& shared, Range range, Position k,
                       unsigned block = 0, unsigned blocks = 1)
      : select_(select), shared_(shared), taken_(min(range.len, k)) {
    constexpr Position kGrain = Reader::kBatch * kLanes;
    const Position grains = Position{blocks} * kSelectWarps * kGrain;
    const Range piece =
        range.piece(block * kSelectWarps + warp(), (range.len + grains - 1) / grains * kGrain);
    begin_ = piece.begin, len_ = piece.len;
    cut = {0, 0, taken_, taken_ == range.len ? 0 : select.bits};
  }

  // All the steps, for a block that has the whole range.
  template <class Emit>
  __device__ void select_alone(Emit emit) {
    while (cut.open_bits > 0) {
      count_digits();
      narrow(shared_.histogram);
    }
    const Tally own = tally();
    if (lane() == 0) shared_.tallies[warp()] = own;
    __syncthreads();
    take(own, sum_of(shared_.tallies, warp()), emit);
    __syncthreads();
  }

  // Leaves the counts of the next digit in the shared histogram.
  __device__ void count_digits() {
    for (unsigned digit = threadIdx.x; digit < kDigits; digit += kSelectThreads) {
      shared_.histogram[digit] = 0;
    }
    __syncthreads();
    const unsigned shift = cut.shift();
    Word lowest = ~Word{0};
    for_each_word([&](Word word, bool exists, Position) {
      const bool counts = exists && (word & cut.mask) == cut.prefix;
      count_one(shared_.histogram[counts ? (word >> shift) % kDigits : kDigits]);
      lowest = min(lowest, word);
    });
    for (int distance = kLanes / 2; distance > 0; distance /= 2) {
      lowest = min(lowest, __shfl_xor_sync(kAllLanes, lowest, distance));
    }
    least = lowest;
    __syncthreads();
  }

  // Moves the cut down a digit, given that digit's counts in the whole segment. The last digit may
  // overlap the one before, in bits that all counted keys share.
  __device__ void narrow(const Count* histogram) {
    Count counts[kDigitsPerThread], before[kDigitsPerThread];
    const unsigned first = threadIdx.x * kDigitsPerThread, shift = cut.shift();
    for (unsigned i = 0; i < kDigitsPerThread; ++i) counts[i] = histogram[first + i];
    Scan(shared_.scan).ExclusiveSum(counts, before);
    for (unsigned i = 0; i < kDigitsPerThread; ++i) {
      if (before[i] < cut.ties && cut.ties <= before[i] + counts[i]) {
        const Count ties = cut.ties - before[i];
        shared_.cut = {cut.prefix | Word(first + i) << shift, ~Word{0} << shift, ties,
                       ties == counts[i] ? 0 : shift};
      }
    }
    __syncthreads();
    cut = shared_.cut;
    __syncthreads();
  }

  // Of this warp's piece.
  __device__ Tally tally() const {
    Tally own{};
    for_each_word([&](Word word, bool exists, Position) {
      own.below += exists && (word & cut.mask) < cut.prefix;
      own.ties += exists && (word & cut.mask) == cut.prefix;
    });
    return sum_of_lanes(own);
  }

  // Calls `emit(word, position, slot)` for this warp's keys, given its tally and that of the pieces
  // before it.
  template <class Emit>
  __device__ void take(Tally own, Tally before, Emit emit) const {
    if (own.below == 0 && (own.ties == 0 || before.ties >= cut.ties)) return;
    for_each_word([&](Word word, bool exists, Position position) {
      if (!__any_sync(kAllLanes, (word & cut.mask) <= cut.prefix)) return;
      const unsigned below = __ballot_sync(kAllLanes, exists && (word & cut.mask) < cut.prefix);
      const unsigned ties = __ballot_sync(kAllLanes, exists && (word & cut.mask) == cut.prefix);
      const bool is_tie = ties >> lane() & 1;
      const Count rank = is_tie ? before.ties + __popc(ties & lanes_below())
                                : before.below + __popc(below & lanes_below());
      if (is_tie ? rank < cut.ties : below >> lane() & 1) {
        emit(word, position, (is_tie ? taken_ - cut.ties : 0) + rank);
      }
      before = before + Tally{Count(__popc(below)), Count(__popc(ties))};
    });
  }

  // Of this warp's piece, unless all of it is beyond the cut.
  template <class Visit>
  __device__ __forceinline__ void for_each_word(Visit visit) const {
    if ((least & cut.mask) > cut.prefix) return;
    thrustle::for_each_word<Reader>(select_.word, begin_, len_, visit);
  }

 private:
  const RadixSelect& select_;
  Shared& shared_;
  // This warp's piece.
  Position begin_;
  Count len_, taken_;
};

}  // namespace thrustle
