// Sources that compute their items. memory.cuh says what a source is.
#pragma once

#include "memory.cuh"

namespace thrustle {

// The base of a source that reads no memory.
template <class V>
struct Computed {
  using Value = V;
  Position count;

  THRUSTLE_INLINE Position len() const { return count; }
  THRUSTLE_INLINE Value finish(const Value& value) const { return value; }
};

template <class Value>
struct Counting : Computed<Value> {
  Position first;

  THRUSTLE_INLINE Value fetch(Position at) const { return {{typename Value::Unit(first + at)}}; }
};

template <class V>
struct Constant {
  using Value = V;
  Position count;
  Value value;

  THRUSTLE_INLINE Position len() const { return count; }
  THRUSTLE_INLINE Nothing fetch(Position) const { return {}; }
  THRUSTLE_INLINE const Value& finish(Nothing) const { return value; }
};

// The first `period` units, over and over.
template <class Unit, int kBytes>
struct Pattern : Computed<Unit> {
  Position period;
  Unit units[kBytes / sizeof(Unit)];

  THRUSTLE_INLINE Unit fetch(Position at) const { return units[period == 1 ? 0 : at % period]; }
};

// One item, which is the length of a source.
template <class Source>
struct Length {
  using Value = Record<u64, 1>;
  Source source;

  THRUSTLE_INLINE Position len() const { return 1; }
  THRUSTLE_INLINE Value fetch(Position) const { return {{source.len()}}; }
  THRUSTLE_INLINE Value finish(Value length) const { return length; }
};

template <class Source, class Count, bool kIsSigned>
struct Take : Source {
  Count count;

  THRUSTLE_INLINE Position len() const {
    return min(Source::len(), zero_if_negative<kIsSigned>(load(count, 0)));
  }
};

// It is a sink if `Inner` is one.
template <class Inner>
struct Reversed : Inner {
  THRUSTLE_INLINE auto fetch(Position at) const { return Inner::fetch(Inner::len() - 1 - at); }

  template <class Value>
  THRUSTLE_INLINE void store(Position at, const Value& value) const {
    Inner::store(Inner::len() - 1 - at, value);
  }
};

template <class Source>
struct Deferred {
  using Value = Reference<Source>;
  Source source;

  THRUSTLE_INLINE Position len() const { return source.len(); }
  THRUSTLE_INLINE Position fetch(Position at) const { return at; }
  THRUSTLE_INLINE Value finish(Position at) const { return {&source, at}; }
};

template <class Source, class Function>
struct Map {
  using Value = typename Function::Value;
  Source source;
  Function function;

  THRUSTLE_INLINE Position len() const { return source.len(); }
  THRUSTLE_INLINE auto fetch(Position at) const { return source.fetch(at); }
  THRUSTLE_INLINE Value finish(const Fetched<Source>& fetched) const {
    return function(source.finish(fetched));
  }
};

// The first item, and then the function of each and the one before it.
template <class Source, class Function>
struct Adjacent : Map<Source, Function> {
  struct Neighbours {
    Fetched<Source> own, before;
    bool is_first;
  };

  THRUSTLE_INLINE Neighbours fetch(Position at) const {
    return {this->source.fetch(at), at == 0 ? Fetched<Source>{} : this->source.fetch(at - 1),
            at == 0};
  }

  THRUSTLE_INLINE typename Function::Value finish(const Neighbours& pair) const {
    const auto& own = this->source.finish(pair.own);
    return pair.is_first ? own : this->function(own, this->source.finish(pair.before));
  }
};

// Two sources, or two sinks, side by side.
template <class First, class Second>
struct Both {
  using Value = Pair<typename First::Value, typename Second::Value>;
  First first;
  Second second;

  THRUSTLE_INLINE Position len() const { return min(first.len(), second.len()); }

  THRUSTLE_INLINE auto fetch(Position at) const {
    return Pair<Fetched<First>, Fetched<Second>>{first.fetch(at), second.fetch(at)};
  }

  template <class FetchedPair>
  THRUSTLE_INLINE Value finish(const FetchedPair& fetched) const {
    return {first.finish(fetched.first), second.finish(fetched.second)};
  }

  template <class A, class B>
  THRUSTLE_INLINE void store(Position at, const Pair<A, B>& pair) const {
    first.store(at, pair.first);
    second.store(at, pair.second);
  }
};

template <class First, class Second, class Function>
struct MapBoth : Both<First, Second> {
  using Value = typename Function::Value;
  Function function;

  template <class FetchedPair>
  THRUSTLE_INLINE Value finish(const FetchedPair& fetched) const {
    return function(this->first.finish(fetched.first), this->second.finish(fetched.second));
  }
};

// A tuple is a list of these, which ends in `NoFields`.
template <u64 kOffset, class Field, class Rest>
struct Zip : Both<Field, Rest> {
  using Value = typename Rest::Value;

  template <class FetchedPair>
  THRUSTLE_INLINE Value finish(const FetchedPair& fetched) const {
    Value tuple = this->second.finish(fetched.second);
    scalar::set_part(tuple, kOffset, this->first.finish(fetched.first));
    return tuple;
  }
};

template <class Tuple>
struct NoFields : Stateless {
  using Value = Tuple;

  THRUSTLE_INLINE Position len() const { return kEndless; }
  THRUSTLE_INLINE Nothing fetch(Position) const { return {}; }
  THRUSTLE_INLINE Value finish(Nothing) const { return {}; }
};

template <class Indices, class Source, bool kIsSigned>
struct Gather {
  using Value = typename Source::Value;
  Indices indices;
  Source source;

  THRUSTLE_INLINE Position len() const { return indices.len(); }

  THRUSTLE_INLINE Pair<bool, Fetched<Source>> fetch(Position at) const {
    const Position index = position_of<kIsSigned>(load(indices, at));
    const bool exists = index < source.len();
    return {exists, exists ? source.fetch(index) : Fetched<Source>{}};
  }

  THRUSTLE_INLINE Value finish(const Pair<bool, Fetched<Source>>& fetched) const {
    return fetched.first ? source.finish(fetched.second) : Value{};
  }
};

}  // namespace thrustle
