#ifndef BASE
#define BASE 10
#endif

kernel void report(global int* out) {
#ifdef __FAST_RELAXED_MATH__
    out[0] = BASE + 1;
#else
    out[0] = BASE;
#endif
}
