use kernel_registry::cuda::{self, Grid, Program};
let mut x: cudarc::driver::CudaSlice<f32> = given();
let (program, stream): (Program, std::sync::Arc<cudarc::driver::CudaStream>) = given();
