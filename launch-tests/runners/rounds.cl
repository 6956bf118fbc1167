#ifndef STEP
#define STEP 1
#endif

void kernel1D_step(ulong n, global uint* cells) {
    for (ulong i = 0; i < n; i++) cells[i] = cells[i] * 3 + STEP;
}

void kernel2D_mark(uint width, uint height, global uint* cells) {
    for (uint y = 0; y < height; y++)
        for (uint x = 0; x < width; x++) cells[y * width + x] += y;
}

/// Steps the first `n` cells, and then marks each row.
void rounds(uint times, ulong n, uint width, uint height, global uint* cells) {
    for (uint turn = 0; turn < times; turn++) {
        kernel1D_step(n, cells);
        kernel2D_mark(width, height, cells);
    }
}
