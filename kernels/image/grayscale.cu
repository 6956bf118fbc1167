/// How much red, green and blue count toward brightness.
__constant__ float channel_weights[3] = {0.2126f, 0.7152f, 0.0722f};

/// The brightness of each RGBA pixel.
/// @threads pixels
/// @checks_bounds
/// @length colour, brightness = pixels
extern "C" __global__ void grayscale(unsigned pixels, const uchar4* colour, float* brightness) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < pixels) {
        uchar4 pixel = colour[i];
        brightness[i] = channel_weights[0] * pixel.x + channel_weights[1] * pixel.y + channel_weights[2] * pixel.z;
    }
}
