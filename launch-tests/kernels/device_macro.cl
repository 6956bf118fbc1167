#ifdef cl_khr_fp64
typedef double number;
#else
typedef float number;
#endif

kernel void by_device(number value, global float* out) { out[0] = value; }
