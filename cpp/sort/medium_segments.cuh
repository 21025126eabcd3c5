// The kernel for segments that fit a block but not a warp. A block sorts one at a time, with the
// tile sort, and moves its items.
#pragma once

#include "sort/permute.cuh"
#include "sort/tile_sort.cuh"
#include "sort/trace.cuh"

namespace thrustle {

template <class Word, int kItems>
class MediumSegments {
 public:
  THRUSTLE_INLINE explicit MediumSegments(const OnChipSort& job) : job_(job) {}

  // Segments are dealt to the blocks in turn, which spreads a cluster of long ones.
  THRUSTLE_INLINE void operator()() const {
    const SegmentTable& table = job_.segments;
#pragma unroll 1
    for (Position segment = blockIdx.x; segment < table.count; segment += gridDim.x) {
      if (!is_medium(segment) && !skip_to_medium(segment)) continue;
      const u32 begin = segment_begin(table, segment);
      sort(begin, segment_end(table, segment) - begin);
      __syncthreads();
    }
  }

 private:
  THRUSTLE_INLINE bool is_medium(Position segment) const {
    if (segment >= job_.segments.count) return false;
    const u32 len = segment_end(job_.segments, segment) - segment_begin(job_.segments, segment);
    return job_.shortest <= len && len <= job_.longest;
  }

  // Each thread looks at one of the block's next segments. Moves to the first that is medium, or
  // else returns false and moves to the last that was looked at.
  THRUSTLE_INLINE bool skip_to_medium(Position& segment) const {
    const u32 own = unhoisted_thread();
    Bounds<u32> found;
    if (is_medium(segment + Position{own} * gridDim.x)) found.add(own);
    share_bounds(found);
    __syncthreads();
    const u32 first = shared_bounds<u32>().least;
    __syncthreads();
    segment += Position{min(first, blockDim.x - 1)} * gridDim.x;
    return first < blockDim.x;
  }

  // The item that belongs in each slot, after the sort by `word`. Keys of several words take turns
  // between two arrays, of which the second follows the tile sort's memory.
  THRUSTLE_INLINE u16* order_after(u32 word) const {
    return reinterpret_cast<u16*>(block_memory() + word % 2 * job_.spare_order_offset);
  }

  THRUSTLE_INLINE void sort(u32 begin, u32 count) const {
    const Permute<WholeBlock> permute{job_, {begin, count}, {begin, count}};
    permute.prefetch(order_after(0));
    Word* const staged = reinterpret_cast<Word*>(block_memory() + job_.capacity * sizeof(u16));
    // A key of several words, which then have 64 bits, is sorted from its last word to its first.
    const u32 last_word = sizeof(Word) == 8 ? job_.key.word_count - 1 : 0;
#pragma unroll 1
    for (u32 word = last_word + 1; word-- > 0;) {
      const auto item_in = [&](u32 slot) {
        return word == last_word ? slot : order_after(word + 1)[slot];
      };
      if (!job_.key.is_plain) {
        for_each_word<WholeBlock, Word>(
            job_.key, word, count, [&](u32 slot) { return begin + item_in(slot); },
            [&](u32 slot, Word each) { staged[slot] = each; });
        __syncthreads();
      }
      const auto load = [&](const auto& slots, auto& words) {
        job_.key.is_plain ? load_plain(job_.key, begin, slots, words) : pick(staged, slots, words);
      };
      const TileSort<Word, kItems, true> tile(staged, order_after(word), job_.capacity, count);
      const auto place = [&](u32 rank, Word, u32 slot) { order_after(word)[rank] = item_in(slot); };
      const bool has_moved = tile.sort(job_.seed + begin, load, place);
      trace(job_, has_moved ? OnChipStep::BinnedTile : OnChipStep::SortedTile);
      __syncthreads();
    }
    permute.write(order_after(0));
  }

  const OnChipSort& job_;
};

}  // namespace thrustle
