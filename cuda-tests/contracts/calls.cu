/// @threads x, y, z
extern "C" __global__ void exact(int x, int y, int z) {}

/// @threads n
extern "C" __global__ void line(unsigned long long n) {}

/// @threads n @checks_bounds
extern "C" __global__ void covered(unsigned long long n) {}

/// @threads x, y @checks_bounds
extern "C" __global__ void plane(int x, int y) {}

/// @threads n @checks_bounds
extern "C" __global__ void __launch_bounds__(96) bounded(int n) {}

/// @threads n @work_group size
extern "C" __global__ void grouped(int n, int size) {}

/// @threads 1 @length tile = n @shared_bytes 16
extern "C" __global__ void tiled(int n) { extern __shared__ double tile[]; }

/// @threads n @requires n != 13 @length from = n + 1 @length to = n @nullable from
extern "C" __global__ void copy(int n, const float* from, float* to) {}

/// @threads 1 @length from = 1 @length to = 2
extern "C" __global__ void convert(const float4* from, void* to) {}

/// @threads n @length x = n
extern "C" __global__ void fill_f32(int n, float* x) {}

/// @threads n @length x = 2 * n
extern "C" __global__ void fill_f64(int n, double* x) {}

// It has no contract.
extern "C" __global__ void fill_i32(int n, int* x) {}

/// @threads 2 * n @length x = 2 * n
extern "C" __global__ void twice(int n, float* x) {}
