//! Blocks of assembly for Asm4GCN, which stand between the kernels of an OpenCL file.

use crate::base::Span;

pub struct GcnBlock {
    pub name: String,
    /// From its keyword to its `}` or `;`.
    pub span: Span,
    pub params: Vec<GcnParam>,
    /// Between the braces, as written and without comments. Both begin on `body_line`.
    pub body: String,
    pub code: String,
    pub body_line: u32,
    /// `None` if it is active.
    pub condition: Option<String>,
}

pub struct GcnParam {
    pub name: String,
    pub spelling: String,
    pub gcn_type: &'static str,
}
