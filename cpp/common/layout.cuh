// Generated sources end with lines that assert that C++ puts each member where Rust writes it. A
// line gives a size in bytes, one or more structs of that size, and the offsets of their members:
//
//     LAYOUT(16, Items<Record<u32,1>>) AT(items, 0) AT(count, 8) END
#pragma once

// NVRTC has no `offsetof`. This is how its front end, which is nvcc's too, spells it.
#define THRUSTLE_OFFSET(member) __INTADDR__(&static_cast<Struct*>(nullptr)->member)

#define THRUSTLE_JOINED(left, right) left##right
#define THRUSTLE_NUMBERED(name, line) THRUSTLE_JOINED(name, line)

// Taking the size of `Each<A, B>::Passes<Check>` instantiates `Check<A>` and `Check<B>`.
template <class... Structs>
struct Each {
  template <template <class> class Check>
  struct Passes : Check<Structs>... {};
};

#define LAYOUT(bytes, ...)                        \
  namespace THRUSTLE_NUMBERED(layout, __LINE__) { \
  using Structs = ::Each<__VA_ARGS__>;            \
  template <class Struct>                         \
  struct Check {                                  \
    static_assert(sizeof(Struct) == bytes, "Rust has another size");
#define AT(member, offset) \
  static_assert(THRUSTLE_OFFSET(member) == offset, "Rust has another offset for " #member);
// clang-format off
#define END }; static_assert(sizeof(Structs::Passes<Check>) > 0); }
// clang-format on
