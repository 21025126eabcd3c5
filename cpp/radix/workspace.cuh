// The lists in scratch through which the levels of a partition sort pass their work on.
// src/gpu/sort/partition_layout.rs sizes them.
#pragma once

#include <type_traits>

#include "radix/interpolation.cuh"
#include "radix/tile_io.cuh"

namespace thrustle {

// A bucket has at most this many children for each tile's worth of its items.
constexpr u32 kMostChildrenPerTile = 16;

// Blocks count this many stretches of tiles each, which evens out cheap and dear rules.
constexpr u32 kStretchesPerBlock = 4;

enum class RuleKind : u16 {
  // Equal ranges of words.
  kLinear,
  // Finer equal ranges, of words or of a float's values, and a table of their digits.
  kTable,
  kFloatTable,
  // A search among keys of the sample.
  kSplitters,
};

// How a bucket's keys map to the digits `0..fanout`, in order.
template <class Word>
struct DigitRule {
  Interpolation<Word> line;
  Word greatest;
  u32 fanout;
  // The word that it looks at. Keys that differ before it from the bucket's first go to either end.
  u16 word;
  RuleKind kind;
};

// Consecutive items that are in place as a whole, and too many for a block.
template <class Word>
struct alignas(8) Bucket {
  DigitRule<Word> rule;
  u32 begin, size, first_tile;
  // Whether its sample was in order, and whether two of its items were then found not to be.
  u16 looks_sorted, is_disproved;

  __device__ __forceinline__ bool is_sorted() const { return looks_sorted && !is_disproved; }
};
static_assert(sizeof(Bucket<u64>) == 48, "must match BUCKET_BYTES in Rust");

// All that a block needs to scatter a tile, in one read.
template <class Word>
struct TileTask : Piece {
  DigitRule<Word> rule;
  u32 index, bucket_begin;
};
static_assert(sizeof(TileTask<u64>) == kLargestTaskBytes, "must match TILE_TASK_BYTES in Rust");

// Padding would be copied without having been written, which compute-sanitizer reports.
template <class... Entries>
constexpr bool kHaveNoPadding = (std::has_unique_object_representations_v<Entries> && ...);
static_assert(kHaveNoPadding<Bucket<u32>, Bucket<u64>, TileTask<u32>, TileTask<u64>>);

// The rule of a bucket that is sorted already.
constexpr u32 kNoFanout = 0;

struct Header {
  // For each half, its buckets in the high 32 bits and their tiles in the low, so that one atomic
  // add numbers both in the same order.
  unsigned long long listed[2];
  u32 leaves;
  // How many have been handed out.
  u32 taken_tiles, taken_leaves;
};

// One level's view. Its buckets and leaves are in half `half` of the arrays.
template <class Word>
struct Level {
  const PartitionJob& job;
  u32 half;
  u32 bucket_count, tile_count;

  __device__ __forceinline__ Header& header() const {
    return *in_global<Header>(job.workspace.header);
  }

  __device__ __forceinline__ Bucket<Word>& bucket(u32 index) const {
    return in_global<Bucket<Word>>(job.workspace.buckets[half])[index];
  }

  __device__ __forceinline__ Level again() const {
    return {afresh(job), half, bucket_count, tile_count};
  }

  // Where a bucket's entries begin in the lists that have one for each child. Buckets do not
  // overlap, so their positions can share out the room.
  __device__ __forceinline__ u32 first_child(u32 bucket_begin) const {
    return bucket_begin / (job.capacity / kMostChildrenPerTile);
  }

  // Eight bytes for each digit: its splitter, or a table's entries.
  __device__ __forceinline__ u64* lookup(u32 bucket_begin) const {
    return in_global<u64>(job.workspace.lookups) + first_child(bucket_begin);
  }

  // For each digit, what turns `count_before` into the position of a tile's first item with it.
  __device__ __forceinline__ u32* origins(u32 bucket_begin) const {
    return in_global<u32>(job.workspace.origins) + first_child(bucket_begin);
  }

  // The bucket of each tile.
  __device__ __forceinline__ u32* owners() const { return in_global<u32>(job.workspace.owners); }

  __device__ __forceinline__ TileTask<Word>* tiles() const {
    return in_global<TileTask<Word>>(job.workspace.tiles);
  }

  // The children that fit a block.
  __device__ __forceinline__ Piece* leaves() const {
    return in_global<Piece>(job.workspace.leaves);
  }

  __device__ __forceinline__ u32 tiles_per_stretch() const {
    return divide_up(tile_count, blocks() * kStretchesPerBlock);
  }

  // The items with a digit in the tiles of a stretch that are before `end`, which is just past one
  // of them. It is 0 where `end` is.
  __device__ __forceinline__ u32& count_in_stretch(u32 end, u32 digit) const {
    return in_global<u32>(job.workspace.tile_counts)[u64{end} * kDigits + digit];
  }

  // The same in all earlier stretches.
  __device__ __forceinline__ u32& carry(u32 stretch, u32 digit) const {
    return in_global<u32>(job.workspace.carries)[stretch * kDigits + digit];
  }

  // The same in all tiles before `end`, of whichever bucket.
  __device__ __forceinline__ u32 count_before(u32 end, u32 digit) const {
    return carry((max(end, 1u) - 1) / tiles_per_stretch(), digit) + count_in_stretch(end, digit);
  }

  __device__ __forceinline__ Tile tile(const Piece& piece) const {
    return {job, half, piece.begin, piece.count};
  }

  // Lists a bucket for the level whose items are in `to_half`.
  __device__ __forceinline__ void add_bucket(u32 to_half, u32 begin, u32 size) const {
    const u64 before =
        atomicAdd(&header().listed[to_half], 1ull << 32 | divide_up(size, job.capacity));
    in_global<Bucket<Word>>(job.workspace.buckets[to_half])[before >> 32] = {
        {}, begin, size, u32(before)};
  }

  __device__ __forceinline__ void add_child(u32 begin, u32 size) const {
    add_piece(1 - half, begin, size);
  }

  // Lists a bucket, or a leaf if it fits a block.
  __device__ __forceinline__ void add_piece(u32 to_half, u32 begin, u32 size) const {
    if (size > job.capacity) {
      add_bucket(to_half, begin, size);
    } else if (size > 0) {
      leaves()[atomicAdd(&header().leaves, 1)] = {begin, size};
    }
  }
};

}  // namespace thrustle
