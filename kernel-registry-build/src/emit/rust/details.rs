//! All of a module or a kernel that others may have alike, as one shared static.

use super::tables::{Name, Tables};
use super::{List, bindings, put};
use crate::hash;
use crate::model::{Compiled, GcnBlock, Kernel, Module, Template};

impl Tables {
    /// A field for each thing that differs from the usual, since the compiler's time goes by the size of the code.
    pub fn kernel_details(&mut self, kernel: &Kernel, module: &Module) -> usize {
        let Kernel { symbol, doc, is_defined, is_external, dynamic_shared, architectures, address, .. } = kernel;
        let (mut value, file) = (String::new(), &kernel.span.file.key);
        let usual = format!("kernel_details(&{})", self.signature(kernel));
        if symbol.as_ref() != Some(&kernel.name) {
            put!(value, "symbol: Some({symbol:?}), ");
        }
        if kernel.incomplete.is_some() {
            value += "complete: false, ";
        }
        if *file != module.file.key {
            put!(value, "file: Some({file:?}), ");
        }
        if !doc.is_empty() {
            put!(value, "doc: {doc:?}, ");
        }
        if let Some(condition) = &kernel.condition {
            put!(value, "condition: Some({condition:?}), ");
        }
        if !is_defined || !is_external {
            put!(value, "defined: {is_defined}, external: {is_external}, ");
        }
        match &kernel.template {
            Some(Template::Generic(parameters)) => put!(value, "template: Some(&{parameters:?}), "),
            Some(Template::Instance) => value += "template: Some(&[]), ",
            None => {}
        }
        if let Some(size) = kernel.work_group_size {
            put!(value, "work_group_size: Some({size:?}), ");
        }
        if let Some((threads, blocks)) = kernel.launch_bounds {
            put!(value, "launch_bounds: launch_bounds({threads}, {blocks:?}), ");
        }
        if !kernel.uses.is_empty() {
            let uses: Vec<_> = kernel.uses.iter().map(|(kind, name)| format!("{kind:?}({name:?})")).collect();
            put!(value, "uses: &[{}], ", List("pipeline::Use::", &uses));
        }
        if !architectures.is_empty() || address.is_some() {
            put!(value, "architectures: &{architectures:?}, address: {address:?}, ");
        }
        if !kernel.shared.is_empty() || *dynamic_shared {
            put!(value, "shared: &{}, dynamic_shared: {dynamic_shared}, ", self.variables(&kernel.shared));
        }
        self.share_details(&updated("KernelDetails", &value, usual))
    }

    pub fn module_details(&mut self, module: &Module) -> Name {
        let (language, prelude, options) = (module.language, self.text(&module.prelude), &module.options);
        let options =
            self.intern('O', &"&[&str]", options.iter().fold(0, |hash, option| hash::mix_str(hash, option)), &|_| {
                format!("&{options:?}")
            });
        let includes = self.includes(&module.text);
        let mut value = String::new();
        let usual = format!(
            "module_details(&SHARED, Language::{language:?}, &{prelude}, &[{}], {options})",
            List("&", &includes)
        );
        if let Some(name) = &module.variant {
            put!(value, "variant: Some({name:?}), ");
        }
        if !module.compiled.architectures.is_empty() || module.compiled.checks.is_some() {
            put!(value, "compiled: &{}, ", self.compiled(&module.compiled));
        }
        if language == kernel_registry::Language::OpenCl && !module.constants.is_empty() {
            let claims = module.constants.iter().filter_map(|(name, value)| bindings::constant_claim(name, *value));
            put!(value, "constants: &{:?}, ", claims.collect::<Vec<_>>());
        }
        if !module.variables.is_empty() || !module.textures.is_empty() {
            put!(value, "variables: &{}, textures: &[", self.variables(&module.variables));
            for texture in &module.textures {
                let (name, ty, dimensions) = (&texture.name, self.ty(&texture.ty), texture.dimensions);
                let mode = texture.read_mode.map_or("None".into(), |mode| format!("Some(ReadMode::{mode:?})"));
                put!(value, "texture({name:?}, &{ty}, {dimensions:?}, {mode}), ");
            }
            value += "], ";
        }
        if !module.gcn_blocks.is_empty() {
            put!(value, "gcn_blocks: &[{}], ", List("", &module.gcn_blocks.iter().map(gcn_block).collect::<Vec<_>>()));
        }
        let value = updated("ModuleDetails", &value, usual);
        self.intern('D', &"ModuleDetails", hash::mix_str(0, &value), &|_| value.clone())
    }

    fn compiled(&mut self, compiled: &Compiled) -> String {
        let Compiled { architectures, newest, ptx, fatbin, checks, .. } = compiled;
        let ptx: Vec<_> = ptx.iter().map(|file| format!("F[{}]", self.source(file))).collect();
        let checks = checks.as_ref().map_or("None".into(), |file| format!("Some(F[{}])", self.source(file)));
        let fatbin = fatbin.as_ref().map_or("None".into(), |bytes| format!("Some({})", self.bytes(bytes, "fatbin")));
        format!("compiled(&{architectures:?}, &{newest:?}, &[{}], {fatbin}, {checks})", List("", &ptx))
    }
}

/// An expression for `usual` with these fields changed. Each of them ends in a comma.
pub fn updated(ty: &str, fields: &str, usual: String) -> String {
    if fields.is_empty() { usual } else { format!("{ty} {{ {fields}..{usual} }}") }
}

fn gcn_block(GcnBlock { name, span, params, body, code, body_line, condition }: &GcnBlock) -> String {
    let mut value = format!("gcn_block({name:?}, &[");
    for param in params {
        put!(value, "gcn_param({:?}, {:?}, {:?}), ", param.name, param.spelling, param.gcn_type);
    }
    let (file, range, lines) = (&span.file.key, [span.start, span.end], [span.line(), *body_line]);
    value + &format!("], [{body:?}, {code:?}], {file:?}, {range:?}, {lines:?}, {condition:?})")
}
