#ifndef COMMON_H
#define COMMON_H
#pragma once
#define GLUE(a, b) a##b
#define CAT(a, b) GLUE(a, b)
#define STRING(x) #x
#define HEADER(name) STRING(name.h)
#ifndef TILE
#define TILE 16
#endif
#if PRECISION == 64
typedef double real;
#else
typedef float real;
#endif
#pragma push_macro("TILE")
#pragma pack(push, 2)
typedef struct { char tag; real value; } packed;
#pragma pack(pop)
#pragma pop_macro("TILE")
#endif
