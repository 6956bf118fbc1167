//! What depends on a macro that the real compiler, or a header that was not read, may define.

use std::sync::Arc;

use super::readings::{Reading, Readings, forget_type, has_sized_shared};
use super::{Found, Reader};
use crate::base::{Diagnostic, Set, Span, Warning};
use crate::front::c::{Depends, Scenario, Symbol};
use crate::ir::HostFunction;

impl Reader<'_> {
    /// Makes all unknown that differs between the branches, and warns of it. A constant is left out.
    pub(super) fn settle_doubts(
        &mut self,
        scenario: &Scenario,
        reading: &mut Reading,
        readings: &mut Readings<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) {
        let inactive = reading.kernels.iter().filter(|it| !it.kernel.is_active());
        let inactive = Set::from_iter(inactive.map(|it| it.kernel.name.to_string()));
        for found in reading.kernels.iter_mut().filter(|it| it.kernel.is_active()) {
            let has_versions =
                found.trace.version != Depends::NONE && inactive.contains(&found.kernel.name.to_string());
            found.kernel.has_versions = has_versions;
            if (has_versions || found.may_differ())
                && let kernel = &mut found.kernel
                && let Some(name) = self.keep_what_holds(kernel, has_versions, scenario, readings)
                && !kernel.is_generic()
            {
                kernel.is_doubtful = true;
                warnings.push(self.warning(name, "a type", Some(kernel.span.clone())));
            }
        }
        for (variable, _) in
            reading.variables.iter_mut().filter(|(it, depends)| it.ty.layout.is_some() && *depends != Depends::NONE)
        {
            let find = |it: &Reading| {
                let (other, depends) = it.variables.iter().find(|(other, _)| other.name == variable.name)?;
                Some((other.ty == variable.ty, *depends, Depends::NONE))
            };
            if let Some(name) = first_to_differ(self.alternatives(scenario, readings, &[], &find)) {
                warnings.push(self.warning(name, &format!("the type of `{}`", variable.name), None));
                forget_type(variable);
            }
        }
        for (function, _) in reading.host_functions.iter_mut().filter(|(_, depends)| *depends != Depends::NONE) {
            let find = |it: &Reading| {
                let (other, depends) = it.host_functions.iter().find(|(it, _)| it.symbol() == function.symbol())?;
                Some((
                    other.head.args == function.head.args && other.result == function.result,
                    *depends,
                    Depends::NONE,
                ))
            };
            if let Some(name) = first_to_differ(self.alternatives(scenario, readings, &[], &find)) {
                let HostFunction { head, result, .. } = Arc::make_mut(function);
                (head.args, *result) = Default::default();
                head.incomplete = Some(self.preprocessor.symbols.text(name).to_owned());
            }
        }
        reading.constants.retain(|constant, (value, depends)| {
            if *depends == Depends::NONE {
                return true;
            }
            let find = |it: &Reading| {
                it.constants.get(constant).map(|(other, depends)| (other == value, *depends, Depends::NONE))
            };
            let blamed = first_to_differ(self.alternatives(scenario, readings, &[], &find));
            warnings.extend(blamed.map(|name| self.warning(name, &format!("the constant `{constant}`"), None)));
            blamed.is_none()
        });
    }

    fn warning(&self, name: Symbol, what: &str, span: Option<Span>) -> Diagnostic {
        let name = self.preprocessor.symbols.text(name);
        let message =
            format!("{what} is unknown: it depends on `{name}`, which the compiler or an unread header may supply");
        let help = "say which with `.assume_defined(…)` or `.assume_undefined(…)`, or the CLI's flags of those names";
        Diagnostic { span, ..Diagnostic::warning(Warning::DoubtfulMacro, message).help(help) }
    }
}

impl Found {
    fn may_differ(&self) -> bool {
        let Self { kernel, trace, .. } = self;
        (trace.head != Depends::NONE && !trace.settled.covers(kernel))
            || (trace.body != Depends::NONE && has_sized_shared(kernel))
    }
}

fn first_to_differ(alternatives: Vec<(Option<bool>, Symbol)>) -> Option<Symbol> {
    alternatives.into_iter().find(|(is_same, _)| *is_same != Some(true)).map(|(_, name)| name)
}
