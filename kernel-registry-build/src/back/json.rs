//! The model as JSON. `docs/cli.md` describes the format; a field that is there stays.

use std::fmt::Display;
use std::sync::Arc;

use kernel_registry::pipeline::Input;
use kernel_registry::{AddressSpace, Language};

use crate::base::hash::{Map, Set};
use crate::ir::{
    Arg, Binary, GcnBlock, GcnParam, Kernel, Model, Module, Passing, Pipeline, Shape, SpecializationConstant, Step,
    Template, Texture, Type, Variable,
};

pub fn json(model: &Model) -> String {
    let mut writer = Writer::default();
    let modules: Vec<_> = model.modules.iter().map(|module| writer.module(module)).collect();
    let headers = model.headers.iter().map(|(path, _)| string(path));
    object(&[("format", "1".into()), ("modules", lines(1, modules)), ("headers", list(headers))]) + "\n"
}

/// Remembers the text of arguments and structs, which repeat.
#[derive(Default)]
struct Writer {
    texts: Map<u64, String>,
}

impl Writer {
    fn module(&mut self, module: &Module) -> String {
        let in_space =
            |wanted| lines(2, module.variables.iter().filter(|it| it.space == wanted).map(|it| variable(it)));
        object(&[
            ("path", string(&module.file.key)),
            ("language", string(language(module.language))),
            ("variant", optional(module.variant.as_deref().map(string))),
            ("options", list(module.options.iter().map(|option| string(option)))),
            ("hash", string(&format!("{:016x}", module.hash))),
            ("architectures", list(module.compiled.architectures.iter().map(u32::to_string))),
            ("ptx_version", optional(module.compiled.ptx_version.as_deref().map(string))),
            ("spirv", optional(module.compiled.spirv.as_ref().map(binary))),
            ("kernels", lines(2, module.kernels.iter().map(|kernel| self.kernel(kernel)))),
            ("pipelines", lines(2, module.pipelines.iter().map(pipeline))),
            ("structs", lines(2, self.structs(module))),
            ("constants", in_space(AddressSpace::Constant)),
            ("globals", in_space(AddressSpace::Global)),
            ("shared", in_space(AddressSpace::Local)),
            ("textures", lines(2, module.textures.iter().map(texture))),
            ("gcn_blocks", lines(2, module.gcn_blocks.iter().map(gcn_block))),
        ])
    }

    fn kernel(&mut self, kernel: &Kernel) -> String {
        let parameters = if let Some(Template::Generic(parameters)) = &kernel.template { &parameters[..] } else { &[] };
        let bounds = |(threads, blocks): (u32, _)| {
            object(&[("max_threads", threads.to_string()), ("min_blocks", optional(blocks))])
        };
        let args = kernel.args.iter().map(|it| self.texts.entry(it.fingerprint).or_insert_with(|| arg(it)).clone());
        object(&[
            ("name", string(&kernel.name)),
            ("symbol", optional(kernel.symbol.as_deref().map(string))),
            ("file", string(&kernel.span.file.key)),
            ("line", kernel.span.line().to_string()),
            ("doc", string(&kernel.doc)),
            ("active", kernel.is_active().to_string()),
            ("condition", optional(kernel.condition.as_deref().map(string))),
            ("architectures", list(kernel.architectures.iter().map(u32::to_string))),
            ("defined", kernel.is_defined.to_string()),
            ("external", kernel.is_external.to_string()),
            ("template", kernel.template.is_some().to_string()),
            ("template_params", list(parameters.iter().map(|parameter| string(parameter)))),
            (
                "work_group_size",
                optional(kernel.work_group_size.map(|size| list(size.map(|extent| extent.to_string())))),
            ),
            ("work_group_size_ids", optional(kernel.spirv.map(|entry| list(entry.size_ids.map(optional))))),
            ("execution_model", optional(kernel.spirv.map(|entry| string(&entry.model.to_string())))),
            ("launch_bounds", optional(kernel.launch_bounds.map(bounds))),
            ("shared", lines(3, kernel.shared.iter().map(|it| variable(it)))),
            ("dynamic_shared", kernel.dynamic_shared.to_string()),
            (
                "uses",
                list(
                    kernel
                        .uses
                        .iter()
                        .map(|(kind, name)| object(&[("kind", string(&snake_case(kind))), ("name", string(name))])),
                ),
            ),
            ("complete", kernel.incomplete.is_none().to_string()),
            ("args", lines(3, args)),
        ])
    }

