extern "C" __global__ void elsewhere() {}
extern "C" __global__ void scale_f32(float by) {}
extern "C" __global__ void scale_f64(double by) {}
#ifdef WITH_INTEGERS
#define SCALE(NAME, T) extern "C" __global__ void scale_##NAME(T by) {}
SCALE(i8, signed char) SCALE(i16, short) SCALE(i32, int) SCALE(i64, long long)
SCALE(u16, unsigned short) SCALE(u32, unsigned) SCALE(u64, unsigned long long)
#endif
