// The operators that CUB is compiled for. Its sums of floats would vary from run to run.
#pragma once

#include <cuda/std/functional>
#include <type_traits>

#include "thrustle/src/ffi/folds.rs.h"

namespace thrustle {

// The minimum or the maximum, of integers or of floats. No two values have one rank.
template <class Word>
struct LesserRank {
  Word flip, flip_negative;

  __host__ __device__ Word rank(Word value) const {
    return value ^ flip ^ (std::make_signed_t<Word>(value) < 0 ? flip_negative : 0);
  }

  __host__ __device__ Word operator()(Word first, Word second) const {
    return rank(second) < rank(first) ? second : first;
  }
};

template <class T>
T* pointer(std::size_t address) {
  return reinterpret_cast<T*>(address);
}

template <class Action>
cudaError_t with_value_word(const FoldCall& call, Action action) {
  return call.value_bytes == 4 ? action(std::uint32_t{}) : action(std::uint64_t{});
}

// Calls `action(initial, operator)`, where `initial` has the type of the values. Sums are
// `cuda::std::plus`, since CUB tunes for that type alone.
template <class Action>
cudaError_t with_operator(const FoldCall& call, Action action) {
  return with_value_word(call, [&](auto word) {
    using Word = decltype(word);
    const Word initial = call.initial;
    if (call.is_sum) return action(initial, cuda::std::plus<>{});
    return action(initial, LesserRank<Word>{Word(call.flip), Word(call.flip_negative)});
  });
}

}  // namespace thrustle
