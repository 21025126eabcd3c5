// Encodes the scalars of a key as unsigned integers that compare in the requested order. A `Part`
// is a `KeyPart` (src/ffi/kernels.rs), or under NVRTC a struct with the members that are used.
#pragma once

namespace thrustle {

template <class Part, class Word>
__device__ __forceinline__ Word order_integer(const Part& part, Word raw) {
  return (raw ^ Word(part.flip)) & Word(part.mask);
}

// With `nans_first` or `nans_last`, every NaN becomes the one that is at that end.
template <class Part, class Word>
__device__ __forceinline__ Word place_nan(const Part& part, Word raw) {
  return (raw & Word(part.sign - 1)) > Word(part.greatest_number) ? Word(part.placed_nan) : raw;
}

// A float becomes its sign bit plus or minus its magnitude, so that -0.0 equals +0.0.
template <class Part, class Word>
__device__ __forceinline__ Word float_as_integer(const Part& part, Word raw) {
  return raw & Word(part.sign) ? -raw : raw ^ Word(part.sign);
}

// Encodes integers or floats, as `part` says at run time, and skips the steps that change nothing.
template <class Part, class Word, unsigned kCount>
__device__ __forceinline__ void order_part(const Part& part, Word (&raws)[kCount]) {
  if (Word(part.sign)) {
    if (Word(part.greatest_number) < Word(part.sign)) {
#pragma unroll
      for (Word& raw : raws) raw = place_nan(part, raw);
    }
#pragma unroll
    for (Word& raw : raws) raw = float_as_integer(part, raw);
  }
#pragma unroll
  for (Word& raw : raws) raw = order_integer(part, raw);
}

// Loads and encodes one part of each key, and ORs it into `words[i]`. `item(i)` is the address.
template <unsigned kCount, class Part, class Word, class Item>
__device__ __forceinline__ void add_part(const Part& part, Item item, Word* words) {
  Word raws[kCount] = {};
  const auto load_aligned = [&](auto stored) {
#pragma unroll
    for (unsigned i = 0; i < kCount; ++i)
      raws[i] = *reinterpret_cast<const decltype(stored)*>(item(i) + part.offset);
  };
  if (part.is_aligned && part.bytes == 4) {
    load_aligned(0u);
  } else if (sizeof(Word) == 8 && part.is_aligned && part.bytes == 8) {
    load_aligned(Word{});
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
