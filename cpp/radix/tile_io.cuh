// Copies a tile of every array into shared memory, and writes it out in the order of the tags.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "common/units.cuh"
#include "radix/keys.cuh"
#include "radix/tags.cuh"

namespace thrustle {

constexpr u32 kChunkBytes = 16;

// Asks for the whole chunks of a range to be brought into the L2 cache.
__device__ __forceinline__ void prefetch(const void* first, u32 bytes) {
#if __CUDA_ARCH__ >= 900
  const u64 address = reinterpret_cast<u64>(first);
  const u64 begin = (address + kChunkBytes - 1) / kChunkBytes,
            end = (address + bytes) / kChunkBytes;
  if (begin >= end) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(begin * kChunkBytes),
               "r"(u32(end - begin) * kChunkBytes));
#endif
}

// Where an item is in its tile, and where it goes in the array.
struct Route {
  static constexpr u32 kNone = ~0u;
  u32 from, to;
};

// Whether an item is one aligned load or store.
__device__ __forceinline__ bool moves_whole(const MovedArray& array) {
  return array.unit_bytes == array.item_bytes && array.item_bytes >= 4;
}

// Items of `units` pieces each.
struct UnitSplit {
  u32 units, reciprocal;

  __device__ __forceinline__ explicit UnitSplit(u32 units)
      : units(units), reciprocal((1u << 31) / units + 1) {}

  // Exact for any count that fits shared memory.
  __device__ __forceinline__ u32 item(u32 piece) const { return __umulhi(2 * piece, reciprocal); }
};

// Calls `whole` with an item of the array if it moves whole, and else `in_units` with a unit.
template <class Whole, class InUnits>
__device__ __forceinline__ void with_whole_item(const MovedArray& array, Whole whole,
                                                InUnits in_units) {
  if (array.unit_bytes != array.item_bytes) return with_widest_unit(array.unit_bytes, in_units);
  with_widest_unit(array.item_bytes, [&](auto item) {
    if constexpr (sizeof(item) < 4)
      in_units(item);
    else
      whole(item);
  });
}

// Writes staged items to `piece` of half `half`. `position_at(slot)` says which goes where. Each
// warp writes whole cache lines.
template <u32 kAtOnce = kRowsAtOnce, class PositionAt>
__device__ __forceinline__ void write_in_order(const MovedArray& array, const u8* staged, u32 half,
                                               Piece piece, PositionAt position_at) {
  const u32 own = thread();
  const auto write_whole = [&](auto item) {
    using Item = decltype(item);
    const Item* const from = reinterpret_cast<const Item*>(staged);
    int first = own / kLanes * kAtOnce * kLanes + own % kLanes - piece.begin % kLanes;
    Item* to = in_global<Item>(array.halves[half]) + piece.begin + first;
#pragma unroll 1
    for (; first < int(piece.count); first += kAtOnce * kThreads, to += kAtOnce * kThreads) {
      Item items[kAtOnce];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i)
        items[i] = from[position_at(min(first + i * kLanes, piece.count - 1))];
#pragma unroll
      for (u32 i = 0; i < kAtOnce; ++i) {
        if (first + i * kLanes < piece.count) to[i * kLanes] = items[i];
      }
    }
  };
  // Neighbouring threads take neighbouring units, so that their writes still coalesce.
  const auto write_units = [&](auto unit) {
    using Unit = decltype(unit);
    const UnitSplit split(array.item_bytes / sizeof(Unit));
    Unit* const to = in_global<Unit>(array.halves[half]) + u64{piece.begin} * split.units;
#pragma unroll 4
    for (u32 index = own; index < piece.count * split.units; index += kThreads) {
      const u32 slot = split.item(index);
      to[index] =
          reinterpret_cast<const Unit*>(staged)[index + (position_at(slot) - slot) * split.units];
    }
  };
  with_whole_item(array, write_whole, write_units);
}

// Some of a job's arrays, by number.
struct ArrayRange {
  u32 first, end;
};

// `count` items from `begin`, in half `half` of every array.
struct Tile {
  const PartitionJob& job;
  u32 half, begin, count;

  __device__ __forceinline__ std::size_t address(const MovedArray& array) const {
    return array.halves[half] + u64{begin} * array.item_bytes;
  }

  // At the same place in a chunk as in global memory, so that whole chunks can be copied.
  __device__ __forceinline__ u8* staged(const MovedArray& array) const {
    return shared_memory + array.shared_offset + u32(address(array)) % kChunkBytes;
  }

  template <class Word>
  __device__ __forceinline__ Keys<Word> staged_keys() const {
    return {job, staged(job.arrays[0])};
  }

  template <class Word>
  __device__ __forceinline__ Keys<Word> global_keys() const {
    return {job, in_global<const u8>(address(job.arrays[0]))};
  }

  __device__ __forceinline__ Tile again() const { return {afresh(job), half, begin, count}; }

  // The bytes of an array's tile that are whole aligned chunks.
  struct Chunks {
    u32 begin, end;
  };

  __device__ __forceinline__ Chunks chunks(const MovedArray& array) const {
    const u32 bytes = count * array.item_bytes;
    const u32 head = min(-u32(address(array)) % kChunkBytes, bytes);
    return {head, bytes - (bytes - head) % kChunkBytes};
  }

