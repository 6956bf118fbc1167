// REAL comes from the build script, which makes a variant for each precision.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/// Multiplies the first n elements by a factor, in place.
/// @threads n
/// @checks_bounds
/// @length x = n
kernel void scale(uint n, REAL factor, global REAL* x) {
    size_t i = get_global_id(0);
    if (i < n) {
        x[i] *= factor;
    }
}
