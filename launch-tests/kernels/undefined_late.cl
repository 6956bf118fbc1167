// The reader takes neither branch.
#if PRECISION == 32
#define NUMBER float
#define INPUT const float
#elif PRECISION == 64
#define NUMBER double
#define INPUT const double
#endif
kernel void late_number(global NUMBER* x, global INPUT* y) { x[0] *= 2; }
#undef NUMBER
#undef INPUT
