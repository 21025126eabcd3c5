// Into how many tiles and buckets a two-pass sort cuts a segment. The host works it out for the
// longest segment, and the kernels for any other, whose length may be known only on the device.
#pragma once

#include <cstdint>

#include "thrustle/src/ffi/kernels.rs.h"

#ifdef __CUDACC__
#define THRUSTLE_HOST_DEVICE __host__ __device__
#else
#define THRUSTLE_HOST_DEVICE
#endif

namespace thrustle {

constexpr std::uint32_t kMostTiles = std::uint32_t(Size::MostTiles);
// A tile's cuts are stored a sector at a time, beside the same cuts of the other tiles. So the
// first pass writes whole sectors, and the second reads few cache lines.
constexpr std::uint32_t kCutsTogether = 16;
// A short sample is sorted in rows of a warp's width, and staged after this header.
constexpr std::uint32_t kSampleRow = 32,
                        kRankingHeaderBytes = std::uint32_t(Size::RankingHeaderBytes);
// Blocks of the second pass on each multiprocessor.
constexpr std::uint32_t kBucketBlocksEach = 2;
// Tiles begin on cache lines.
constexpr std::uint32_t kTileAlignment = 128;
// Smaller pieces would save less than their fixed costs.
constexpr std::uint32_t kSmallestTile = 1024, kSmallestBucket = 512;
constexpr std::uint32_t kFewestSamplesEach = std::uint32_t(Size::FewestSamples), kSamplesStep = 4,
                        kMostSamplesEach = std::uint32_t(Size::MostSamples);

struct Geometry {
  std::uint32_t len, tile_len, tiles, buckets;
  // A sample has this many keys for each bucket.
  std::uint32_t samples_each;
  // Between its keys, in 2^-32 items.
  std::uint64_t stretch;

  // One bucket needs no splitters.
  THRUSTLE_HOST_DEVICE std::uint32_t samples() const {
    return buckets > 1 ? buckets * samples_each : 0;
  }
};

// What the first kernel leaves in scratch for one level's kernels.
struct LevelNotes {
  // Of the last segment.
  Geometry last;
  // How many buckets have been handed out, beyond each block's first.
  std::uint32_t taken;
};

// The lengths of the pieces that one level of the sort can handle.
struct Room {
  std::uint32_t tile, bucket, sample, most_buckets;
  // The share of the device that each segment has, in blocks of each pass.
  std::uint32_t tile_blocks, bucket_blocks;

  THRUSTLE_HOST_DEVICE static std::uint32_t pieces(std::uint32_t len, std::uint32_t each) {
    return len / each + (len % each != 0);
  }

  // The standard ones take references, which puts their arguments in local memory.
  THRUSTLE_HOST_DEVICE static std::uint32_t lesser(std::uint32_t a, std::uint32_t b) {
    return a < b ? a : b;
  }
  THRUSTLE_HOST_DEVICE static std::uint32_t greater(std::uint32_t a, std::uint32_t b) {
    return a < b ? b : a;
  }

  // A bucket's size follows a gamma distribution, whose shape is its number of samples. With this
  // average, about one bucket in five thousand does not fit a block.
  THRUSTLE_HOST_DEVICE std::uint32_t buckets(std::uint32_t len, std::uint32_t samples_each) const {
    const std::uint32_t to_fill_device = lesser(len / kSmallestBucket, bucket_blocks);
    return lesser(greater(pieces(len, bucket * 10 * samples_each / (13 * samples_each + 130)),
                          to_fill_device),
                  most_buckets);
  }

  // Whole waves of blocks, so that all multiprocessors finish together.
  THRUSTLE_HOST_DEVICE std::uint32_t tiles(std::uint32_t len) const {
    const std::uint32_t waves = pieces(pieces(len, tile), tile_blocks);
    return lesser(lesser(waves * tile_blocks, kMostTiles),
                  greater(len / kSmallestTile, pieces(len, tile)));
  }

  // The smallest sample that gives one wave of buckets, or else the largest that one block sorts.
  // Past that the sample takes a level of its own, and its size matters little.
  THRUSTLE_HOST_DEVICE std::uint32_t samples_each(std::uint32_t len) const {
    std::uint32_t chosen = kMostSamplesEach;
    for (std::uint32_t each = kFewestSamplesEach; each <= kMostSamplesEach; each += kSamplesStep) {
      const std::uint32_t count = buckets(len, each);
      if (count * each > sample) break;
      chosen = each;
      if (count <= bucket_blocks) break;
    }
    return chosen;
  }

  THRUSTLE_HOST_DEVICE Geometry geometry(std::uint32_t len) const {
    if (len == 0) return {};
    const std::uint32_t tile_len = pieces(pieces(len, tiles(len)), kTileAlignment) * kTileAlignment;
    const std::uint32_t each = samples_each(len);
    const std::uint32_t count = len <= bucket ? 1 : buckets(len, each);
    return {len,   tile_len, pieces(len, tile_len),
            count, each,     (std::uint64_t{len} << 32) / (count * each)};
  }

  // Each field is the most that it is for any length up to `len`.
  Geometry bound(std::uint32_t len) const {
    const std::uint32_t with_fewest = buckets(len, kFewestSamplesEach);
    const std::uint32_t most =
        greater(lesser(with_fewest, sample / kFewestSamplesEach), buckets(len, kMostSamplesEach));
    const std::uint32_t tile_len = greater(pieces(len, tile_blocks), 2 * kSmallestTile);
    const bool is_one_wave =
        with_fewest <= bucket_blocks && with_fewest * kFewestSamplesEach <= sample;
    return {len,
            lesser(pieces(tile_len, kTileAlignment) * kTileAlignment, tile),
            tiles(len),
            most,
            is_one_wave ? kFewestSamplesEach : kMostSamplesEach,
            0};
  }
};

}  // namespace thrustle
