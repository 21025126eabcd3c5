// Reads the scalars of a key into a word that ascends as an unsigned integer.
#pragma once

#include "common/key_order.cuh"
#include "thrustle/src/ffi/kernels.rs.h"

namespace thrustle {

// `item(i)` is the address of each item.
template <class Stored, class Word, unsigned kCount, class Item>
__device__ __forceinline__ void load_aligned(const KeyPart& part, Item item, Word (&raws)[kCount]) {
#pragma unroll
  for (unsigned i = 0; i < kCount; ++i)
    raws[i] = *reinterpret_cast<const Stored*>(item(i) + part.offset);
}

// Puts the part of each item at its place in that item's word.
template <unsigned kCount, class Word, class Item>
__device__ __forceinline__ void add_part(const KeyPart& part, Item item, Word* words) {
  Word raws[kCount] = {};
  if (part.is_aligned && part.bytes == 4) {
    load_aligned<std::uint32_t>(part, item, raws);
  } else if (sizeof(Word) == 8 && part.is_aligned && part.bytes == 8) {
    load_aligned<Word>(part, item, raws);
  } else {
#pragma unroll 1
    for (int byte = part.bytes - 1; byte >= 0; --byte) {
#pragma unroll
      for (unsigned i = 0; i < kCount; ++i) raws[i] = raws[i] << 8 | item(i)[part.offset + byte];
    }
  }
  order_part(part, raws);
#pragma unroll
  for (unsigned i = 0; i < kCount; ++i) words[i] |= raws[i] >> part.low_bit << part.position;
}

}  // namespace thrustle
