//! Reading PTX: its header, its entries and its variables. Function bodies are stepped over.

mod entries;
mod names;
mod tokens;

use std::sync::Arc;

pub use entries::kernel;
use kernel_registry::{AddressSpace, Language, Scalar};
pub use names::without_inline_namespaces;

use self::tokens::Tokens;
use crate::base::{Diagnostic, SourceFile, Span};
use crate::front::{FileType, FrontEnd, Host, Job, read_each};
use crate::ir::{Architecture, Layout, Module, architecture_named};

/// For the files that have no source beside them.
pub struct PtxFiles;

impl FrontEnd for PtxFiles {
    fn files(&self) -> FileType {
        FileType { language: Language::Ptx, extension: "ptx", is_binary: false }
    }

    fn read(&self, jobs: &[Job], _: Host<'_>) -> (Vec<Module>, Vec<Diagnostic>) {
        read_each(jobs, |file| Ok(entries::module(&parse(file)?)))
    }
}

pub struct Ptx {
    pub file: Arc<SourceFile>,
    pub version: String,
    /// From `.target sm_80`.
    pub architecture: Architecture,
    pub entries: Vec<Entry>,
    pub variables: Vec<Declared>,
}

pub struct Entry {
    pub symbol: String,
    pub span: Span,
    pub parameters: Vec<Declared>,
    /// `.reqntid`.
    pub required_size: Option<[u32; 3]>,
    /// `.maxntid` and `.minnctapersm`.
    pub max_threads: Option<u32>,
    pub min_blocks: Option<u32>,
}

/// A parameter or a variable.
#[derive(Clone)]
pub struct Declared {
    pub name: String,
    /// As PTX has it: `.u64`, or `.b8[16]`.
    pub spelling: String,
    /// `None` for a texture, sampler or surface, and for an array without a length.
    pub layout: Option<Layout>,
    /// If it is one number.
    pub scalar: Option<Scalar>,
    /// Where a variable lives.
    pub space: Option<AddressSpace>,
    /// Whether it has `.ptr`.
    pub is_pointer: bool,
    pub is_initialized: bool,
}

pub fn parse(file: &Arc<SourceFile>) -> Result<Ptx, Diagnostic> {
    let mut tokens = Tokens::new(file);
    let (mut version, mut architecture, mut entries, mut variables) = (None, None, Vec::new(), Vec::new());
    loop {
        match tokens.peek()? {
            "" => break,
            ".version" => version = Some(tokens.after_keyword()?.to_owned()),
            ".target" => architecture = Some(target(&mut tokens)?),
            ".entry" => entries.extend(entry(&mut tokens)?),
            ".const" | ".global" => variables.extend(statement(&mut tokens)?),
            "{" | "(" => tokens.skip_group()?,
            _ => tokens.skip()?,
        }
    }
    entries.iter().try_for_each(|entry| names::check_decodable(&entry.symbol, &entry.span))?;
    variables.iter().try_for_each(|variable| names::check_decodable(&variable.name, &Span::new(file, 0, 0)))?;
    let missing =
        |directive| Diagnostic::error(format!("this is not PTX: it has no `{directive}`")).at(Span::new(file, 0, 0));
    let version = version.ok_or_else(|| missing(".version"))?;
    let architecture = architecture.ok_or_else(|| missing(".target"))?;
    Ok(Ptx { file: file.clone(), version, architecture, entries, variables })
}

/// `.target sm_90a, debug`, with the architecture anywhere in the list.
fn target(tokens: &mut Tokens<'_>) -> Result<Architecture, Diagnostic> {
    let mut architecture = None;
    loop {
        let word = tokens.after_keyword()?;
        let name = word.strip_prefix("sm_").or(word.strip_prefix("compute_")).unwrap_or_default();
        let without_letters = || architecture_named(name.trim_end_matches(char::is_alphabetic));
        architecture = architecture.or(architecture_named(name)).or_else(without_letters);
        if tokens.peek()? != "," {
            return architecture.ok_or_else(|| tokens.error("`.target` names no architecture"));
        }
    }
}

/// `None` for a declaration, which nvcc writes for a kernel that device code names.
fn entry(tokens: &mut Tokens<'_>) -> Result<Option<Entry>, Diagnostic> {
    let symbol = tokens.after_keyword()?.to_owned();
    let (span, mut parameters) = (tokens.last_span(), Vec::new());
    if tokens.consume("(")? {
        while !tokens.consume(")")? {
            let head = head(tokens)?;
            parameters.push(declarator(tokens, &head)?);
            tokens.consume(",")?;
        }
    }
    let mut entry = Entry { symbol, span, parameters, required_size: None, max_threads: None, min_blocks: None };
    loop {
        match tokens.next()? {
            ".reqntid" => entry.required_size = Some(extents(tokens)?),
            ".maxntid" => entry.max_threads = extents(tokens)?.into_iter().try_fold(1, u32::checked_mul),
            ".minnctapersm" | ".maxnctapersm" => entry.min_blocks = Some(extents(tokens)?[0]),
            ".pragma" => while !matches!(tokens.next()?, ";" | "") {},
            ";" => return Ok(None),
            "{" => break,
            "" => return Err(tokens.error("the entry has no body")),
            _ => {}
        }
    }
    // Before PTX 1.4 an entry had no list, and declared its parameters at the top of its body.
    while entry.span.file.text[entry.span.end as usize..].trim_start().starts_with('{')
        && matches!(tokens.peek()?, ".param" | ".reg" | ".shared" | ".local")
    {
        if tokens.peek()? == ".param" {
            entry.parameters.extend(statement(tokens)?);
        } else {
            while !matches!(tokens.next()?, ";" | "") {}
        }
    }
    tokens.skip_rest_of_group()?;
    Ok(Some(entry))
}

