//! One parameter of a kernel.

use core::fmt;

use crate::spirv::Resource;
use crate::{Access, AddressSpace, ArgKind, Type};

/// A kernel argument. It displays as its declaration: `global const float* x`.
#[derive(Debug)]
pub struct Arg {
    pub(crate) name: &'static str,
    pub(crate) spelling: &'static str,
    pub(crate) ty: &'static Type,
    pub(crate) kind: ArgKind,
    pub(crate) address_space: Option<AddressSpace>,
    pub(crate) access: Option<Access>,
    pub(crate) is_const: bool,
    pub(crate) is_restrict: bool,
    pub(crate) resource: Option<&'static Resource>,
    pub(crate) extent: Option<u8>,
}

impl Arg {
    /// The name. Empty if the parameter has none.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The type as the source spells it once macros are expanded, such as `global const real*`.
    pub const fn spelling(&self) -> &'static str {
        self.spelling
    }

    /// The type with its typedefs resolved.
    pub const fn ty(&self) -> &'static Type {
        self.ty
    }

    /// How the argument is passed.
    pub const fn kind(&self) -> ArgKind {
        self.kind
    }

    /// The size of a value or a pointer in bytes. `None` if the type is unknown, and for images and samplers.
    pub const fn size(&self) -> Option<u64> {
        self.ty.size()
    }

    /// The alignment in bytes, where there is a size.
    pub const fn align(&self) -> Option<u64> {
        self.ty.align()
    }

    /// The size of what a pointer points to. `None` for `void`, an unknown type, and anything but a pointer.
    pub const fn element_size(&self) -> Option<u64> {
        match (self.kind, self.ty.element()) {
            (ArgKind::Pointer, Some(element)) => element.size(),
            _ => None,
        }
    }

    /// Where a pointer points.
    pub const fn address_space(&self) -> Option<AddressSpace> {
        self.address_space
    }

    /// What the kernel may do with an image or a pipe.
    pub const fn access(&self) -> Option<Access> {
        self.access
    }

    /// Whether this is a pointer that the kernel cannot write through: to `const` data or to `constant` memory.
    pub const fn is_const(&self) -> bool {
        self.is_const
    }

    /// For a thread id of a pipeline, or a size of a loop kernel: the axis, 0 to 2, whose number of threads it is.
    pub const fn extent(&self) -> Option<usize> {
        match self.extent {
            Some(axis) => Some(axis as usize),
            None => None,
        }
    }

    /// For a resource of a Vulkan shader: its set, binding and kind. Push constants are a value without one.
    pub const fn resource(&self) -> Option<&'static Resource> {
        self.resource
    }

    /// Whether this is a `restrict` pointer.
    pub const fn is_restrict(&self) -> bool {
        self.is_restrict
    }
}

impl fmt::Display for Arg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.access {
            Some(Access::WriteOnly) => f.write_str("write_only ")?,
            Some(Access::ReadWrite) => f.write_str("read_write ")?,
            Some(Access::ReadOnly) | None => {}
        }
        f.write_str(self.spelling)?;
        if self.name.is_empty() { Ok(()) } else { write!(f, " {}", self.name) }
    }
}
