//! The macros that no source defines: the compiler's, and those of the headers that are not read.
//!
//! There are thousands, and a module asks for few. So one is looked up, and defined, when a condition or a constant
//! first names it.

use super::definition::{Form, Macro, Visibility};
use super::{Preprocessor, system};
use crate::front::c::{Column, Counter, Symbol, Target, lex_fragment, symbol};

/// What is known of a name before any source is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Defined,
    /// Defined, with a value that depends on the compiler's version or that is no number.
    Vague,
    Possible,
    Absent,
    /// Only a `-D`, or a header that is not known, would define it.
    Unlisted,
}

#[derive(Clone, Copy)]
pub struct Listed {
    standing: Standing,
    /// A bit for each standard header that defines it. Zero if it needs none.
    headers: u128,
    /// A bit for each library that may define it.
    libraries: u32,
    value: &'static str,
}

/// How freely something outside the sources may have chosen a macro.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freedom {
    Value,
    Any,
}

/// [`Counter::Unread`] has a bit for each library with a header that was not read. This is for a header of no known library.
const ANYTHING: u32 = u32::MAX;

impl Preprocessor<'_> {
    /// Defines the macro of this name, if the real compiler would have it here. For a constant it is enough that it may.
    pub(super) fn define_outside_macro(&mut self, name: Symbol) {
        if self.state.get(Column::Macro, name.0) != 0 || self.state.get(Column::Undefined, name.0) != 0 {
            return;
        }
        let (visibility, value) = match self.listed(name) {
            Listed { standing: Standing::Defined, value, .. } => (Visibility::Everywhere, value),
            Listed { standing: Standing::Vague, value: "", .. } => (Visibility::Conditions, "1"),
            Listed { standing: Standing::Vague, value, .. } => (Visibility::Conditions, value),
            Listed { standing: Standing::Possible, value, .. } if !self.in_condition && !value.is_empty() => {
                (Visibility::Everywhere, value)
            }
            _ => return,
        };
        let body = lex_fragment(value, 0, self.target.is_cpp(), &mut self.symbols);
        let id = self.add_macro(Macro { visibility, ..Macro::new(name, Form::Object, body) });
        self.state.set(Column::Macro, name.0, id);
        self.add_to_history(name.0.into());
    }

    /// The same, as far as a condition sees it.
    pub(super) fn define_for_conditions(&mut self, name: Symbol) {
        let was_in_condition = std::mem::replace(&mut self.in_condition, true);
        self.define_outside_macro(name);
        self.in_condition = was_in_condition;
    }

    /// `None` if the sources, the build script or the compiler leave no doubt about this name.
    pub(super) fn doubt(&mut self, name: Symbol) -> Option<Freedom> {
        if self.is_defined(name) {
            return (self.is_built_in(name) && self.listed(name).standing == Standing::Vague).then_some(Freedom::Value);
        }
        let Listed { standing, libraries, .. } = self.listed(name);
        let is_doubtful = match (standing, self.state.counter(Counter::Unread)) {
            _ if self.state.get(Column::Undefined, name.0) != 0 => false,
            (Standing::Possible, _) | (Standing::Unlisted, ANYTHING) => true,
            (Standing::Unlisted, unread) => unread & libraries != 0,
            _ => false,
        };
        is_doubtful.then_some(Freedom::Any)
    }

    /// Of a macro whose value is doubtful.
    pub(super) fn least_value(&self, name: Symbol) -> i128 {
        let mut oldest = self.target.dialect.outside_macros.oldest.iter();
        oldest.find(|it| it.0 == self.symbols.text(name)).map_or(i64::MIN.into(), |it| it.1)
    }

    fn is_built_in(&self, name: Symbol) -> bool {
        self.macro_named(name)
            .and_then(|found| found.name_position)
            .is_none_or(|position| self.files.at(position).base == 0)
    }

    /// Takes note of a header that was not found.
    pub(super) fn note_unread_header(&mut self, header: Symbol, name: &str) {
        let standard = self.target.dialect.outside_macros.table.lines().next().unwrap_or_default();
        match standard.split(' ').skip(1).position(|known| known == name) {
            Some(index) => self.state.append(Counter::StandardHeaders, index as u32),
            None => {
                let unread = self.state.counter(Counter::Unread) | system::libraries_of(name).unwrap_or(ANYTHING);
                self.state.set_counter(Counter::Unread, unread);
            }
        }
        self.add_to_history(header.0.into());
    }

    /// Whether the module has included a header that is neither read nor stood in for.
    pub fn has_unread_header(&self) -> bool {
        self.state.counter(Counter::Unread) != 0
    }

    pub(super) fn listed(&mut self, name: Symbol) -> Listed {
        let (text, target) = (self.symbols.text(name), self.target);
        let listed = *self
            .outside
            .entry(name)
            .or_insert_with(|| Listed { libraries: system::libraries_with(text), ..look_up(text, target) });
        let is_included =
            || self.state.values(Counter::StandardHeaders).any(|header| listed.headers >> header & 1 != 0);
        let standing = match listed.standing {
            // The table has the features of one version of the standard.
            _ if text.starts_with("__cpp_") && !self.is_built_in(symbol::CPLUSPLUS) => {
                return Listed::bare(Standing::Possible);
            }
            standing if listed.headers == 0 || is_included() => standing,
            _ if self.has_unread_header() => Standing::Possible,
            _ => Standing::Unlisted,
        };
        Listed { standing, ..listed }
    }
}

impl Listed {
    fn bare(standing: Standing) -> Self {
        Self { standing, headers: 0, libraries: 0, value: "" }
    }

    pub fn is_absent(self) -> bool {
        self.standing == Standing::Absent
    }
}

fn look_up(name: &str, target: Target) -> Listed {
    let macros = &target.dialect.outside_macros;
    let fits = |word: &str| word.strip_suffix('*').map_or(word == name, |start| name.starts_with(start));
    let host = match target.arch {
        Some("x86_64") if target.windows => 'w',
        Some("x86_64") => 'x',
        Some("aarch64") if !target.windows => 'a',
        _ => '*',
    };
    let mut otherwise = Standing::Unlisted;
    for line in lines_from(name, macros.table) {
        let [word, hosts, headers, mark, value] = Vec::from_iter(line.splitn(5, ' ').chain([""]).take(5))[..] else {
            break;
        };
        let [mark, value] = (macros.in_version)(name, target).unwrap_or([mark, value]);
        let standing = match mark {
            _ if word != name => break,
            "=" => Standing::Defined,
            "~" => Standing::Vague,
            "-" => Standing::Absent,
            _ => Standing::Possible,
        };
        if hosts.contains([host, '*']) {
            return Listed { standing, headers: u128::from_str_radix(headers, 16).unwrap_or(0), libraries: 0, value };
        }
        otherwise = Standing::Possible;
    }
    Listed::bare(match otherwise {
        _ if macros.absent.split(' ').any(fits) => Standing::Absent,
        _ if macros.possible.split(' ').any(fits) => Standing::Possible,
        _ => otherwise,
    })
}

/// The lines of a sorted text, from the first that does not come before this name.
fn lines_from(name: &str, table: &'static str) -> std::str::Lines<'static> {
    let (mut start, mut end) = (0, table.len());
    while start < end {
        let line = table[..start.midpoint(end)].rfind('\n').map_or(0, |at| at + 1);
        if table[line..] < *name {
            start = table[line..].find('\n').map_or(end, |length| line + length + 1);
        } else {
            end = line;
        }
    }
    table[start..].lines()
}
