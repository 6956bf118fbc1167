//! Cutting a name into words, however it is written.

/// The words of a name in ASCII, with `_` between them.
pub fn words(name: &str) -> String {
    let (mut words, mut previous) = (String::with_capacity(name.len() + 4), '_');
    for (at, c) in name.char_indices() {
        let is_word = c.is_alphanumeric();
        // `step2Mega` has two words, and `kernel1D` one.
        let ends_lower = || previous.is_ascii_digit() && name[at + 1..].starts_with(|c: char| c.is_ascii_lowercase());
        let begins_word =
            !previous.is_alphanumeric() || (c.is_ascii_uppercase() && (previous.is_ascii_lowercase() || ends_lower()));
        if is_word && !words.is_empty() && (begins_word || !c.is_ascii() || !previous.is_ascii()) {
            words.push('_');
        }
        if c.is_ascii_alphanumeric() {
            words.push(c);
        } else if is_word {
            words += &format!("u{:x}", c as u32);
        }
        previous = c;
    }
    words
}
