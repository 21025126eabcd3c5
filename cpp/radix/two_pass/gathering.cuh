// The second pass: a block gathers its bucket's run from every tile, sorts them on chip, and writes
// them once. The bucket's place is the sum of its cuts, so no block waits for another.
#pragma once

#include "radix/two_pass/run_list.cuh"
#include "radix/word_sort.cuh"

namespace thrustle {

template <class Item>
__device__ __forceinline__ void copy_async_if(bool condition, Item* to_shared, const Item* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %3, 0; @p cp.async.ca.shared.global [%0], [%1], %2; }" ::"r"(
          u32(__cvta_generic_to_shared(to_shared))),
      "l"(from), "n"(sizeof(Item)), "r"(u32{condition})
      : "memory");
#else
  if (condition) *to_shared = *from;
#endif
}

template <class Unit>
__device__ __forceinline__ void gather_in_units(const MovedArray& array, u32 half, u32 count) {
  Unit* const to = reinterpret_cast<Unit*>(shared_memory + array.shared_offset);
  const Unit* const from = in_global<const Unit>(array.halves[half]);
  const UnitSplit split(array.item_bytes / sizeof(Unit));
  const u32 last = count * split.units - 1;
#pragma unroll 1
  for (u32 first = threadIdx.x; first <= last; first += kRowsAtOnce * kThreads) {
    Unit units[kRowsAtOnce];
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      const u32 piece = min(first + i * kThreads, last), slot = split.item(piece);
      units[i] = from[u64{RunList::position(slot)} * split.units + (piece - slot * split.units)];
    }
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      if (first + i * kThreads <= last) to[first + i * kThreads] = units[i];
    }
  }
}

// Starts to stage the listed runs of half `half`.
__device__ __forceinline__ void start_gathering(const PartitionJob& job, u32 half, u32 count) {
  const WarpSlots own(count);
  const int left = count - own.first;
  u32 positions[kRows];
  own.for_each_group([&](u32 group) {
#pragma unroll
    for (u32 row = group; row < group + kRowsAtOnce; ++row)
      positions[row] = RunList::position_in_row((own.first / kLanes + row) * kLanes);
  });
#pragma unroll 1
  for (u32 index = 0; index < job.array_count; ++index) {
    const MovedArray& array = job.arrays[index];
    with_whole_item(
        array,
        [&](auto item) {
          using Item = decltype(item);
          Item* const to = reinterpret_cast<Item*>(shared_memory + array.shared_offset) + own.first;
          const Item* const from = in_global<const Item>(array.halves[half]);
          own.for_each_group([&](u32 group) {
#pragma unroll
            for (u32 row = group; row < group + kRowsAtOnce; ++row)
              copy_async_if(int(row * kLanes) < left, to + row * kLanes, from + positions[row]);
          });
        },
        [&](auto unit) { gather_in_units<decltype(unit)>(array, half, count); });
  }
  __pipeline_commit();
}

// Runs are too short for memory to serve well. So each block asks for many neighbouring runs of a
// few tiles, which later blocks will gather.
template <class Word>
__device__ __forceinline__ void prefetch_later_runs(const PartitionJob& job,
                                                    const LevelSegment<Word>& segment, u32 bucket) {
  constexpr u32 kRuns = 2 * kCutsTogether, kBucketsAhead = 128;
  const u32 tile = (kThreads - 1 - threadIdx.x) * kRuns + bucket % kRuns;
  const u32 first = (bucket + kBucketsAhead) / kRuns * kRuns;
  if (tile >= segment.tiles || first >= segment.buckets) return;
  const u32 begin = segment.cut(tile, first);
  const u32 end = segment.cut(tile, min(first + kRuns, segment.buckets));
  const Tile runs{job, 1, segment.begin + tile * segment.tile_len + begin, end - begin};
  runs.prefetch_arrays(runs.all_arrays());
}

// Writes the words of keys that `StagedWords` cannot read where they are. Ends with a barrier.
template <class Word>
__device__ __forceinline__ void encode_keys(const PartitionJob& job, u32 count, u32 offset) {
  const Keys<Word> keys{job, shared_memory + job.arrays[0].shared_offset};
#pragma unroll 1
  for (u32 first = threadIdx.x; first < count; first += kRowsAtOnce * kThreads) {
    u32 positions[kRowsAtOnce];
    Word words[kRowsAtOnce];
    stride_up_to(first, kThreads, count - 1, positions);
    keys.load(0, positions, words);
#pragma unroll
    for (u32 i = 0; i < kRowsAtOnce; ++i) {
      if (first + i * kThreads < count)
        reinterpret_cast<Word*>(shared_memory + offset)[positions[i]] = words[i];
    }
  }
  __syncthreads();
}

