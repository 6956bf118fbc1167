//! The C preprocessor on WGSL. It reads copies of the files in which C's lexer finds nothing to trip over, and what it
//! gives becomes edits to the files themselves.

mod dialect;
mod edits;
mod mask;

use kernel_registry::Language;

use self::mask::{Masks, with_signs_apart};
use crate::base::{Diagnostic, Errors, Loader, Map, Span, hash, limits};
use crate::front::c::{self, Expanded, Run, Word};
use crate::front::{Define, DefineKind, Job};
use crate::ir::Module;

/// The module with its program, and no kernels yet.
pub fn module(job: &Job, defines: &[Define], loader: &dyn Loader) -> Result<Module, Errors> {
    // The others say what a device's compiler defines, and naga defines nothing.
    let given = |all: &[Define]| Vec::from_iter(all.iter().filter(|it| it.kind == DefineKind::Given).cloned());
    let (defines, mut masked) = (given(defines), job.clone());
    masked.command_line.defines = given(&job.command_line.defines);
    let all = defines.iter().chain(&masked.command_line.defines);
    let latest = Map::from_iter(all.map(|define| (define.macro_name(), define)));
    // Defined anew, so that the module's options keep the spelling that they were given in.
    for (macro_name, Define { name, value, .. }) in &latest {
        let (value, _) = with_signs_apart(value);
        masked.command_line.preamble += &format!("#undef {macro_name}\n#define {name} {value}\n");
    }
    let masks = Masks::new(loader, latest.keys().map(|&name| name.to_owned()).collect());
    masked.file = masks.of(&job.file);
    let Expanded { options, runs: [forced, own] } = c::expand(&dialect::DIALECT, &defines, &masked, &masks)
        .map_err(|errors| Vec::from_iter(errors.into_iter().map(|error| masks.restore(error))))?;
    let includes = loader.forced_includes();
    let text = |file, copy, runs: Vec<Run>| {
        edits::text(file, runs.into_iter().map(|run| without_subgroups(masks.restore_run(run, copy))))
    };
    let (prelude, text) = (text(&includes, &includes, forced), text(&job.file, &masked.file, own));
    if prelude.length + text.length > limits::PROGRAM_SIZE {
        let message = format!("with its includes, this module is larger than {} MiB", limits::PROGRAM_SIZE >> 20);
        return Err(Diagnostic::error(message).at(Span::new(&job.file, 0, 0)).into());
    }
    let hash = options.iter().fold(hash::mix(prelude.hash, text.hash), |hash, option| hash::mix_str(hash, option));
    let plain = Module::of_file(&job.file, Language::Wgsl, Vec::new());
    Ok(Module { options, prelude, text, hash, ..plain })
}

/// naga has the subgroup functions at all times, and refuses the `enable` that the standard asks for.
fn without_subgroups(mut run: Run) -> Run {
    let words = &mut run.words;
    let is = |word: Option<&Word>, text: &str| word.is_some_and(|word| word.text == text);
    let (mut at, mut enable) = (0, None);
    while at < words.len() {
        match (&*words[at].text, enable) {
            ("enable", _) => enable = Some(at),
            (";", _) => enable = None,
            ("subgroups", Some(start)) => {
                let end = at + 1 + usize::from(is(words.get(at + 1), ","));
                let is_alone = at == start + 1 && is(words.get(end), ";");
                let dropped = if is_alone { start..end + 1 } else { at..end };
                (at, enable) = (dropped.start, enable.filter(|_| !is_alone));
                words.drain(dropped);
                continue;
            }
            _ => {}
        }
        at += 1;
    }
    run
}
