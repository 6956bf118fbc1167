// Each takes thread ids, then the width and height, a count for loops, and two buffers.
#define REST uint width, uint height, int n, global const uint* src, global uint* dst

void two_loops(uint tid, REST) {
    uint v;
    kernel_load(tid, src, &v);
    for (int i = 0; i < n; i++) { if (kernel_rarely(&v)) break; }
    for (int i = 1; i < 4; ++i) if (!kernel_mostly(&v, i)) { break; }
    kernel_store(tid, v, dst);
}

void return_in_loop(uint tid, REST) {
    uint v = src[tid] + 1, ring[2] = {1, v};
    for (uint i = 0; i < 3; i++) {
        for (int j = 0; j < n; j += 1) {
            if (kernel_rarely(&v)) return;
            if (!kernel_mostly(&v, i * 8 + j)) break;
            kernel_rotate(ring, &v);
        }
        kernel_store(tid, v, dst);
    }
    kernel_store(tid, 7, dst);
}

// It has no exit, but shares its stages with those that do, and ignores the result of one.
void shared_stage(uint tid, REST) {
    uint x = 0, offset;
    kernel_load(tid, src, &offset);
    kernel_rarely(&offset);
    { const uint x = offset + 3; kernel_store(tid, x, dst); }
    kernel_store(tid, x, dst);
}

typedef uint Pair[2];
#define ITERATIONS (2)
uint twice(uint x) { return 2 * x; }
#define twice(x) twice(x + 1)
void kernel_peek(uint* v, const uint* with) { *v = scramble(*v + *with); }

// Its locals would give their initialisers the same names, and its words are macros by the end of the module.
void odd_names(uint tid, REST) {
    Pair value = {5, tid};
    uint late = twice(tid), late_2 = 2;
    { uint late = 3; kernel_mix(&late_2, late); }
    for (int i = 0; i < ITERATIONS; i++) {
        State state = {late, i, 0};
        kernel_stir(&state, &state.b);
        kernel_peek(&value[i], &state.a);
        kernel_rotate(value, &late);
    }
    kernel_peek(&late, &width);
    kernel_peek(&late, &tid);
    kernel_store(tid, late + late_2 + value[0], dst);
}
#define late 0

void wide_ids(ulong tid, global uint* dst) { kernel_store(tid, 1, dst); }

void kernel1D_double(int size, global const uint* src, global uint* dst) {
    for (int i = 0; i < size; i++) dst[i] += 2 * src[i];
}

void kernel2D_window(uint width, uint height, global const uint* src, global uint* dst) {
    for (uint y = 0; y < height; y++) {
        for (uint x = 0; x < width; x++) {
            uint at = y * width + x, sum = 0;
            if (x == y) continue;
            for (uint k = 0; k < 3; k++) { if (k > x) break; sum += src[at - k]; }
            dst[at] += sum;
        }
    }
}

void kernel3D_coordinates(int depth, int width, int height, global uint* dst) {
    for (int z = 0; z < depth; z++) for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) {
        global uint* cell = dst + (z * height + y) * width + x;
        *cell = x + 100 * y + 10000 * z;
    }
}
