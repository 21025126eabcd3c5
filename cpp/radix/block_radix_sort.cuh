// Sorts a tile whatever its keys: a counting sort for each digit that varies, the lowest first.
#pragma once

#include "radix/block_interpolation_sort.cuh"
#include "radix/block_partition.cuh"

namespace thrustle {

// Enough to tell apart the few dozen values of a tile that is full of repeats.
constexpr int kLeadingBits = 2 * kDigitBits;
// With fewer passes than this to save, trying the leading bits first does not pay.
constexpr u32 kPassesWorthAShortcut = 5;

template <class Word, class Visit>
__device__ __forceinline__ void for_each_word(const Keys<Word>& keys, u32 count, u32 word,
                                              Visit visit) {
#pragma unroll 1
  for (u32 first = thread(); first < count; first += kRowsAtOnce * kThreads) {
    u32 positions[kRowsAtOnce];
    Word words[kRowsAtOnce];
    stride_up_to(first, kThreads, count - 1, positions);
    keys.load(word, positions, words);
#pragma unroll
    for (const Word each : words) visit(each);
  }
}

template <class Word>
__device__ __forceinline__ Extent<Word> extent_of(const Keys<Word>& keys, u32 count, u32 word) {
  Extent<Word> own;
  for_each_word(keys, count, word, [&](Word each) { own.include(each); });
  return block_extent(own);
}

// At most this many, from the extent of the first word alone.
template <class Word>
__device__ __forceinline__ u32 radix_passes(const TileKeys<Word>& tile) {
  return divide_up(bit_width(tile.extent.range()), kDigitBits) +
         (tile.keys.job.word_count - 1 - tile.word) * sizeof(Word);
}

// What a run of passes sorts by: some bits of a word less its least value.
template <class Word>
struct RadixField {
  u32 word;
  Word least, bits;
};

template <class Word>
__device__ __forceinline__ RadixField<Word> varying_bits(const TileKeys<Word>& tile, u32 word) {
  Word least = tile.extent.least, own = 0;
  if (word != tile.word) least = extent_of(tile.keys, tile.count, word).least;
  for_each_word(tile.keys, tile.count, word, [&](Word each) { own |= each - least; });
  __syncthreads();
  const Word bits = block_reduce<cg::bit_or>(own);
  __syncthreads();
  return {word, least, bits};
}

template <class Word>
__device__ __forceinline__ void sort_by_field(const TileKeys<Word>& tile, RadixField<Word> field) {
#pragma unroll 1
  while (field.bits) {
    const int shift = bit_width(Word(field.bits & -field.bits)) - 1;
    const u32 mask = (field.bits >> shift) % kDigits;
    field.bits ^= Word{mask} << shift;
    const auto tags_of = [&](const u32(&slots)[kRowsAtOnce], u32(&tags)[kRowsAtOnce]) {
      u32 positions[kRowsAtOnce];
      Word words[kRowsAtOnce];
#pragma unroll
      for (u32 i = 0; i < kRowsAtOnce; ++i) positions[i] = position_in(tag_at(slots[i]));
      tile.keys.load(field.word, positions, words);
#pragma unroll
      for (u32 i = 0; i < kRowsAtOnce; ++i)
        tags[i] = make_tag(u32((words[i] - field.least) >> shift) & mask, positions[i]);
    };
    partition_tags<false, kRowsAtOnce>(tile.keys.job, tile.count, tags_of);
  }
}

template <class Word>
__device__ __forceinline__ void radix_sort(const TileKeys<Word>& tile, bool has_repeats) {
  const PartitionJob& job = tile.keys.job;
  bool leading_only = has_repeats && radix_passes(tile) >= kPassesWorthAShortcut;
  keep_order(tile.count);
  // A failed shortcut is still a stable sort by a part of the key, so the full one can follow it.
#pragma unroll 1
  for (;; leading_only = false) {
    trace(job, leading_only ? Step::LeadingDigits : Step::AllDigits);
    const u32 words = leading_only ? 1 : job.word_count - tile.word;
#pragma unroll 1
    for (u32 done = 0; done < words; ++done) {
      RadixField<Word> field = varying_bits(tile, tile.word + words - 1 - done);
      if (leading_only) field.bits &= ~Word{0} << max(bit_width(field.bits) - kLeadingBits, 0);
      sort_by_field(tile, field);
    }
    if (!leading_only || !find_descents(tile, [](u32, u32) { return true; })) return;
  }
}

}  // namespace thrustle
