// The macros of a pasted name come from a branch that the reader does not take, and change after the kernel.
#define CAT_(a, b) a##b
#define CAT(a, b) CAT_(a, b)
#if PRECISION == 32
#define BASE float
#define T BASE
#endif

kernel void CAT(negate_, T)(global CAT(T, 2)* x) { x[0] = -x[0]; }
#undef BASE
#undef T

#define T int
kernel void CAT(negate_, T)(global T* x) {}
#undef T
#define T unsigned int
