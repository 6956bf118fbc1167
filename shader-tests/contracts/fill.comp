#version 450
layout(push_constant) uniform Fill { T value; };
layout(binding = 0) buffer Data { T data[]; };

/// @threads length(data) - 1
/// @length data = 1
void main() {
    data[gl_GlobalInvocationID.x] = value;
}
