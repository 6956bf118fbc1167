use cudarc::driver::{CudaSlice, CudaStream};
let (matrix, x, mut y): (CudaSlice<f32>, CudaSlice<f32>, CudaSlice<f32>) = given();
let (program, stream): (kernel_registry::cuda::Program, std::sync::Arc<CudaStream>) = given();
let (builder, rows, columns): (Builder, u32, u32) = given();
