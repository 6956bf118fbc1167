//! Blocks of assembly for Asm4GCN, as they stand between the kernels of an OpenCL file.
//!
//! They are extracted and not assembled: a block is no [`Kernel`](crate::Kernel), and its module's program lacks it.

use core::ops::Range;

use super::record::record;

record! {
    /// One `__asm4GCN name(parameters) { assembly }`.
    #[derive(Debug)]
    pub struct Block {
        /// The name.
        name: &'static str,
        /// The parameters in order.
        params: &'static [Param],
        /// The text between the braces, as written.
        body: &'static str,
        /// The body without its comments. Every line stays where it was.
        code: &'static str,
        /// The path of the file that holds it: its module or a header.
        file: &'static str,
        /// The line of its keyword, counted from 1.
        line: u32,
        /// The line of its `{`. Line `n` of the body, counted from 1, is line `body_line() + n - 1` of the file.
        body_line: u32,
        /// For a block in a branch that is not taken, the preprocessor condition that it stands under.
        condition: Option<&'static str>;
        range: [u32; 2],
    }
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
    /// Its bytes in the embedded text of that file, from the keyword to the `}` or the `;` after that.
    pub const fn range(&self) -> Range<usize> {
        self.range[0] as usize..self.range[1] as usize
    }
}
