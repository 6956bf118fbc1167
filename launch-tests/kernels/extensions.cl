// The build script defines the extensions for the reader. A device may lack either.
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { half4 colour; } Texel;
kernel void with_half(global Texel* texels, half gain) { texels[0].colour *= gain; }
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void with_double(double gain, global double2* x) {}
#pragma OPENCL EXTENSION cl_khr_fp64 : disable
#endif

kernel void has_half(global int* out) {
#ifdef cl_khr_fp16
    out[0] = 1;
#endif
}
