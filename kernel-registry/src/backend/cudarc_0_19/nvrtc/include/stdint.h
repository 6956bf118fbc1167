// NVIDIA's headers declare these names too, and a second typedef must have the same type.
#pragma once

#ifdef KERNEL_REGISTRY_HOST_INTEGERS
#define KERNEL_REGISTRY_INT64 long
#define KERNEL_REGISTRY_LITERAL(n) n##L
#else
#define KERNEL_REGISTRY_INT64 long long
#define KERNEL_REGISTRY_LITERAL(n) n##LL
#endif

#define KERNEL_REGISTRY_NAME(type, name) typedef type name; namespace std { using ::name; }
#define KERNEL_REGISTRY_INTEGER(type, name) KERNEL_REGISTRY_NAME(signed type, name) KERNEL_REGISTRY_NAME(unsigned type, u##name)
#define KERNEL_REGISTRY_WIDTH(type, bits)              \
    KERNEL_REGISTRY_INTEGER(type, int##bits##_t)       \
    KERNEL_REGISTRY_INTEGER(type, int_least##bits##_t) \
    KERNEL_REGISTRY_INTEGER(type, int_fast##bits##_t)
KERNEL_REGISTRY_WIDTH(char, 8)
KERNEL_REGISTRY_WIDTH(short, 16)
KERNEL_REGISTRY_WIDTH(int, 32)
KERNEL_REGISTRY_WIDTH(KERNEL_REGISTRY_INT64, 64)
KERNEL_REGISTRY_INTEGER(KERNEL_REGISTRY_INT64, intmax_t)
KERNEL_REGISTRY_INTEGER(KERNEL_REGISTRY_INT64, intptr_t)
namespace std { using ::size_t; using ::ptrdiff_t; }

// libcu++ has all of them, if it came first.
#ifndef INTPTR_MAX
#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX INT64_C(9223372036854775807)
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX UINT64_C(18446744073709551615)
#define INTMAX_MIN INT64_MIN
#define INTMAX_MAX INT64_MAX
#define UINTMAX_MAX UINT64_MAX
#define INTPTR_MIN INT64_MIN
#define INTPTR_MAX INT64_MAX
#define UINTPTR_MAX UINT64_MAX
#define PTRDIFF_MIN INT64_MIN
#define PTRDIFF_MAX INT64_MAX
#define SIZE_MAX UINT64_MAX
#define INT8_C(n) n
#define UINT8_C(n) n
#define INT16_C(n) n
#define UINT16_C(n) n
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) KERNEL_REGISTRY_LITERAL(n)
#define UINT64_C(n) KERNEL_REGISTRY_LITERAL(n##U)
#define INTMAX_C(n) INT64_C(n)
#define UINTMAX_C(n) UINT64_C(n)
#endif
