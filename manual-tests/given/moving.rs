use kernel_registry::opencl::Program;
let (context, queue, x, mut y): (Context, CommandQueue, Buffer<f32>, Buffer<f32>) = given();
let (stream, mut data): (std::sync::Arc<cudarc::driver::CudaStream>, cudarc::driver::CudaSlice<f32>) = given();
let (builder, kernels, bits): (Builder, kernel_registry::cuda::Kernels, u32) = given();
