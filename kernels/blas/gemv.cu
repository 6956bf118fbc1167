/// y = A * x for a row-major matrix, with one thread for each row.
/// @threads rows
/// @checks_bounds
/// @length matrix = rows * columns
/// @length x = columns
/// @length y = rows
extern "C" __global__ void gemv(unsigned rows, unsigned columns, const float* __restrict__ matrix,
                                const float* __restrict__ x, float* __restrict__ y) {
    unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) {
        return;
    }
    float sum = 0.0f;
    for (unsigned column = 0; column < columns; column++) {
        sum += matrix[(size_t)row * columns + column] * x[column];
    }
    y[row] = sum;
}
