extern "C" __global__ void idle() {}
extern "C" __global__ void copy(const float* from, float* to) {}
extern "C" __global__ void untyped(const void* from, void* to) {}
extern "C" __global__ void values(char small, float3 wide, double last) {}
