// The second step of `top_k`, in which one block finds and sorts the first `k` keys of a segment.
//
// A word is a key as an unsigned integer that ascends in the wanted order. The first step, in
// minima.cuh, has cut the keys into groups of neighbours and noted the least word of each.
//
// Order the groups by their least words, and then by position. Each of the first `k` groups holds a
// key that goes before every key of the later groups, so the first `k` keys all lie in those
// groups, whatever the keys are. The block chooses them, reads only their keys or smaller groups,
// and chooses among those in the same way.
//
// Groups are aligned to the whole array, so one set of minima serves any segments. Blocks are
// independent of each other, and may run in any order.
#pragma once

#include "jobs/top_k/cutoff.cuh"
#include "sort/class_sort.cuh"

namespace thrustle {

// Each thread holds `kItems` entries in the final sort.
template <class Word, int kItems>
struct Selection {
  const SelectTop& job;

  THRUSTLE_INLINE void operator()(Position segment) const {
    const Word begin = segment_begin(job.segments, segment);
    const Word end = segment_end(job.segments, segment);
    if (begin == end) return;
    const u32 k = min(Position{end - begin}, Position{job.output.k});
    sort_chosen(choose_keys(begin, end, k), k);
    with_key_unit(job.output, [&](auto unit) { write<decltype(unit)>(segment, begin, k); });
  }

 private:
  using Entry = EntryOf<Word>;

  // Each level lists the indices that it chooses, alternately in two parts of the tile sort's
  // memory. Level 0 lists them past the entries, because the entries are built from that list.
  THRUSTLE_INLINE static Entry* entries() { return reinterpret_cast<Entry*>(block_memory()); }
  THRUSTLE_INLINE Word* chosen(u32 level) const {
    return reinterpret_cast<Word*>(entries() + (level % 2 ? 0 : job.capacity + kCountedAtOnce));
  }
  THRUSTLE_INLINE u16* tile_bins() const {
    return reinterpret_cast<u16*>(block_memory() + job.tile_bins_offset);
  }
  // Holds the histograms, and later the sorted positions of the first `k` keys.
  template <class T>
  THRUSTLE_INLINE T* spare() const {
    return reinterpret_cast<T*>(block_memory() + job.spare_offset);
  }

  // The minima of a level, indexed by group. If no earlier kernel has found them, the block finds
  // those of its own segment. A group then has at most 128 keys, one quad for each lane.
  THRUSTLE_INLINE const Word* minima(u32 level, Word begin, Word end) const {
    const std::size_t address = job.levels[level - 1].address;
    const u32 bits = job.levels[level - 1].group_bits;
    if (address) return reinterpret_cast<const Word*>(address);
    const Word origin = begin & -(Word{kQuad} << bits);
    const u32 lanes = 1 << (bits - kQuadBits);
    Word* const found = reinterpret_cast<Word*>(block_memory() + job.minima_offset);
    Candidates<Word>(job, 0, nullptr, origin, end).for_each_batch([&](const Batch<Word>& batch) {
      Word least[Batch<Word>::kQuads];
#pragma unroll
      for (u32 i = 0; i < batch.kQuads; ++i) least[i] = least_of_quad(batch.words + i * kQuad);
#pragma unroll 1
      for (u32 distance = 1; distance < lanes; distance *= 2) {
#pragma unroll
        for (Word& own : least) own = min(own, __shfl_xor_sync(kAllLanes, own, distance));
      }
#pragma unroll
      for (u32 i = 0; i < batch.kQuads; ++i) {
        if (batch.is_valid[i] && lane() % lanes == 0)
          found[(batch.firsts[i] - origin) >> bits] = least[i];
      }
    });
    __syncthreads();
    // The offset is subtracted from an opaque integer. From a pointer, the compiler may wrap it at
    // the 32 bits of a shared address.
    u64 first = reinterpret_cast<u64>(found);
    asm("" : "+l"(first));
    return reinterpret_cast<const Word*>(first - u64{origin >> bits} * sizeof(Word));
  }

