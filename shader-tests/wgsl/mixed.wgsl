struct Step { by: vec3f, times: u32 }

override width: u32 = 4;
@id(7) override offset: i32 = -2;
override doubles: bool = false;
override scale: f32;

var<immediate> step: Step;
@group(0) @binding(3) var<storage, read_write> points: array<vec3f>;
@group(2) @binding(1) var<storage, read_write> numbers: array<i32>;
@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;

@compute @workgroup_size(1)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    points[id.x] += step.by * f32(step.times);
}

@compute @workgroup_size(width)
fn number(@builtin(global_invocation_id) id: vec3u) {
    atomicAdd(&count, 1u);
    numbers[id.x] = (i32(id.x) + offset) * select(1, 2, doubles);
}

@compute @workgroup_size(1)
fn scaled() {
    points[0] *= scale;
}

@compute @workgroup_size(2, 3, 4)
fn threads() {
    atomicAdd(&count, 1u);
}
