// Sinks that wrap other sinks. terms.cuh describes the protocol.
#pragma once

#include "terms/memory.cuh"

namespace thrustle {

template <class V>
struct Discard : Stateless {
  using Value = V;

  THRUSTLE_INLINE Position len() const { return kUnbounded; }

  template <class Any>
  THRUSTLE_INLINE void store(Position, const Any&) const {}
};

template <class Sink>
constexpr bool kDiscards = false;
template <class Value>
constexpr bool kDiscards<Discard<Value>> = true;

template <class V, class Sink, class Function>
struct MapInto {
  using Value = V;
  Sink sink;
  Function function;

  THRUSTLE_INLINE Position len() const { return sink.len(); }

  template <class Item>
  THRUSTLE_INLINE void store(Position at, const Item& item) const {
    sink.store(at, function(dereference(item)));
  }
};

// Stores the field at `kOffset` of each tuple. A chain of these ends in `Discard`.
template <u64 kOffset, class Field, class Rest>
struct Unzip {
  using Value = typename Rest::Value;
  Field field;
  Rest rest;

  THRUSTLE_INLINE Position len() const { return min(field.len(), rest.len()); }

  template <class Item>
  THRUSTLE_INLINE void store(Position at, const Item& item) const {
    const Value& tuple = dereference(item);
    field.store(at, scalar::part<typename Field::Value>(tuple, kOffset));
    rest.store(at, tuple);
  }
};

// Stores an item only if the flag at its position is true.
template <class Sink, class Flags>
struct Only : Sink {
  Flags flags;

  template <class Item>
  THRUSTLE_INLINE void store(Position at, const Item& item) const {
    if (load(flags, at).units[0]) Sink::store(at, item);
  }
};

// Stores item `i` at `sink[indices[i]]`. An index that is out of range fails its item.
template <class Indices, class Sink, bool kIsSigned>
struct Scatter {
  using Value = typename Sink::Value;
  Indices indices;
  Sink sink;
  FailureRecord* record;

  THRUSTLE_INLINE Position len() const { return indices.len(); }

  template <class Item>
  THRUSTLE_INLINE void store(Position at, const Item& item) const {
    const Position index = position_of<kIsSigned>(load(indices, at));
    if (index < sink.len()) {
      sink.store(index, item);
    } else {
      report_failure(record, kIndexCause<kIsSigned>, 0, index, sink.len());
    }
  }
};

// Writes the first `width` units of rows that are `pitch` units apart.
template <class Unit>
struct Pitched : Items<Unit> {
  Position width, pitch;

  THRUSTLE_INLINE void store(Position at, const Unit& unit) const {
    Items<Unit>::store(width == pitch ? at : at + at / width * (pitch - width), unit);
  }
};

}  // namespace thrustle
