// NVRTC declares all of its functions that a kernel can call.
#pragma once
#include <stddef.h>

namespace std { using ::abs; using ::labs; using ::llabs; using ::malloc; using ::free; }

// Windows, whose `long` is narrow, has the lower limit.
#ifndef RAND_MAX
#ifdef __LP64__
#define RAND_MAX 2147483647
#else
#define RAND_MAX 32767
#endif
#endif
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
