extern "C" __global__ void elsewhere() {}
extern "C" __global__ void scale_f32(float by) {}
extern "C" __global__ void scale_f64(double by) {}
