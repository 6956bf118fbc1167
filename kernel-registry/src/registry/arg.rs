//! One parameter of a kernel.

use core::fmt;

use crate::spirv::Resource;
use crate::{Access, AddressSpace, ArgKind, Type};

/// A kernel argument. It displays as its declaration: `global const float* x`.
#[derive(Debug)]
pub struct Arg {
    name: &'static str,
    spelling: &'static str,
    ty: &'static Type,
    kind: ArgKind,
    address_space: Option<AddressSpace>,
    access: Option<Access>,
    is_const: bool,
    is_restrict: bool,
    resource: Option<&'static Resource>,
    extent: Option<u8>,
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

#[doc(hidden)]
impl Arg {
    pub const fn new(name: &'static str, spelling: &'static str, ty: &'static Type, kind: ArgKind) -> Self {
        Self {
            name,
            spelling,
            ty,
            kind,
            address_space: None,
            access: None,
            is_const: false,
            is_restrict: false,
            resource: None,
            extent: None,
        }
    }

    pub const fn with_pointer(self, address_space: Option<AddressSpace>, is_const: bool, is_restrict: bool) -> Self {
        Self { address_space, is_const, is_restrict, ..self }
    }

    pub const fn with_resource(self, resource: &'static Resource) -> Self {
        Self { resource: Some(resource), ..self }
    }

    pub const fn with_extent(self, axis: u8) -> Self {
        Self { extent: Some(axis), ..self }
    }

    pub const fn with_access(self, access: Access) -> Self {
        Self { access: Some(access), ..self }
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
