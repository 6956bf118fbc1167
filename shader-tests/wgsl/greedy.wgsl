var<workgroup> tile: array<u32, 8000>;
@group(0) @binding(0) var<storage, read_write> out: u32;

@compute @workgroup_size(1)
fn main() {
    tile[out] = 5;
    out = tile[0];
}