    /// The structs and unions that the module's kernels and variables lead to.
    fn structs(&mut self, module: &Module) -> Vec<String> {
        let args = module.kernels.iter().flat_map(|kernel| &kernel.args).map(|arg| &arg.ty);
        let mut open: Vec<&Arc<Type>> =
            args.chain(module.variables.iter().map(|variable| &variable.ty)).rev().collect();
        let (mut seen, mut structs) = (Set::default(), Vec::new());
        while let Some(ty) = open.pop() {
            match &ty.shape {
                Shape::Pointer(inner) | Shape::Array(inner, _) => open.push(inner),
                Shape::Record(record) if seen.insert(ty.fingerprint) => {
                    open.extend(record.fields.iter().rev().map(|field| &field.ty));
                    structs.push(self.texts.entry(ty.fingerprint).or_insert_with(|| structure(ty, record)).clone());
                }
                _ => {}
            }
        }
        structs
    }
}

fn structure(ty: &Type, record: &crate::ir::Record) -> String {
    let fields = record.fields.iter().map(|field| {
        let (name, ty) = (string(&field.name), string(&field.ty.name));
        object(&[("name", name), ("type", ty), ("offset", optional(field.offset)), ("size", optional(field.ty.size()))])
    });
    object(&[
        ("name", string(&ty.name)),
        ("union", record.is_union.to_string()),
        ("size", optional(ty.size())),
        ("align", optional(ty.layout.map(|layout| layout.align))),
        ("fields", lines(3, fields)),
    ])
}

fn arg(arg: &Arg) -> String {
    let mut fields =
        vec![("name", string(&arg.name)), ("type", string(&arg.spelling)), ("resolved_type", string(&arg.ty.name))];
    let layout = [("size", optional(arg.ty.size())), ("align", optional(arg.ty.layout.map(|layout| layout.align)))];
    match arg.passing {
        Passing::Value => fields.extend([("kind", string("value"))].into_iter().chain(layout)),
        Passing::Pointer { space, is_const, is_restrict } => {
            fields.extend([("kind", string("pointer"))].into_iter().chain(layout));
            fields.extend([
                ("address_space", optional(space.map(|space| string(&snake_case(space))))),
                ("const", is_const.to_string()),
                ("restrict", is_restrict.to_string()),
                ("element_size", optional(arg.payload().size())),
            ]);
        }
        Passing::Image(mode) => fields.extend([("kind", string("image")), ("access", string(&snake_case(mode)))]),
        Passing::Pipe(mode) => fields.extend([("kind", string("pipe")), ("access", string(&snake_case(mode)))]),
        Passing::Sampler => fields.push(("kind", string("sampler"))),
    }
    fields.extend(arg.extent.map(|axis| ("extent", axis.to_string())));
    if let Some(resource) = arg.resource {
        fields.extend([
            ("set", resource.set().to_string()),
            ("binding", resource.binding().to_string()),
            ("descriptor", string(&snake_case(resource.descriptor()))),
            ("count", optional(resource.count())),
            ("read_only", resource.is_read_only().to_string()),
        ]);
    }
    object(&fields)
}

fn pipeline(pipeline: &Pipeline) -> String {
    let scratch =
        pipeline.scratch.iter().map(|(name, size)| object(&[("name", string(name)), ("slot_size", size.to_string())]));
    object(&[
        ("name", string(&pipeline.name)),
        ("fused", string(&pipeline.fused)),
        ("scratch", list(scratch)),
        ("steps", lines(3, pipeline.steps.iter().map(step))),
    ])
}

