//! The standard headers that kernels include and NVRTC does not have. It declares the math functions by itself.

use core::ffi::CStr;

/// The types are those that the host's headers, and so the reader, give these names.
const INTEGERS: &CStr = c"#pragma once
#ifdef __LP64__
#define KERNEL_REGISTRY_INT64 long
#else
#define KERNEL_REGISTRY_INT64 long long
#endif
#define KERNEL_REGISTRY_NAME(type, name) typedef type name; namespace std { using ::name; }
#define KERNEL_REGISTRY_INTEGER(type, name) KERNEL_REGISTRY_NAME(signed type, name) KERNEL_REGISTRY_NAME(unsigned type, u##name)
#define KERNEL_REGISTRY_WIDTH(type, bits) KERNEL_REGISTRY_INTEGER(type, int##bits##_t) KERNEL_REGISTRY_INTEGER(type, int_least##bits##_t)
KERNEL_REGISTRY_WIDTH(char, 8)
KERNEL_REGISTRY_WIDTH(short, 16)
KERNEL_REGISTRY_WIDTH(int, 32)
KERNEL_REGISTRY_WIDTH(KERNEL_REGISTRY_INT64, 64)
KERNEL_REGISTRY_INTEGER(KERNEL_REGISTRY_INT64, intmax_t)
KERNEL_REGISTRY_INTEGER(KERNEL_REGISTRY_INT64, intptr_t)
namespace std { using ::size_t; using ::ptrdiff_t; }
#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807LL
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX 18446744073709551615ULL
#define SIZE_MAX UINT64_MAX
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL
";

const LIMITS: &CStr = c"#pragma once
#ifndef CHAR_BIT
#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#ifdef __LP64__
#define LONG_MAX 9223372036854775807L
#else
#define LONG_MAX 2147483647L
#endif
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX (LONG_MAX * 2UL + 1)
#endif
";

const FLOATS: &CStr = c"#pragma once
#ifndef FLT_MAX
#define FLT_MAX 3.402823466e+38F
#define FLT_MIN 1.175494351e-38F
#define FLT_EPSILON 1.192092896e-07F
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#endif
";

/// `__int_as_float` is no constant expression, so it serves only where the built-in is not known to exist.
const MATH: &CStr = c"#pragma once
#ifndef INFINITY
#if __CUDACC_VER_MAJOR__ >= 13
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#else
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#endif
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
";

/// A name and a text. Each C++ spelling includes the C one, so that `#pragma once` covers both.
pub const STANDARD: [(&CStr, &CStr); 14] = [
    (c"stdint.h", INTEGERS),
    (c"cstdint", c"#include <stdint.h>\n"),
    (c"stddef.h", c"namespace std { using ::size_t; using ::ptrdiff_t; }\n"),
    (c"cstddef", c"#include <stddef.h>\n"),
    (c"limits.h", LIMITS),
    (c"climits", c"#include <limits.h>\n"),
    (c"float.h", FLOATS),
    (c"cfloat", c"#include <float.h>\n"),
    (c"math.h", MATH),
    (c"cmath", c"#include <math.h>\n"),
    (c"assert.h", c""),
    (c"cassert", c""),
    (c"stdio.h", c""),
    (c"cstdio", c""),
];
