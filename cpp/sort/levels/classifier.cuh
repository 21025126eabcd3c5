// Finds the bucket of each item of a tile, by a search among the splitters. The ballots of the
// search also tell each lane which others have the same bucket.
#pragma once

#include "common/searching.cuh"
#include "sort/counting_sort.cuh"
#include "sort/levels/level_header.cuh"
#include "sort/trace.cuh"

namespace thrustle {

constexpr u32 kTreeLeaves = u32(LevelSize::TreeLeaves);

template <class Word>
class Classifier {
 public:
  // The size of the tree and the ties, which start at `level_memory()`.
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

  // A threshold cannot go below 0, so the search leaves keys of word 0 in bucket 0 even if they
  // belong after some splitters. This is the bucket that they belong in. The cuts up to it are
  // written as 0, which moves them there.
  THRUSTLE_INLINE static u32& empty_buckets() { return level_header().empty_buckets; }

  // The whole warp calls it. A lane classifies `kRows` slots, from `first` at strides of 32. Slots
  // past the tile's end count as the greatest keys.
  template <u32 kRows>
  THRUSTLE_INLINE void classify(InArray keys, u32 first, u32 (&buckets)[kRows],
                                u32 (&peers)[kRows]) const {
    Word words[kRows];
    load(keys, first, words);
    search(words, buckets, peers);
    if (tie_count() == 0 && word_count<Word>(job_.key) == 1) return;

    trace(job_, KernelStep::TiedSplitter);
    // A bit for each row in which a bucket has changed.
    u32 changed = 0;
    const auto change = [&](u32 i, u32 bucket) {
      if (bucket > buckets[i]) buckets[i] = bucket, changed |= 1 << i;
    };
#pragma unroll 1
    for (u32 index = 0; index < tie_count(); ++index) {
      const Tie tie = ties()[index];
      const Word word = threshold_of(tie.splitter);
      const int ahead = tie.slot - first;
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        if (words[i] == word && i * kLanes > ahead) change(i, tie.splitter + 1);
      }
    }
#pragma unroll
    for (u32 i = 0; i < kRows; ++i) {
      if (word_count<Word>(job_.key) > 1 && buckets[i] + 1 < tile_.buckets &&
          threshold_of(buckets[i]) == words[i])
        change(i, search_all_words(keys, first + i * kLanes, words[i], buckets[i]));
      if (__any_sync(kAllLanes, changed >> i & 1))
        peers[i] = __match_any_sync(kAllLanes, buckets[i]);
    }
  }

 private:
  // A splitter that is an item of this tile and has a repeated key. Equal keys fall on either side
  // of it, depending on their slots.
  struct alignas(4) Tie {
    u16 splitter, slot;
  };

  THRUSTLE_INLINE Splitters<Word> splitters() const { return {job_, tile_.first_splitter}; }
  // A binary search tree, whose level `l` starts at index 2^l. A node's index within its level is
  // the path to it, with the first turn in bit 0. So a step of the search is one addition.
  THRUSTLE_INLINE static Word* tree() { return reinterpret_cast<Word*>(level_memory()); }
  THRUSTLE_INLINE Word& threshold_of(u32 splitter) const {
    return tree()[__brev(splitter + 1) >> (32 - depth_)];
  }
  THRUSTLE_INLINE static Tie* ties() { return reinterpret_cast<Tie*>(tree() + kTreeLeaves); }
  THRUSTLE_INLINE static u32& tie_count() { return level_header().ties; }

  template <u32 kRows>
  THRUSTLE_INLINE void load(InArray keys, u32 first, Word (&words)[kRows]) const {
    if (is_plain<Word>(job_.key)) {
      load_plain_rows(job_.key, first, words, keys);
    } else {
      u32 slots[kRows];
#pragma unroll
      for (u32 i = 0; i < kRows; ++i) slots[i] = first + i * kLanes;
      load_words(job_.key, 0, slots, words, keys);
    }
    if (first - lane() + kRows * kLanes <= tile_.count) return;
    const int left = tile_.count - first;
#pragma unroll
    for (int i = 0; i < kRows; ++i) words[i] = i * kLanes < left ? words[i] : ~Word{0};
  }

  template <u32 kRows>
  THRUSTLE_INLINE void search(const Word (&words)[kRows], u32 (&buckets)[kRows],
                              u32 (&peers)[kRows]) const {
    // Each path is kept as a byte offset into its level.
    u32 paths[kRows];
#pragma unroll
    for (u32 i = 0; i < kRows; ++i) paths[i] = 0, peers[i] = kAllLanes;
    const auto turn = [&](u32 i, u32 level_bytes) {
      const u8* const level = reinterpret_cast<const u8*>(tree()) + level_bytes;
      const bool is_after = *reinterpret_cast<const Word*>(level + paths[i]) < words[i];
      add_if(is_after, paths[i], level_bytes);
      return lanes_alike(is_after);
    };
    // One instruction combines the ballots of two levels.
#pragma unroll
    for (u32 level = 0; 4 << level <= kTreeLeaves; level += 2) {
      if (level + 2 > depth_) break;
      u32 first[kRows];
#pragma unroll
      for (u32 i = 0; i < kRows; ++i) first[i] = turn(i, sizeof(Word) << level);
#pragma unroll
      for (u32 i = 0; i < kRows; ++i) peers[i] &= first[i] & turn(i, 2 * sizeof(Word) << level);
    }
    if (depth_ % 2) {
#pragma unroll
      for (u32 i = 0; i < kRows; ++i) peers[i] &= turn(i, sizeof(Word) / 2 << depth_);
    }
    constexpr u32 kPathBits = sizeof(Word) == 4 ? 30 : 29;
#pragma unroll
    for (u32 i = 0; i < kRows; ++i) buckets[i] = __brev(paths[i]) >> (kPathBits - depth_);
  }

  // Finds the bucket of a key whose first word equals that of splitter `first`, by comparing the
  // other words. It is slow, since it reads those from global memory.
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
