extern "C" __global__ void elsewhere() {}
