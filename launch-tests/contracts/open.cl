#ifndef STEP
#define STEP 1
#endif
#ifndef TILE
#define TILE 2
#endif

/// @threads n
/// @length out = n * TILE
kernel void fill(uint n, ELEMENT value, global ELEMENT* out) {
    for (int i = 0; i < TILE; i++) out[get_global_id(0) * TILE + i] = value + i * STEP;
}
