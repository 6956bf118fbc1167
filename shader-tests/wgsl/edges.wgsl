enable f16;

struct List { origin: vec4f, items: array<f32> }

override large: u32 = 4294967295;
override small: i32 = -2147483648;
override half: f16 = 1.5;
override box: f32 = 6;

@group(0) @binding(0) var<storage, read_write> list: List;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(1) @binding(0) var<storage> idle: array<u32>;
@group(1) @binding(1) var<uniform> r: mat3x3f;

@compute @workgroup_size(1)
fn tail() {
    list.items[0] = list.origin.x + f32(arrayLength(&list.items));
}

@compute @workgroup_size(1)
fn constants() {
    words[0] = large;
    words[1] = u32(small);
    words[2] = u32(2 * f32(half));
    words[3] = u32(box);
}

@compute @workgroup_size(1)
fn phony() {
    _ = &idle;
    _ = r;
}

@compute @workgroup_size(1)
fn nothing() {}

struct Aligned { @align(64) first: f32, items: array<f32> }

@group(2) @binding(0) var<storage, read_write> aligned: Aligned;

@compute @workgroup_size(1)
fn aligned_tail() {
    aligned.items[0] = aligned.first;
}
