#pragma once

#define K_LANES 3
#define K_MASK 0xffu
#define K_BIG (1L << 40)
#define K_NEGATIVE (-K_LANES * 2)
#define K_HALF (1 / 2 + 0.5f)
#define K_THIRD (1.0 / 3)
#define K_TINY -(float)0x1.8p-3
#define K_TEXT "no number"

typedef enum { Nearest, Linear = 4, Backwards = -1 } Mode;
typedef struct { int first, last; } Range;
typedef struct { char tag; float3 position; short counts[K_LANES][2]; Mode mode; Range range; } Body;
typedef struct __attribute__((packed)) { char tag; float4 colour; long id; } Packed;
typedef union { uint words[4]; float4 lanes; uchar byte; } Either;
struct Outer { Body body; union { int i; float f; }; struct { uchar r, g; } pixel; Packed packed; float table[40]; }
    __attribute__((aligned(64)));
