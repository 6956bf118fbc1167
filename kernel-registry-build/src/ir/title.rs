//! What a person would call an instance of a template: `unary neg f32` for `unary<&neg, float>`.

use kernel_registry::__private::Word;

use super::{Kernel, Name, Naming, Segment, Shape, Template, TemplateArgument, Type};

impl Kernel {
    /// Its name, in which an instance has all that is known of its arguments.
    pub fn path(&self) -> Vec<Segment> {
        let mut path = self.name.path().to_vec();
        if let (Some(Template::Instance(arguments)), Some(last)) = (&self.template, path.last_mut()) {
            last.arguments = Some(arguments.clone());
        }
        path
    }

    /// Words with spaces between them, if it is an instance.
    pub fn title(&self) -> Option<String> {
        let mut title = String::new();
        self.name.arguments()?;
        self.path().iter().for_each(|segment| segment.add_words(&mut title));
        Some(title)
    }
}

impl Segment {
    fn add_words(&self, title: &mut String) {
        title.extend([" ", &self.identifier]);
        self.arguments.iter().flatten().for_each(|argument| argument.add_words(title));
    }
}

impl TemplateArgument {
    /// A number after a digit is joined to it as in `f32x4`, since `F324` cannot be read.
    pub fn add_words(&self, title: &mut String) {
        match self {
            Self::Type { ty, is_const, points_to_const, .. } => {
                title.extend((*is_const || *points_to_const).then_some(" const"));
                ty.add_words(title);
            }
            Self::Integer(value @ ..0) => *title += &format!(" minus{}", value.unsigned_abs()),
            Self::Integer(value) if title.ends_with(|c: char| c.is_ascii_digit()) => *title += &format!("x{value}"),
            Self::Enumerator(name, _) => title.extend([" ", name]),
            Self::Named(segment) => segment.add_words(title),
            Self::Integer(_) | Self::Bool(_) | Self::Spelled(_) => *title += &format!(" {self}"),
        }
    }
}

impl Type {
    fn add_words(&self, title: &mut String) {
        match (&self.shape, &self.naming) {
            (Shape::Scalar(scalar), _) => title.extend([" ", scalar.word()]),
            (Shape::Pointer(pointee), _) => {
                pointee.add_words(title);
                *title += " ptr";
            }
            _ => {
                let name = match &self.naming {
                    Naming::Declared(name) => name,
                    _ => &Name::parse(self.name.trim_start_matches("__nv_")),
                };
                name.path().last().into_iter().for_each(|last| last.add_words(title));
            }
        }
    }
}
