// What the test kernels use of OpenCL C's library. An old clang leaves that to the driver.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long size_t;

#define VECTOR(lane, count) typedef lane lane##count __attribute__((ext_vector_type(count)));
#define VECTORS(lane) VECTOR(lane, 2) VECTOR(lane, 3) VECTOR(lane, 4) VECTOR(lane, 8) VECTOR(lane, 16)
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint) VECTORS(long) VECTORS(ulong)
VECTORS(half) VECTORS(float) VECTORS(double)
#undef VECTOR
#undef VECTORS

#define CLK_LOCAL_MEM_FENCE 1
size_t get_global_id(uint);
size_t get_local_id(uint);
size_t get_local_size(uint);
void barrier(uint);
float vload_half(size_t, global const half*);

#pragma OPENCL EXTENSION cl_khr_fp16 : disable
