#version 450
// Built with: glslangValidator -V polynomial.comp -o polynomial.spv

// y = offset + scale * (c[0] + c[1] x + … + c[DEGREE] x^DEGREE), for the first `count` elements.
layout(local_size_x = 64, local_size_x_id = 0) in;
layout(constant_id = 1) const uint DEGREE = 2;

layout(set = 0, binding = 0) readonly buffer Input { float values[]; } x;
layout(set = 0, binding = 1) writeonly buffer Output { float values[]; } y;
layout(set = 0, binding = 2) uniform Polynomial { float c[4]; } polynomial;
layout(push_constant) uniform Settings { uint count; vec2 scale_and_offset; } settings;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= settings.count) {
        return;
    }
    float sum = 0.0;
    for (uint power = DEGREE + 1; power > 0; power--) {
        sum = sum * x.values[i] + polynomial.c[power - 1];
    }
    y.values[i] = settings.scale_and_offset.y + settings.scale_and_offset.x * sum;
}
