// An order has `key(item)`, and compares two keys with `less(a, b)` and `differ(a, b)`.
#pragma once

#include "common/key_order.cuh"
#include "terms/memory.cuh"

namespace thrustle {

// The base of orders whose keys are unsigned integers.
struct WordOrder {
  template <class Word>
  THRUSTLE_INLINE bool less(Word a, Word b) const {
    return a < b;
  }

  template <class Word>
  THRUSTLE_INLINE bool differ(Word a, Word b) const {
    return a != b;
  }
};

struct AllEqual : WordOrder, Stateless {
  template <class Item>
  THRUSTLE_INLINE u32 key(const Item&) const {
    return 0;
  }
};

// Orders by a scalar of up to 64 bits at `kOffset`. The members are those of a `KeyPart`.
template <class Stored, u64 kOffset, bool kIsFloat>
struct ByPart : WordOrder {
  u64 sign, greatest_number, placed_nan, flip, mask;

  template <class Item>
  THRUSTLE_INLINE auto key(const Item& item) const {
    const scalar::Wrapping<Stored> raw = scalar::load<Stored>(dereference(item), kOffset);
    return order_integer(*this, kIsFloat ? float_as_integer(*this, place_nan(*this, raw)) : raw);
  }
};

// Orders by `Major`, and breaks ties by `Minor`.
template <class Major, class Minor>
struct Then {
  Major major;
  Minor minor;

  template <class Item>
  THRUSTLE_INLINE auto key(const Item& item) const {
    return Pair<decltype(major.key(item)), decltype(minor.key(item))>{major.key(item),
                                                                      minor.key(item)};
  }

  template <class K>
  THRUSTLE_INLINE bool less(const K& a, const K& b) const {
    return major.differ(a.first, b.first) ? major.less(a.first, b.first)
                                          : minor.less(a.second, b.second);
  }

  template <class K>
  THRUSTLE_INLINE bool differ(const K& a, const K& b) const {
    return major.differ(a.first, b.first) | minor.differ(a.second, b.second);
  }
};

template <class Order, class Function>
struct ByKey : Order {
  Function function;

  template <class Item>
  THRUSTLE_INLINE auto key(const Item& item) const {
    return Order::key(function(dereference(item)));
  }
};

template <class Function>
struct ByComparator {
  Function function;

  template <class Item>
  THRUSTLE_INLINE Item key(const Item& item) const {
    return item;
  }

  template <class A, class B>
  THRUSTLE_INLINE bool less(const A& a, const B& b) const {
    return function(dereference(a), dereference(b)).units[0];
  }

  template <class A, class B>
  THRUSTLE_INLINE bool differ(const A& a, const B& b) const {
    return less(a, b) | less(b, a);
  }
};

// No order, but only a rule for `StartsRun`: the function says whether a key continues a run.
template <class Function>
struct ByNeighbours : ByComparator<Function> {
  template <class A, class B>
  THRUSTLE_INLINE bool differ(const A& previous, const B& key) const {
    return !this->less(previous, key);
  }
};

template <class Order>
constexpr bool kComparisonCanFail = false;
template <class Function>
constexpr bool kComparisonCanFail<ByNeighbours<Function>> = Function::kCanFail;
template <class Function>
constexpr bool kComparisonCanFail<ByComparator<Function>> = Function::kCanFail;

}  // namespace thrustle
