#version 450
layout(push_constant) uniform Shift { T by; };
layout(binding = 0) buffer Data { T data[]; };

void main() {
    data[gl_GlobalInvocationID.x] += by;
}
