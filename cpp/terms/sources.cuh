// Sources that compute their items, or wrap other sources. terms.cuh describes the protocol.
#pragma once

#include "terms/memory.cuh"

namespace thrustle {

// The base of a source that reads no memory.
template <class V>
struct Computed {
  using Value = V;
  Position count;

  THRUSTLE_INLINE Position len() const { return count; }
  THRUSTLE_INLINE Value finish(const Value& value, Failure&) const { return value; }
};

template <class Value>
struct Counting : Computed<Value> {
  Position first;

  THRUSTLE_INLINE Value fetch(Position at, Failure&) const {
    return {{typename Value::Unit(first + at)}};
  }
};

template <class V>
struct Constant {
  using Value = V;
  Position count;
  Value value;

  THRUSTLE_INLINE Position len() const { return count; }
  THRUSTLE_INLINE Nothing fetch(Position, Failure&) const { return {}; }
  THRUSTLE_INLINE const Value& finish(Nothing, Failure&) const { return value; }
};

// Repeats the first `period` of its units.
template <class Unit, int kBytes>
struct Pattern : Computed<Unit> {
  Position period;
  Unit units[kBytes / sizeof(Unit)];

  THRUSTLE_INLINE Unit fetch(Position at, Failure&) const {
    return units[period == 1 ? 0 : at % period];
  }
};

// One item, which is the length of a source.
template <class Source>
struct Length {
  using Value = Record<u64, 1>;
  Source source;

  THRUSTLE_INLINE Position len() const { return 1; }
  THRUSTLE_INLINE Value fetch(Position, Failure&) const { return {{source.len()}}; }
  THRUSTLE_INLINE Value finish(Value length, Failure&) const { return length; }
};

// Cuts a source to a count that is read from device memory.
template <class Source, class Count, bool kIsSigned>
struct Take : Source {
  Count count;

  THRUSTLE_INLINE Position len() const {
    return min(Source::len(), zero_if_negative<kIsSigned>(load(count, 0)));
  }
};

// Reverses a source or a sink.
template <class Inner>
struct Reversed : Inner {
  THRUSTLE_INLINE auto fetch(Position at, Failure& failure) const {
    return Inner::fetch(Inner::len() - 1 - at, failure);
  }

  template <class Value>
  THRUSTLE_INLINE void store(Position at, const Value& value) const {
    Inner::store(Inner::len() - 1 - at, value);
  }
};

// Yields a `Reference` to each item, so that the item is loaded only where it is used.
template <class Source>
struct Deferred {
  using Value = Reference<Source>;
  Source source;

  THRUSTLE_INLINE Position len() const { return source.len(); }
  THRUSTLE_INLINE Position fetch(Position at, Failure&) const { return at; }
  THRUSTLE_INLINE Value finish(Position at, Failure&) const { return {&source, at}; }
};

template <class Source, class Function>
struct Map {
  using Value = typename Function::Value;
  Source source;
  Function function;

  THRUSTLE_INLINE Position len() const { return source.len(); }
  THRUSTLE_INLINE auto fetch(Position at, Failure& failure) const {
    return source.fetch(at, failure);
  }
  THRUSTLE_INLINE Value finish(const Fetched<Source>& fetched, Failure& failure) const {
    return function.attempt(failure, source.finish(fetched, failure));
  }
};

// Item `i` is `function(source[i], source[i - 1])`. Item 0 is `source[0]`.
template <class Source, class Function>
struct Adjacent : Map<Source, Function> {
  struct Neighbours {
    Fetched<Source> own, before;
    bool is_first;
  };

  THRUSTLE_INLINE Neighbours fetch(Position at, Failure& failure) const {
    return {this->source.fetch(at, failure),
            at == 0 ? Fetched<Source>{} : this->source.fetch(at - 1, failure), at == 0};
  }

