__device__ void kernel_load(unsigned tid, const int* from, int* value) { *value = from[tid]; }
__device__ void kernel_store(unsigned tid, const int* value, int* to) { to[2 * tid] = *value; }

/// @length from = tid
/// @length to = 2 * tid
__device__ void spread(unsigned tid, const int* from, int* to) {
    int value;
    kernel_load(tid, from, &value);
    kernel_store(tid, &value, to);
}
