#ifndef WORD
#define WORD float
#endif
#ifndef NEXT
#define NEXT(x) x
#endif
typedef WORD word;

kernel void succeed(global word* out, WORD value) { *out = NEXT(value); }