/// One to three numbers. Those that are left out are 1.
fn extents(tokens: &mut Tokens<'_>) -> Result<[u32; 3], Diagnostic> {
    let mut extents = [1; 3];
    for extent in &mut extents {
        *extent = tokens.number()?.try_into().map_err(|_| tokens.error("the number is too large"))?;
        if !tokens.consume(",")? {
            break;
        }
    }
    Ok(extents)
}

/// What stands before the name in a declaration.
#[derive(Default)]
struct Head<'a> {
    ty: &'a str,
    lanes: Option<u64>,
    align: Option<u64>,
    space: Option<AddressSpace>,
    is_pointer: bool,
}

/// Reads a declaration up to its `;`.
fn statement(tokens: &mut Tokens<'_>) -> Result<Vec<Declared>, Diagnostic> {
    let (head, mut declared) = (head(tokens)?, Vec::new());
    loop {
        declared.push(declarator(tokens, &head)?);
        match tokens.next()? {
            "," => {}
            ";" => return Ok(declared),
            _ => return Err(tokens.error("expected `;`")),
        }
    }
}

fn head<'a>(tokens: &mut Tokens<'a>) -> Result<Head<'a>, Diagnostic> {
    let mut head = Head::default();
    while tokens.peek()?.starts_with('.') {
        match tokens.next()? {
            // After `.ptr`, these describe what is pointed to.
            ".align" if head.is_pointer => drop(tokens.number()?),
            ".shared" if head.is_pointer => head.space = Some(AddressSpace::Local),
            ".local" if head.is_pointer => head.space = Some(AddressSpace::Private),
            ".align" => head.align = Some(tokens.number()?).filter(|align| align.is_power_of_two()),
            ".const" => head.space = Some(AddressSpace::Constant),
            ".global" => head.space = Some(AddressSpace::Global),
            ".ptr" => head.is_pointer = true,
            ".v2" => head.lanes = Some(2),
            ".v4" => head.lanes = Some(4),
            ".v8" => head.lanes = Some(8),
            ".param" | ".attribute" => {}
            ty => head.ty = ty,
        }
        // `.attribute(.managed)`, or the bank in `.const[2]`.
        if matches!(tokens.peek()?, "(" | "[") {
            tokens.skip_group()?;
        }
    }
    if head.ty.is_empty() {
        tokens.skip()?;
        return Err(tokens.error("expected the type of a parameter or a variable"));
    }
    Ok(head)
}

fn declarator(tokens: &mut Tokens<'_>, head: &Head<'_>) -> Result<Declared, Diagnostic> {
    let name = tokens.next()?.to_owned();
    if !name.starts_with(|c: char| c.is_alphabetic() || "_$%".contains(c)) {
        return Err(tokens.error("expected a name"));
    }
    let (element, scalar) = element(head.ty);
    let element = element.map(|size| size * head.lanes.unwrap_or(1));
    let mut spelling = head.lanes.map(|lanes| format!(".v{lanes}")).unwrap_or_default() + head.ty;
    let (mut size, mut is_array) = (element, false);
    while tokens.consume("[")? {
        let length = if tokens.peek()? == "]" { None } else { Some(tokens.number()?) };
        spelling += &format!("[{}]", length.map(|length| length.to_string()).unwrap_or_default());
        (size, is_array) = (size.zip(length).and_then(|(size, length)| size.checked_mul(length)), true);
        if !tokens.consume("]")? {
            return Err(tokens.error("expected `]`"));
        }
    }
    let is_initialized = tokens.consume("=")?;
    while is_initialized && !matches!(tokens.peek()?, "," | ";" | "") {
        if matches!(tokens.peek()?, "{" | "(") { tokens.skip_group()? } else { tokens.skip()? }
    }
    let size = size.filter(|&size| size < Layout::LARGEST);
    let layout = size.zip(head.align.or(element)).map(|(size, align)| Layout { size, align });
    let scalar = scalar.filter(|_| !is_array && head.lanes.is_none());
    Ok(Declared { name, spelling, layout, scalar, space: head.space, is_pointer: head.is_pointer, is_initialized })
}

/// The size of a fundamental type, and the scalar that it is. Untyped bits count as unsigned.
fn element(ty: &str) -> (Option<u64>, Option<Scalar>) {
    let scalar = match ty {
        ".u8" | ".b8" => Scalar::U8,
        ".u16" | ".b16" => Scalar::U16,
        ".u32" | ".b32" => Scalar::U32,
        ".u64" | ".b64" => Scalar::U64,
        ".b128" => Scalar::U128,
        ".s8" => Scalar::I8,
        ".s16" => Scalar::I16,
        ".s32" => Scalar::I32,
        ".s64" => Scalar::I64,
        ".f16" => Scalar::F16,
        ".bf16" => Scalar::Bf16,
        ".f32" => Scalar::F32,
        ".f64" => Scalar::F64,
        ".f16x2" | ".bf16x2" => return (Some(4), None),
        _ => return (None, None),
    };
    (Some(scalar.size()), Some(scalar))
}
