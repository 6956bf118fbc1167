//! Data that a module or a kernel declares on the device.

use crate::{AddressSpace, ReadMode, Type};

/// A `constant`, `global`, `__constant__`, `__device__` or `__shared__` variable.
#[derive(Debug)]
pub struct Variable {
    name: &'static str,
    spelling: &'static str,
    ty: &'static Type,
    address_space: AddressSpace,
    initialized: bool,
}

/// A CUDA texture reference: `texture<float4, 2, cudaReadModeElementType> tex;`.
#[derive(Debug)]
pub struct Texture {
    name: &'static str,
    ty: &'static Type,
    dimensions: Option<u8>,
    read_mode: Option<ReadMode>,
}

impl Variable {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        spelling: &'static str,
        ty: &'static Type,
        address_space: AddressSpace,
        initialized: bool,
    ) -> Self {
        Self { name, spelling, ty, address_space, initialized }
    }

    /// The name, qualified in CUDA.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The type under the name that the source uses, with array bounds evaluated: `real[10]`.
    pub const fn spelling(&self) -> &'static str {
        self.spelling
    }

    /// The resolved type, which gives the size, the array extents, and whether it is a pointer.
    pub const fn ty(&self) -> &'static Type {
        self.ty
    }

    /// Where the variable lives.
    pub const fn address_space(&self) -> AddressSpace {
        self.address_space
    }

    /// Whether the declaration has an initialiser.
    pub const fn is_initialized(&self) -> bool {
        self.initialized
    }
}

impl Texture {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        ty: &'static Type,
        dimensions: Option<u8>,
        read_mode: Option<ReadMode>,
    ) -> Self {
        Self { name, ty, dimensions, read_mode }
    }

    /// The name, qualified by its namespaces.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The type of one texel.
    pub const fn ty(&self) -> &'static Type {
        self.ty
    }

    /// 1, 2 or 3; a cubemap has 2, and layers do not count. `None` if the argument cannot be evaluated.
    pub const fn dimensions(&self) -> Option<u8> {
        self.dimensions
    }

    /// What a fetch returns. `None` if the argument cannot be evaluated.
    pub const fn read_mode(&self) -> Option<ReadMode> {
        self.read_mode
    }
}
