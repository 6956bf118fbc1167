//! What the names of a contract mean: arguments and their members, template parameters, and constants.

use std::sync::Arc;

use kernel_registry::__private::contract::{Source, Term};
use kernel_registry::spirv::Descriptor;
use kernel_registry::{Access, AddressSpace, Language, Scalar};

use super::formula::Outcome;
use crate::ir::contract::{Contract, Memory, words_of};
use crate::ir::{Arg, Kernel, Module, Passing, Shape, Template, TemplateArgument, Type};

pub struct Scope<'k> {
    pub kernel: &'k Kernel,
    pub language: Language,
    template: Option<&'k Kernel>,
    pub module: &'k Module,
    /// As far as it has been read.
    pub contract: Contract,
    /// Whether a name meant nothing in a kernel that is not fully known. The rest is then only held to its syntax.
    pub lacks_names: bool,
}

pub enum Step<'t> {
    Member(&'t str),
    Element(i128),
}

/// What can have a length.
pub enum Place {
    /// By its index in the contract.
    Memory(usize),
    /// An `extern __shared__` array, with the size of an element.
    Shared(u64),
    Unknown,
}

/// A uniform block is passed as a value.
fn is_value(arg: &Arg) -> bool {
    arg.passing == Passing::Value || arg.resource.is_some_and(|it| it.descriptor() == Descriptor::UniformBuffer)
}

/// Whether a kernel stands for a whole chain of loops.
pub fn is_chain(kernel: &Kernel, module: &Module) -> bool {
    module.chains.iter().any(|chain| chain.control == *kernel.name)
}

impl<'k> Scope<'k> {
    pub fn new(kernel: &'k Kernel, template: Option<&'k Kernel>, module: &'k Module) -> Self {
        let memory = |(arg, index): (&Arc<Arg>, usize)| {
            let (is_read, is_written) = match arg.passing {
                _ if is_chain(kernel, module) && arg.is_frame() => return None,
                Passing::Pointer { .. } if !is_value(arg) => (true, arg.is_written()),
                Passing::Image(access) if arg.resource.is_none() => {
                    (access != Access::WriteOnly, access != Access::ReadOnly)
                }
                _ => return None,
            };
            let (head, unit) = elements(arg);
            Some(Memory { arg: index, least: None, head, unit, is_nullable: false, is_read, is_written })
        };
        let memory = kernel.bound_args().iter().zip(0..).filter_map(memory).collect();
        Self {
            kernel,
            language: module.language,
            template,
            module,
            contract: Contract { memory, ..Contract::default() },
            lacks_names: false,
        }
    }

    /// Whether the kernel may have names and types that the reader does not know.
    pub fn is_lenient(&self) -> bool {
        let kernel = self.kernel;
        !kernel.is_active()
            || kernel.is_generic()
            || kernel.is_unmatched
            || !kernel.is_defined
            || kernel.unknown_bound_args().is_some()
    }

    pub fn input(&mut self, text: &str, source: Source) -> Term {
        let inputs = &mut self.contract.inputs;
        Term::Input(inputs.iter().position(|(_, known)| *known == source).unwrap_or_else(|| {
            inputs.push((text.into(), source));
            inputs.len() - 1
        }))
    }

