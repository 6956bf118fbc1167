//! The macros that are set at run time, which do not reach a kernel that was generated from expanded text.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::Kernel;

/// Each name in the order in which it was set, with its text unless it was undefined or has parameters.
#[derive(Clone, Debug, Default)]
pub struct LateMacros(Vec<(String, Option<String>)>);

impl LateMacros {
    /// Those that the options of clang or of NVRTC set. A flag and its value may be one item or two.
    pub fn of_options<'a>(options: impl IntoIterator<Item = &'a str>) -> Self {
        let pieces = |option: &'a str| option.split(move |c| c == ',' && option.starts_with("-Wp,"));
        let options = options.into_iter().flat_map(pieces).map(unquoted);
        let (mut macros, mut options) = (Self::default(), options.filter(|&option| option != "-Xclang"));
        while let Some(option) = options.next() {
            let mut after = |short, long| {
                let rest = option.strip_prefix(short).or_else(|| option.strip_prefix(long))?;
                if rest.is_empty() { options.next() } else { Some(unquoted(rest.trim_start_matches('='))) }
            };
            if let Some(define) = after("-D", "--define-macro") {
                let (name, value) = define.split_once('=').unwrap_or((define, "1"));
                macros.define(name, value);
            } else if let Some(name) = after("-U", "--undefine-macro") {
                macros.0.push((name.into(), None));
            }
        }
        macros
    }

    pub fn define(&mut self, name: &str, value: &str) {
        self.0.push(match name.split_once('(') {
            Some((name, _)) => (name.trim().into(), None),
            None => (name.trim().into(), Some(value.into())),
        });
    }

    /// The error is the cause, for a message about a kernel that was generated with another meaning of one of them.
    pub fn admit(&self, kernel: &Kernel) -> Result<(), String> {
        let marks = |text: &str| text.replace(char::is_whitespace, "");
        let is_stale = |&&(name, baked): &&(&str, Option<&str>)| {
            let Some((_, given)) = self.0.iter().rfind(|(known, _)| known == name) else { return false };
            given.as_deref().zip(baked).is_none_or(|(given, baked)| marks(given) != marks(baked))
        };
        kernel.details().baked.iter().find(is_stale).map_or(Ok(()), |(name, _)| {
            Err(format!(
                "it was generated with the build script's macros, so a change of `{name}` at run time does not reach \
                 it; define `{name}` in build.rs"
            ))
        })
    }
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}
