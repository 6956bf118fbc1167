//! What a SPIR-V module says of its entry points, beside their arguments.

use core::fmt;

use super::details::Binary;
use super::record::{getters, record};
use crate::Scalar;

/// The stage that an entry point is for. It displays as its name in the SPIR-V specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExecutionModel(u32);

impl ExecutionModel {
    /// A Vulkan or OpenGL compute shader.
    pub const GL_COMPUTE: Self = Self(5);
    /// An OpenCL kernel.
    pub const KERNEL: Self = Self(6);

    /// The model with this number in the specification.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// Its number in the specification.
    pub const fn number(self) -> u32 {
        self.0
    }
}

impl fmt::Display for ExecutionModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, names) = match self.0 {
            0..=6 => (0, "Vertex TessellationControl TessellationEvaluation Geometry Fragment GLCompute Kernel"),
            5267..=5268 => (5267, "TaskNV MeshNV"),
            5313..=5318 => (5313, "RayGenerationKHR IntersectionKHR AnyHitKHR ClosestHitKHR MissKHR CallableKHR"),
            5364..=5365 => (5364, "TaskEXT MeshEXT"),
            other => return write!(f, "{other}"),
        };
        f.write_str(names.split(' ').nth((self.0 - first) as usize).unwrap_or_default())
    }
}

/// The kind of a Vulkan descriptor. `as i32` gives its `VkDescriptorType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Descriptor {
    /// `sampler`.
    Sampler = 0,
    /// `sampler2D` and its kin.
    CombinedImageSampler = 1,
    /// `texture2D` and its kin.
    SampledImage = 2,
    /// `image2D` and its kin.
    StorageImage = 3,
    /// `samplerBuffer` or `textureBuffer`.
    UniformTexelBuffer = 4,
    /// `imageBuffer`.
    StorageTexelBuffer = 5,
    /// A `uniform` block.
    UniformBuffer = 6,
    /// A `buffer` block.
    StorageBuffer = 7,
    /// `subpassInput`.
    InputAttachment = 10,
    /// `accelerationStructureEXT`.
    AccelerationStructure = 1_000_150_000,
}

record! {
    /// Where a Vulkan resource is bound, and as what.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Resource {
        /// The descriptor set.
        set: u32,
        /// The binding in that set.
        binding: u32,
        /// The kind of descriptor.
        descriptor: Descriptor,
        /// How many descriptors: 1 unless it is an array. `None` if that is decided at run time or by specialisation.
        count: Option<u32>,
        /// Whether the shader cannot write to it.
        is_read_only: bool,
    }
}

record! {
    /// A constant whose value can be given when a pipeline or a program is made.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct SpecializationConstant {
        /// Its `constant_id`.
        id: u32,
        /// Its name. Empty if the module has none for it.
        name: &'static str,
        /// Its type. Vulkan takes four bytes for a `Bool`.
        scalar: Scalar,
        /// The bits of its default value, in the low end.
        default_bits: u64;
        /// False for an override of WGSL that has none, or one that depends on another.
        #[allow(dead_code, reason = "only launchers read it")]
        has_default: bool,
    }
}

/// A kernel as an entry point of a SPIR-V module.
#[derive(Debug)]
#[allow(dead_code, reason = "only launchers read some fields")]
pub struct EntryPoint {
    pub(crate) binary: &'static Binary,
    pub(crate) model: ExecutionModel,
    pub(crate) size_ids: [Option<u32>; 3],
    /// The default of each axis.
    pub(crate) size: [Option<u32>; 3],
    /// The work-group memory that it is known to take.
    pub(crate) local_bytes: u32,
    /// The set and binding of each argument that the optimiser has removed. `None` is the push constants.
    pub(crate) dropped: &'static [Option<(u32, u32)>],
}

impl EntryPoint {
    getters! { self;
        /// The whole module, in this machine's byte order.
        words: &'static [u32] = self.binary.words;
        /// The stage that it is for.
        execution_model: ExecutionModel = self.model;
        /// The numbers of the capabilities that the module declares.
        capabilities: &'static [u32] = self.binary.capabilities;
        /// The module's specialisation constants, by rising id.
        specialization_constants: &'static [SpecializationConstant] = self.binary.constants;
        /// For each axis of the work-group size, the id of the specialisation constant that can change it.
        work_group_size_ids: [Option<u32>; 3] = self.size_ids;
    }
}
