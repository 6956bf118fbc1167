//! Blocks of assembly for Asm4GCN, as they stand between the kernels of an OpenCL file.
//!
//! They are extracted and not assembled: a block is no [`Kernel`](crate::Kernel), and its module's program lacks it.

use core::ops::Range;

use super::record::record;

/// One `__asm4GCN name(parameters) { assembly }`.
#[derive(Debug)]
pub struct Block {
    pub(crate) name: &'static str,
    pub(crate) params: &'static [Param],
    pub(crate) body: &'static str,
    pub(crate) code: &'static str,
    pub(crate) file: &'static str,
    pub(crate) range: [u32; 2],
    pub(crate) line: u32,
    pub(crate) body_line: u32,
    pub(crate) condition: Option<&'static str>,
}

record! {
    /// A parameter of a [`Block`].
    #[derive(Debug)]
    pub struct Param {
        /// The name, or `auto_gen_var_name_<index>` if it has none.
        name: &'static str,
        /// The type as written.
        spelling: &'static str,
        /// The assembler's name for the type, such as `s4u`: `s`, the bytes, and `i`, `u`, `f` or `b`.
        gcn_type: &'static str,
    }
}

impl Block {
    /// The name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The parameters in order.
    pub const fn params(&self) -> &'static [Param] {
        self.params
    }

    /// The text between the braces, as written.
    pub const fn body(&self) -> &'static str {
        self.body
    }

    /// The body without its comments. Every line stays where it was.
    pub const fn code(&self) -> &'static str {
        self.code
    }

    /// The path of the file that holds it: its module or a header.
    pub const fn file(&self) -> &'static str {
        self.file
    }

    /// Its bytes in the embedded text of that file, from the keyword to the `}` or the `;` after that.
    pub const fn range(&self) -> Range<usize> {
        self.range[0] as usize..self.range[1] as usize
    }

    /// The line of its keyword, counted from 1.
    pub const fn line(&self) -> u32 {
        self.line
    }

    /// The line of its `{`. Line `n` of the body, counted from 1, is line `body_line() + n - 1` of the file.
    pub const fn body_line(&self) -> u32 {
        self.body_line
    }

    /// For a block in a branch that is not taken, the preprocessor condition that it stands under.
    pub const fn condition(&self) -> Option<&'static str> {
        self.condition
    }
}
