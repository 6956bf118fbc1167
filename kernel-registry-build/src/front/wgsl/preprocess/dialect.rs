//! WGSL as the preprocessor sees it.

use kernel_registry::Language;

use crate::front::c::Dialect;

pub static DIALECT: Dialect = Dialect::bare(Language::Wgsl);
