#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint EXPONENT = 2;

layout(push_constant) uniform Settings { float factor; };
layout(binding = 0) buffer Values { float values[]; };

// Raises each value to a power, and scales it.
// @threads length(values)
// @checks_bounds
// @length values = 1
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= values.length()) {
        return;
    }
    float product = factor;
    for (uint round = 0; round < EXPONENT; round++) {
        product *= values[i];
    }
    values[i] = product;
}
