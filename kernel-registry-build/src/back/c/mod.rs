//! The sources as C strings: in the users' templates, and in a table of our own.

mod literal;
mod placeholders;
mod table;
mod template;

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use self::literal::{initializer, literal};
use self::template::Part;
use super::BackEnd;
use crate::base::{Diagnostic, Errors, Set, SourceFile, hash};
use crate::ir::{File, Model, Output};

type Entries<'a> = Vec<(&'a str, &'a SourceFile)>;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub templates: Vec<PathBuf>,
    pub template_values: Vec<(String, String)>,
    /// Whether `${NAME}` is a placeholder too.
    pub fills_dollars: bool,
    /// If the table is wanted: what its functions' names begin with.
    pub table_prefix: Option<String>,
}

pub struct C;

impl BackEnd for C {
    /// The table needs a prefix that C takes, and no two outputs may be one file.
    fn check(&self, model: &Model, settings: &super::Settings) -> Result<(), Errors> {
        let (name, mut errors) = (settings.name(), Vec::new());
        let mut taken = Set::from_iter([format!("{name}.rs")]);
        if let Some(prefix) = &settings.c.table_prefix {
            let is_word = prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if !is_word || prefix.starts_with(|c: char| c.is_ascii_digit()) {
                errors.push(Diagnostic::error(format!("{prefix:?} cannot begin the name of a C function")));
            }
            taken.extend([format!("{name}.h"), format!("{name}.c")]);
        }
        for template in template::parse_all(model, &settings.c) {
            match template {
                Ok((name, _)) if taken.insert(name.clone()) => {}
                Ok((name, _)) => errors.push(
                    Diagnostic::error(format!("two of the files to write are called `{name}`"))
                        .help("rename the template"),
                ),
                Err(found) => errors.extend(found),
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn emit(&self, model: &Model, settings: &super::Settings, output: &mut Output) {
        for (name, parts) in template::parse_all(model, &settings.c).flatten() {
            let text = fill(&name, &parts, &kernels(model), &headers(&model.template_headers));
            output.files.push(File { name, text, is_c_source: true });
        }
        if let Some(prefix) = &settings.c.table_prefix {
            table::write(model, settings.name(), prefix, output);
        }
    }
}

/// What `REGISTRY.kernel(name).source()` gives for each name, in the order of `strcmp`.
fn kernels(model: &Model) -> Entries<'_> {
    let all = model.kernels_by_name().into_iter().map(|(kernel, id)| (&*kernel.name, &model.modules[id.module]));
    let mut entries: Entries<'_> =
        all.filter(|(_, module)| !module.is_binary()).map(|(name, it)| (name, &*it.text.file)).collect();
    entries.dedup_by_key(|(name, _)| *name);
    entries
}

fn headers(paths: &[(String, Arc<SourceFile>)]) -> Entries<'_> {
    paths.iter().map(|(path, file)| (&**path, &**file)).collect()
}

fn fill(file_name: &str, parts: &[Part], kernels: &Entries<'_>, headers: &Entries<'_>) -> String {
    // Each set of definitions has names of its own, also where a build compiles several files as one.
    let (mut out, mut sources_salt, mut headers_salt) = (String::new(), 0, 0);
    for (index, part) in parts.iter().enumerate() {
        let (entries, kind, salt) = match part {
            Part::Sources | Part::Kernels => (kernels, "source", &mut sources_salt),
            _ => (headers, "header", &mut headers_salt),
        };
        let name = |file: &SourceFile, salt| format!("kernel_registry_{kind}_{:016x}", hash::mix(salt, file.hash));
        match part {
            Part::Text(text) => out += text,
            Part::Sources | Part::Headers => {
                *salt = hash::mix_str(index as u64, file_name);
                let mut seen = Set::default();
                for (_, file) in entries.iter().filter(|(_, file)| seen.insert(file.hash)) {
                    let _ = write!(out, "\nstatic const char {}[] =\n{};", name(file, *salt), initializer(&file.text));
                }
            }
            Part::Kernels | Part::HeaderPaths => {
                for (key, file) in entries {
                    let _ = write!(out, "\n    {{ {}, {} }},", literal(key.as_bytes()), name(file, *salt));
                }
            }
        }
    }
    out
}