    /// `text` is the name with its steps.
    pub fn value(&mut self, name: &str, steps: &[Step<'_>], text: &str) -> Outcome<Term> {
        let found = match self.argument(name) {
            Some((index, arg)) => member(index, arg, name, steps).map(|source| self.input(text, source)),
            None if steps.is_empty() => self.constant(name),
            None => Err(format!("`{name}` is no argument")),
        };
        self.excuse(found, Term::Number(1))
    }

    /// `length(name)`, or one of an image's dimensions.
    pub fn measure(&mut self, function: &str, name: &str) -> Outcome<Term> {
        let memory = match self.place(name)? {
            Place::Memory(index) => index,
            Place::Shared(_) => return Err(format!("`{name}` is no argument")),
            Place::Unknown => return Ok(Term::Number(1)),
        };
        let arg = self.contract.memory[memory].arg;
        let is_image = matches!(self.kernel.bound_args()[arg].passing, Passing::Image(_));
        let source = match ["width", "height", "depth"].iter().position(|axis| *axis == function) {
            Some(axis) if is_image => Source::Extent(arg, axis),
            Some(_) => return Err(format!("`{name}` is no image, and has a `length`")),
            None if is_image => return Err(format!("`{name}` is an image, and has a `width`")),
            None => Source::Length(memory),
        };
        Ok(self.input(&format!("{function}({name})"), source))
    }

    pub fn place(&mut self, name: &str) -> Outcome<Place> {
        let found = self.find_place(name);
        self.excuse(found, Place::Unknown)
    }

    fn find_place(&mut self, name: &str) -> Outcome<Place> {
        if let Some((index, arg)) = self.argument(name) {
            let Some(place) = self.contract.memory.iter().position(|memory| memory.arg == index) else {
                return Err(match arg.passing {
                    Passing::Image(_) => format!("the size of a shader's image, such as `{name}`, is not known"),
                    _ => format!("`{name}` is no pointer, buffer or image"),
                });
            };
            // Several blocks on one binding may have other elements.
            let memory = &mut self.contract.memory[place];
            if memory.least.is_some() && (memory.head, memory.unit) != elements(arg) {
                return Err(format!("`{name}` shares its binding with a block that the contract has named already"));
            }
            (memory.head, memory.unit) = elements(arg);
            return Ok(Place::Memory(place));
        }
        let mut variables = self.kernel.shared.iter().chain(&self.module.variables);
        let array = variables.find(|it| it.is_extern && it.space == AddressSpace::Local && &*it.name == name);
        let nor = if self.kernel.dynamic_shared { ", and no such `extern __shared__` array of one type" } else { "" };
        let array = array.ok_or_else(|| format!("the kernel has no argument `{name}`{nor}"))?;
        let unit = array.ty.parts().next().and_then(|element| element.size());
        unit.map(Place::Shared)
            .ok_or_else(|| format!("the size of the elements of `{name}` is unknown; write `@shared_bytes`"))
    }

    fn excuse<T>(&mut self, outcome: Outcome<T>, stand_in: T) -> Outcome<T> {
        if outcome.is_err() && self.is_lenient() {
            self.lacks_names = true;
            return Ok(stand_in);
        }
        outcome
    }

    /// With its index among those that the launcher takes. A shader also names the members of a block that has no name.
    fn argument(&self, name: &str) -> Option<(usize, &'k Arg)> {
        let bound = self.kernel.bound_args();
        let is_block = |arg: &&Arc<Arg>| arg.name == name || arg.open_members.iter().flatten().any(|it| it == name);
        let block = || {
            let block = self.kernel.args.iter().find(is_block)?;
            Some((bound.iter().position(|arg| arg.binding() == block.binding())?, &**block))
        };
        let own = bound.iter().position(|arg| arg.name == name).map(|index| (index, &*bound[index]));
        own.or_else(|| self.kernel.spirv.as_ref().and_then(|_| block()))
    }

    fn constant(&mut self, name: &str) -> Outcome<Term> {
        if let Some(argument) = self.template_argument(name) {
            return match *argument {
                TemplateArgument::Integer(value) | TemplateArgument::Enumerator(_, value) => Ok(Term::Number(value)),
                TemplateArgument::Bool(value) => Ok(Term::Number(value.into())),
                _ => Err(format!("the template's `{name}` is no known integer in `{}`", self.kernel.name)),
            };
        }
        if let Some(it) = self.module.compiled.spirv.iter().flat_map(|it| &it.constants).find(|it| it.name == name) {
            integer(&Shape::Scalar(it.scalar)).ok_or_else(|| format!("`{name}` is no integer"))?;
            return Ok(self.input(name, Source::Constant(it.id)));
        }
        // An instance has its template's body, and so the macros of that.
        let mut constants = self.template.unwrap_or(self.kernel).constants.iter().chain(&self.kernel.constants);
        match constants.find(|it| it.name == name) {
            Some(constant) => constant
                .value
                .clone()
                .map(Term::Number)
                .map_err(|cause| format!("`{name}` has no one value here: it depends on `{cause}`")),
            None if matches!(name, "true" | "false") => Ok(Term::Number((name == "true").into())),
            None => Err(format!("`{name}` is neither an argument nor an integer constant whose value is known")),
        }
    }

    fn template_argument(&self, name: &str) -> Option<&'k TemplateArgument> {
        let Some(Template::Instance(arguments)) = &self.kernel.template else { return None };
        let declares = |spelling: &&str| words_of(spelling.split('=').next().unwrap_or_default()).last() == Some(name);
        arguments.get(self.template?.template_parameters().iter().position(declares)?)
    }
}

