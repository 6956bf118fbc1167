@group(0) @binding(0) var canvas: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var nearest: sampler;
@group(0) @binding(3) var<storage, read_write> colour: vec4f;

@compute @workgroup_size(1, 1)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    textureStore(canvas, id.xy, vec4f(vec2f(id.xy), 0, 1));
}

@compute @workgroup_size(1)
fn pick() {
    colour = textureSampleLevel(picture, nearest, vec2f(0.75, 0.25), 0);
}

@compute @workgroup_size(1)
fn copy() {
    textureStore(canvas, vec2(0), textureLoad(picture, vec2(1), 0));
}
