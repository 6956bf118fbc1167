//! What is to be generated beside the registry.

use kernel_registry::Scalar;

use crate::ir::Type;

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub types: bool,
    pub pod: bool,
    pub size_t_is_usize: bool,
    /// The names of the runtimes to generate them for.
    pub launchers: Vec<&'static str>,
    /// A C type's name, and the Rust type that stands for it.
    pub mapped: Vec<(String, String)>,
}

impl Bindings {
    pub fn has_types(&self) -> bool {
        self.types || self.pod || !self.launchers.is_empty()
    }

    /// The user's Rust type for this one.
    pub fn mapping(&self, ty: &Type) -> Option<&str> {
        self.mapped.iter().rev().find(|(name, _)| ty.is_called(name)).map(|(_, rust)| &**rust)
    }
}

/// The name under which the lanes of a vector are mapped, for the scalars that Rust does not have.
pub fn lane_name(scalar: Scalar) -> Option<&'static str> {
    match scalar {
        Scalar::F16 => Some("half"),
        Scalar::Bf16 => Some("__nv_bfloat16"),
        _ => None,
    }
}