fn step(step: &Step) -> String {
    let input = |input: &Input| match *input {
        Input::Argument(index) => object(&[("argument", index.to_string())]),
        Input::Scratch(index) => object(&[("scratch", index.to_string())]),
        Input::Counter(depth) => object(&[("counter", depth.to_string())]),
        Input::Constant(number) => object(&[("constant", number.to_string())]),
        _ => "null".into(),
    };
    match step {
        Step::Launch(kernel, inputs) => {
            object(&[("kernel", string(kernel)), ("inputs", list(inputs.iter().map(input)))])
        }
        Step::Loop(start, bound, body) => object(&[
            ("start", start.to_string()),
            ("bound", input(bound)),
            ("steps", lines(4, body.iter().map(self::step))),
        ]),
    }
}

fn binary(binary: &Binary) -> String {
    let constant = |it: &SpecializationConstant| {
        object(&[
            ("id", it.id.to_string()),
            ("name", string(&it.name)),
            ("type", string(&snake_case(it.scalar))),
            ("default_bits", it.default_bits.to_string()),
        ])
    };
    let instruction = |(word, name): &(usize, String)| object(&[("word", word.to_string()), ("name", string(name))]);
    object(&[
        ("words", (binary.bytes.len() / 4).to_string()),
        ("capabilities", list(binary.capabilities.iter().map(u32::to_string))),
        ("specialization_constants", lines(2, binary.constants.iter().map(constant))),
        ("instructions", lines(2, binary.instructions.iter().map(instruction))),
    ])
}

/// The name of a variant of one of the runtime's enums: `storage_buffer` for `StorageBuffer`.
pub fn snake_case(variant: impl std::fmt::Debug) -> String {
    let mut name = String::new();
    for c in format!("{variant:?}").chars() {
        if c.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(c.to_ascii_lowercase());
    }
    name
}

fn variable(variable: &Variable) -> String {
    let (mut extents, mut ty) = (Vec::new(), &variable.ty);
    while let Shape::Array(element, length) = &ty.shape {
        extents.push(optional(*length));
        ty = element;
    }
    object(&[
        ("name", string(&variable.name)),
        ("type", string(&variable.spelling)),
        ("resolved_type", string(&variable.ty.name)),
        ("extents", list(extents)),
        ("size", optional(variable.ty.size())),
        ("pointer", matches!(ty.shape, Shape::Pointer(_)).to_string()),
        ("initialized", variable.is_initialized.to_string()),
    ])
}

fn texture(texture: &Texture) -> String {
    let mode = |mode| string(&snake_case(mode));
    object(&[
        ("name", string(&texture.name)),
        ("type", string(&texture.spelling)),
        ("dimensions", optional(texture.dimensions)),
        ("read_mode", optional(texture.read_mode.map(mode))),
    ])
}

fn gcn_block(block: &GcnBlock) -> String {
    let param = |it: &GcnParam| {
        object(&[("name", string(&it.name)), ("type", string(&it.spelling)), ("gcn_type", string(it.gcn_type))])
    };
    object(&[
        ("name", string(&block.name)),
        ("file", string(&block.span.file.key)),
        ("line", block.span.line().to_string()),
        ("body_line", block.body_line.to_string()),
        ("range", list([block.span.start, block.span.end].map(|offset| offset.to_string()))),
        ("active", block.condition.is_none().to_string()),
        ("condition", optional(block.condition.as_deref().map(string))),
        ("params", lines(3, block.params.iter().map(param))),
        ("body", string(&block.body)),
        ("code", string(&block.code)),
    ])
}

fn language(language: Language) -> &'static str {
    match language {
        Language::OpenCl => "opencl",
        Language::Cuda => "cuda",
        Language::Ptx => "ptx",
        _ => "spirv",
    }
}

fn object(fields: &[(&str, String)]) -> String {
    let mut text = String::from("{");
    for (name, value) in fields {
        text.extend([if text.len() > 1 { ", \"" } else { "\"" }, name, "\": ", value]);
    }
    text + "}"
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// A list with each item on a line of its own.
fn lines(depth: usize, items: impl IntoIterator<Item = String>) -> String {
    let (mut text, indent) = (String::from("["), "  ".repeat(depth));
    for item in items {
        text.extend([if text.len() > 1 { ",\n" } else { "\n" }, &indent, &item]);
    }
    text + "]"
}

fn optional(value: Option<impl Display>) -> String {
    value.map_or("null".into(), |value| value.to_string())
}

fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            ..' ' => quoted.push_str(&format!("\\u{:04x}", c as u32)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
