//! The few numbers of the SPIR-V specification that reading a module takes.

pub mod op {
    pub const NAME: u16 = 5;
    pub const MEMBER_NAME: u16 = 6;
    pub const STRING: u16 = 7;
    pub const MEMORY_MODEL: u16 = 14;
    pub const ENTRY_POINT: u16 = 15;
    pub const EXECUTION_MODE: u16 = 16;
    pub const CAPABILITY: u16 = 17;
    pub const TYPE_VOID: u16 = 19;
    pub const TYPE_BOOL: u16 = 20;
    pub const TYPE_INT: u16 = 21;
    pub const TYPE_FLOAT: u16 = 22;
    pub const TYPE_VECTOR: u16 = 23;
    pub const TYPE_MATRIX: u16 = 24;
    pub const TYPE_IMAGE: u16 = 25;
    pub const TYPE_SAMPLER: u16 = 26;
    pub const TYPE_SAMPLED_IMAGE: u16 = 27;
    pub const TYPE_ARRAY: u16 = 28;
    pub const TYPE_RUNTIME_ARRAY: u16 = 29;
    pub const TYPE_STRUCT: u16 = 30;
    pub const TYPE_POINTER: u16 = 32;
    pub const TYPE_PIPE: u16 = 38;
    pub const TYPE_FORWARD_POINTER: u16 = 39;
    pub const CONSTANT_TRUE: u16 = 41;
    pub const CONSTANT: u16 = 43;
    pub const SPEC_CONSTANT_TRUE: u16 = 48;
    pub const SPEC_CONSTANT_FALSE: u16 = 49;
    pub const SPEC_CONSTANT: u16 = 50;
    pub const SPEC_CONSTANT_COMPOSITE: u16 = 51;
    pub const FUNCTION: u16 = 54;
    pub const FUNCTION_PARAMETER: u16 = 55;
    pub const FUNCTION_END: u16 = 56;
    pub const FUNCTION_CALL: u16 = 57;
    pub const VARIABLE: u16 = 59;
    pub const DECORATE: u16 = 71;
    pub const MEMBER_DECORATE: u16 = 72;
    pub const GROUP_DECORATE: u16 = 74;
    pub const GROUP_MEMBER_DECORATE: u16 = 75;
    pub const EXECUTION_MODE_ID: u16 = 331;
    pub const UNTYPED_VARIABLE: u16 = 4418;
    pub const TYPE_ACCELERATION_STRUCTURE: u16 = 5341;

    /// The operands of an instruction in a function that may be a global variable. A literal must not be taken for one.
    pub fn pointer_operands(opcode: u16) -> std::ops::Range<usize> {
        match opcode {
            // Stores, memory copies, `OpAtomicFlagClear` and `OpReturnValue`.
            62..=64 => 0..2,
            228 | 254 | 319 | 4458 | 5360 | 5303 => 0..1,
            // Texel pointers, loads, access chains, array lengths, copies, casts, atomics and matrix loads.
            60
            | 61
            | 65..=68
            | 70
            | 83
            | 124
            | 227
            | 229..=242
            | 318
            | 4457
            | 5302
            | 5359
            | 5398
            | 5614
            | 5615
            | 6035 => 2..3,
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
    pub const SPEC_ID: u32 = 1;
    pub const BUFFER_BLOCK: u32 = 3;
    pub const ROW_MAJOR: u32 = 4;
    pub const ARRAY_STRIDE: u32 = 6;
    pub const MATRIX_STRIDE: u32 = 7;
    pub const C_PACKED: u32 = 10;
    pub const BUILT_IN: u32 = 11;
    pub const NON_WRITABLE: u32 = 24;
    pub const NON_READABLE: u32 = 25;
    pub const BINDING: u32 = 33;
    pub const DESCRIPTOR_SET: u32 = 34;
    pub const OFFSET: u32 = 35;
    pub const PARAMETER_ATTRIBUTE: u32 = 38;
    pub const ALIGNMENT: u32 = 44;

    /// The operand of `BUILT_IN`.
    pub const WORK_GROUP_SIZE: u32 = 25;
}

/// The operands of `PARAMETER_ATTRIBUTE`.
pub mod attribute {
    pub const SIGN_EXTEND: u32 = 1;
    pub const BY_VALUE: u32 = 2;
    pub const NO_ALIAS: u32 = 4;
    pub const NO_WRITE: u32 = 6;
}

pub mod storage {
    pub const UNIFORM_CONSTANT: u32 = 0;
    pub const UNIFORM: u32 = 2;
    pub const WORKGROUP: u32 = 4;
    pub const CROSS_WORKGROUP: u32 = 5;
    pub const GENERIC: u32 = 8;
    pub const PUSH_CONSTANT: u32 = 9;
    pub const STORAGE_BUFFER: u32 = 12;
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