  // Chooses the first `k` keys and a few more, and returns how many. Ends with a barrier.
  THRUSTLE_INLINE u32 choose_keys(Word begin, Word end, u32 k) const {
    // A level with few groups would rule out too little.
    u32 top = job.level_count;
    while (top > 0 && (end - begin) >> job.levels[top - 1].group_bits < 2 * k) --top;
    const u32 most = job.most_chosen - Candidates<Word>::kMostAtEdges;
    Cutoff<Word> cutoff{~Word{0}, 0};
    u32 count = 0;
#pragma unroll 1
    for (u32 level = top + 1; level-- > 0;) {
      Candidates<Word> candidates(job, level, level ? minima(level, begin, end) : nullptr, begin,
                                  end);
      bool is_known_to_overflow = false;
      if (level == top) {
        cutoff.last_tie = candidates.last();
        is_known_to_overflow = candidates.quads() > most / kQuad;
      } else {
        candidates.keep_children(chosen(level + 1), count);
        // Equal words are kept up to an index, which becomes that of its group's last child.
        const Word last_tie =
            (((cutoff.last_tie | (kQuad - 1)) + 1) << candidates.fan_out_bits()) - 1;
        cutoff.last_tie = min(last_tie, candidates.last());
      }
      // The cutoff from the level above usually keeps few enough candidates here too.
#pragma unroll 1
      for (;; is_known_to_overflow = true) {
        if (is_known_to_overflow) {
          // Each surplus group adds many keys to read, so groups get a tighter limit than keys.
          const u32 accepted = level ? min(most, k + k / 8 + 8) : most;
          cutoff = CutoffSearch<Word>{job, candidates, spare<u32>()}.lower(cutoff, k, accepted,
                                                                           level == top);
        }
        count = list_kept(candidates, cutoff, chosen(level));
        if (count <= job.most_chosen) break;
        trace(job, KernelStep::LoweredCutoff);
      }
    }
    return count;
  }

  // Counts the kept candidates and the edges, which are groups that the segment's ends cut through.
  // Lists them if all fit, and ends with a barrier.
  THRUSTLE_INLINE u32 list_kept(const Candidates<Word>& candidates, Cutoff<Word> cutoff,
                                Word* list) const {
    u32& count = block_header().counters[0];
    __syncthreads();
    const u32 at_edges = candidates.list_edges(list);
    if (threadIdx.x == 0) count = at_edges;
    __syncthreads();
    candidates.for_each_batch([&](const Batch<Word>& batch) {
      u32 kept = 0;
#pragma unroll
      for (u32 i = 0; i < batch.kQuads; ++i) {
        const bool may_keep = batch.is_valid[i] && cutoff.keeps_any(batch.firsts[i]);
#pragma unroll
        for (u32 j = i * kQuad; j < (i + 1) * kQuad; ++j) {
          if (may_keep & (batch.words[j] <= cutoff.limit(batch.firsts[i]))) kept |= 1 << j;
        }
      }
      if (!kept) return;
      u32 at = atomicAdd(&count, __popc(kept));
      if (at + __popc(kept) > job.most_chosen) return;
#pragma unroll 1
      while (kept) {
        const u32 i = bit_width(kept) - 1;
        kept ^= 1 << i;
        list[at++] = item_at(batch.firsts, i / kQuad) + i % kQuad;
      }
    });
    __syncthreads();
    return count;
  }

  // Puts the positions of the first `k` of `count` chosen keys in `spare`. Ends with a barrier.
  THRUSTLE_INLINE void sort_chosen(u32 count, u32 k) const {
    // Up to this many comparisons for each thread, counting is quicker than the tile sort.
    constexpr u32 kMostComparisons = 128;
    for_each_word<WholeBlock, Word>(
        job.key, 0, count, [&](u32 i) { return chosen(0)[i]; },
        [&](u32 i, Word word) { entries()[i] = make_entry(word, chosen(0)[i]); });
    if (threadIdx.x < kCountedAtOnce) entries()[count + threadIdx.x] = ~Entry(0);
    __syncthreads();
    const auto place = [&](u32 rank, Entry entry, u32) {
      if (rank < k) spare<Word>()[rank] = position_in(entry);
    };
    if (count * count <= kMostComparisons * blockDim.x) {
      rank_by_counting<false>(entries(), count, place);
    } else {
      ClassSort<Entry, kItems, false>({tile_bins(), unhoisted(count)}, entries(), job.capacity)
          .sort(job.seed, StagedWords<Entry>{entries()}, place);
    }
    __syncthreads();
  }

  template <class Unit>
  THRUSTLE_INLINE void write(Position segment, Word begin, u32 k) const {
    constexpr u32 kAtOnce = kItems / 4;
#pragma unroll 1
    for (u32 first = threadIdx.x; first < k; first += kAtOnce * blockDim.x) {
      Word positions[kAtOnce];
      Position slots[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        // Past `k`, a thread repeats its first key, which is harmless.
        const u32 rank = first + i * blockDim.x < k ? first + i * blockDim.x : first;
        positions[i] = spare<Word>()[rank], slots[i] = segment * job.output.k + rank;
      }
      take_keys<Unit>(job.output, begin, positions, slots);
    }
  }
};

}  // namespace thrustle
