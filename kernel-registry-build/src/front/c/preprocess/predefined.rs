//! The macros that every compiler of the family defines.

use crate::front::c::Target;

const COMMON: &[&str] = &[
    "__STDC__ 1",
    "CHAR_BIT 8",
    "SCHAR_MAX 127",
    "SCHAR_MIN (-128)",
    "UCHAR_MAX 255",
    "SHRT_MAX 32767",
    "SHRT_MIN (-32768)",
    "USHRT_MAX 65535",
    "INT_MAX 2147483647",
    "INT_MIN (-2147483647-1)",
    "UINT_MAX 0xffffffff",
];

/// The definitions as the text of a header.
pub fn predefined(target: Target) -> String {
    let own = (target.dialect.predefined)(target);
    COMMON.iter().copied().chain(own.iter().map(String::as_str)).flat_map(|line| ["#define ", line, "\n"]).collect()
}
