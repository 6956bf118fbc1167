/// The mean of the square of pixels within `radius` of each. The sampler says what lies beyond the edge.
/// @threads width(target), height(target)
/// @requires radius >= 0 && radius <= 8
kernel void box_blur(read_only image2d_t source, write_only image2d_t target, sampler_t edge, int radius) {
    int2 center = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            sum += read_imagef(source, edge, center + (int2)(dx, dy));
        }
    }
    int side = 2 * radius + 1;
    write_imagef(target, center, sum / (float)(side * side));
}
