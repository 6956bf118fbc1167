//! The import rule: `api → driver → { host, front, passes, back } → ir → base`.
//!
//! A layer names only layers to its right. `front/c` names no language, except in its tests.

use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const LAYERS: [&[&str]; 5] = [&["api"], &["driver"], &["host", "front", "passes", "back"], &["ir"], &["base"]];
const LANGUAGES: [&str; 6] = ["opencl", "cuda", "spirv", "ptx", "glsl", "wgsl"];

fn rank(layer: &str) -> Option<usize> {
    LAYERS.iter().position(|peers| peers.contains(&layer))
}

fn may_name(module: &[&str], path: &[&str]) -> bool {
    let is_shared = module.starts_with(&["front", "c"]) && !module.contains(&"tests");
    match path {
        // `front` as a whole brings the languages with it.
        ["front"] | ["front", "*"] if is_shared => false,
        ["front", folder, ..] if is_shared => !LANGUAGES.contains(folder),
        // What else the crate's root holds is the public API, and has no rank.
        [layer, ..] => *layer == module[0] || rank(layer) > rank(module[0]),
        [] => false,
    }
}

/// The paths that the file at this place below `src` names against the rule, each from the crate's root.
fn violations(file: &str, source: &str) -> Vec<String> {
    let module: Vec<_> = file.trim_end_matches(".rs").split('/').filter(|part| *part != "mod").collect();
    assert!(rank(module[0]).is_some(), "{file} is in no layer");
    let paths = paths_in(source.parse().unwrap(), &module.iter().map(ToString::to_string).collect::<Vec<_>>());
    let refused = paths.iter().filter(|path| !may_name(&module, &path.iter().map(String::as_str).collect::<Vec<_>>()));
    refused.map(|path| path.iter().fold("crate".to_owned(), |text, name| text + "::" + name)).collect()
}

/// Where each path that begins with `crate`, `super` or `self` leads.
fn paths_in(stream: TokenStream, module: &[String]) -> Vec<Vec<String>> {
    use TokenTree::{Group, Ident, Punct};
    let tokens: Vec<_> = stream.into_iter().collect();
    let (mut rest, mut paths) = (&tokens[..], Vec::new());
    loop {
        rest = match rest {
            [] => return paths,
            // Neither a visibility nor generated code imports anything.
            [Ident(word), Group(_), rest @ ..] if word == "pub" => rest,
            [Ident(word), Punct(_), Group(_), rest @ ..] if word == "quote" => rest,
            [Ident(word), Ident(name), Group(body), rest @ ..] if word == "mod" => {
                paths.extend(paths_in(body.stream(), &[module, &[name.to_string()]].concat()));
                rest
            }
            [Ident(word), ..] if word == "crate" || word == "super" || word == "self" => {
                follow(rest, module.to_vec(), &mut paths)
            }
            [Group(group), rest @ ..] => {
                paths.extend(paths_in(group.stream(), module));
                rest
            }
            [_, rest @ ..] => rest,
        };
    }
}

/// Adds the ends of the path or `use` tree that the tokens begin with, and gives the tokens after it.
fn follow<'a>(tokens: &'a [TokenTree], mut path: Vec<String>, paths: &mut Vec<Vec<String>>) -> &'a [TokenTree] {
    let is = |token: &TokenTree, text: &str| token.to_string() == text;
    match &tokens[0] {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<_> = group.stream().into_iter().collect();
            for branch in inner.split(|token| is(token, ",")).filter(|branch| !branch.is_empty()) {
                follow(branch, path.clone(), paths);
            }
            return &tokens[1..];
        }
        token if is(token, "crate") => path.clear(),
        token if is(token, "super") => path.truncate(path.len() - 1),
        token if is(token, "self") => {}
        token => path.push(token.to_string().trim_start_matches("r#").to_owned()),
    }
    match &tokens[1..] {
        [first, second, rest @ ..] if is(first, ":") && is(second, ":") => follow(rest, path, paths),
        rest => {
            paths.push(path);
            rest
        }
    }
}

#[test]
fn the_generator_keeps_the_import_rule() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut files, mut found) = (0, Vec::new());
    for entry in walkdir::WalkDir::new(&src).sort_by_file_name().into_iter().map(Result::unwrap) {
        let file = entry.path().strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/");
        if file.ends_with(".rs") && file != "lib.rs" {
            let paths = violations(&file, &fs::read_to_string(entry.path()).unwrap());
            found.extend(paths.iter().map(|path| format!("{file} names {path}")));
            files += 1;
        }
    }
    assert!(files > 100, "only {files} files were read");
    assert!(found.is_empty(), "against the import rule:\n{}", found.join("\n"));
}

#[test]
fn every_way_of_naming_a_forbidden_module_is_seen() {
    for (file, source, expected) in [
        ("base/a.rs", "use crate::ir::Module;", "crate::ir::Module"),
        ("driver/mod.rs", "pub(crate) use crate::api as outer;", "crate::api"),
        ("front/a.rs", "use crate::{base::Span, host::{self, disk::*},};", "crate::host crate::host::disk::*"),
        ("back/a.rs", "fn f() { g(vec![crate::passes::check()]) }", "crate::passes::check"),
        ("passes/a.rs", "fn f(x: Vec<crate::front::Job>) {}", "crate::front::Job"),
        ("host/a.rs", "macro_rules! m { () => { $crate::back::emit() } }", "crate::back::emit"),
        ("ir/mod.rs", "use super::driver;", "crate::driver"),
        ("ir/a/b.rs", "use self::super::super::{Kernel, super::host};", "crate::host"),
        ("ir/a.rs", "mod inner { use super::super::super::back; }", "crate::back"),
        ("driver/a.rs", "fn f() -> crate::Builder {}", "crate::Builder"),
        ("ir/mod.rs", "use super::*; use crate as root;", "crate::* crate"),
        ("front/c/a.rs", "use crate::front::{Job, cuda::Nvcc, ptx};", "crate::front::cuda::Nvcc crate::front::ptx"),
        ("front/c/lex/mod.rs", "use super::super::opencl;", "crate::front::opencl"),
        ("front/c/mod.rs", "use crate::front; use super::*;", "crate::front crate::front::*"),
        ("front/c/tests/a.rs", "use crate::host::Disk;", "crate::host::Disk"),
    ] {
        assert_eq!(violations(file, source).join(" "), expected, "{file}: {source}");
    }
}

#[test]
fn what_the_rule_allows_is_not_reported() {
    for (file, source) in [
        ("api/a.rs", "use crate::{api::Error, base, driver::run, front::cuda};"),
        ("back/a/b.rs", "use super::super::c; use super::super::super::ir;"),
        ("ir/mod.rs", "mod tests { use super::*; }"),
        ("ir/mod.rs", "pub(crate) struct A(pub(super) u8); impl A { fn f(&self) -> u8 { self.0 } }"),
        ("base/a.rs", "//! [`crate::api`]\n/// [`crate::Builder`]\nconst A: &str = \"crate::ir\"; // crate::host"),
        ("back/mod.rs", "fn f() { quote! { use super::Kernel; } }"),
        ("front/cuda/mod.rs", "use super::{c, ptx};"),
        ("front/c/a.rs", "use crate::front::{Job, c::lex};"),
        ("front/c/preprocess/tests/mod.rs", "use crate::front::opencl;"),
    ] {
        assert_eq!(violations(file, source), [""; 0], "{file}: {source}");
    }
}
