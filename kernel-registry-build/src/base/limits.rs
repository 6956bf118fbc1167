//! The bounds that keep hostile input from taking the time, memory or stack of a build. `docs/limits.md` lists them.

/// Bytes in one file.
pub const FILE_SIZE: u64 = 64 << 20;
/// Bytes in all files of one language together; token positions are 32 bits wide.
pub const TREE_SIZE: usize = 2 << 30;
/// Files open at once through `#include`. GCC and clang stop at the same depth.
pub const INCLUDE_DEPTH: usize = 200;
/// Brackets, macro arguments, operators or types inside one another.
pub const NESTING: usize = 256;
/// Conditionals inside one another, with those of the including files.
pub const CONDITIONAL_NESTING: usize = 256;
/// Tokens that macros and repeated includes may add to one module, beside `TOKENS_PER_SOURCE_TOKEN`.
pub const EXPANDED_TOKENS: i64 = 4_000_000;
/// What each token of a module's own files adds to that budget, so that it grows with honest input.
pub const TOKENS_PER_SOURCE_TOKEN: i64 = 64;
/// The most that the budget grows to.
pub const MOST_EXPANDED_TOKENS: i64 = 10_000_000;
/// Tokens that one macro call may make, with all calls inside it.
pub const TOKENS_PER_CALL: i64 = 4_000_000;
/// Bytes of headers that are read for the skipped branches of one module.
pub const EXPLORED_SIZE: usize = 64 << 20;
/// Further readings of one module, for its inactive kernels and its doubtful macros.
pub const READINGS: usize = 48;
/// The tests that one declaration may depend on, and still be tried with each combination of their values.
pub const CHOICES: usize = 4;
/// Bytes in one self-contained program.
pub const PROGRAM_SIZE: u64 = 256 << 20;
/// Bytes of a comment or a condition that may be written out for each kernel that has it.
pub const SHORT_TEXT: usize = 1024;
/// Bytes of longer ones that may be repeated in one output, beside `REPEATS_PER_SOURCE_BYTE`.
pub const REPEATED_TEXT: usize = 64 << 10;
/// What each byte of the sources adds to that.
pub const REPEATS_PER_SOURCE_BYTE: usize = 4;
/// Tags in the comment of a kernel that has a contract.
pub const CLAUSES: usize = 1024;
/// Names, numbers and operators in one clause of a contract. It bounds their nesting too.
pub const CLAUSE_WORDS: usize = 256;
/// Statements, brackets and operators inside one another, in a function that pipelines parse.
#[cfg(feature = "pipelines")]
pub const CODE_NESTING: usize = 512;
/// Groups of words that are parsed for one module, beside four for each word that it has.
#[cfg(feature = "pipelines")]
pub const CODE_GROUPS: usize = 100_000;
/// Expressions that are followed into the functions that one loop kernel calls.
#[cfg(feature = "pipelines")]
pub const FOLLOWED_STEPS: usize = 50_000;
/// The parts that one chain of loops is cut into, at its calls and branches.
#[cfg(feature = "pipelines")]
pub const CHAIN_STATES: usize = 4096;
/// Calls inside one another in a class.
#[cfg(feature = "pipelines")]
pub const CALL_DEPTH: usize = 64;
/// The functions that are written for one module of classes.
#[cfg(feature = "pipelines")]
pub const TRANSLATED_FUNCTIONS: usize = 10_000;
/// The stack of the thread that reads, which has room for all of the above in an unoptimised build.
pub const STACK_SIZE: usize = 64 << 20;
