//! What is to be generated beside the registry.

use kernel_registry::Scalar;

use crate::ir::{Shape, Type};

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub types: bool,
    pub pod: bool,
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
        self.mapped.iter().rev().find(|(name, _)| is_called(ty, name)).map(|(_, rust)| &**rust)
    }
}

/// `struct` may be left out, and `half` is CUDA's `__half` too.
pub fn is_called(ty: &Type, name: &str) -> bool {
    ty.name == name
        || ty.own_name() == Some(name)
        || (!matches!(ty.shape, Shape::Record(_)) && ty.name.strip_prefix("__") == Some(name))
}

/// The name under which the lanes of a vector are mapped, for the scalars that Rust does not have.
pub fn lane_name(scalar: Scalar) -> Option<&'static str> {
    match scalar {
        Scalar::F16 => Some("half"),
        Scalar::Bf16 => Some("__nv_bfloat16"),
        _ => None,
    }
}
