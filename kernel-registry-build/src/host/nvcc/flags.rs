//! The arguments that reach nvcc by other ways than our command line.

use std::fs;

use crate::host::cargo;
use crate::ir::Artifact;

/// All that can name an architecture, in the order in which nvcc reads them.
pub fn arguments(flags: &[String], artifact: &Artifact) -> Vec<String> {
    let of_variable = |name| words(&cargo::variable(name).unwrap_or_default());
    // For PTX our own `-arch` follows these, and overrides theirs.
    let before = if *artifact == Artifact::Ptx { Vec::new() } else { of_variable("NVCC_PREPEND_FLAGS") };
    let (mut all, mut rest) =
        (Vec::new(), [before, flags.to_vec(), of_variable("NVCC_APPEND_FLAGS")].concat().into_iter());
    while let Some(flag) = rest.next() {
        let (name, value) = flag.split_once('=').map_or((&*flag, None), |(name, value)| (name, Some(value.to_owned())));
        if matches!(name, "-optf" | "--options-file") {
            // nvcc reports a file that cannot be read.
            let paths = value.or_else(|| rest.next()).unwrap_or_default();
            all.extend(paths.split(',').flat_map(|path| words(&fs::read_to_string(path).unwrap_or_default())));
        } else {
            all.push(flag);
        }
    }
    all
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(|word| word.trim_matches('"').to_owned()).collect()
}
