//! Reading names and types that come from outside a module, such as a demangler's, as they would be at its end.

use std::sync::Arc;

use super::Reader;
use crate::base::Diagnostic;
use crate::front::Job;
use crate::front::c::declarations::Actual;
use crate::front::c::{Head, Scenario, Token, lex_fragment};
use crate::ir::{Arg, Indirection, Kernel, MangledParameter, Name, Shape};

/// A module that has been read to its end.
pub struct Scope<'r, 'a> {
    reader: &'r mut Reader<'a>,
    templates: Vec<Kernel>,
}

impl<'a> Reader<'a> {
    pub fn scope(&mut self, job: &Job) -> Result<Scope<'_, 'a>, Diagnostic> {
        self.read(job, &Scenario::default())?;
        let templates = self.kernels.drain(..).map(|found| found.kernel).filter(Kernel::is_generic).collect();
        Ok(Scope { reader: self, templates })
    }
}

impl Scope<'_, '_> {
    /// For a name such as `scale<float, 8>`, that instance of each of the module's kernel templates so called.
    pub fn instances(&mut self, name: &Name) -> Vec<Kernel> {
        let tokens = self.lex(name);
        let heads = self.reader.parser(&tokens).named_instances();
        self.kernels(heads, name)
    }

    /// The same where the arguments are not all understood. `text` is the name as a source would have it, and the
    /// kernels get `name`.
    pub fn approximate_instances(&mut self, name: &Name, text: &str, actual: Actual<'_>) -> Vec<Kernel> {
        let tokens = self.lex(text);
        let mut heads = self.reader.parser(&tokens).approximate_instances(actual);
        heads.iter_mut().for_each(|head| head.name = name.clone());
        self.kernels(heads, name)
    }

    fn kernels(&mut self, heads: Vec<Head>, name: &Name) -> Vec<Kernel> {
        for head in heads {
            self.reader.add_kernel(head, &[], &[], true, None);
        }
        let template = name.template();
        let is_external = self.templates.iter().find(|it| it.name == template).is_none_or(|it| it.is_external);
        self.reader.kernels.drain(..).map(|found| Kernel { is_external, ..found.kernel }).collect()
    }

    /// Reads a list of types.
    pub fn parameters(&mut self, list: &str) -> Vec<MangledParameter> {
        let tokens = self.lex(list);
        self.reader.parser(&tokens).mangled_parameters()
    }

    fn lex(&mut self, text: &str) -> Vec<Token> {
        // Apart, so that no two of them are taken for a shift.
        lex_fragment(&text.replace('>', "> "), 0, true, &mut self.reader.preprocessor.symbols)
    }
}

/// The argument of a template instance, spelled with its own type in place of `T`.
pub fn concrete(arg: &Arc<Arg>) -> Arc<Arg> {
    let spelling = match (arg.points_to_const(), &arg.payload().shape) {
        (true, Shape::Pointer(_)) => format!("{} const*", arg.payload().name),
        (true, _) => format!("const {}", arg.ty.name),
        _ => arg.ty.name.clone(),
    };
    let (mut concrete, mut ty) = (Arg::new(arg.name.clone(), spelling, arg.ty.clone(), arg.passing), &arg.ty);
    while let Shape::Pointer(pointee) = &ty.shape {
        let is_const = Arc::ptr_eq(ty, &arg.ty) && arg.points_to_const();
        concrete.written.indirections.insert(0, Indirection { is_const, ..Indirection::default() });
        ty = pointee;
    }
    Arc::new(concrete)
}
