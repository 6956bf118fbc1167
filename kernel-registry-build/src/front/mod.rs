//! Text or binary to `ir`.

pub mod c;
pub mod cuda;
pub mod ptx;
pub mod spirv;
