//! What a SPIR-V module says of its entry points, beside their arguments.

use core::fmt;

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
        let (first, names): (u32, &[&str]) = match self.0 {
            0..=6 => (
                0,
                &[
                    "Vertex",
                    "TessellationControl",
                    "TessellationEvaluation",
                    "Geometry",
                    "Fragment",
                    "GLCompute",
                    "Kernel",
                ],
            ),
            5267..=5268 => (5267, &["TaskNV", "MeshNV"]),
            5313..=5318 => {
                (5313, &["RayGenerationKHR", "IntersectionKHR", "AnyHitKHR", "ClosestHitKHR", "MissKHR", "CallableKHR"])
            }
            5364..=5365 => (5364, &["TaskEXT", "MeshEXT"]),
            other => return write!(f, "{other}"),
        };
        f.write_str(names[(self.0 - first) as usize])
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

/// Where a Vulkan resource is bound, and as what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    set: u32,
    binding: u32,
    descriptor: Descriptor,
    count: Option<u32>,
    read_only: bool,
}

impl Resource {
    #[doc(hidden)]
    pub const fn new(set: u32, binding: u32, descriptor: Descriptor, count: Option<u32>, read_only: bool) -> Self {
        Self { set, binding, descriptor, count, read_only }
    }

    /// The descriptor set.
    pub const fn set(&self) -> u32 {
        self.set
    }

    /// The binding in that set.
    pub const fn binding(&self) -> u32 {
        self.binding
    }

    /// The kind of descriptor.
    pub const fn descriptor(&self) -> Descriptor {
        self.descriptor
    }

    /// How many descriptors: 1 unless it is an array. `None` if that is decided at run time or by specialisation.
    pub const fn count(&self) -> Option<u32> {
        self.count
    }

    /// Whether the shader cannot write to it.
    pub const fn is_read_only(&self) -> bool {
        self.read_only
    }
}

/// A constant whose value can be given when a pipeline or a program is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpecializationConstant {
    id: u32,
    name: &'static str,
    scalar: Scalar,
    default_bits: u64,
}

impl SpecializationConstant {
    #[doc(hidden)]
    pub const fn new(id: u32, name: &'static str, scalar: Scalar, default_bits: u64) -> Self {
        Self { id, name, scalar, default_bits }
    }

    /// Its `constant_id`.
    pub const fn id(&self) -> u32 {
        self.id
    }

    /// Its name. Empty if the module has none for it.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its type. Vulkan takes four bytes for a `Bool`.
    pub const fn scalar(&self) -> Scalar {
        self.scalar
    }

    /// The bits of its default value, in the low end.
    pub const fn default_bits(&self) -> u64 {
        self.default_bits
    }
}

/// A kernel as an entry point of a SPIR-V module.
#[derive(Debug)]
pub struct EntryPoint {
    binary: &'static Binary,
    model: ExecutionModel,
    size_ids: [Option<u32>; 3],
}

/// What all entry points of a module share.
#[doc(hidden)]
#[derive(Debug)]
pub struct Binary {
    words: &'static [u32],
    capabilities: &'static [u32],
    constants: &'static [SpecializationConstant],
}

impl EntryPoint {
    #[doc(hidden)]
    pub const fn new(binary: &'static Binary, model: u32, size_ids: [Option<u32>; 3]) -> Self {
        Self { binary, model: ExecutionModel(model), size_ids }
    }

    /// The whole module, in this machine's byte order.
    pub const fn words(&self) -> &'static [u32] {
        self.binary.words
    }

    /// The stage that it is for.
    pub const fn execution_model(&self) -> ExecutionModel {
        self.model
    }

    /// The numbers of the capabilities that the module declares.
    pub const fn capabilities(&self) -> &'static [u32] {
        self.binary.capabilities
    }

    /// The module's specialisation constants, by rising id.
    pub const fn specialization_constants(&self) -> &'static [SpecializationConstant] {
        self.binary.constants
    }

    /// For each axis of the work-group size, the id of the specialisation constant that can change it.
    pub const fn work_group_size_ids(&self) -> [Option<u32>; 3] {
        self.size_ids
    }
}

#[doc(hidden)]
impl Binary {
    pub const fn new(
        words: &'static [u32],
        capabilities: &'static [u32],
        constants: &'static [SpecializationConstant],
    ) -> Self {
        Self { words, capabilities, constants }
    }

    /// Little-endian bytes as aligned words. A loop over them would be too slow for the compiler to evaluate.
    #[allow(unsafe_code)]
    pub const fn words<const WORDS: usize>(bytes: &[u8]) -> [u32; WORDS] {
        assert!(bytes.len() == 4 * WORDS);
        // SAFETY: there are as many bytes as the words have, and any bytes are a word.
        let mut words = unsafe { bytes.as_ptr().cast::<[u32; WORDS]>().read_unaligned() };
        let mut at = 0;
        while cfg!(target_endian = "big") && at < WORDS {
            words[at] = words[at].swap_bytes();
            at += 1;
        }
        words
    }
}
