#version 450
layout(constant_id = 0) const uint BLOCK = 4;
layout(constant_id = 1) const int STRIDE = 1;
layout(local_size_x_id = 0) in;
layout(push_constant) uniform Shape { uint mark; uint n; };
layout(binding = 0) buffer Marks { uint marks[]; };

/// @threads n
/// @work_group BLOCK
/// @length marks = n * STRIDE
void main() {
    marks[gl_GlobalInvocationID.x * STRIDE] = mark;
}
