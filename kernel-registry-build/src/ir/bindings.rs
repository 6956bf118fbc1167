//! What is to be generated beside the registry.

use kernel_registry::Scalar;

use super::{Shape, Type};

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub types: bool,
    pub pod: bool,
    pub opencl: bool,
    pub cuda: bool,
    /// A C type's name, and the Rust type that stands for it.
    pub mapped: Vec<(String, String)>,
}

/// The value of a macro, in the type that C gives it.
#[derive(Clone, Copy)]
pub enum Number {
    Integer { value: i128, bits: u32, signed: bool },
    Single(f32),
    Double(f64),
}

impl Bindings {
    pub fn has_types(&self) -> bool {
        self.types || self.pod || self.has_launchers()
    }

    pub fn has_launchers(&self) -> bool {
        self.opencl || self.cuda
    }

    /// The user's Rust type for this one.
    pub fn mapping(&self, ty: &Type) -> Option<&str> {
        self.mapped.iter().rev().find(|(name, _)| is_called(ty, name)).map(|(_, rust)| &**rust)
    }
}

/// `struct` may be left out, and `half` is CUDA's `__half` too.
pub fn is_called(ty: &Type, name: &str) -> bool {
    ty.name == name
        || ty.bare_name() == name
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

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer { value, .. } => value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}
