#version 450
layout(local_size_x = 2, local_size_x_id = 0) in;
layout(constant_id = 1) const bool WIDE = false;
layout(constant_id = 2) const int BIAS = -1;

layout(binding = 0) readonly buffer Single { float singles[]; };
layout(binding = 0) readonly buffer Wide { vec2 singles_by_two[]; };
layout(binding = 1) readonly buffer Unused { float unused[]; };
layout(set = 2, binding = 0) uniform LineSettings { float slope; vec2 origin; };
layout(set = 2, binding = 1) uniform Extra { float value; } extra;
layout(set = 2, binding = 4) writeonly buffer Sums { float sums[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    float dead = unused[i];
    sums[i] = slope * (WIDE ? singles_by_two[i].x + singles_by_two[i].y : singles[i]) + origin.y + extra.value + BIAS;
}
