// A radix select: histograms narrow down a cutoff that keeps the first `k` candidates and few more.
#pragma once

#include "jobs/top_k/candidates.cuh"
#include "sort/trace.cuh"

namespace thrustle {

// Keeps the candidates below `word`, and those equal to it whose quad starts at most at `last_tie`.
template <class Word>
struct Cutoff {
  Word word, last_tie;

  // The greatest word that is kept in the quad starting at `first`. It is valid if `keeps_any`.
  THRUSTLE_INLINE Word limit(Word first) const { return word - (first > last_tie); }
  THRUSTLE_INLINE bool keeps_any(Word first) const { return first <= last_tie || word > 0; }
};

// A predicated atomic add. In C++ it would compile to a branch, which serializes a thread's words.
THRUSTLE_INLINE void count_if(bool condition, u32* in_shared) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p red.shared.add.u32 [%0], 1; }" ::"r"(
                   u32(__cvta_generic_to_shared(in_shared))),
               "r"(u32{condition})
               : "memory");
}

// The block size is a power of two, and `bins` has four counters for each thread. Half of the bins
// divide the words below the cutoff. The other half divide the words equal to it by index, so one
// round is usually enough even if the keys are all equal, or mostly masked.
template <class Word>
struct CutoffSearch {
  const SelectTop& job;
  const Candidates<Word>& candidates;
  u32* const bins;

  // Lowers a cutoff until it keeps from `k` to `most` candidates. `most` is at least `k + 3`.
  // `keeps_all` says that the given cutoff keeps every candidate. Ends with a barrier.
  THRUSTLE_INLINE Cutoff<Word> lower(Cutoff<Word> cutoff, u32 k, u32 most, bool keeps_all) const {
    const u32 half_bits = bit_width(blockDim.x * kBinsEach / 2 - 1), half = 1 << half_bits;
    const auto shift_for = [&](Word range) { return max(bit_width(range), half_bits) - half_bits; };
    // The k-th candidate has at least this word, and if it ties, at least this index.
    Word low = 0, first_tie = candidates.first();
#pragma unroll 1
    for (;; keeps_all = false) {
      const Bounds<Word> range =
          keeps_all && k <= candidates.quads() ? range_of_first(k) : range_within(low, cutoff.word);
      low = range.least;
      if (range.greatest < cutoff.word) cutoff = {range.greatest, candidates.last()};

      const u32 word_shift = shift_for(cutoff.word - low);
      const u32 tie_shift = max(shift_for(cutoff.last_tie - first_tie), kQuadBits);
      candidates.for_each_quad([&](Word first, const Word* words) {
        if (!cutoff.keeps_any(first)) return;
        const u32 tie_bin = half + u32((max(first, first_tie) - first_tie) >> tie_shift);
#pragma unroll
        for (u32 i = 0; i < kQuad; ++i) {
          const u32 word_bin = (max(words[i], low) - low) >> word_shift;
          count_if(words[i] <= cutoff.limit(first),
                   bins + (words[i] == cutoff.word ? tie_bin : word_bin));
        }
      });
      __syncthreads();

      const auto [bin, count] = find_bin(k);
      if (bin < half) {
        low += Word{bin} << word_shift;
        cutoff = {low + min(cutoff.word - 1 - low, (Word{1} << word_shift) - 1), candidates.last()};
        first_tie = candidates.first();
      } else {
        low = cutoff.word;
        first_tie += Word{bin - half} << tie_shift;
        cutoff.last_tie = first_tie + min(cutoff.last_tie - first_tie, (Word{1} << tie_shift) - 1);
      }
      if (count <= most) return cutoff;
      trace(job, KernelStep::FinerHistogram);
    }
  }

 private:
  static constexpr u32 kBinsEach = 4;
  using Bins = Vector<u32, kBinsEach>;

  // A range of words that holds the first `k` candidates. It ends at the greatest of `k` or more
  // minima, of threads or of quads, which is at least the k-th word and ignores high outliers.
  THRUSTLE_INLINE Bounds<Word> range_of_first(u32 k) const {
    Bounds<Word> own;
    candidates.for_each_quad([&](Word, const Word* words) { own.add(least_of_quad(words)); });
    if (k <= blockDim.x && threadIdx.x < candidates.quads()) own.greatest = own.least;
    return combine(own);
  }

  // The range of the words in `low..=high`.
  THRUSTLE_INLINE Bounds<Word> range_within(Word low, Word high) const {
    Bounds<Word> own;
    candidates.for_each_quad([&](Word, const Word* words) {
#pragma unroll
      for (u32 i = 0; i < kQuad; ++i) {
        if (words[i] - low <= high - low) own.add(words[i]);
      }
    });
    return combine(own);
  }

  // Reduces the threads' bounds over the block, and clears the bins. Has a barrier.
  THRUSTLE_INLINE Bounds<Word> combine(Bounds<Word> own) const {
    share_bounds(own);
    Bins::at(bins + threadIdx.x * kBinsEach) = {};
    __syncthreads();
    return shared_bounds<Word>();
  }

  struct Found {
    u32 bin;
    // The candidates in this bin and all earlier ones.
    u32 count;
  };

  // The bin of the k-th candidate. Ends with a barrier.
  THRUSTLE_INLINE Found find_bin(u32 k) const {
    Found& found = *reinterpret_cast<Found*>(block_header().counters + 1);
    const Bins own = Bins::at(bins + threadIdx.x * kBinsEach);
    const u32 total = own.items[0] + own.items[1] + own.items[2] + own.items[3];
    u32 count = sum_before_thread(total);
    if (count < k && k <= count + total) {
#pragma unroll
      for (u32 i = 0; i < kBinsEach; ++i) {
        if (count < k) found = {threadIdx.x * kBinsEach + i, count += own.items[i]};
      }
    }
    __syncthreads();
    return found;
  }
};

}  // namespace thrustle
