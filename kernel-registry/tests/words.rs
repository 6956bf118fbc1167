//! The names that the generator's JSON gives to the runtime's enums, which must not change.

use std::fmt::Debug;

use kernel_registry::__private::Word;
use kernel_registry::pipeline::Input;
use kernel_registry::spirv::Descriptor;
use kernel_registry::{Access, AddressSpace, ArgKind, Language, ReadMode, Scalar};

#[track_caller]
fn assert_snake_case<T: Word + Debug + Copy>(variants: &[T]) {
    for variant in variants {
        let mut name = String::new();
        for c in format!("{variant:?}").chars().take_while(char::is_ascii_alphanumeric) {
            if c.is_ascii_uppercase() && !name.is_empty() {
                name.push('_');
            }
            name.push(c.to_ascii_lowercase());
        }
        assert_eq!(variant.word(), name);
    }
}

#[test]
fn a_language_is_one_word() {
    let languages = [Language::OpenCl, Language::Cuda, Language::Ptx, Language::SpirV];
    assert_eq!(languages.map(Word::word), ["opencl", "cuda", "ptx", "spirv"]);
}

#[test]
fn any_other_variant_is_its_name_in_snake_case() {
    use {AddressSpace::*, Descriptor::*, Scalar::*};
    assert_snake_case(&[Access::ReadOnly, Access::WriteOnly, Access::ReadWrite]);
    assert_snake_case(&[Global, Constant, Local, Private, Generic]);
    assert_snake_case(&[ArgKind::Value, ArgKind::Pointer, ArgKind::Image, ArgKind::Sampler, ArgKind::Pipe]);
    assert_snake_case(&[Sampler, CombinedImageSampler, SampledImage, StorageImage, InputAttachment]);
    assert_snake_case(&[UniformTexelBuffer, StorageTexelBuffer, UniformBuffer, StorageBuffer, AccelerationStructure]);
    assert_snake_case(&[Input::Argument(0), Input::Scratch(0), Input::Counter(0), Input::Constant(0)]);
    assert_snake_case(&[ReadMode::ElementType, ReadMode::NormalizedFloat]);
    assert_snake_case(&[Bool, I8, U8, I16, U16, I32, U32, I64, U64, I128, U128, F16, Bf16, F32, F64]);
}
