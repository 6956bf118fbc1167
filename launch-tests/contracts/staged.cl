#define PLANES 2

void kernel_load(uint tid, global const int* from, int* value) { *value = from[tid]; }
void kernel_store(uint tid, const int* value, global int* to) { vstore2((int2)(*value, -*value), tid, to); }

/// @length from = tid
/// @length to = PLANES * tid
void spread(uint tid, global const int* from, global int* to) {
    int value;
    kernel_load(tid, from, &value);
    kernel_store(tid, &value, to);
}

/// @length cells = max(width, 0) * max(height, 0)
void kernel2D_number(int width, int height, global long* cells) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) cells[(long)y * width + x] = 10 * y + x;
}

/// @length values = max(n, 0)
/// @length total = 1
void kernel1D_total(int n, global const int* values, global int* total) {
    for (int i = 0; i < n; i++) *total += values[i];
}
