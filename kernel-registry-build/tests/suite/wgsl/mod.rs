//! WGSL: what is read of it, its layouts against naga, and the preprocessor.

mod layout;
mod preprocess;
mod reading;
mod registry;

use serde_json::Value;

use crate::support::{Tree, json};

const MAIN: &str = "@compute @workgroup_size(1) fn main()";

fn module(text: &str) -> Value {
    json(&Tree::new(&[("m.wgsl", text)]).builder().wgsl())["modules"][0].take()
}

/// The first line of an error, and the file and line that it is at.
fn head(error: &str) -> (&str, &str) {
    let place =
        error.lines().find_map(|line| line.trim_start().strip_prefix("--> ")).unwrap_or_else(|| panic!("{error}"));
    (error.lines().next().unwrap(), place.rsplit_once(':').unwrap().0)
}
