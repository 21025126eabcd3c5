// The operators of reductions and scans. src/algorithms/operator.rs must give the same results.
//
// An operator combines two values with `operator()`, and `canonical` is applied to each result that
// is stored. With `kScansPairwise`, each output of a scan is its prefix summed in the order of
// tree.cuh, so rounding never makes a running sum of non-negative floats decrease. An operator that
// `kCanFail` is only ever given the totals of adjacent ranges of one run, and never padding.
#pragma once

#include "common/job_basics.cuh"
#include "terms/scalar_ops.cuh"

namespace thrustle {

struct OperatorDefaults {
  static constexpr bool kScansPairwise = false, kCanFail = false;

  template <class Value>
  THRUSTLE_INLINE Value canonical(const Value& value) const {
    return value;
  }
};

template <class Word>
struct IntegerSum : OperatorDefaults, Stateless {
  THRUSTLE_INLINE Record<Word, 1> identity() const { return {}; }

  template <class Value>
  THRUSTLE_INLINE Value operator()(const Value& left, const Value& right) const {
    return scalar::as_record<Value>(
        Word(scalar::load<Word>(left, 0) + scalar::load<Word>(right, 0)));
  }
};

// Minimum or maximum: keeps the value of lesser rank. A value's rank is its bits XOR `flip`, and
// also XOR `flip_negative` if its sign bit is set. Different values have different ranks.
template <class Word>
struct Extreme : OperatorDefaults {
  Record<u64, 2> flip, flip_negative;

  THRUSTLE_INLINE Word rank(Word bits) const {
    const Word of_sign = bits & scalar::kSignBit<Word> ? scalar::load<Word>(flip_negative, 0) : 0;
    return bits ^ scalar::load<Word>(flip, 0) ^ of_sign;
  }

  // The inverse of `rank`. It works because `flip_negative` never changes the sign bit.
  THRUSTLE_INLINE Word with_rank(Word wanted) const {
    const Word always = scalar::load<Word>(flip, 0);
    return rank(wanted ^ always) ^ always;
  }

  THRUSTLE_INLINE Record<Word, 1> identity() const { return {{with_rank(~Word{0})}}; }

  template <class Value>
  THRUSTLE_INLINE Value operator()(const Value& left, const Value& right) const {
    return rank(scalar::load<Word>(right, 0)) < rank(scalar::load<Word>(left, 0)) ? right : left;
  }
};

using scalar::Single, scalar::Double, scalar::Half, scalar::BFloat16;

template <class Format>
struct FloatSum : Stateless {
  using Bits = typename Format::Bits;
  using Value = Record<Bits, 1>;
  static constexpr bool kScansPairwise = true, kCanFail = false;

  THRUSTLE_INLINE Value operator()(Value left, Value right) const {
    return {{Format::round(Format::widen(left.units[0]) + Format::widen(right.units[0]))}};
  }

  THRUSTLE_INLINE Value canonical(Value sum) const {
    const bool is_nan = Bits(sum.units[0] & ~scalar::kSignBit<Bits>) > Format::kInfinity;
    return {{is_nan ? Bits{Format::kQuietNan} : sum.units[0]}};
  }
};

template <class Function>
struct Custom : OperatorDefaults, Function {
  using Function::kCanFail;
};

// Combines the field at `kOffset` of two tuples. A chain of these ends in `KeepLeft`.
template <u64 kOffset, class Field, class Operator, class Rest>
struct Fieldwise {
  static constexpr bool kScansPairwise = Operator::kScansPairwise || Rest::kScansPairwise;
  static constexpr bool kCanFail = Operator::kCanFail || Rest::kCanFail;
  Operator combine;
  Rest rest;

  template <class Tuple>
  THRUSTLE_INLINE Tuple operator()(const Tuple& left, const Tuple& right) const {
    Tuple tuple = rest(left, right);
    scalar::set_part(tuple, kOffset, combine(field(left), field(right)));
    return tuple;
  }

  template <class Tuple>
  THRUSTLE_INLINE Tuple canonical(const Tuple& value) const {
    Tuple tuple = rest.canonical(value);
    scalar::set_part(tuple, kOffset, combine.canonical(field(value)));
    return tuple;
  }

  template <class Tuple>
  THRUSTLE_INLINE static Field field(const Tuple& tuple) {
    return scalar::part<Field>(tuple, kOffset);
  }
};

struct KeepLeft : OperatorDefaults, Stateless {
  template <class Tuple>
  THRUSTLE_INLINE Tuple operator()(const Tuple& left, const Tuple&) const {
    return left;
  }
};

}  // namespace thrustle
