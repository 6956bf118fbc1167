// NVRTC declares `size_t`, `ptrdiff_t` and `NULL` by itself.
#pragma once

// NVRTC has no built-in for it, but its front end folds an address with `__INTADDR__`. libcu++'s is no constant.
#undef offsetof
#define offsetof(type, member) ((::size_t)__INTADDR__(&((type*)0)->member))

namespace std {
using ::ptrdiff_t;
using ::size_t;
typedef decltype(nullptr) nullptr_t;
}
