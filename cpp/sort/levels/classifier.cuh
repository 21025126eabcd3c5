// Finds the bucket of each item of a tile, by a search among the splitters. The ballots of the
// search also tell each lane which others have the same bucket.
#pragma once

#include "common/searching.cuh"
#include "sort/levels/level_header.cuh"
#include "sort/trace.cuh"

namespace thrustle {

constexpr u32 kTreeLeaves = u32(LevelSize::TreeLeaves);

template <class Word>
class Classifier {
 public:
  // The shared memory that it takes, from `level_memory()`.
  static constexpr u32 kBytes = kTreeLeaves * (sizeof(Word) + sizeof(u32));

  THRUSTLE_INLINE Classifier(const SampleSort& job, const TileTask& tile)
      : job_(job), tile_(tile), depth_(bit_width(tile.buckets - 1u)) {}

  // Needs a barrier between this and `build`.
  THRUSTLE_INLINE static void reset() {
    if (unhoisted_thread() == 0) tie_count() = empty_buckets() = 0;
  }

  // A key goes after a splitter if its first word is above the splitter's threshold. That is the
  // splitter's own word, or one less if equal keys of this tile all go after it. Needs a barrier
  // after.
  THRUSTLE_INLINE void build() const {
#pragma unroll 1
    for (u32 index = unhoisted_thread(); index + 1 < 1u << depth_; index += blockDim.x) {
      Word threshold = ~Word{0};
      if (index + 1 < tile_.buckets) {
        threshold = splitters().word(index, 0);
        const u32 position =
            word_count<Word>(job_.key) > 1 ? splitters().kAfterAll : splitters().position(index);
        if (position < tile_.earlier) {
          threshold > 0 ? --threshold : atomicMax(&empty_buckets(), index + 1);
        } else if (position - tile_.earlier < tile_.count) {
          ties()[atomicAdd(&tie_count(), 1)] = {u16(index), u16(position - tile_.earlier)};
        }
      }
      threshold_of(index) = threshold;
    }
  }

  // No threshold is below the word 0, so the search leaves such keys in bucket 0, even where they
  // go after some splitters. So the cuts up to this bucket are written as 0, which
  // puts those keys in it.
  THRUSTLE_INLINE static u32& empty_buckets() { return level_header().empty_buckets; }

  // The whole warp calls it, for the lanes' slots in some rows from `first`. Slots past the tile's
  // end count as its greatest keys.
  template <u32 kRows>
  THRUSTLE_INLINE void classify(InArray keys, u32 first, u32 (&buckets)[kRows],
                                u32 (&peers)[kRows]) const {
    u32 slots[kRows];
#pragma unroll
    for (u32 i = 0; i < kRows; ++i) slots[i] = first + i * kLanes;
    Word words[kRows];
    load_words(job_.key, 0, slots, words, keys);
    if (first - lane() + kRows * kLanes > tile_.count) {
#pragma unroll
      for (u32 i = 0; i < kRows; ++i) words[i] = slots[i] < tile_.count ? words[i] : ~Word{0};
    }
    search(words, buckets, peers);
    if (tie_count() == 0 && word_count<Word>(job_.key) == 1) return;

    trace(job_, KernelStep::TiedSplitter);
    u32 found[kRows];
#pragma unroll
    for (u32 i = 0; i < kRows; ++i) found[i] = buckets[i];
#pragma unroll 1
    for (u32 index = 0; index < tie_count(); ++index) {
      const Tie tie = ties()[index];
      const Word word = threshold_of(tie.splitter);
#pragma unroll
      for (u32 i = 0; i < kRows; ++i) {
        if (words[i] == word && slots[i] > tie.slot)
          buckets[i] = max(buckets[i], tie.splitter + 1u);
      }
    }
#pragma unroll
    for (u32 i = 0; i < kRows; ++i) {
      if (word_count<Word>(job_.key) > 1 && buckets[i] + 1 < tile_.buckets &&
          threshold_of(buckets[i]) == words[i])
        buckets[i] = search_all_words(keys, slots[i], words[i], buckets[i]);
      if (__any_sync(kAllLanes, buckets[i] != found[i]))
        peers[i] = __match_any_sync(kAllLanes, buckets[i]);
    }
  }

 private:
  // A repeated key's splitter that is itself in the tile, so that equal keys fall on both sides.
  struct alignas(4) Tie {
    u16 splitter, slot;
  };

  THRUSTLE_INLINE Splitters<Word> splitters() const { return {job_, tile_.first_splitter}; }
  // A binary search tree with its root at 1. Any keys take the same steps in it.
  THRUSTLE_INLINE static Word* tree() { return reinterpret_cast<Word*>(level_memory()); }
  THRUSTLE_INLINE Word& threshold_of(u32 splitter) const {
    return tree()[((1 << depth_) + splitter + 1) >> __ffs(splitter + 1)];
  }
  THRUSTLE_INLINE static Tie* ties() { return reinterpret_cast<Tie*>(tree() + kTreeLeaves); }
  THRUSTLE_INLINE static u32& tie_count() { return level_header().ties; }

  template <u32 kRows>
  THRUSTLE_INLINE void search(const Word (&words)[kRows], u32 (&buckets)[kRows],
                              u32 (&peers)[kRows]) const {
    // The tile sort keeps a node as its address. Here the compiler of CUDA 13.0 would never finish.
    u32 nodes[kRows];
#pragma unroll
    for (u32 i = 0; i < kRows; ++i) nodes[i] = 1, peers[i] = kAllLanes;
#pragma unroll 1
    for (u32 left = depth_; left > 0; --left) {
#pragma unroll
      for (u32 i = 0; i < kRows; ++i) {
        const bool is_after = tree()[nodes[i]] < words[i];
        const u32 others = __ballot_sync(kAllLanes, is_after), own = opaque(is_after ? ~0u : 0);
        peers[i] &= ~(others ^ own);
        nodes[i] = 2 * nodes[i] - own;
      }
    }
#pragma unroll
    for (u32 i = 0; i < kRows; ++i) buckets[i] = nodes[i] - (1 << depth_);
  }

  // For a key whose first word is that of splitter `first`. It is slower, as it reads global
  // memory.
  THRUSTLE_INLINE u32 search_all_words(InArray keys, u32 slot, Word first_word, u32 first) const {
    if (slot >= tile_.count) return tile_.buckets - 1;
    return partition_point(first, tile_.buckets - 1u, [&](u32 splitter) {
      if (threshold_of(splitter) != first_word) return false;
#pragma unroll 1
      for (u32 word = 1; word < job_.key.word_count; ++word) {
        const Word own = load_word<Word>(job_.key, word, slot, keys),
                   theirs = splitters().word(splitter, word);
        if (own != theirs) return theirs < own;
      }
      return splitters().position(splitter) < tile_.earlier + slot;
    });
  }

  const SampleSort& job_;
  const TileTask& tile_;
  const u32 depth_;
};

}  // namespace thrustle
