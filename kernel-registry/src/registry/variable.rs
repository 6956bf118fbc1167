//! Data that a module or a kernel declares on the device.

use super::record::record;
use crate::{AddressSpace, ReadMode, Type};

record! {
    /// A `constant`, `global`, `__constant__`, `__device__` or `__shared__` variable.
    #[derive(Debug)]
    pub struct Variable {
        /// The name, qualified in CUDA.
        name: &'static str,
        /// The type under the name that the source uses, with array bounds evaluated: `real[10]`.
        spelling: &'static str,
        /// The resolved type, which gives the size, the array extents, and whether it is a pointer.
        ty: &'static Type,
        /// Where the variable lives.
        address_space: AddressSpace,
        /// Whether the declaration has an initialiser.
        is_initialized: bool,
    }
}

record! {
    /// A CUDA texture reference: `texture<float4, 2, cudaReadModeElementType> tex;`.
    #[derive(Debug)]
    pub struct Texture {
        /// The name, qualified by its namespaces.
        name: &'static str,
        /// The type of one texel.
        ty: &'static Type,
        /// 1, 2 or 3; a cubemap has 2, and layers do not count. `None` if the argument cannot be evaluated.
        dimensions: Option<u8>,
        /// What a fetch returns. `None` if the argument cannot be evaluated.
        read_mode: Option<ReadMode>,
    }
}
