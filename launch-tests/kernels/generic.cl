// T comes at run time.
typedef struct { T only; } Wrapper;
typedef struct { T re, im; } Complex;

kernel void store(global T* out, T value) { out[get_global_id(0)] = value; }
kernel void parts(global Wrapper* wrapper, global Complex* complex) {}
kernel void rows(global const T m[][2]) {}
