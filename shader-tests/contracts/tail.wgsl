struct Samples { count: u32, all: array<vec2u> }

@group(0) @binding(0) var<storage, read_write> samples: Samples;

/// @threads length(samples)
/// @length samples = 2
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    samples.all[id.x] = vec2u(id.x + 1);
}
