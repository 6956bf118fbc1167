#version 450
layout(constant_id = 0) const float THIRD = -3.0;
layout(push_constant) uniform Late { layout(offset = 16) float late; };
layout(binding = 0) uniform Wide { dvec4 first; double last; } wide;
layout(binding = 1) buffer Point { vec3 point; };

void main() {
    point = vec3(late, float(wide.last), THIRD);
}
