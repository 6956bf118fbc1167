//! One parameter of a kernel.

use core::fmt;

use super::record::record;
use crate::spirv::Resource;
use crate::{Access, AddressSpace, ArgKind, Type};

record! {
    /// A kernel argument. It displays as its declaration: `global const float* x`.
    #[derive(Debug)]
    pub struct Arg {
        /// The name. Empty if the parameter has none.
        name: &'static str,
        /// The type as the source spells it once macros are expanded, such as `global const real*`.
        spelling: &'static str,
        /// The type with its typedefs resolved.
        ty: &'static Type,
        /// How the argument is passed.
        kind: ArgKind,
        /// Where a pointer points.
        address_space: Option<AddressSpace>,
        /// What the kernel may do with an image or a pipe.
        access: Option<Access>,
        /// Whether this is a pointer that the kernel cannot write through: to `const` data or to `constant` memory.
        is_const: bool,
        /// Whether this is a `restrict` pointer.
        is_restrict: bool,
        /// For a resource of a Vulkan shader: its set, binding and kind. Push constants are a value without one.
        resource: Option<&'static Resource>;
        extent: Option<u8>,
        /// Whether it stands for several blocks on one binding.
        #[allow(dead_code, reason = "only launchers read it")]
        has_aliases: bool,
    }
}

impl Arg {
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

    /// For a thread id of a pipeline, or a size of a loop kernel: the axis, 0 to 2, whose number of threads it is.
    pub const fn extent(&self) -> Option<usize> {
        match self.extent {
            Some(axis) => Some(axis as usize),
            None => None,
        }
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
