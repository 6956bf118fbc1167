//! Kernel templates that share a name: a prototype and its definition, or overloads.

use std::rc::Rc;
use std::sync::Arc;

use super::Parser;
use super::kernel::Head;
use super::template::{Form, Template};
use crate::ir::Arg;

impl Parser<'_> {
    /// What `make` gives for a template and for the earlier ones of its name, once for each signature.
    pub(super) fn for_overloads(
        &mut self,
        last: Option<Rc<Template>>,
        make: impl Fn(&mut Self, &Template) -> Option<Head>,
    ) -> Vec<Head> {
        let earlier = |template: &Rc<Template>| match &template.form {
            Form::Kernel(generic) => generic.overload.clone(),
            _ => None,
        };
        let is_defined = |template: &Template| matches!(&template.form, Form::Kernel(generic) if generic.is_defined);
        let mut templates = Vec::from_iter(std::iter::successors(last, earlier));
        templates.sort_by_key(|template| !is_defined(template));
        let mut heads = Vec::<Head>::new();
        for template in templates {
            let Some(head) = make(self, &template) else { continue };
            match heads.iter_mut().find(|known| have_same_types(&known.args, &head.args)) {
                Some(known) if is_defined(&template) => known.keep_what_holds_for(&head),
                Some(_) => {}
                None => heads.push(head),
            }
        }
        heads
    }
}

impl Head {
    /// Only a condition that is not read, such as `enable_if` in the result, tells the two definitions apart.
    fn keep_what_holds_for(&mut self, other: &Self) {
        for (arg, _) in self.args.iter_mut().zip(&other.args).filter(|(arg, other)| arg.name != other.name) {
            *arg = arg.with_name("");
        }
        (self.shared, self.launch_bounds, self.work_group_size) = Default::default();
        self.dynamic_shared |= other.dynamic_shared;
    }
}

pub(super) fn have_same_types(a: &[Arc<Arg>], b: &[Arc<Arg>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.has_type_of(b))
}
