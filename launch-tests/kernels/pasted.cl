// T, U and WIDTH come at run time.
#define CAT_(a, b) a##b
#define CAT(a, b) CAT_(a, b)

kernel void CAT(scale_, T)(global T* x) { x[0] *= 2; }
kernel void CAT(scale_, U)(global U* x) { x[0] *= 3; }
kernel void CAT(CAT(CAT(scale_, T), _by_), WIDTH)(global CAT(T, WIDTH)* x) { x[0] *= WIDTH; }
kernel void wide(global CAT(float, WIDTH)* x, CAT(float, WIDTH) by) { x[0] *= by; }
#ifdef EXTRA
kernel void CAT(T, _extra)(global int* x) {}
#endif
