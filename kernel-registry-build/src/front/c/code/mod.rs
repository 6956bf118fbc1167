//! The typed parser for statements and expressions, in OpenCL C and C++.
//!
//! It reads words whose macros are expanded, and never fails: a name that it cannot resolve has an unknown type, and a
//! statement that it cannot parse is kept as unknown. A function's body is parsed only once something calls it, so host
//! code beside it may be any C++.
//!
//! [`of_functions`] is for functions that a real compiler will see, whose types the declaration parser has found.
//! [`of_classes`] is for C++ that is to be translated, and finds the declarations by itself.

mod calls;
mod constant;
mod cursor;
mod declarations;
mod expression;
mod initializer;
mod library;
mod operators;
mod records;
mod routines;
mod scope;
mod statement;
mod types;

use self::routines::Declared;
use self::scope::{Entity, LIBRARY, Scopes};
use crate::base::{Diagnostic, Map, Set, limits};
use crate::ir::code::{self, Code, Expr, Routine, Words};
use crate::ir::{Function, Number, Word};

/// The reason why something cannot be parsed.
type Parsed<T> = Result<T, String>;

struct Parser<'w> {
    words: &'w [Word],
    /// For each opening bracket, the index of the one that closes it.
    closers: Vec<usize>,
    is_cpp: bool,
    keywords: Set<&'static str>,
    /// By the index of a word, the comment above it.
    docs: Map<usize, String>,
    /// Whether the code is to be translated, so that nothing may be left to another compiler.
    translates: bool,
    scopes: Scopes,
    functions: Vec<Declared>,
    /// By the names of their types.
    records: Map<String, records::Record>,
    constants: Vec<(String, Expr)>,
    /// The functions that are called, and whose bodies are still to be parsed.
    wanted: Vec<usize>,
    depth: usize,
    /// How many more groups of words may be read. A default argument or an initialiser is read at each use.
    fuel: usize,
    place: Place,
}

/// Where the parser stands.
#[derive(Default)]
struct Place {
    /// What is left to read.
    rest: Words,
    /// The namespace or class that names are looked up from.
    scope: String,
    /// The one being parsed.
    routine: Routine,
    /// The innermost is last.
    blocks: Vec<Map<String, Entity>>,
    /// The namespaces that they use, each with the number of blocks around its `using`.
    used: Vec<(usize, String)>,
    /// Those of its variables that are constant numbers.
    values: Map<usize, Number>,
}

/// The code of stages' and loop kernels' callers, of loop kernels, and of all that those call. Its routines are the
/// functions, in their order.
pub fn of_functions(functions: &[Function], is_cpp: bool) -> Code {
    let words: Vec<_> = functions.iter().flat_map(|it| [&it.name].into_iter().chain(&it.body)).cloned().collect();
    let (mut parser, mut at) = (Parser::new(&words, is_cpp, false), 0);
    for (index, function) in functions.iter().enumerate() {
        parser.declare_read(function, at);
        let is_part = |word: &Word| code::is_stage(&word.text) || code::loop_axes(&word.text).is_some();
        if code::loop_axes(&function.name.text).is_some() || function.body.iter().any(is_part) {
            parser.wanted.push(index);
        }
        at += 1 + function.body.len();
    }
    let (routines, constants) = parser.finish();
    Code::new(words, routines, constants)
}

/// The first `library` words declare what lies beside the language's own library. `docs` has comments by the index of
/// the word that follows.
pub fn of_classes(
    words: Vec<Word>,
    library: usize,
    docs: Map<usize, String>,
    names: &[&str],
) -> Result<(Code, Vec<code::Class>), Diagnostic> {
    let mut parser = Parser { docs, ..Parser::new(&words, true, true) };
    parser.within(LIBRARY, 0..library, Parser::declarations);
    parser.within("", library..words.len(), Parser::declarations);
    parser.place.rest = words.len()..words.len();
    let classes = names.iter().map(|name| parser.class(name)).collect::<Result<_, _>>()?;
    let (routines, constants) = parser.finish();
    Ok((Code::new(words, routines, constants), classes))
}

impl<'w> Parser<'w> {
    fn new(words: &'w [Word], is_cpp: bool, translates: bool) -> Self {
        let (docs, functions, records, constants, wanted, depth, place) = Default::default();
        let (closers, keywords, scopes) = (cursor::closers(words), cursor::keywords(is_cpp), Scopes::new());
        let fuel = limits::CODE_GROUPS + 4 * words.len();
        Self {
            words,
            closers,
            is_cpp,
            keywords,
            docs,
            translates,
            scopes,
            functions,
            records,
            constants,
            wanted,
            depth,
            fuel,
            place,
        }
    }

    fn finish(mut self) -> (Vec<Routine>, Vec<(String, Expr)>) {
        while let Some(index) = self.wanted.pop() {
            self.parse_body(index);
        }
        (self.functions.into_iter().map(|function| function.routine).collect(), self.constants)
    }

    /// Reads other words in another scope, where no variable is seen.
    fn within<T>(&mut self, scope: &str, rest: Words, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, Place { rest, scope: scope.into(), ..Place::default() });
        let result = read(self);
        self.place = outer;
        result
    }

    /// Reads all of these words, with the present variables.
    fn over<T>(&mut self, words: Words, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.fuel = self.fuel.checked_sub(1).ok_or("the code is too intricate to be followed")?;
        let outer = std::mem::replace(&mut self.place.rest, words);
        let result = self.nested(read).and_then(|it| if self.is_over() { Ok(it) } else { Err(self.unexpected()) });
        self.place.rest = outer;
        result
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::CODE_NESTING {
            return Err(too_deep());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

fn too_deep() -> String {
    format!("statements or operators are nested more than {} deep", limits::CODE_NESTING)
}
