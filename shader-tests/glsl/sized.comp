#version 450
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Count { uint count; };

void main() {
    atomicAdd(count, 1);
}
