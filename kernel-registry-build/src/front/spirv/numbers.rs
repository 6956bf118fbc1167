//! The few numbers of the SPIR-V specification that reading a module takes.

macro_rules! numbers {
    ($ty:ty: $($name:ident = $value:literal),+ $(,)?) => { $(pub const $name: $ty = $value;)+ };
}

pub mod op {
    numbers! { u16:
        NAME = 5, MEMBER_NAME = 6, STRING = 7, MEMORY_MODEL = 14, ENTRY_POINT = 15, EXECUTION_MODE = 16,
        CAPABILITY = 17, TYPE_VOID = 19, TYPE_BOOL = 20, TYPE_INT = 21, TYPE_FLOAT = 22, TYPE_VECTOR = 23,
        TYPE_MATRIX = 24, TYPE_IMAGE = 25, TYPE_SAMPLER = 26, TYPE_SAMPLED_IMAGE = 27, TYPE_ARRAY = 28,
        TYPE_RUNTIME_ARRAY = 29, TYPE_STRUCT = 30, TYPE_POINTER = 32, TYPE_PIPE = 38, TYPE_FORWARD_POINTER = 39,
        CONSTANT_TRUE = 41, CONSTANT = 43, SPEC_CONSTANT_TRUE = 48, SPEC_CONSTANT_FALSE = 49, SPEC_CONSTANT = 50,
        SPEC_CONSTANT_COMPOSITE = 51, FUNCTION = 54, FUNCTION_PARAMETER = 55, FUNCTION_END = 56, FUNCTION_CALL = 57,
        VARIABLE = 59, DECORATE = 71, MEMBER_DECORATE = 72, GROUP_DECORATE = 74, GROUP_MEMBER_DECORATE = 75,
        EXECUTION_MODE_ID = 331, UNTYPED_VARIABLE = 4418, TYPE_ACCELERATION_STRUCTURE = 5341,
    }

    /// The operands of an instruction in a function that may be a global variable. A literal must not be taken for one.
    pub fn pointer_operands(opcode: u16) -> std::ops::Range<usize> {
        match opcode {
            // Stores, memory copies, `OpAtomicFlagClear` and `OpReturnValue`.
            62..=64 => 0..2,
            228 | 254 | 319 | 4458 | 5360 | 5303 => 0..1,
            // Texel pointers, loads, access chains, array lengths, copies and casts.
            60 | 61 | 65..=68 | 70 | 83 | 124 | 5398 => 2..3,
            // Atomics and matrix loads.
            227 | 229..=242 | 318 | 5614 | 5615 | 6035 | 4457 | 5302 | 5359 => 2..3,
            // Untyped access chains and array lengths have a type before their base.
            4419 | 4420 | 4423..=4425 => 3..4,
            // Calls, `OpSelect`, `OpPhi` and pointer comparisons have ids alone.
            57 | 169 | 245 | 401..=403 => 2..usize::MAX,
            // `OpExtInst`.
            12 => 4..usize::MAX,
            _ => 0..0,
        }
    }
}

pub mod decoration {
    numbers! { u32:
        SPEC_ID = 1, BLOCK = 2, BUFFER_BLOCK = 3, ROW_MAJOR = 4, ARRAY_STRIDE = 6, MATRIX_STRIDE = 7, C_PACKED = 10,
        BUILT_IN = 11, NON_WRITABLE = 24, NON_READABLE = 25, BINDING = 33, DESCRIPTOR_SET = 34, OFFSET = 35,
        PARAMETER_ATTRIBUTE = 38, ALIGNMENT = 44,
    }

    /// The operand of `BUILT_IN`.
    pub const WORK_GROUP_SIZE: u32 = 25;
}

/// The operands of `PARAMETER_ATTRIBUTE`.
pub mod attribute {
    numbers!(u32: SIGN_EXTEND = 1, BY_VALUE = 2, NO_ALIAS = 4, NO_WRITE = 6);
}

pub mod storage {
    numbers! { u32:
        UNIFORM_CONSTANT = 0, UNIFORM = 2, WORKGROUP = 4, CROSS_WORKGROUP = 5, GENERIC = 8, PUSH_CONSTANT = 9,
        STORAGE_BUFFER = 12, PHYSICAL_STORAGE_BUFFER = 5349,
    }
}

pub mod mode {
    pub const LOCAL_SIZE: u32 = 17;
    pub const LOCAL_SIZE_ID: u32 = 38;
}

/// The `Dim` of an image.
pub mod dimension {
    pub const BUFFER: u32 = 5;
    pub const SUBPASS_DATA: u32 = 6;
}

pub mod model {
    /// `GLCompute`, `Kernel`, `TaskNV`, `MeshNV`, `TaskEXT` and `MeshEXT`.
    pub const WITH_WORK_GROUPS: [u32; 6] = [5, 6, 5267, 5268, 5364, 5365];
}
