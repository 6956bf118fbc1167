//! A module on a device.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use wgpu::{CompilationInfo, Device, ShaderModule, ShaderModuleDescriptor, ShaderSource};

use super::error::{at_once, validated};
use super::reach::Reach;
use super::{Error, ErrorKind, needs};
use crate::launch::shader::constants::Values;
use crate::spirv::{EntryPoint, SpecializationConstant};
use crate::{Language, Module, Scalar};

#[derive(Debug)]
pub struct Shader {
    pub device: Device,
    pub raw: ShaderModule,
    pub reach: Reach,
}

impl Shader {
    pub fn takes(module: &Module) -> bool {
        module.language() == Language::Wgsl || module.spirv().is_some()
    }

    pub fn new(device: &Device, module: &'static Module) -> Result<Self, Error> {
        let fault = |cause: &str| Error::in_module(ErrorKind::Build, module, cause);
        if !Self::takes(module) {
            return Err(fault("it is neither WGSL nor SPIR-V"));
        }
        let lacking = needs::features(module) - device.features();
        if !lacking.is_empty() {
            return Err(fault(&format!(
                "the device was made without the features {lacking}; `Needs` tells what to ask for"
            )));
        }
        let source = module
            .spirv()
            .map_or_else(|| ShaderSource::Wgsl(module.program().into()), |words| ShaderSource::SpirV(words.into()));
        let mut report = None;
        let create = || {
            let raw = device.create_shader_module(ShaderModuleDescriptor { label: Some(module.path()), source });
            report = at_once(raw.get_compilation_info());
            raw
        };
        let refusal = || fault("`wgpu` does not take it");
        let made = validated(device, create, refusal);
        // The error itself only points to the report.
        let raw = made.map_err(|error| report.and_then(messages).map_or(error, |log| refusal().with_log(log)))?;
        Ok(Self { device: device.clone(), raw, reach: module.spirv().and_then(Reach::of).unwrap_or_default() })
    }
}

fn messages(report: CompilationInfo) -> Option<String> {
    report.messages.into_iter().map(|it| it.message.trim().to_string()).reduce(|all, next| all + "\n" + &next)
}

/// As `wgpu` names them: by the id if there is one. It refuses one that the optimiser has removed.
pub fn overrides(entry: &EntryPoint, values: &Values) -> Vec<(String, f64)> {
    let key = |constant: &SpecializationConstant| match u16::try_from(constant.id()) {
        Err(_) if entry.words().is_empty() => constant.name().into(),
        _ => constant.id().to_string(),
    };
    let is_declared = |id| {
        entry.words().is_empty()
            || entry.words().windows(4).any(|it| matches!(*it, [DECORATE, _, SPEC_ID, own] if own == id))
    };
    let declared = values.of(entry).filter(|(constant, _)| is_declared(constant.id()));
    declared.map(|(constant, bits)| (key(constant), number(constant.scalar(), bits))).collect()
}

/// The first word of an `OpDecorate` with one operand, and the decoration `SpecId`.
const DECORATE: u32 = 4 << 16 | 71;
const SPEC_ID: u32 = 1;

fn number(scalar: Scalar, bits: u64) -> f64 {
    let unused = 64u64.saturating_sub(8 * scalar.size());
    match scalar {
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => ((bits << unused).cast_signed() >> unused) as f64,
        Scalar::F16 => half::f16::from_bits(bits as u16).into(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        Scalar::F64 => f64::from_bits(bits),
        _ => bits as f64,
    }
}
