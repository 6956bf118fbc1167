//! The sources as C strings: in the users' templates, and in a table of our own.

mod placeholders;
mod template;

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use self::template::Part;
use super::BackEnd;
use crate::base::{Diagnostic, Errors, Set, SourceFile, hash};
use crate::ir::{File, Model, Output};

/// MSVC refuses a string of more than 65,535 bytes, its NUL included, and a piece of one beyond 16,380.
const LONGEST_STRING: usize = 65_534;
const LONGEST_PIECE: usize = 2000;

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
        let (name, Some(prefix)) = (settings.name(), &settings.c.table_prefix) else { return };
        let adapt = |text: &str| text.replace("$PREFIX", prefix).replace("$NAME", name);
        let mut parts = vec![Part::Text(adapt(TABLE_START)), Part::Sources, Part::Headers];
        for (table, entries) in [("kernels", Part::Kernels), ("headers", Part::HeaderPaths)] {
            let open = Part::Text(format!("\n\nstatic const struct entry {table}[] = {{"));
            parts.extend([open, entries, Part::Text("\n    { NULL, NULL }\n};\n".into())]);
        }
        parts.push(Part::Text(adapt(TABLE_END)));
        output.add(format!("{name}.h"), adapt(TABLE_HEADER));
        let text = fill(name, &parts, &kernels(model), &headers(&model.headers));
        output.files.push(File { name: format!("{name}.c"), text, is_c_source: true });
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

fn initializer(text: &str) -> String {
    if text.len() <= LONGEST_STRING {
        let pieces = text.split_inclusive('\n').flat_map(|line| line.as_bytes().chunks(LONGEST_PIECE));
        return if text.is_empty() { literal(b"") } else { pieces.map(literal).collect::<Vec<_>>().join("\n") };
    }
    let mut list = String::from("{");
    for line in text.as_bytes().chunks(32) {
        for &byte in line {
            // A number above 127 does not fit a signed `char`.
            let _ = if byte < 128 { write!(list, "{byte},") } else { write!(list, "'\\{byte:o}',") };
        }
        list.push('\n');
    }
    list + "0}"
}

/// Pure ASCII, so that no compiler's character set can change a byte.
fn literal(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'\n' => text += "\\n",
            // Two of these may begin a trigraph.
            b'?' if text.ends_with('?') => text += "\\?",
            b'"' | b'\\' => text.extend(['\\', byte as char]),
            b' '..=b'~' => text.push(byte as char),
            _ => _ = write!(text, "\\{byte:03o}"),
        }
    }
    text + "\""
}

const TABLE_HEADER: &str = r#"/* Generated by kernel-registry-build. Do not edit. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The file that holds the kernel of this name, or null. */
const char *$PREFIXget_kernel_source(const char *name);

/* The header at this path, or null. */
const char *$PREFIXget_kernel_header(const char *path);

#ifdef __cplusplus
}
#endif
"#;

const TABLE_START: &str = r#"/* Generated by kernel-registry-build. Do not edit. */
#include "$NAME.h"

#include <stdlib.h>
#include <string.h>

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif

/* Each table is sorted by key. Its last entry only keeps it from being empty. */
struct entry { const char *key, *text; };
"#;

const TABLE_END: &str = "
static int compare(const void *key, const void *entry) {
    return strcmp((const char *)key, ((const struct entry *)entry)->key);
}

static const char *find(const char *key, const struct entry *table, size_t size) {
    const void *found = key ? bsearch(key, table, size / sizeof *table - 1, sizeof *table, compare) : NULL;
    return found ? ((const struct entry *)found)->text : NULL;
}

const char *$PREFIXget_kernel_source(const char *name) { return find(name, kernels, sizeof kernels); }

const char *$PREFIXget_kernel_header(const char *path) { return find(path, headers, sizeof headers); }
";
