//! What a module needs of a device: the least that naga accepts it with, in SPIR-V's numbers.

use naga::WithSpan;
use naga::front::wgsl::{Frontend, Options};
use naga::valid::{Capabilities as C, ModuleInfo, ValidationError, ValidationFlags, Validator};

const BINDING_ARRAYS: C = C::TEXTURE_AND_SAMPLER_BINDING_ARRAY
    .union(C::BUFFER_BINDING_ARRAY)
    .union(C::STORAGE_TEXTURE_BINDING_ARRAY)
    .union(C::STORAGE_BUFFER_BINDING_ARRAY)
    .union(C::ACCELERATION_STRUCTURE_BINDING_ARRAY);

/// By rising number. What SPIR-V needs no capability for is not here, and is taken as given.
const NUMBERS: [(u32, C); 27] = [
    (2, C::PRIMITIVE_INDEX),
    (9, C::SHADER_FLOAT16),
    (10, C::FLOAT64),
    (11, C::SHADER_INT64),
    (12, C::SHADER_INT64_ATOMIC_MIN_MAX.union(C::SHADER_INT64_ATOMIC_ALL_OPS)),
    (22, C::SHADER_INT16),
    (32, C::CLIP_DISTANCES),
    (33, C::CULL_DISTANCE),
    (35, C::MULTISAMPLED_SHADING),
    (45, C::CUBE_ARRAY_TEXTURES),
    (49, C::STORAGE_TEXTURE_16BIT_NORM_FORMATS),
    (61, C::SUBGROUP),
    (4427, C::DRAW_INDEX),
    (4439, C::MULTIVIEW),
    (4472, C::RAY_QUERY),
    (4479, C::RAY_TRACING_PIPELINE),
    (5016, C::TEXTURE_INT64_ATOMIC),
    (5283, C::MESH_SHADER),
    (5284, C::SHADER_BARYCENTRICS.union(C::PER_VERTEX)),
    (5302, BINDING_ARRAYS),
    (5306, C::BUFFER_BINDING_ARRAY_NON_UNIFORM_INDEXING),
    (5307, C::TEXTURE_AND_SAMPLER_BINDING_ARRAY_NON_UNIFORM_INDEXING),
    (5308, C::STORAGE_BUFFER_BINDING_ARRAY_NON_UNIFORM_INDEXING),
    (5309, C::STORAGE_TEXTURE_BINDING_ARRAY_NON_UNIFORM_INDEXING),
    (5391, C::RAY_HIT_VERTEX_POSITION),
    (6022, C::COOPERATIVE_MATRIX),
    (6033, C::SHADER_FLOAT32_ATOMIC),
];

type Invalid = Box<WithSpan<ValidationError>>;

/// Validates a module, and gives the numbers too. wgpu refuses an `enable` that the device lacks, even an idle one.
pub fn validate(module: &naga::Module, directives: &str) -> Result<(ModuleInfo, Vec<u32>), Invalid> {
    let parses =
        |capabilities| Frontend::new_with_options(Options { capabilities, ..Options::new() }).parse(directives).is_ok();
    let validate = |capabilities| Validator::new(ValidationFlags::all(), capabilities).validate(module);
    // Most modules need only what they enable, and are validated once.
    let mut needed = least(C::all(), &NUMBERS, &parses);
    let info = match validate(needed) {
        Ok(info) => info,
        Err(_) => {
            let info = validate(C::all())?;
            needed = least(C::all(), &NUMBERS, &|fewer| parses(fewer) && validate(fewer).is_ok());
            info
        }
    };
    Ok((info, NUMBERS.iter().filter(|(_, flags)| needed.contains(*flags)).map(|(number, _)| *number).collect()))
}

/// Takes away all candidates that the test can do without, many at a time. The later ones go first, since some of
/// them would also satisfy an `enable` that an earlier one is for.
fn least(given: C, candidates: &[(u32, C)], suffices: &dyn Fn(C) -> bool) -> C {
    let fewer = candidates.iter().fold(given, |rest, (_, flags)| rest.difference(*flags));
    if suffices(fewer) {
        return fewer;
    }
    match candidates.split_at(candidates.len() / 2) {
        ([], _) => given,
        (earlier, later) => least(least(given, later, suffices), earlier, suffices),
    }
}
