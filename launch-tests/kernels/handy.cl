/// Adds `by` to each element.
kernel void shift(uint n, global float* x, global float* y, float by) {
    size_t i = get_global_id(0);
    if (i < n) y[i] = (x ? x[i] : 0) + by;
}

kernel void measure(global uint* sizes) {
    if (get_global_id(0) + get_global_id(1) > 0) return;
    sizes[0] = get_global_size(0), sizes[1] = get_global_size(1), sizes[2] = get_local_size(0);
}

kernel void brighten(read_only image2d_t source, sampler_t nearest, write_only image2d_t target, float4 by) {
    write_imagef(target, (int2)(1, 0), read_imagef(source, nearest, (int2)(0, 0)) + by);
}

kernel void turn(global float3* v) { v[0] = v[0].zxy; }

kernel void reverse(global uint8* v) { v[0] = v[0].s76543210; }