/// The bytes before the first element of memory, and those of each. A `void*` counts bytes.
fn elements(arg: &Arg) -> (u64, Option<u64>) {
    let payload = arg.payload();
    if let (Shape::Record(block), Some(_)) = (&payload.shape, arg.resource)
        && let Some(last) = block.fields.last()
        && let Shape::Array(element, Some(0)) = &last.ty.shape
    {
        return (last.offset.unwrap_or(0), element.size().filter(|_| last.offset.is_some()));
    }
    (0, (!payload.lacks_size()).then(|| payload.size().unwrap_or(1).max(1)))
}

fn member(index: usize, arg: &Arg, name: &str, steps: &[Step<'_>]) -> Outcome<Source> {
    if !is_value(arg) {
        return Err(format!("`{name}` is not passed by value; the host knows only `length({name})`"));
    }
    let open = arg.open_members.iter().flatten().find(|member| *member == name).map(|name| Step::Member(name));
    let (mut shape, mut offset) = (arg.payload().shape.clone(), 0);
    for step in open.iter().chain(steps) {
        let (part, at) = part(&shape, step).ok_or_else(|| match step {
            Step::Member(member) => format!("`{name}` has no member `{member}` whose place is known"),
            Step::Element(index) => format!("`{name}` has no element {index} whose place is known"),
        })?;
        (shape, offset) = (part, offset + at);
    }
    let scalar = integer(&shape).ok_or_else(|| format!("`{name}` does not give an integer"))?;
    Ok(Source::Value(index, offset as usize, scalar))
}

/// With its offset.
fn part(whole: &Shape, step: &Step<'_>) -> Option<(Shape, u64)> {
    match (whole, step) {
        (Shape::Record(record), _) => record.fields.iter().find_map(|field| {
            let (shape, offset) = match step {
                Step::Member(name) if field.name == *name => (field.ty.shape.clone(), 0),
                // An anonymous member or a base class lends its own.
                Step::Member(_) if field.name.is_empty() => part(&field.ty.shape, step)?,
                _ => return None,
            };
            Some((shape, field.offset? + offset))
        }),
        (Shape::Array(element, length), &Step::Element(index)) => {
            let index = u64::try_from(index).ok().filter(|index| Some(index) < length.as_ref())?;
            Some((unpadded(element).shape.clone(), index * element.size()?))
        }
        (&Shape::Vector(scalar, lanes), _) => {
            let lane = match *step {
                Step::Element(index) => u64::try_from(index).ok(),
                Step::Member(name) => match name.strip_prefix(['s', 'S']).filter(|digit| digit.len() == 1) {
                    Some(digit) => u64::from_str_radix(digit, 16).ok(),
                    None => ["x", "y", "z", "w"].into_iter().zip(0..).find(|(lane, _)| *lane == name).map(|(_, at)| at),
                },
            };
            lane.filter(|&lane| lane < lanes.into()).map(|lane| (Shape::Scalar(scalar), lane * scalar.size()))
        }
        _ => None,
    }
}

/// A shader's array may have its elements further apart than they are long.
fn unpadded(element: &Type) -> &Type {
    element.parts().next().filter(|_| element.name.starts_with("padded ")).map_or(element, |value| value)
}

fn integer(shape: &Shape) -> Option<Scalar> {
    use Scalar::*;
    let (Shape::Scalar(scalar) | Shape::Enum(Some(scalar), _)) = *shape else { return None };
    matches!(scalar, Bool | I8 | U8 | I16 | U16 | I32 | U32 | I64 | U64).then_some(scalar)
}
