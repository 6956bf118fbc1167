override Größe: u32 = 2;

@group(0) @binding(0) var<storage, read_write> gpu: u32;

@compute @workgroup_size(Größe)
fn constants_f32() {
    gpu = 1;
}

@compute @workgroup_size(Größe)
fn constants_u32() {
    gpu = 2;
}
