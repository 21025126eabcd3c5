// Loads keys, encoded as words that compare as unsigned integers.
#pragma once

#include "common/key_order.cuh"
#include "common/numbers.cuh"
#include "common/segments.cuh"
#include "thrustle/src/ffi/on_chip.rs.h"

namespace thrustle {

// Tells the compiler that the address cannot alias shared memory.
template <class T>
THRUSTLE_INLINE T* global_at(std::size_t address) {
  T* const pointer = reinterpret_cast<T*>(address);
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// Calls `action` with an unsigned integer of `bytes`, which is at most the size of a `Word`.
template <class Word, class Action>
THRUSTLE_INLINE void with_scalar(u32 bytes, Action action) {
  if (bytes == sizeof(Word)) return action(Word{});
  if (sizeof(Word) > 4 && bytes == 4) return action(u32{});
  bytes == 2 ? action(u16{}) : action(u8{});
}

// A `Place` says where the keys are read from: `InColumns` from the arrays that the key describes,
// and `InArray` from a copy of its only array. Each turns a byte offset into an address.
struct InColumns {
  THRUSTLE_INLINE const u8* operator()(const ColumnPart& column, u64 offset) const {
    return global_at<const u8>(column.items + offset);
  }
};

struct InArray {
  const u8* items;

  THRUSTLE_INLINE const u8* operator()(const ColumnPart&, u64 offset) const {
    return items + offset;
  }
};

// Loads word number `word` of keys of any layout, part by part. It needs many registers per key.
template <class Word, class Index, u32 kCount, class Place = InColumns>
THRUSTLE_INLINE void load_parts(const KeyWords& key, u32 word, const Index (&positions)[kCount],
                                Word (&words)[kCount], Place place = {}) {
  const PartRange range = key.words[word];
#pragma unroll
  for (Word& each : words) each = 0;
#pragma unroll 1
  for (u32 part = range.first; part < range.first + range.count; ++part) {
    const ColumnPart& column = key.parts[part];
    const auto item = [&](u32 i) { return place(column, positions[i] * column.stride); };
    add_part<kCount>(column.part, item, words);
  }
}

// Loads the scalar keys at `first + offsets[i]`, with all the loads in flight together.
template <class Word, u32 kCount, class Place = InColumns>
THRUSTLE_INLINE void load_scalars(const KeyWords& key, u32 first, const u32 (&offsets)[kCount],
                                  Word (&words)[kCount], Place place = {}) {
  const ColumnPart& column = key.parts[0];
  const u32 stride = column.stride;
  const u8* const items = place(column, column.part.offset + u64{first} * stride);
  with_scalar<Word>(column.part.bytes, [&](auto scalar) {
#pragma unroll
    for (u32 i = 0; i < kCount; ++i)
      words[i] = *reinterpret_cast<const decltype(scalar)*>(items + u64{offsets[i]} * stride);
  });
  order_part(column.part, words);
}

template <class Word, u32 kCount, class Place>
THRUSTLE_INLINE void load_words(const KeyWords& key, u32 word, const u32 (&positions)[kCount],
                                Word (&words)[kCount], Place place) {
  key.is_scalar ? load_scalars(key, 0, positions, words, place)
                : load_parts(key, word, positions, words, place);
}

// Whether the keys are a plain array of scalars that each fill a word.
template <class Word>
THRUSTLE_INLINE bool is_plain(const KeyWords& key) {
  return key.is_plain & (key.parts[0].stride == sizeof(Word));
}

// Loads the plain keys at `first + 32 * i`. The offsets are immediates, and cost no arithmetic.
template <class Word, u32 kCount, class Place>
THRUSTLE_INLINE void load_plain_rows(const KeyWords& key, u32 first, Word (&words)[kCount],
                                     Place place) {
  const ColumnPart& column = key.parts[0];
  const Word* const items = reinterpret_cast<const Word*>(place(column, 0)) + first;
#pragma unroll
  for (u32 i = 0; i < kCount; ++i) words[i] = items[i * 32];
  order_part(column.part, words);
}

template <class Word, class Place = InColumns>
THRUSTLE_INLINE Word load_word(const KeyWords& key, u32 word, Position position, Place place = {}) {
  const Position positions[1] = {position};
  Word loaded[1];
  load_parts(key, word, positions, loaded, place);
  return loaded[0];
}

// Only keys with 64-bit words can have more than one word.
template <class Word>
THRUSTLE_INLINE u32 word_count(const KeyWords& key) {
  return sizeof(Word) == 8 ? key.word_count : 1;
}

// A team calls `store(slot, word)` for each slot below `count`, with word number `word` of the key
// at `position(slot)`.
template <class Team, class Word, u32 kAtOnce = 4, class PositionOf, class Store,
          class Place = InColumns>
THRUSTLE_INLINE void for_each_word(const KeyWords& key, u32 word, u32 count, PositionOf position,
                                   Store store, Place place = {}) {
#pragma unroll 1
  for (u32 first = Team::rank(); first < count; first += kAtOnce * Team::size()) {
    decltype(position(0)) positions[kAtOnce];
    Word words[kAtOnce];
#pragma unroll
    for (u32 i = 0; i < kAtOnce; ++i)
      positions[i] = position(min(first + i * Team::size(), count - 1));
    load_parts(key, word, positions, words, place);
#pragma unroll
    for (u32 i = 0; i < kAtOnce; ++i) {
      if (first + i * Team::size() < count) store(first + i * Team::size(), words[i]);
    }
  }
}

}  // namespace thrustle
