// Finds the first few keys of a range, in order, where a key has up to 32 bits. An entry is a key's
// word above its place in the range, so entries differ, and ascend as the stable order does.
#pragma once

#include "radix_select.cuh"

namespace thrustle {

using Entry = u64;
constexpr Entry kNoEntry = ~Entry{0};

__device__ inline Entry entry_of(u32 word, u32 place) { return Entry{word} << 32 | place; }

__device__ inline Entry least_of_lanes(Entry entry) {
#if __CUDA_ARCH__ >= 800
  const u32 word = __reduce_min_sync(kAllLanes, u32(entry >> 32));
  return entry_of(word, __reduce_min_sync(kAllLanes, entry >> 32 == word ? u32(entry) : ~0u));
#else
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    entry = min(entry, __shfl_xor_sync(kAllLanes, entry, distance));
  }
  return entry;
#endif
}

// For up to 32 rows of 32 keys. Each lane gets the entry of its own rank, if that is below `taken`.
// A lane knows the least of its column, and the warp finds the next once that one is taken.
template <class Reader>
__device__ Entry shortlist_in_warp(const WordEncoding& encoding, Range range, unsigned taken,
                                   u32 (&words)[kLanes][kLanes + 1]) {
  Entry of_column = kNoEntry, own = kNoEntry;
  for_each_word<Reader>(encoding, range.begin, range.len, [&](u32 word, bool exists, Position at) {
    const u32 place = at - range.begin;
    if (!exists) return;
    words[place / kLanes][lane()] = word;
    of_column = min(of_column, entry_of(word, place));
  });
  __syncwarp();
  for (unsigned rank = 0; rank < taken; ++rank) {
    const Entry least = least_of_lanes(of_column);
    const unsigned column = least % kLanes, place = lane() * kLanes + column;
    const Entry rival = place < range.len ? entry_of(words[lane()][column], place) : kNoEntry;
    const Entry next = least_of_lanes(rival > least ? rival : kNoEntry);
    if (lane() == column) of_column = next;
    if (lane() == rank) own = least;
  }
  return own;
}

// One pass keeps the keys up to a threshold that a sample suggests, as Floyd and Rivest's select
// does. If those are too few or too many, a radix select finds the right ones.
template <class Reader>
class Shortlist {
 public:
  static constexpr unsigned kRoom = 4096;

  struct Shared {
    Entry entries[kRoom];
    unsigned count;
    u32 thresholds[kSelectWarps];
    typename Selection<Reader>::Shared selection;
  };

  // The whole block calls this. It leaves the first `taken` entries in `shared`, in order.
  __device__ static void find(const RadixSelect& select, Range range, unsigned taken,
                              Shared& shared) {
    if (threadIdx.x == 0) shared.count = 0;
    const u32 threshold = estimate(select.word, range, taken, shared);
    Selection<Reader> selection(select, shared.selection, range, taken);
    selection.for_each_word([&](u32 word, bool exists, Position position) {
      if (!exists || word > threshold) return;
      const unsigned slot = atomicAdd(&shared.count, 1);
      if (slot < kRoom) shared.entries[slot] = entry_of(word, position - range.begin);
    });
    __syncthreads();
    unsigned count = shared.count;
    if (count < taken || count > kRoom) {
      selection.select_alone([&](u32 word, Position position, unsigned slot) {
        shared.entries[slot] = entry_of(word, position - range.begin);
      });
      count = taken;
    }
    sort(shared.entries, count);
  }

 private:
  // Each thread draws the least of so many keys that about 6 lanes in 32 get one that is wanted.
  // The median over the warps is then within a seventh or so of the number that it aims for.
  __device__ static u32 estimate(const WordEncoding& encoding, Range range, unsigned taken,
                                 Shared& shared) {
    // A longer list takes longer to sort, and a shorter one takes a larger sample.
    const unsigned len = range.len, aim = max(taken * 7 / 4 + 96, min(len / 48, 1500u));
    const unsigned draws = len / aim * 193 / 1000;
    u32 least = ~0u;
#pragma unroll 4
    for (unsigned draw = 0; draw < draws; ++draw) {
      // Neighbours may be alike, so they go to different warps.
      const unsigned number = draw * kLanes + lane(), stride = len / (draws * kLanes);
      const unsigned place = number * stride + __umulhi(number * 0x9e3779b9, stride);
      typename Reader::Word word[1] = {};
      Reader::read(encoding, range.begin + min(place + warp(), len - 1), word);
      least = min(least, u32(word[0]));
    }
    const u32 of_warp = word_of_rank(least, 5);
    if (lane() == 0) shared.thresholds[warp()] = of_warp;
    __syncthreads();
    return word_of_rank(shared.thresholds[lane() % kSelectWarps], kLanes / 2);
  }

  __device__ static u32 word_of_rank(u32 own, unsigned rank) {
    unsigned below = 0;
    for (int other = 0; other < kLanes; ++other) below += shuffle(own, other) < own;
    return ~least_of_lanes(below <= rank ? ~Entry{own} : kNoEntry);
  }

  // Batcher's bitonic sort, in the form whose comparators all ascend, which needs no padding.
  __device__ static void sort(Entry* entries, unsigned count) {
    for (unsigned half = 1; half < count; half *= 2) {
      for (unsigned stride = half; stride > 0; stride /= 2) {
        for (unsigned pair = threadIdx.x;; pair += kSelectThreads) {
          const unsigned low = 2 * pair - (pair & (stride - 1));
          const unsigned high = low ^ (stride == half ? 2 * half - 1 : stride);
          if (low >= count) break;
          if (high >= count) continue;
          const Entry first = entries[low], second = entries[high];
          if (second < first) entries[low] = second, entries[high] = first;
        }
        __syncthreads();
      }
    }
  }
};

}  // namespace thrustle
