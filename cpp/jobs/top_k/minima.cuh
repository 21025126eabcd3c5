// The first step of `top_k`, and the only one that reads all the keys: it cuts them into groups of
// neighbours, and writes the least word of each group.
#pragma once

#include "jobs/top_k/entries.cuh"

namespace thrustle {

// Each warp reads a chunk the size of the largest group, in rows of one quad for each lane.
template <class Word>
THRUSTLE_INLINE void find_minima(const FindMinima& job) {
  constexpr u32 kRowBits = kQuadBits + kLaneBits, kAtOnce = kQuadsAtOnce<Word>;
  constexpr u32 kChunk = u32(TopSize::LargestGroup), kRows = kChunk >> kRowBits;
  Position chunk = thread_number() / kLanes, segment = 0;
  if (job.segments.count > 1) segment = chunk / job.chunks_each, chunk %= job.chunks_each;
  if (segment >= job.segments.count || chunk >= job.chunks_each) return;
  const Word begin = segment_begin(job.segments, segment), end = segment_end(job.segments, segment);
  const Word skipped = chunk * kChunk, left = end - begin - min(skipped, end - begin);

  // Groups past the end of a segment get the greatest word, so they are chosen last.
  Word minima[kRows];
#pragma unroll
  for (u32 done = 0; done < kRows; done += kAtOnce) {
    const auto offset = [&](u32 row) { return ((done + row) << kRowBits) + lane() * kQuad; };
    Word firsts[kAtOnce], words[kQuad * kAtOnce] = {};
#pragma unroll
    for (u32 row = 0; row < kAtOnce; ++row) {
      firsts[row] = begin + skipped + (offset(row) + kQuad <= left ? offset(row) : 0);
    }
    if (left >= kQuad) load_key_quads(job.key, firsts, begin % kQuad == 0, words);
#pragma unroll
    for (u32 row = 0; row < kAtOnce; ++row) {
      const Word least = least_of_quad(words + row * kQuad);
      minima[done + row] = offset(row) + kQuad <= left ? least : ~Word{0};
    }
  }
  // The last keys of a segment may not fill a quad.
  if (left < kChunk && left % kQuad != 0) {
    const Word last =
        warp_min(load_word<Word>(job.key, 0, end - 1 - min(lane(), u32(left) % kQuad - 1)));
#pragma unroll
    for (u32 row = 0; row < kRows; ++row) {
      if (row * kLanes + lane() == left / kQuad) minima[row] = last;
    }
  }

  u32 bits = kQuadBits;
#pragma unroll 1
  for (u32 index = 0; index < job.level_count; ++index) {
    const MinimaLevel& level = job.levels[index];
#pragma unroll 1
    for (; bits < min(level.group_bits, kRowBits); ++bits) {
#pragma unroll
      for (Word& own : minima) {
        own = min(own, __shfl_xor_sync(kAllLanes, own, 1 << (bits - kQuadBits)));
      }
    }
#pragma unroll
    for (u32 distance = 1; distance < kRows; distance *= 2) {
      if (distance << kRowBits >= 1 << level.group_bits) break;
#pragma unroll
      for (u32 row = 0; row < kRows; row += 2 * distance) {
        minima[row] = min(minima[row], minima[row + distance]);
      }
    }
    const Position first_key = (segment * job.chunks_each + chunk) * kChunk;
    Word* const to = global_at<Word>(level.address) + (first_key >> level.group_bits);
#pragma unroll
    for (u32 row = 0; row < kRows; ++row) {
      const u32 offset = (row << kRowBits) + lane() * kQuad;
      if (offset % (1 << level.group_bits) == 0) to[offset >> level.group_bits] = minima[row];
    }
  }
}

}  // namespace thrustle
