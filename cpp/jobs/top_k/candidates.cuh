// The candidates on one level of a block's search: keys on level 0, and group minima above it.
#pragma once

#include "jobs/top_k/entries.cuh"

namespace thrustle {

// The quads that a thread loads together.
template <class Word>
struct Batch {
  static constexpr u32 kQuads = kQuadsAtOnce<Word>;
  Word words[kQuads * kQuad];
  // The index of each quad's first word.
  Word firsts[kQuads];
  bool is_valid[kQuads];
};

// The candidates are the aligned quads that lie wholly within a segment. The few groups or keys
// left over at the segment's two edges are always chosen, without being read.
template <class Word>
class Candidates {
 public:
  static constexpr u32 kMostAtEdges = 2 * kQuad;

  // Level 0 is the keys, and any other has `minima`. The segment is `begin..end`.
  THRUSTLE_INLINE Candidates(const SelectTop& job, u32 level, const Word* minima, Word begin,
                             Word end)
      : job_(job), level_(level), minima_(minima) {
    const u32 bits = group_bits(level);
    const Word in_quad = kQuad << bits;
    outer_first_ = begin >> bits;
    outer_end_ = ((end - 1) >> bits) + 1;
    first_ = min(((begin + in_quad - 1) & -in_quad) >> bits, outer_end_);
    end_ = max((end & -in_quad) >> bits, first_);
    quads_ = (end_ - first_) / kQuad;
  }

  // Keeps only the candidates that lie in these groups of the level above.
  THRUSTLE_INLINE void keep_children(const Word* parents, u32 count) {
    parents_ = parents;
    quad_bits_ = fan_out_bits() - kQuadBits;
    if (quads_ > 0) quads_ = count << quad_bits_;
  }

  THRUSTLE_INLINE u32 fan_out_bits() const { return group_bits(level_ + 1) - group_bits(level_); }

  // After `keep_children`, this also counts some quads outside the segment.
  THRUSTLE_INLINE u32 quads() const { return quads_; }

  // The least and the greatest index of any candidate, the edges included.
  THRUSTLE_INLINE Word first() const { return outer_first_; }
  THRUSTLE_INLINE Word last() const { return outer_end_ - 1; }

  // Writes the indices at the edges, and returns how many there are.
  THRUSTLE_INLINE u32 list_edges(Word* list) const {
    const u32 before = first_ - outer_first_, count = before + (outer_end_ - end_),
              own = threadIdx.x;
    if (own < count) list[own] = own < before ? outer_first_ + own : end_ + (own - before);
    return count;
  }

  // Calls `visit` with converged warps, whose neighbouring lanes hold neighbouring quads.
  template <class Visit>
  THRUSTLE_INLINE void for_each_batch(Visit visit) const {
    constexpr u32 kQuads = Batch<Word>::kQuads;
#pragma unroll 1
    for (u32 own = unhoisted_thread(); own - lane() < quads_; own += kQuads * blockDim.x) {
      Batch<Word> batch{};
#pragma unroll
      for (u32 i = 0; i < kQuads; ++i) {
        const u32 quad = own + i * blockDim.x;
        const Word first = first_in(min(quad, quads_ - 1));
        batch.is_valid[i] = quad < quads_ && first - first_ < end_ - first_;
        batch.firsts[i] = batch.is_valid[i] ? first : first_;
      }
      if (level_ == 0) {
        load_key_quads(job_.key, batch.firsts, true, batch.words);
      } else {
        load_quads(minima_, batch.firsts, true, batch.words);
      }
      visit(batch);
    }
  }

  // Calls `visit(first, words)` for each quad.
  template <class Visit>
  THRUSTLE_INLINE void for_each_quad(Visit visit) const {
    for_each_batch([&](const Batch<Word>& batch) {
#pragma unroll
      for (u32 i = 0; i < batch.kQuads; ++i) {
        if (batch.is_valid[i]) visit(batch.firsts[i], batch.words + i * kQuad);
      }
    });
  }

 private:
  THRUSTLE_INLINE u32 group_bits(u32 level) const {
    return level ? job_.levels[level - 1].group_bits : 0;
  }

  THRUSTLE_INLINE Word first_in(u32 quad) const {
    if (!parents_) return first_ + Word{quad} * kQuad;
    return ((parents_[quad >> quad_bits_] << quad_bits_) + quad % (1 << quad_bits_)) * kQuad;
  }

  const SelectTop& job_;
  const u32 level_;
  const Word* const minima_;
  Word outer_first_, first_, end_, outer_end_;
  u32 quads_, quad_bits_ = 0;
  const Word* parents_ = nullptr;
};

}  // namespace thrustle
