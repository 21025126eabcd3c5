// The kernels of `top_k` compare entries, which hold a key's word in the high half and its position
// in the low half. So no two are equal, and their order is that of a stable sort.
//
// A `Word` has 32 bits if both the keys and their positions fit, and otherwise 64.
#pragma once

#include "common/block.cuh"
#include "common/key_words.cuh"
#include "common/units.cuh"
#include "thrustle/src/ffi/top_k.rs.h"

namespace thrustle {

THRUSTLE_INLINE u64 make_entry(u32 word, u32 position) { return u64{word} << 32 | position; }
THRUSTLE_INLINE WordPair make_entry(u64 word, u64 position) { return {position, word}; }

THRUSTLE_INLINE u32 position_in(u64 entry) { return entry; }
THRUSTLE_INLINE u64 position_in(WordPair entry) { return entry.low; }

template <class Word>
using EntryOf = decltype(make_entry(Word{}, Word{}));

// Returns `items[index]` by selects, since dynamic indexing would move the array to local memory.
template <class T, u32 kCount>
THRUSTLE_INLINE T item_at(const T (&items)[kCount], u32 index) {
  T found = items[0];
#pragma unroll
  for (u32 i = 1; i < kCount; ++i) found = i == index ? items[i] : found;
  return found;
}

// Keys are read in quads: four neighbours, in one load.
constexpr u32 kQuadBits = 2, kQuad = 1 << kQuadBits;

// A thread has 64 bytes of words in flight.
template <class Word>
constexpr u32 kQuadsAtOnce = 64 / (kQuad * sizeof(Word));

template <class Stored, class Word, u32 kQuads>
THRUSTLE_INLINE void load_quads(const Stored* items, const Word (&firsts)[kQuads], bool are_aligned,
                                Word (&words)[kQuad * kQuads]) {
  const auto load_with = [&](auto read) {
#pragma unroll
    for (u32 quad = 0; quad < kQuads; ++quad) {
      const Vector<Stored, kQuad> stored = read(items + firsts[quad]);
#pragma unroll
      for (u32 i = 0; i < kQuad; ++i) words[quad * kQuad + i] = stored.items[i];
    }
  };
  if (are_aligned) {
    load_with([](const Stored* first) { return Vector<Stored, kQuad>::at(first); });
  } else {
    load_with([](const Stored* at) { return Vector<Stored, kQuad>{at[0], at[1], at[2], at[3]}; });
  }
}

// Loads the words of the quads that start at `firsts`, which are multiples of 4 if `are_aligned`.
template <class Word, u32 kQuads>
THRUSTLE_INLINE void load_key_quads(const KeyWords& key, const Word (&firsts)[kQuads],
                                    bool are_aligned, Word (&words)[kQuad * kQuads]) {
  if (key.is_plain) {
    const ColumnPart& column = key.parts[0];
    with_scalar<Word>(column.part.bytes, [&](auto stored) {
      using Stored = decltype(stored);
      are_aligned &= column.items % alignof(Vector<Stored, kQuad>) == 0;
      load_quads(global_at<const Stored>(column.items), firsts, are_aligned, words);
    });
    return order_part(column.part, words);
  }
  // One quad at a time, to spare registers.
#pragma unroll 1
  for (u32 turn = 0; turn < kQuads; ++turn) {
    const Word first = item_at(firsts, turn),
               positions[kQuad] = {first, first + 1, first + 2, first + 3};
    Word loaded[kQuad];
    load_parts(key, 0, positions, loaded);
#pragma unroll
    for (u32 i = 0; i < kQuad * kQuads; ++i)
      words[i] = i / kQuad == turn ? loaded[i % kQuad] : words[i];
  }
}

template <class Word>
THRUSTLE_INLINE Word least_of_quad(const Word* words) {
  return min(min(words[0], words[1]), min(words[2], words[3]));
}

// Copies the keys at `positions`, and the positions themselves, to `slots` of the outputs. The
// segment starts at `begin`.
template <class Unit, class Word, u32 kCount>
THRUSTLE_INLINE void take_keys(const TopOutput& output, Word begin, const Word (&positions)[kCount],
                               const Position (&slots)[kCount]) {
  const Position units = output.key_bytes / sizeof(Unit);
#pragma unroll 1
  for (Position unit = 0; unit < units; ++unit) {
    Unit loaded[kCount];
#pragma unroll
    for (u32 i = 0; i < kCount; ++i)
      loaded[i] = global_at<const Unit>(output.keys)[positions[i] * units + unit];
#pragma unroll
    for (u32 i = 0; i < kCount; ++i)
      global_at<Unit>(output.top_keys)[slots[i] * units + unit] = loaded[i];
  }
#pragma unroll
  for (u32 i = 0; i < kCount; ++i) {
    const Word number = output.positions.are_in_rows ? positions[i] - begin : positions[i];
    if (output.positions.bytes == 8) {
      global_at<u64>(output.positions.address)[slots[i]] = number;
    } else {
      global_at<u32>(output.positions.address)[slots[i]] = number;
    }
  }
}

// Calls `action` with the widest unit that keys can be copied in.
template <class Action>
THRUSTLE_INLINE void with_key_unit(const TopOutput& output, Action action) {
  with_widest_unit(output.key_bytes | output.keys | output.top_keys, action);
}

}  // namespace thrustle
