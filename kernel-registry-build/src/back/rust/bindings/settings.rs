//! What is to be generated beside the registry.

use std::borrow::Cow;

use kernel_registry::Scalar;

use crate::back::rust::Ident;
use crate::ir::{Layout, Shape, Type};

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub types: bool,
    pub pod: bool,
    pub size_t_is_usize: bool,
    /// The names of the runtimes to generate them for.
    pub launchers: Vec<&'static str>,
    /// A C type's name, and the Rust type that stands for it.
    pub mapped: Vec<(String, String)>,
    /// The Rust module that has the vector types.
    pub vectors: Option<String>,
}

impl Bindings {
    pub fn has_types(&self) -> bool {
        self.types || self.pod || !self.launchers.is_empty()
    }

    /// The user's Rust type for this one.
    pub fn mapping(&self, ty: &Type) -> Option<Cow<'_, str>> {
        let own = self.mapped.iter().rev().find(|(name, _)| ty.is_called(name)).map(|(_, rust)| rust.into());
        own.or_else(|| Some(format!("{}::{}", self.vectors.as_ref()?, shared_vector(ty)?).into()))
    }
}

/// The name that libraries have for a vector with this layout.
pub fn shared_vector(ty: &Type) -> Option<Ident> {
    use Scalar::*;
    let Shape::Vector(scalar, lanes @ (2..=4 | 8 | 16)) = ty.shape else { return None };
    let names = [(I8, "Char"), (U8, "Uchar"), (I16, "Short"), (U16, "Ushort"), (I32, "Int"), (U32, "Uint")];
    let mut names = names.into_iter().chain([(I64, "Long"), (U64, "Ulong"), (F32, "Float"), (F64, "Double")]);
    let (_, name) = names.find(|(it, _)| *it == scalar)?;
    let packed = Layout { size: 3 * scalar.size(), align: scalar.size() };
    match ty.layout {
        layout if layout == Layout::natural(scalar.size() * u64::from(lanes.next_power_of_two())) => {
            Some(Ident::numbered(name, lanes))
        }
        // `dim3` is a type of its own.
        Some(layout) if layout == packed && ty.name != "dim3" => Some(Ident::numbered(&format!("Cuda{name}"), 3)),
        _ => None,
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
