//! Qualified names, with their template arguments.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use super::{Shape, Type};

/// `linalg::scale<float, 8>`. It derefs to that text, and names with the same text are equal.
#[derive(Clone, Default)]
pub struct Name {
    text: String,
    path: Vec<Segment>,
}

/// What stands between two `::`.
#[derive(Clone)]
pub struct Segment {
    pub identifier: String,
    /// Those of a template's instance.
    pub arguments: Option<Vec<TemplateArgument>>,
}

/// Equal arguments display alike.
#[derive(Clone)]
pub enum TemplateArgument {
    Type {
        ty: Arc<Type>,
        is_const: bool,
        points_to_const: bool,
        is_reference: bool,
    },
    Integer(i128),
    Bool(bool),
    /// A number that is known by a name. It displays as the number.
    Enumerator(String, i128),
    /// A function, or a type or constant that is not known. It displays without what it is declared in, which a source
    /// need not write.
    Named(Name),
    /// One that the reader has not resolved, as it is written.
    Spelled(String),
}

#[derive(Clone, PartialEq, Eq)]
pub struct TemplateParameter {
    pub spelling: String,
    /// The type of a value, unless that depends on the arguments.
    pub value_type: Option<String>,
}

impl Name {
    pub fn new(path: Vec<Segment>) -> Self {
        Self { text: joined(&path, "::"), path }
    }

    /// One word in the global scope, whatever characters it has.
    pub fn plain(identifier: &str) -> Self {
        Self { text: identifier.to_owned(), path: vec![Segment::new(identifier)] }
    }

    /// A name from outside the reader: a demangler's, or a build script's. Its text stays as it is.
    pub fn parse(text: &str) -> Self {
        let segment = |text: &str| {
            let Some((identifier, rest)) = text.split_once('<') else { return Segment::new(text) };
            let list = outside_brackets(rest.strip_suffix('>').unwrap_or(rest), ',');
            Segment {
                arguments: Some(list.map(TemplateArgument::written).collect()),
                ..Segment::new(identifier.trim())
            }
        };
        Self { text: text.to_owned(), path: outside_brackets(text, ':').map(segment).collect() }
    }

    pub fn path(&self) -> &[Segment] {
        &self.path
    }

    /// The last word, without its arguments.
    pub fn identifier(&self) -> &str {
        self.path.last().map_or("", |last| &last.identifier)
    }

    pub fn arguments(&self) -> Option<&[TemplateArgument]> {
        self.path.last()?.arguments.as_deref()
    }

    /// What it is declared in. The global scope has the empty name.
    pub fn scope(&self) -> Self {
        Self::new(self.path[..self.path.len().saturating_sub(1)].to_vec())
    }

    pub fn member(&self, segment: Segment) -> Self {
        Self::new([&self.path[..], &[segment]].concat())
    }

    /// The name of the template that it is an instance of, or else itself.
    pub fn template(&self) -> Self {
        self.scope().member(Segment::new(self.identifier()))
    }
}

impl Segment {
    pub fn new(identifier: &str) -> Self {
        Self { identifier: identifier.to_owned(), arguments: None }
    }
}

impl TemplateArgument {
    pub fn written(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Spelled(text.to_owned()), Self::Integer)
    }
}

/// The parts between the separators that stand in no brackets. In parentheses, `<` and `>` may be operators.
fn outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut parentheses, mut angles) = (0, 0);
    let separates = move |c: char| {
        match c {
            '(' | '[' => parentheses += 1,
            ')' | ']' => parentheses -= 1,
            '<' if parentheses == 0 => angles += 1,
            '>' if parentheses == 0 => angles -= 1,
            _ => {}
        }
        c == separator && (parentheses, angles) == (0, 0)
    };
    text.split(separates).map(str::trim).filter(|part| !part.is_empty())
}

fn joined(items: &[impl ToString], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.identifier)?;
        self.arguments.iter().try_for_each(|arguments| write!(f, "<{}>", joined(arguments, ", ")))
    }
}

impl fmt::Display for TemplateArgument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |is_there: &bool, word| if *is_there { word } else { "" };
        match self {
            Self::Type { ty, is_const, points_to_const, is_reference } => match &ty.shape {
                Shape::Pointer(target) if *is_reference && !matches!(target.shape, Shape::Array(..)) => {
                    write!(f, "{}{}&{}", word(points_to_const, "const "), target.name, word(is_const, " const"))
                }
                Shape::Pointer(_) => {
                    write!(f, "{}{}{}", word(points_to_const, "const "), ty.name, word(is_const, " const"))
                }
                _ => write!(f, "{}{}", word(is_const, "const "), ty.name),
            },
            Self::Integer(value) | Self::Enumerator(_, value) => value.fmt(f),
            Self::Named(name) => name.path.last().into_iter().try_for_each(|last| last.fmt(f)),
            Self::Bool(value) => value.fmt(f),
            Self::Spelled(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text, f)
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
