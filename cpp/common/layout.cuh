// Generated sources end with a line for each struct of their jobs, which asserts that C++ has put
// its members where Rust writes them:
//
//     LAYOUT(16, Items<Record<u32,1>>) AT(items, 0) AT(count, 8) END
#pragma once

// That `offsetof` is taken of a struct with a base class.
#pragma nv_diag_suppress 1427

#define THRUSTLE_JOINED(left, right) left##right
#define THRUSTLE_NUMBERED(name, line) THRUSTLE_JOINED(name, line)

// The size of `Each<A, B>::Passes<Check>` instantiates `Check<A>` and `Check<B>`.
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
#define AT(member, offset)                                    \
  static_assert(__builtin_offsetof(Struct, member) == offset, \
                "Rust has another offset for " #member);
// clang-format off
#define END }; static_assert(sizeof(Structs::Passes<Check>) > 0); }
// clang-format on
