//! What a person would call an instance of a template: `unary neg f32` for `unary<&neg, float>`.

use kernel_registry::__private::Word;

use super::{Kernel, Module, Name, Naming, Segment, Shape, Template, TemplateArgument, Type};
use crate::base::{Map, Set};

impl Kernel {
    /// Its name, in which an instance has all that is known of its arguments.
    pub fn path(&self) -> Vec<Segment> {
        let mut path = self.name.path().to_vec();
        if let (Some(Template::Instance(arguments)), Some(last)) = (&self.template, path.last_mut()) {
            last.arguments = Some(arguments.clone());
        }
        path
    }
}

/// The titles of some kernels. An argument goes without what it is declared in, unless only that tells it from another
/// of the same template, as it does `Sum::apply` from `Max::apply`.
pub struct Titles {
    /// By a template and the words of an argument.
    scopes: Map<(String, String), Set<String>>,
}

impl Titles {
    pub fn among<'k>(kernels: impl IntoIterator<Item = &'k Kernel>) -> Self {
        let mut scopes = Map::<_, Set<_>>::default();
        for kernel in kernels.into_iter().filter(|kernel| kernel.name.arguments().is_some()) {
            for Segment { identifier, arguments } in kernel.path() {
                for argument in arguments.iter().flatten() {
                    scopes.entry((identifier.clone(), argument.words())).or_default().insert(argument.scope_words());
                }
            }
        }
        Self { scopes }
    }

    /// Words with spaces between them, if it is an instance.
    pub fn of(&self, kernel: &Kernel) -> Option<String> {
        let mut title = String::new();
        kernel.name.arguments()?;
        for Segment { identifier, arguments } in kernel.path() {
            title.extend([" ", &identifier]);
            arguments.iter().flatten().for_each(|argument| self.add_words(&identifier, argument, &mut title));
        }
        Some(title)
    }

    /// What a kernel's launcher is called after, if not after its name.
    pub fn of_launcher(&self, kernel: &Kernel, module: &Module) -> Option<String> {
        self.of(kernel).or_else(|| module.title_of_main(kernel).map(str::to_owned))
    }

    pub fn add_words(&self, template: &str, argument: &TemplateArgument, title: &mut String) {
        if self.scopes.get(&(template.to_owned(), argument.words())).is_some_and(|scopes| scopes.len() > 1) {
            *title += &argument.scope_words();
        }
        argument.add_words(title);
    }
}

impl Name {
    fn add_words(&self, title: &mut String) {
        self.path().last().into_iter().for_each(|last| last.add_words(title));
    }
}

impl Module {
    /// The stem of its file, for a shader that is only called `main`.
    pub fn title_of_main(&self, kernel: &Kernel) -> Option<&str> {
        let name = self.file.key.rsplit('/').next().filter(|_| kernel.spirv.is_some() && &*kernel.name == "main")?;
        name.split('.').find(|part| !part.is_empty())
    }
}

impl Segment {
    fn add_words(&self, title: &mut String) {
        title.extend([" ", &self.identifier]);
        self.arguments.iter().flatten().for_each(|argument| argument.add_words(title));
    }
}

impl TemplateArgument {
    fn words(&self) -> String {
        let mut words = String::new();
        self.add_words(&mut words);
        words
    }

    fn scope_words(&self) -> String {
        let name = match self {
            Self::Named(name) => Some(name),
            Self::Type { ty, .. } => ty.declared_name(),
            _ => None,
        };
        let mut words = String::new();
        name.into_iter().for_each(|name| name.scope().path().iter().for_each(|it| it.add_words(&mut words)));
        words
    }

    /// A number after a digit is joined to it as in `f32x4`, since `F324` cannot be read.
    fn add_words(&self, title: &mut String) {
        match self {
            Self::Type { ty, is_const, points_to_const, .. } => {
                title.extend((*is_const || *points_to_const).then_some(" const"));
                ty.add_words(title);
            }
            Self::Integer(value @ ..0) => *title += &format!(" minus{}", value.unsigned_abs()),
            Self::Integer(value) if title.ends_with(|c: char| c.is_ascii_digit()) => *title += &format!("x{value}"),
            Self::Enumerator(name, _) => title.extend([" ", name]),
            Self::Named(name) => name.add_words(title),
            Self::Integer(_) | Self::Bool(_) | Self::Spelled(_) => *title += &format!(" {self}"),
        }
    }
}

impl Type {
    /// Its own, or that of what it points to.
    fn declared_name(&self) -> Option<&Name> {
        match (&self.shape, &self.naming) {
            (Shape::Pointer(pointee), _) => pointee.declared_name(),
            (_, Naming::Declared(name)) => Some(name),
            _ => None,
        }
    }

    fn add_words(&self, title: &mut String) {
        match (&self.shape, &self.naming) {
            (Shape::Scalar(scalar), _) => title.extend([" ", scalar.word()]),
            (Shape::Pointer(pointee), _) => {
                pointee.add_words(title);
                *title += " ptr";
            }
            (_, Naming::Declared(name)) => name.add_words(title),
            _ => Name::parse(self.name.trim_start_matches("__nv_")).add_words(title),
        }
    }
}
