// A stable sample sort, of as many levels as the length needs. docs/sort-internals.md draws it.
//
// A level cuts each of its ranges into buckets. Its first kernel takes splitters from a sample. Its
// second orders each tile of the range by bucket, and writes the tile whole. So a bucket is never
// written in one piece: whoever reads it gathers one run from each tile. That is the next level, or
// the last kernel, which sorts the bucket on chip.
//
// No block waits for another, and nothing relies on the order in which blocks start or atomics are
// served.

#include "common/kernel.cuh"
#include "sort/levels/finishing.cuh"
#include "sort/levels/lone_splitting.cuh"
#include "sort/levels/order_check.cuh"
#include "sort/levels/ordering.cuh"
#include "sort/levels/splitting.cuh"

namespace thrustle {

constexpr int kUsualRegisters = int(LevelSize::UsualRegisters),
              kMoreRegisters = int(LevelSize::MoreRegisters);

// A name ends with the bytes of a word. `Items::thread_of`, in src/gpu/sort/sample_sort/items.rs,
// sizes the blocks by these kernels' registers and items, and must agree with this list.
#define LEVEL_KERNEL(name, registers, ...) \
  THRUSTLE_KERNEL(name, SampleSort, __maxnreg__(registers)) { __VA_ARGS__{job}(); }

LEVEL_KERNEL(ChooseSplitters_4, kUsualRegisters, Splitting<u32>)
LEVEL_KERNEL(ChooseSplitters_8, kUsualRegisters, Splitting<u64>)
LEVEL_KERNEL(ChooseLoneSplitters_4, kUsualRegisters, LoneSplitting<u32>)
LEVEL_KERNEL(ChooseLoneSplitters_8, kUsualRegisters, LoneSplitting<u64>)
LEVEL_KERNEL(CheckOrder_4, kUsualRegisters, OrderCheck<u32>)
LEVEL_KERNEL(CheckOrder_8, 2 * kUsualRegisters, OrderCheck<u64>)
LEVEL_KERNEL(OrderTopTiles_4, kUsualRegisters, Ordering<u32, true>)
LEVEL_KERNEL(OrderTopTiles_8, kMoreRegisters, Ordering<u64, true>)
LEVEL_KERNEL(OrderGatheredTiles_4, kUsualRegisters, Ordering<u32, false>)
LEVEL_KERNEL(OrderGatheredTiles_8, kMoreRegisters, Ordering<u64, false>)
LEVEL_KERNEL(SortSmallBuckets_4, kUsualRegisters, Finishing<u32, 8>)
LEVEL_KERNEL(SortBuckets_4, kMoreRegisters, Finishing<u32, 16>)
LEVEL_KERNEL(SortBuckets_8, kUsualRegisters, Finishing<u64, 8>)

}  // namespace thrustle
