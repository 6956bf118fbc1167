// The few words in which OpenCL C and CUDA C++ differ, for headers that both include.
#pragma once

#ifdef __CUDACC__
#define DEVICE_FUNCTION static __device__ inline
#else
#define DEVICE_FUNCTION static inline
#endif
