const SPARE = 1;
override BLOCK: u32 = 4;
override STRIDE: u32 = 1;
override DOUBLED = 2 * STRIDE;

struct Shape { scale: f32, size: vec2u }

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage, read_write> marks: array<u32>;

/// @threads shape.size.y
/// @length marks = shape.size.y * STRIDE + SPARE
@compute @workgroup_size(BLOCK)
fn exact(@builtin(global_invocation_id) id: vec3u) {
    marks[id.x * STRIDE] = u32(shape.scale);
}

/// @threads shape.size.x, shape.size.y
/// @checks_bounds
/// @length marks = 2
@compute @workgroup_size(BLOCK, 2)
fn rounded(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    if all(id.xy == vec2u()) && shape.scale == 0 {
        marks[0] = groups.x;
        marks[1] = groups.y;
    }
}

/// @threads 1
/// @length marks = DOUBLED
@compute @workgroup_size(1)
fn derived() {
    marks[DOUBLED - 1] = 1;
}
