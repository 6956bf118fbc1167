//! Which type `int64_t` is.
//!
//! To nvcc on Linux, and so to the reader, it is `long`. NVIDIA's headers make it `long long` under NVRTC. The two have
//! one layout, but differ as a template's argument and in a symbol, and the checks do not tell which name the source used.

use core::ffi::c_long;
use std::borrow::Cow;
use std::format;
use std::string::String;

use crate::Kernel;

/// One way to compile a module.
#[derive(Clone, Copy, PartialEq)]
pub enum Integers {
    /// `int64_t` is `long long`.
    Nvidia,
    /// `int64_t` is `long`. It serves a source that relies on that, and has none of the headers that disagree.
    Host,
    /// As `Nvidia`, with each `long` of the checks taken for an `int64_t`. It serves a template that takes no `long`.
    Respelled,
}

/// Lets a `long long` pass the checks of a `long`, and the reverse. `same` is the checks' own comparison of types.
const ALIKE: &str = "
#undef same
#undef ok
namespace kernel_registry_checks {
template <class, class> struct same;
template <> struct same<long long, long> { static constexpr bool ok = sizeof(long) == 8; };
template <> struct same<long, long long> : same<long long, long> {};
template <> struct same<unsigned long long, unsigned long> : same<long long, long> {};
template <> struct same<unsigned long, unsigned long long> : same<long long, long> {};
}";

impl Integers {
    /// What to try if a module does not compile with [`Nvidia`](Self::Nvidia).
    pub const FALLBACKS: &[Self] = if size_of::<c_long>() == 8 { &[Self::Host, Self::Respelled] } else { &[] };

    /// What the supplied headers go by.
    pub fn option(self) -> Option<String> {
        (self == Self::Host).then(|| "-DKERNEL_REGISTRY_HOST_INTEGERS".into())
    }

    pub fn checks(self, checks: &str) -> String {
        format!("{ALIKE}{}", self.spell(checks))
    }

    pub fn spell(self, code: &str) -> Cow<'_, str> {
        if self == Self::Respelled { respell(code).into() } else { code.into() }
    }
}

/// The symbol of the instance that the source itself has, given the `symbol` that NVRTC has for the reader's name of it.
///
/// The reader's name for `k<int64_t>` is `k<long>`. If the source specialises the first, the second is another kernel.
/// NVRTC emits what a source instantiates or specialises without being asked, so the `image` has both.
pub fn own_instance(kernel: &Kernel, symbol: String, image: &[u8]) -> String {
    let name = respell(kernel.name());
    let is_twin = |other: &&Kernel| other.name() != kernel.name() && respell(other.name()) == name;
    if name == kernel.name() || kernel.module().kernels().iter().any(is_twin) {
        return symbol;
    }
    // A symbol has `l` for `long`, `x` for `long long`, `m` and `y` for their unsigned forms, and a length before a name.
    let narrow = |letter| match letter {
        b'x' => b'l',
        b'y' => b'm',
        other => other,
    };
    let keeps_names = |other: &str| {
        let mut names = name.split(|c| !is_in_word(c)).map(|word| format!("{}{word}", word.len()));
        names.all(|name| other.matches(&name).count() == symbol.matches(&name).count())
    };
    let words = image.split(|&byte| byte.is_ascii() && !is_in_word(byte.into())).filter(|it| it.len() == symbol.len());
    let mut alike = words.filter_map(|word| str::from_utf8(word).ok());
    let own =
        alike.find(|&it| it != symbol && it.bytes().map(narrow).eq(symbol.bytes().map(narrow)) && keeps_names(it));
    own.map_or(symbol.clone(), String::from)
}

/// Makes `long long` of each `long` that stands alone.
fn respell(code: &str) -> String {
    let is_word_at = |at: usize, word: &str| {
        let rest = code[at..].strip_prefix(word);
        rest.is_some_and(|rest| !rest.starts_with(is_in_word)) && !code[..at].ends_with(is_in_word)
    };
    let (mut text, mut copied) = (String::new(), 0);
    for (at, long) in code.match_indices("long") {
        let end = at + long.len();
        if at < copied || !is_word_at(at, long) {
            continue;
        }
        let next = code.len() - code[end..].trim_start().len();
        let (end, more) = match ["long", "double"].into_iter().find(|word| is_word_at(next, word)) {
            Some(word) => (next + word.len(), ""),
            None => (end, " long"),
        };
        text.extend([&code[copied..end], more]);
        copied = end;
    }
    text + &code[copied..]
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}
