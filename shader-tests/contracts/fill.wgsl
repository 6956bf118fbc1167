@group(0) @binding(0) var<uniform> value: T;
@group(0) @binding(1) var<storage, read_write> data: array<T>;

/// @threads length(data) - 1
/// @length data = 1
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] = value;
}
