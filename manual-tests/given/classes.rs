use kernel_registry::opencl::Program;
let (context, queue, x, mut y): (Context, CommandQueue, Buffer<f32>, Buffer<f32>) = given();
