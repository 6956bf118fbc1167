@group(0) @binding(0) var<uniform> by: T;
@group(0) @binding(1) var<storage, read_write> data: array<T>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] += by;
}
