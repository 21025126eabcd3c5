// Sorts a tile on chip, and writes it to the first half.
#pragma once

#include "radix/bare_keys.cuh"
#include "radix/block_radix_sort.cuh"
#include "radix/tile_io.cuh"

namespace thrustle {

// Sorting bins of this many items takes about as long as one radix pass.
constexpr u32 kBinItemsPerPass = 48;
// Past this, the serial repair of ties is slower than any radix sort.
constexpr u32 kLargestBin = 96;

// What a sort leaves in the slots of a tile.
enum class Slots {
  // All the keys are equal.
  kNothing,
  kTags,
  kBareKeys,
};

template <class Word>
__device__ __forceinline__ Slots order_slots(const Keys<Word>& keys, u32 count) {
  TileKeys<Word> tile{keys, count, 0};
#pragma unroll 1
  while ((tile.extent = extent_of(keys, count, tile.word)).range() == 0) {
    if (++tile.word == keys.job.word_count) return Slots::kNothing;
    __syncthreads();
  }
  const u32 passes = radix_passes(tile);
  const BinFill spread = passes > 1
                             ? interpolation_sort(tile, min(passes * kBinItemsPerPass, kLargestBin))
                             : BinFill::kSkewed;
  if (spread == BinFill::kEven) return tile.are_bare() ? Slots::kBareKeys : Slots::kTags;
  radix_sort(tile, spread == BinFill::kClumped);
  return Slots::kTags;
}

// The staging must have started. `piece` should be in shared memory, to spare registers. Needs a
// barrier after.
template <class Word>
__device__ __forceinline__ void sort_tile(const PartitionJob& job, u32 half, const Piece& piece) {
  const auto again = [&] { return Tile{afresh(job), half, piece.begin, piece.count}; };
  clear_counters();
  again().finish_staging();
  const Tile tile = again();
  const Slots slots = order_slots(again().template staged_keys<Word>(), tile.count);
  if (slots == Slots::kBareKeys) return write_bare_keys_home(again());
  if (slots == Slots::kNothing) {
    trace(tile.job, Step::EqualKeys);
    if (tile.half == 0) return;
    keep_order(tile.count);
  }
  again().write_home();
}

}  // namespace thrustle
