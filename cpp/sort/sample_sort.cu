// A stable sample sort, of as many levels as the length needs. docs/radix-sort.md has a drawing.
//
// A level cuts each of its ranges into buckets. Its first kernel takes splitters from a sample. Its
// second orders each tile of the range by bucket, and writes the tile whole. So a bucket is never
// written in one piece: whoever reads it gathers one run from each tile. That is the next level, or
// the last kernel, which sorts the bucket on chip.
//
// No block waits for another, and nothing relies on the order in which blocks start or atomics are
// served.

#include "common/module.cuh"
#include "sort/levels/finishing.cuh"
#include "sort/levels/lone_splitting.cuh"
#include "sort/levels/order_check.cuh"
#include "sort/levels/ordering.cuh"
#include "sort/levels/splitting.cuh"
#include "sort/sample_sort.h"

namespace thrustle {
namespace {

constexpr int kUsualRegisters = int(LevelSize::UsualRegisters),
              kMoreRegisters = int(LevelSize::MoreRegisters);

template <class Word>
__global__ void __maxnreg__(kUsualRegisters)
    choose_splitters(const __grid_constant__ SampleSort job) {
  Splitting<Word>{job}();
}

template <class Word>
__global__ void __maxnreg__(kUsualRegisters)
    choose_lone_splitters(const __grid_constant__ SampleSort job) {
  LoneSplitting<Word>{job}();
}

template <class Word>
__global__ void check_order(const __grid_constant__ SampleSort job) {
  OrderCheck<Word>{job}();
}

template <class Word, bool kIsTop>
__global__ void __maxnreg__(sizeof(Word) == 4 ? kUsualRegisters : kMoreRegisters)
    order_tiles(const __grid_constant__ SampleSort job) {
  Ordering<Word, kIsTop>{job}();
}

template <class Word, int kItems>
__global__ void __maxnreg__(kItems == 8 ? kUsualRegisters : kMoreRegisters)
    sort_buckets(const __grid_constant__ SampleSort job) {
  Finishing<Word, kItems>{job}();
}

template <class Word>
auto kernel_for(LevelKernel kernel) {
  switch (kernel) {
    case LevelKernel::ChooseSplitters:
      return choose_splitters<Word>;
    case LevelKernel::ChooseLoneSplitters:
      return choose_lone_splitters<Word>;
    case LevelKernel::CheckOrder:
      return check_order<Word>;
    case LevelKernel::OrderTopTiles:
      return order_tiles<Word, true>;
    case LevelKernel::OrderGatheredTiles:
      return order_tiles<Word, false>;
    case LevelKernel::SortSmallBuckets:
      return sort_buckets<Word, 8>;
    default:
      constexpr int kMostItems = sizeof(Word) == 4 ? 16 : 8;
      return sort_buckets<Word, kMostItems>;
  }
}

}  // namespace

std::size_t sample_sort_module() { return this_module(); }

std::size_t sample_sort_kernel(LevelKernel kernel, std::size_t word_bytes) {
  return address(word_bytes == 4 ? kernel_for<u32>(kernel) : kernel_for<u64>(kernel));
}

}  // namespace thrustle