// Writes the staged items in the order of the tags. What the caller does not want is left out,
// unless the block will read it back, as it does the pieces of a bucket that does not fit.
__device__ __forceinline__ void write_sorted(const PartitionJob& job, const Piece& piece,
                                             bool is_final) {
  const auto position_at = [](u32 slot) { return position_in(plain_tags()[slot]); };
  const bool widens = job.positions.bytes == sizeof(u64);
#pragma unroll 1
  for (u32 index = is_final && job.discards_keys; index < job.array_count - (is_final && widens);
       ++index) {
    const MovedArray& array = job.arrays[index];
    write_in_order(array, shared_memory + array.shared_offset, 0, piece, position_at);
  }
  if (!widens) return;
  const u32* const narrow =
      reinterpret_cast<const u32*>(shared_memory + job.arrays[job.array_count - 1].shared_offset);
  u64* const wide = in_global<u64>(job.positions.address) + piece.begin;
  // Each warp writes whole cache lines.
#pragma unroll 4
  for (int slot = thread() - piece.begin % kLanes; slot < int(piece.count); slot += kThreads) {
    if (slot >= 0) wide[slot] = narrow[position_at(slot)];
  }
}

// A bucket that does not fit a block gets an insertion sort: the block adds some items to the
// sorted ones, and sorts a window that carries them from the end to the front.
struct alignas(16) BucketProgress {
  u32 bucket, gathered, added, window_end;
  Piece place;

  __device__ __forceinline__ bool is_done() const {
    return window_end == 0 && gathered == place.count;
  }

  __device__ __forceinline__ Piece add(u32 most) {
    const Piece piece{place.begin + gathered, min(place.count - gathered, most)};
    window_end = gathered == 0 ? 0 : gathered + piece.count;
    gathered += added = piece.count;
    return piece;
  }

  __device__ __forceinline__ Piece next_window(u32 capacity) {
    const u32 count = min(window_end, capacity), skipped = window_end - count;
    window_end = skipped == 0 ? 0 : skipped + added;
    return {place.begin + skipped, count};
  }
};

template <class Word>
struct Gathering {
  StagedWords<Word> words;
  // Whether those are an array of their own, which the kernel must fill.
  bool encodes;
  bool prefetches;
  // Whether there may be more buckets than blocks.
  bool takes_turns;
};

template <class Word>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    sort_buckets_kernel(const __grid_constant__ Gathering<Word> gathering,
                        const __grid_constant__ SplitLevel level,
                        const __grid_constant__ PartitionJob job) {
  constexpr u32 kNoBucket = ~0u;
  // In shared memory while a tile is sorted, to spare registers.
  auto& saved = *reinterpret_cast<BucketProgress*>(shared().task);
  auto& saved_piece = *reinterpret_cast<Piece*>(&saved + 1);
  auto& is_whole_bucket = *reinterpret_cast<bool*>(&saved_piece + 1);
  wait_for_earlier_kernels();
  if (threadIdx.x == 0) saved = {blockIdx.x};
  __syncthreads();
#pragma unroll 1
  while (saved.bucket != kNoBucket) {
    BucketProgress progress = saved;
    Piece piece;
    const bool gathers = progress.window_end == 0;
    if (gathers) {
      const auto segment = level.segment<Word>(blockIdx.y);
      if (progress.bucket >= segment.buckets) return;
      const u32 most = progress.gathered == 0 ? job.capacity : job.capacity / 2;
      progress.place = list_runs(segment, progress.bucket, progress.gathered, most);
      piece = progress.add(most);
      if (!progress.is_done()) trace(job, Step::Overflow);
    } else {
      list_one_run(piece = progress.next_window(job.capacity));
    }
    const u32 bucket = progress.bucket;
    if (threadIdx.x == 0) {
      saved = progress, saved_piece = piece, is_whole_bucket = gathers && progress.is_done();
      if (progress.is_done())
        saved = {gathering.takes_turns ? gridDim.x + atomicAdd(&level.notes->taken, 1) : kNoBucket};
    }
    if (piece.count > 0) {
      start_gathering(job, gathers, piece.count);
      if (gathering.prefetches && threadIdx.x >= kThreads - 2 * kLanes)
        prefetch_later_runs(job, level.segment<Word>(blockIdx.y), bucket);
      __pipeline_wait_prior(0);
      __syncthreads();
      if (gathering.encodes) encode_keys<Word>(job, piece.count, gathering.words.offset);
      sort_words(job, gathering.words, piece.count);
      write_sorted(job, saved_piece, is_whole_bucket);
    }
    __syncthreads();
  }
}

}  // namespace thrustle
