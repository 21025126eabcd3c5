// Generated sources end with a line for each struct of their jobs, which asserts that C++ has put
// its members where Rust writes them:
//
//     LAYOUT(16, Items<Record<u32,1>>) AT(items, 0) AT(count, 8) END
#pragma once

// NVRTC has no `offsetof`. This is how its front end, which is nvcc's too, spells it.
#define THRUSTLE_OFFSET(Struct, member) __INTADDR__(&static_cast<Struct*>(nullptr)->member)

#define THRUSTLE_JOINED(left, right) left##right
#define THRUSTLE_NUMBERED(name, line) THRUSTLE_JOINED(name, line)

#define LAYOUT(bytes, ...)                        \
  namespace THRUSTLE_NUMBERED(layout, __LINE__) { \
  using Struct = __VA_ARGS__;                     \
  static_assert(sizeof(Struct) == bytes, "Rust has another size for " #__VA_ARGS__);
#define AT(member, offset)                                                            \
  static_assert(THRUSTLE_OFFSET(Struct, member) == offset, "Rust has another offset " \
                                                           "for " #member);
#define END }
