// Arrays, which are both sources and sinks. terms.cuh describes the protocol.
#pragma once

#include "common/job_basics.cuh"
#include "common/units.cuh"

namespace thrustle {

template <class Source>
using Fetched = decltype(declval<Source>().fetch(0, declval<Failure&>()));

template <class Source>
THRUSTLE_INLINE decltype(auto) load(const Source& source, Position at) {
  Failure failure;
  decltype(auto) item = source.finish(source.fetch(at, failure), failure);
  failure.report();
  return item;
}

// Stands for an item that is too large to hold in registers or in shared memory.
template <class Source>
struct Reference {
  const Source* source;
  Position at;
};

template <class Value>
THRUSTLE_INLINE const Value& dereference(const Value& value) {
  return value;
}

template <class Source>
THRUSTLE_INLINE decltype(auto) dereference(const Reference<Source>& reference) {
  return load(*reference.source, reference.at);
}

// Copies one item for each active lane. The lanes cooperate on all of these items, so that
// consecutive lanes access consecutive units.
template <class Unit>
__device__ __noinline__ void copy_row(const Unit* from, Unit* to, Position units) {
  const unsigned lanes = __activemask(), count = __popc(lanes);
  const bool are_first = (lanes & (lanes + 1)) == 0;
  Position step = __popc(lanes & lanes_below());
#pragma unroll 1
  for (Position round = 0; round < units; ++round, step += count) {
    const unsigned row = step / units, owner = are_first ? row : __fns(lanes, 0, row + 1);
    const auto of_owner = [&](auto* own) {
      return decltype(own)(__shfl_sync(lanes, Position(own), owner)) + (step - row * units);
    };
    const Unit* const source = of_owner(from);
    *of_owner(to) = *source;
  }
}

template <class V>
struct Items {
  using Value = V;
  Value* items;
  Position count;

  // For a larger item, `fetch` returns only the address.
  static constexpr bool kIsSmall = Value::kBytes <= 64;

  THRUSTLE_INLINE Position len() const { return count; }

  THRUSTLE_INLINE auto fetch(Position at, Failure&) const {
    if constexpr (!kIsSmall) {
      return items + at;
    } else if constexpr (Value::kBytes == 0) {
      return Value{};
    } else {
      return is_wide() ? bit_cast<Value>(reinterpret_cast<const Wide*>(items)[at]) : items[at];
    }
  }

  THRUSTLE_INLINE Value finish(const Value& item, Failure&) const { return item; }
  THRUSTLE_INLINE const Value& finish(const Value* item, Failure&) const { return *item; }

  THRUSTLE_INLINE void store(Position at, const Value& value) const {
    if (is_wide()) {
      reinterpret_cast<Wide*>(items)[at] = bit_cast<Wide>(value);
    } else if (Value::kBytes > 0) {
      items[at] = value;
    }
  }

  THRUSTLE_INLINE void store(Position at, const Reference<Items>& item) const {
    copy_row(item.source->items[item.at].units, items[at].units, Value::kUnits);
  }

  template <class Source>
  THRUSTLE_INLINE void store(Position at, const Reference<Source>& item) const {
    store(at, dereference(item));
  }

 private:
  // An array of `[f32; 4]` is only guaranteed 4-byte alignment, but nearly always has 16. So the
  // address is tested at run time, and items move in wider pieces where it allows.
  static constexpr int kPieceBytes = clamped(sizeof(Value) & -sizeof(Value), 1, 16);
  struct Wide {
    typename scalar::UnsignedOf<kPieceBytes>::Type pieces[sizeof(Value) / kPieceBytes];
  };

  THRUSTLE_INLINE bool is_wide() const {
    return kIsSmall && kPieceBytes > alignof(Value) && Position(items) % kPieceBytes == 0;
  }
};

// Items whose size is known only at run time, so that one kernel serves every type. A handle is the
// item itself if `held_bytes` is 4 or 8, and its address if that is 0.
struct Handles {
  using Value = Record<u64, 1>;
  u8* items;
  Position count, bytes, held_bytes;

  THRUSTLE_INLINE Position len() const { return count; }

  THRUSTLE_INLINE Value fetch(Position at, Failure&) const {
    u64 handle = u64(items + at * bytes);
    if (held_bytes == 4) handle = reinterpret_cast<const u32*>(items)[at];
    if (held_bytes == 8) handle = reinterpret_cast<const u64*>(items)[at];
    return {{handle}};
  }

  THRUSTLE_INLINE Value finish(Value handle, Failure&) const { return handle; }

  template <class Word>
  THRUSTLE_INLINE Items<Record<Word, 1>> as_items() const {
    return {reinterpret_cast<Record<Word, 1>*>(items), count};
  }

  THRUSTLE_INLINE void store(Position at, Value handle) const {
    if (held_bytes == 4) reinterpret_cast<u32*>(items)[at] = handle.units[0];
    if (held_bytes == 8) reinterpret_cast<u64*>(items)[at] = handle.units[0];
    if (held_bytes < bytes) copy(handle.units[0], u64(items + at * bytes), bytes);
  }

 private:
  static __device__ __noinline__ void copy(u64 from, u64 to, u64 bytes) {
    // `copy_row` needs one unit for all lanes, so take the widest that suits all of their items.
    const unsigned lanes = __activemask();
    u64 unit_bytes = 16;
    while (__any_sync(lanes, (from | to | bytes) & (unit_bytes - 1))) unit_bytes /= 2;
    with_widest_unit(unit_bytes, [&](auto unit) {
      using Unit = decltype(unit);
      copy_row(reinterpret_cast<const Unit*>(from), reinterpret_cast<Unit*>(to),
               bytes / sizeof(Unit));
    });
  }
};

// Addresses an array by units, with its items (`rows` of `units` each) in reverse order.
template <class Unit>
struct MirroredRows : Items<Unit> {
  Position units, rows;

  THRUSTLE_INLINE Position mirrored(Position at) const {
    return at + (rows - 1 - 2 * (units == 1 ? at : at / units)) * units;
  }

  THRUSTLE_INLINE Unit fetch(Position at, Failure& failure) const {
    return Items<Unit>::fetch(mirrored(at), failure);
  }
  THRUSTLE_INLINE void store(Position at, Unit unit) const {
    Items<Unit>::store(mirrored(at), unit);
  }
};

}  // namespace thrustle
