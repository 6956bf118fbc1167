//! How nvcc cuts text into arguments and lists, and how to keep it from doing so.

/// The arguments in a variable. Quotes hold one together, and stay in it.
pub fn of_variable(text: &str) -> Vec<String> {
    let words = split(text, char::is_whitespace, false).into_iter();
    words.map(str::to_owned).collect()
}

/// The arguments in an options file, which loses one level of quotes and backslashes.
pub fn of_file(text: &str) -> Vec<String> {
    let plain = |word: &str| {
        let (mut out, mut rest) = (String::new(), word.chars());
        while let Some(c) = rest.next() {
            out.extend(if c == '\\' { rest.next() } else { Some(c).filter(|c| *c != '"') });
        }
        out
    };
    split(text, char::is_whitespace, true).into_iter().map(plain).collect()
}

/// A list of paths, in which a backslash is no escape.
pub fn paths(list: &str) -> Vec<String> {
    split(list, |c| c == ',', false).into_iter().map(|path| path.replace('"', "")).collect()
}

/// A list of `NAME` and `NAME=VALUE`. Where a comma would leave a part that is neither, as in `P=pair<int,int>`, the
/// text is one define, since nvcc could make no sense of it.
pub fn defines(list: &str) -> Vec<String> {
    let parts = split(list, |c| c == ',', true);
    let is_define = |part: &&str| {
        let rest = part.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$');
        rest.len() < part.len()
            && !part.starts_with(|c: char| c.is_ascii_digit())
            && (rest.is_empty() || rest.starts_with(['=', '(']))
            && part.matches('(').count() == part.matches(')').count()
    };
    if parts.iter().all(is_define) { parts.into_iter().map(unescape).collect() } else { vec![unescape(list.trim())] }
}

/// Takes out the escapes that nvcc and its shell would. Any other backslash is C's, as are those inside a string.
fn unescape(mut rest: &str) -> String {
    const ESCAPES: [(&str, char); 7] =
        [(r"\,", ','), (r"\\\\", '\\'), (r"\\$", '$'), (r"\\`", '`'), (r"\\", '\\'), ("\\\"", '"'), (r"\$", '$')];
    let (mut out, mut is_quoted) = (String::new(), false);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match ESCAPES.iter().find(|(escape, _)| rest.starts_with(escape)) {
            Some((escape, meaning)) if !is_quoted || *meaning == ',' => {
                length = escape.len();
                out.push(*meaning);
            }
            Some(_) => {
                length = 2;
                out += &rest[..2];
            }
            None => {
                is_quoted ^= first == '"';
                out.push(first);
            }
        }
        rest = &rest[length..];
    }
    out
}

/// The arguments that the host's compiler gets from `-Xcompiler`, whose list nvcc hands to a shell.
pub fn of_host(list: &str) -> Option<Vec<String>> {
    let mut line = String::new();
    for part in split(list, |c| c == ',', true) {
        let mut rest = part.chars();
        while let Some(c) = rest.next() {
            line.extend(if c == '\\' { rest.next() } else { Some(c) });
        }
        line.push(' ');
    }
    shlex::split(&line)
}

/// The same for `cl`, where a backslash escapes only a quote.
pub fn of_msvc(list: &str) -> Vec<String> {
    let unquote = |word: &str| Vec::from_iter(word.split("\\\"").map(|part| part.replace('"', ""))).join("\"");
    split(list, |c| c == ',' || c.is_whitespace(), false).into_iter().map(unquote).collect()
}

/// The parts between separators that are not quoted, without the empty ones.
fn split(text: &str, is_separator: fn(char) -> bool, has_escapes: bool) -> Vec<&str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let ends_part = |c: char| {
        let is_plain = !std::mem::replace(&mut is_escaped, false);
        is_escaped = has_escapes && is_plain && c == '\\';
        is_quoted ^= is_plain && c == '"';
        is_plain && !is_quoted && is_separator(c)
    };
    text.split(ends_part).map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// The value of a `-D` that gives this text. nvcc puts it between double quotes for a shell, and escapes only those.
pub fn quote_define(text: &str) -> String {
    escape(&escape(text, if cfg!(windows) { "" } else { "\\$`" }), "\\,\"")
}

/// The value of an `-I` or an `-include`. Here nvcc escapes `$` itself.
pub fn quote_path(path: &str) -> String {
    let path = escape(path, if cfg!(windows) { "" } else { "`" });
    if path.contains(',') { format!("\"{path}\"") } else { path }
}

/// The flag that gives the host's compiler this argument.
pub fn for_host(argument: &str) -> String {
    let quoted = if cfg!(windows) { None } else { shlex::try_quote(argument).ok() };
    format!("-Xcompiler={}", escape(quoted.as_deref().unwrap_or(argument), "\\,\""))
}

/// The same for `cl`.
pub fn for_msvc(argument: &str) -> String {
    let quote = if argument.contains([' ', ',']) { "\"" } else { "" };
    format!("-Xcompiler={quote}{}{quote}", escape(argument, "\""))
}

fn escape(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
