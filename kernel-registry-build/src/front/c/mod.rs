//! The C family.

pub mod declarations;
pub mod expression;
pub mod lex;
pub mod preprocess;
pub mod program;
pub mod read;
pub mod state;
