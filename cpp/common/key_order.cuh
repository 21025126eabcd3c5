// Turns a scalar into bits that ascend as an unsigned integer. A `Part` has the `sign`,
// `greatest_number`, `placed_nan`, `flip` and `mask` of a `KeyPart`. NVRTC compiles this too.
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

template <class Part, class Word>
__device__ __forceinline__ Word order_float(const Part& part, Word raw) {
  return order_integer(part, float_as_integer(part, place_nan(part, raw)));
}

// For a part of either kind. It skips the steps that would change nothing.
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

}  // namespace thrustle