  __device__ __forceinline__ ArrayRange all_arrays() const { return {0, job.array_count}; }

  __device__ __forceinline__ void start_staging(ArrayRange arrays) const {
#pragma unroll 1
    for (u32 index = arrays.first; index < arrays.end; ++index) {
      const MovedArray& array = job.arrays[index];
      const auto [first, end] = chunks(array);
      const u8* const from = in_global<const u8>(address(array));
      u8* const to = staged(array);
#pragma unroll 1
      for (u32 byte = first + thread() * kChunkBytes; byte < end; byte += kThreads * kChunkBytes) {
        __pipeline_memcpy_async(to + byte, from + byte, kChunkBytes);
      }
    }
    __pipeline_commit();
    stage_edges(arrays);
  }

  // One warp for each array copies the bytes on either side of the chunks.
  __device__ __forceinline__ void stage_edges(ArrayRange arrays) const {
    if (warp() >= arrays.first && warp() < arrays.end) {
      const MovedArray& array = job.arrays[warp()];
      const auto [first, end] = chunks(array);
      const bool is_head = lane() < kChunkBytes;
      const u32 byte = is_head ? lane() : end + lane() - kChunkBytes;
      if (byte < (is_head ? first : count * array.item_bytes)) {
        staged(array)[byte] = in_global<const u8>(address(array))[byte];
      }
    }
  }

  __device__ __forceinline__ void start_staging() const { start_staging(all_arrays()); }

  __device__ __forceinline__ void finish_staging() const {
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  __device__ __forceinline__ void prefetch_arrays(ArrayRange arrays) const {
#pragma unroll 1
    for (u32 index = arrays.first; index < arrays.end; ++index) {
      prefetch(in_global<u8>(address(job.arrays[index])), count * job.arrays[index].item_bytes);
    }
  }

  // Writes items of the tile to half `to_half`. `route_of(step)` routes one for each step below
  // `steps`, and neighbouring steps should go to neighbouring positions.
  template <class RouteOf>
  __device__ __forceinline__ void write(u32 to_half, u32 steps, RouteOf route_of) const {
#pragma unroll 1
    for (u32 first = thread(); first < steps; first += kRowsAtOnce * kThreads) {
      Route routes[kRowsAtOnce];
#pragma unroll
      for (u32 i = 0; i < kRowsAtOnce; ++i) routes[i] = route_of(first + i * kThreads);
      write_whole_items(to_half, routes);
    }
#pragma unroll 1
    for (u32 index = 0; index < job.array_count; ++index) {
      const MovedArray& array = job.arrays[index];
      if (moves_whole(array)) continue;
      with_widest_unit(array.unit_bytes, [&](auto unit) {
        write_in_units<decltype(unit)>(array, to_half, steps, route_of);
      });
    }
  }

  // In the order of the tags, to the same positions in the first half, where every sort ends.
  __device__ __forceinline__ void write_home() const {
#pragma unroll 1
    for (u32 index = 0; index < job.array_count; ++index) {
      write_in_order(job.arrays[index], staged(job.arrays[index]), 0, {begin, count},
                     [](u32 slot) { return position_in(tag_at(slot)); });
    }
  }

 private:
  __device__ __forceinline__ void write_whole_items(u32 to_half,
                                                    const Route (&routes)[kRowsAtOnce]) const {
#pragma unroll 1
    for (u32 index = 0; index < job.array_count; ++index) {
      const MovedArray& array = job.arrays[index];
      if (!moves_whole(array)) continue;
      const auto write_as = [&](auto item) {
        using Item = decltype(item);
        const Item* const from = reinterpret_cast<const Item*>(staged(array));
        Item* const to = in_global<Item>(array.halves[to_half]);
        Item items[kRowsAtOnce];
#pragma unroll
        for (u32 i = 0; i < kRowsAtOnce; ++i) items[i] = from[max(int(routes[i].from), 0)];
#pragma unroll
        for (u32 i = 0; i < kRowsAtOnce; ++i) {
          if (routes[i].from != Route::kNone) to[routes[i].to] = items[i];
        }
      };
      array.item_bytes == 4   ? write_as(u32{})
      : array.item_bytes == 8 ? write_as(u64{})
                              : write_as(uint4{});
    }
  }

  // Neighbouring threads take neighbouring units, so that their writes still coalesce.
  template <class Unit, class RouteOf>
  __device__ __forceinline__ void write_in_units(const MovedArray& array, u32 to_half, u32 steps,
                                                 RouteOf route_of) const {
    const Unit* const from = reinterpret_cast<const Unit*>(staged(array));
    Unit* const to = in_global<Unit>(array.halves[to_half]);
    const UnitSplit split(array.item_bytes / sizeof(Unit));
    const u32 units = split.units;
#pragma unroll 2
    for (u32 piece = thread(); piece < steps * units; piece += kThreads) {
      const u32 step = split.item(piece), unit = piece - step * units;
      const Route route = route_of(step);
      if (route.from != Route::kNone)
        to[u64{route.to} * units + unit] = from[route.from * units + unit];
    }
  }
};

}  // namespace thrustle
