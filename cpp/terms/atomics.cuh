// How a `device_fn!` reaches a `mut` table; src/device_fn/atomics.rs is its twin. The caller has
// checked every index. Each method is a relaxed atomic on the whole device, and the caller adds the
// fences that a stronger ordering needs.
#pragma once

#include "common/record.cuh"

namespace scalar::atomic {

// Telling the compiler that the memory is global saves it from testing each address.
template <class T>
THRUSTLE_INLINE T* pointer(u64 address) {
  return static_cast<T*>(__cvta_global_to_generic(address));
}

THRUSTLE_INLINE void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
THRUSTLE_INLINE void sequential_fence() { asm volatile("fence.sc.gpu;" ::: "memory"); }

// Plain reads and writes. A volatile access is a relaxed atomic, which bypasses the L1 cache.

template <class Pieces>
THRUSTLE_INLINE Pieces read(u64 address) {
  Pieces pieces{};
#pragma unroll
  for (int i = 0; i < Pieces::kUnits; ++i) {
    pieces.units[i] = pointer<volatile typename Pieces::Unit>(address)[i];
  }
  return pieces;
}

template <class Pieces>
THRUSTLE_INLINE void write(u64 address, const Pieces& pieces) {
#pragma unroll
  for (int i = 0; i < Pieces::kUnits; ++i) {
    pointer<volatile typename Pieces::Unit>(address)[i] = pieces.units[i];
  }
}

// Methods. Those that write return the old value.

template <class T>
THRUSTLE_INLINE T load(u64 address) {
  return *pointer<volatile T>(address);
}

template <class T>
THRUSTLE_INLINE Record<u32, 0> store(u64 address, T value) {
  *pointer<volatile T>(address) = value;
  return {};
}

template <class T>
THRUSTLE_INLINE T compare_and_swap(u64 address, T current, T next) {
  return T(atomicCAS(pointer<Bits<T>>(address), Bits<T>(current), Bits<T>(next)));
}

// For what the hardware lacks: stores `next(old)`, as unsigned bits.
template <class Word, class Next>
THRUSTLE_INLINE Word update(u64 address, Next next) {
  for (Word old = load<Word>(address);;) {
    const Word found = compare_and_swap(address, old, next(old));
    if (found == old) return old;
    old = found;
  }
}

#define THRUSTLE_ATOMIC(method, intrinsic, Word)              \
  template <class T>                                          \
  THRUSTLE_INLINE T method(u64 address, T value) {            \
    return T(intrinsic(pointer<Word>(address), Word(value))); \
  }
THRUSTLE_ATOMIC(swap, atomicExch, Bits<T>)
THRUSTLE_ATOMIC(fetch_and, atomicAnd, Bits<T>)
THRUSTLE_ATOMIC(fetch_or, atomicOr, Bits<T>)
THRUSTLE_ATOMIC(fetch_xor, atomicXor, Bits<T>)
THRUSTLE_ATOMIC(fetch_min, atomicMin, T)
THRUSTLE_ATOMIC(fetch_max, atomicMax, T)
#undef THRUSTLE_ATOMIC

template <class T>
THRUSTLE_INLINE T fetch_add(u64 address, T value) {
  if constexpr (!kIsFloat<T>) {
    return T(atomicAdd(pointer<Bits<T>>(address), Bits<T>(value)));
  } else {
    // The hardware's addition of `f32`s flushes subnormals to zero. With a term of 2^-101 or more,
    // a subnormal item would be rounded away in any case, and the sum cannot be subnormal.
    if constexpr (sizeof(T) == 4) {
      if (fabsf(value) < 0x1p-101f) {
        // Adding zero changes nothing but the sign of a zero, so it needs no loop.
        if (value == 0) {
          const u32 old = fetch_or(address, 0u);
          if (old != kSignBit<T>) return from_bits<T>(old);
        }
        const auto add = [&](u32 bits) { return to_bits(from_bits<T>(bits) + value); };
        return from_bits<T>(update<u32>(address, add));
      }
    }
    return atomicAdd(pointer<T>(address), value);
  }
}

template <class T>
THRUSTLE_INLINE T fetch_sub(u64 address, T value) {
  return fetch_add(address, T(Bits<T>(0) - Bits<T>(value)));
}

template <class T>
THRUSTLE_INLINE T fetch_nand(u64 address, T value) {
  return T(update<Bits<T>>(address, [&](Bits<T> bits) { return ~(bits & Bits<T>(value)); }));
}

}  // namespace scalar::atomic
