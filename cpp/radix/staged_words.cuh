// Reads keys of one word from shared memory, with no branch.
#pragma once

#include "radix/keys.cuh"

namespace thrustle {

template <class Word>
struct StagedWords {
  // From the start of shared memory.
  u32 offset, stride;
  // As in `KeyPart`.
  Word sign, flip, mask;

  // An array of words that ascend as they are.
  static StagedWords encoded(u32 offset) { return {offset, sizeof(Word), 0, 0, ~Word{0}}; }

  // The job's first array, whose word must be plain, with no NaNs to move.
  static StagedWords in_keys(const PartitionJob& job) {
    const KeyPart& part = job.parts[0];
    return {u32(job.arrays[0].shared_offset + part.offset), job.arrays[0].item_bytes,
            Word(part.sign), Word(part.flip), Word(part.mask)};
  }

  __device__ __forceinline__ Word operator[](u32 position) const {
    const Word raw = *reinterpret_cast<const Word*>(shared_memory + (offset + position * stride));
    return ((raw & sign ? -raw : raw ^ sign) ^ flip) & mask;
  }
};

}  // namespace thrustle
