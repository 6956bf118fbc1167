//! Kernel trees in temporary folders, the compilers that serve as oracles, and seeded randomness.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kernel_registry_build::{Builder, Error};
use serde_json::Value;

pub struct Tree {
    folder: tempfile::TempDir,
}

impl Tree {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self { folder: tempfile::Builder::new().prefix("tree").tempdir().unwrap() };
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Each file by its path in the tree.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.root()).into_iter().map(Result::unwrap);
        let name = |path: &Path| path.strip_prefix(self.root()).unwrap().to_string_lossy().replace('\\', "/");
        // Windows locks an output folder through a file.
        let files = entries.filter(|it| it.file_type().is_file() && it.file_name() != ".kernel-registry.lock");
        files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect()
    }

    /// Those in a folder of embedded files, sorted, without the empty ones and our tables.
    pub fn embedded_texts(&self, folder: &str) -> Vec<String> {
        let is_text = |path: &str| path.starts_with(folder) && !path.ends_with(".numbers") && !path.ends_with(".edits");
        let files = self.contents().into_iter().filter(|(path, text)| is_text(path) && !text.is_empty());
        let mut texts: Vec<_> = files.map(|(_, text)| String::from_utf8(text).unwrap()).collect();
        texts.sort();
        texts
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn builder(&self) -> Builder {
        Builder::new().dir(self.root())
    }

    /// The text without the temporary folder's path, and with `/` between the parts of a path.
    pub fn relative(&self, text: &str) -> String {
        let with_slashes = |text: &str| text.replace(std::path::MAIN_SEPARATOR, "/");
        with_slashes(text).replace(&with_slashes(&format!("{}/", self.root().display())), "")
    }

    pub fn warnings(&self, builder: &Builder) -> Vec<String> {
        builder.read().unwrap().warnings().map(|(_, warning)| self.relative(&warning)).collect()
    }

    pub fn error(&self, builder: &Builder) -> String {
        self.relative(&builder.read().unwrap_err().to_string())
    }

    /// Whether the error names a place, and each place that it names is a line of a file in this tree.
    pub fn holds_the_places_of(&self, error: &Error) -> bool {
        let holds = |place: &str| {
            let (file, line) = place.split_once(':')?;
            let lines = fs::read(self.path(file)).ok()?.split(|&byte| byte == b'\n').count();
            Some((1..=lines).contains(&line.split(':').next()?.parse().ok()?))
        };
        let text = self.relative(&error.to_string());
        let places: Vec<_> = text.lines().filter_map(|line| line.trim_start().strip_prefix("--> ")).collect();
        !places.is_empty() && places.into_iter().all(|place| holds(place) == Some(true))
    }
}

pub fn json(builder: &Builder) -> Value {
    serde_json::from_str(&builder.read().unwrap().to_json()).unwrap()
}

/// The JSON of a tree's only module, given its file name and text.
pub fn module(name: &str, text: &str) -> Value {
    json(&Tree::new(&[(name, text)]).builder())["modules"][0].take()
}

/// The first kernel of this name in a module.
pub fn kernel<'a>(module: &'a Value, name: &str) -> &'a Value {
    let mut kernels = module["kernels"].as_array().unwrap().iter();
    kernels.find(|kernel| kernel["name"] == name).unwrap_or_else(|| panic!("no kernel `{name}` in {module:#}"))
}

/// The size of each argument of a kernel, or of its pointee, with `?` for one that is unknown.
pub fn sizes(kernel: &Value) -> String {
    let size = |arg: &Value| arg[if arg["kind"] == "pointer" { "element_size" } else { "size" }].to_string();
    Vec::from_iter(kernel["args"].as_array().unwrap().iter().map(size)).join(" ").replace("null", "?")
}

/// One field of each object in a list, as a list.
pub fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// The standard output of a command that must succeed.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A tool by the name in this environment variable, which `scripts/test` sets, or else by its usual name.
pub fn tool(variable: &str, default: &str) -> Command {
    Command::new(std::env::var_os(variable).unwrap_or(default.into()))
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ z >> 31) % bound as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
