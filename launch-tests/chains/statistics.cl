void kernel1D_range(global const int* x, uint n, global int* range) {
    int low = 1000000, high = -1000000;
    for (uint i = 0; i < n; i++) {
        if (x[i] < low) low = x[i];
        high = max(high, x[i]);
    }
    range[0] = low;
    range[1] = high;
}

void kernel1D_lift(global const int* x, uint n, global const int* range, global float* lifted) {
    const int low = range[0];
    for (uint i = 0; i < n; i++) lifted[i] = (x[i] - low) % 64;
}

void kernel1D_sum(global const float* x, uint n, global float* out) {
    float sum = 0;
    for (uint i = 0; i < n; i++) sum += x[i];
    *out = sum;
}

// The sums of all, of the first half and of the first quarter.
void totals(global const int* x, uint n, global int* range, global float* lifted, global float* sums) {
    kernel1D_range(x, n, range);
    kernel1D_lift(x, n, range, lifted);
    for (int part = 0; part < 3; part++) kernel1D_sum(lifted, n >> part, sums + part);
}