  THRUSTLE_INLINE typename Function::Value finish(const Neighbours& pair, Failure& failure) const {
    const auto& own = this->source.finish(pair.own, failure);
    return pair.is_first
               ? own
               : this->function.attempt(failure, own, this->source.finish(pair.before, failure));
  }
};

// Two sources, or two sinks, side by side.
template <class First, class Second>
struct Both {
  using Value = Pair<typename First::Value, typename Second::Value>;
  First first;
  Second second;

  THRUSTLE_INLINE Position len() const { return min(first.len(), second.len()); }

  THRUSTLE_INLINE auto fetch(Position at, Failure& failure) const {
    return Pair<Fetched<First>, Fetched<Second>>{first.fetch(at, failure),
                                                 second.fetch(at, failure)};
  }

  template <class FetchedPair>
  THRUSTLE_INLINE Value finish(const FetchedPair& fetched, Failure& failure) const {
    return {first.finish(fetched.first, failure), second.finish(fetched.second, failure)};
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
  THRUSTLE_INLINE Value finish(const FetchedPair& fetched, Failure& failure) const {
    return function.attempt(failure, this->first.finish(fetched.first, failure),
                            this->second.finish(fetched.second, failure));
  }
};

// Fills in the field at `kOffset` of each tuple. A chain of these ends in `NoFields`.
template <u64 kOffset, class Field, class Rest>
struct Zip : Both<Field, Rest> {
  using Value = typename Rest::Value;

  template <class FetchedPair>
  THRUSTLE_INLINE Value finish(const FetchedPair& fetched, Failure& failure) const {
    Value tuple = this->second.finish(fetched.second, failure);
    scalar::set_part(tuple, kOffset, this->first.finish(fetched.first, failure));
    return tuple;
  }
};

template <class Tuple>
struct NoFields : Stateless {
  using Value = Tuple;

  THRUSTLE_INLINE Position len() const { return kUnbounded; }
  THRUSTLE_INLINE Nothing fetch(Position, Failure&) const { return {}; }
  THRUSTLE_INLINE Value finish(Nothing, Failure&) const { return {}; }
};

// Item `i` is `source[indices[i]]`. An index that is out of range yields zero bits, and with
// `kIsChecked` it also fails its item.
template <class Indices, class Source, bool kIsSigned, bool kIsChecked>
struct Gather {
  using Value = typename Source::Value;
  using Found = Pair<bool, Fetched<Source>>;
  Indices indices;
  Source source;
  FailureRecord* record;

  THRUSTLE_INLINE Position len() const { return indices.len(); }

  THRUSTLE_INLINE Found fetch(Position at, Failure& failure) const {
    const Position index =
        position_of<kIsSigned>(indices.finish(indices.fetch(at, failure), failure));
    const Position len = source.len();
    if constexpr (kIsChecked) {
      failure.record = record;
      failure.note_if(index >= len, kIndexCause<kIsSigned>, 0, index, len);
    }
    return {index < len, index < len ? source.fetch(index, failure) : Fetched<Source>{}};
  }

  THRUSTLE_INLINE Value finish(const Found& found, Failure& failure) const {
    return found.first ? source.finish(found.second, failure) : Value{};
  }
};

// Ignores the failures of items between segments. Only an item that fails searches the segments.
template <class Source>
struct InSegments : Source {
  SegmentTable segments;

  THRUSTLE_INLINE auto fetch(Position at, Failure& failure) const {
    failure.segments = &segments, failure.position = at;
    return Source::fetch(at, failure);
  }
};

// The new value of each item of an array that is updated in place, or the old one if that fails.
template <class Old, class New>
struct Updated : Both<Old, New> {
  using Value = typename New::Value;

  template <class FetchedPair>
  THRUSTLE_INLINE Value finish(const FetchedPair& fetched, Failure& failure) const {
    const Value updated = this->second.finish(fetched.second, failure);
    return failure.has_failed ? this->first.finish(fetched.first, failure) : updated;
  }
};

}  // namespace thrustle
