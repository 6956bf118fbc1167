//! A macro, and how `#define` is read (C11 6.10.3).

use std::cell::Cell;
use std::rc::Rc;

use crate::base::{Map, hash};
use crate::front::c::{Keyword, Kind, Symbol, Token, flag, symbol};

#[derive(Clone)]
pub struct Macro {
    pub name: Symbol,
    /// `None` for one that no file defines.
    pub name_position: Option<u32>,
    pub form: Form,
    /// With parameters as `Kind::Parameter`, and `#` and `##` as flags on their operands.
    pub body: Rc<[Token]>,
    pub visibility: Visibility,
    pub pastes: bool,
    pub has_pragma: bool,
    pub mentions_kernel: bool,
    /// Whether a body that calls it cannot be judged by its own text: the macro has a brace too many or too few, or
    /// does something that outlasts the body.
    pub disturbs_bodies: bool,
    /// Equal for equal definitions.
    pub fingerprint: u64,
    pub expanding: Cell<bool>,
}

#[derive(Clone, Copy)]
pub enum Form {
    Object,
    /// The count includes the variable arguments.
    Function {
        parameters: usize,
        variadic: bool,
    },
    Builtin(Builtin),
}

#[derive(Clone, Copy)]
pub enum Builtin {
    File,
    Line,
    Counter,
    IncludeLevel,
    Pragma,
    /// An operator of `#if` that counts as defined.
    Operator,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Everywhere,
    /// Given a value that switches a branch on. The value is one of many that would, so code must not see it.
    Conditions,
    /// Defined in a skipped branch, and kept because it makes kernels: other skipped branches may call it.
    SkippedBranches,
}

impl Macro {
    pub fn new(name: Symbol, form: Form, body: Vec<Token>) -> Self {
        let signature = match form {
            Form::Function { parameters, variadic } => 2 + parameters as u64 * 2 + u64::from(variadic),
            _ => 0,
        };
        let mut fingerprint = hash::mix(name.0.into(), signature);
        let (mut pastes, mut mentions_kernel, mut disturbs_bodies, mut braces) = (false, false, false, 0);
        let (mut rest, mut has_pragma) = (&body[..], false);
        while let [token, after @ ..] = rest {
            fingerprint = hash::mix(fingerprint, (token.symbol.0 as u64) << 16 | token.flags as u64);
            pastes |= token.has(flag::PASTE);
            mentions_kernel |= matches!(token.keyword, Keyword::Kernel);
            braces += token.is(symbol::OPEN_BRACE) as i32 - token.is(symbol::CLOSE_BRACE) as i32;
            disturbs_bodies |= braces < 0 || token.is(symbol::COUNTER) || token.is(symbol::SHARED);
            has_pragma |= token.is(symbol::PRAGMA);
            rest = after;
        }
        Self {
            name,
            name_position: None,
            form,
            body: body.into(),
            visibility: Visibility::Everywhere,
            pastes,
            has_pragma,
            mentions_kernel,
            // `#define __shared__ __shared__` is how a keyword is made to count as defined.
            disturbs_bodies: (disturbs_bodies || braces != 0) && name != symbol::SHARED,
            fingerprint,
            expanding: Cell::new(false),
        }
    }

    /// Reads what follows `#define`, or says what is wrong with it.
    pub fn parse(tokens: &[Token]) -> Result<Self, &'static str> {
        let [name @ Token { kind: Kind::Name, .. }, rest @ ..] = tokens else {
            return Err("`#define` is not followed by a name");
        };
        if name.is(symbol::DEFINED) {
            return Err("`defined` cannot be the name of a macro");
        }
        let (form, body) = match rest {
            [open, rest @ ..] if open.is(symbol::OPEN_PAREN) && !open.has(flag::SPACE) => {
                let (names, variadic, body) = parameters(rest).ok_or("the macro's parameter list is malformed")?;
                (Form::Function { parameters: names.len(), variadic }, replacement(body, Some((&names, variadic)))?)
            }
            body => (Form::Object, replacement(body, None)?),
        };
        Ok(Self { name_position: Some(name.position), ..Self::new(name.symbol, form, body) })
    }
}

type Parameters = Map<Symbol, usize>;

/// Reads up to the `)`, and gives the parameters, whether the last is variadic, and the rest.
fn parameters(mut tokens: &[Token]) -> Option<(Parameters, bool, &[Token])> {
    let mut names = Parameters::default();
    if let [Token { symbol: symbol::CLOSE_PAREN, .. }, body @ ..] = tokens {
        return Some((names, false, body));
    }
    loop {
        let (name, variadic, rest) = match tokens {
            [dots, rest @ ..] if dots.is(symbol::ELLIPSIS) => (symbol::VA_ARGS, true, rest),
            // GNU: `args...`.
            [name, dots, rest @ ..] if name.kind == Kind::Name && dots.is(symbol::ELLIPSIS) => {
                (name.symbol, true, rest)
            }
            [Token { kind: Kind::Name, symbol, .. }, rest @ ..] => (*symbol, false, rest),
            _ => return None,
        };
        if names.insert(name, names.len()).is_some() {
            return None;
        }
        match rest {
            [close, body @ ..] if close.is(symbol::CLOSE_PAREN) => return Some((names, variadic, body)),
            [comma, rest @ ..] if comma.is(symbol::COMMA) && !variadic => tokens = rest,
            _ => return None,
        }
    }
}

fn replacement(mut tokens: &[Token], function: Option<(&Parameters, bool)>) -> Result<Vec<Token>, &'static str> {
    const DANGLING_PASTE: &str = "`##` stands at an end of the macro's body";
    let mut body: Vec<Token> = Vec::with_capacity(tokens.len());
    // The flags of a `#` that waits for its operand.
    let mut stringify = None;
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        let mut token = Token { flags: token.flags & !flag::MARGIN, ..*token };
        if let (Kind::Name, Some((names, variadic))) = (token.kind, function) {
            if let Some(&index) = names.get(&token.symbol) {
                token = Token { flags: token.flags, ..Token::pseudo(Kind::Parameter, index, token.position) };
            } else if variadic && token.is(symbol::VA_OPT) {
                check_va_opt(rest)?;
                token.kind = Kind::VaOpt;
            }
        }
        if let Some(flags) = stringify.take() {
            if !matches!(token.kind, Kind::Parameter | Kind::VaOpt) {
                return Err("`#` is not followed by a parameter of the macro");
            }
            token.flags = flags & flag::SPACE | flag::STRINGIFY;
        }
        // What `__VA_OPT__` holds begins without a space, like a body.
        if matches!(body[..], [.., Token { kind: Kind::VaOpt, .. }, _]) {
            token.flags &= !flag::SPACE;
        }
        match token.symbol {
            symbol::HASH if function.is_some() && !rest.is_empty() => stringify = Some(token.flags),
            symbol::HASH if function.is_some() => return Err("`#` is not followed by a parameter of the macro"),
            symbol::HASH_HASH => {
                body.last_mut().filter(|_| !rest.is_empty()).ok_or(DANGLING_PASTE)?.flags |= flag::PASTE
            }
            _ => body.push(token),
        }
    }
    if let Some(first) = body.first_mut() {
        first.flags &= !flag::SPACE;
    }
    Ok(body)
}

fn check_va_opt(rest: &[Token]) -> Result<(), &'static str> {
    let inside = parenthesised(rest).ok_or("`__VA_OPT__` is not followed by parentheses")?;
    let is_paste = |token: Option<&Token>| token.is_some_and(|token| token.is(symbol::HASH_HASH));
    if inside.iter().any(|token| token.is(symbol::VA_OPT)) {
        Err("`__VA_OPT__` stands inside another")
    } else if is_paste(inside.first()) || is_paste(inside.last()) {
        Err("`##` stands at an end of `__VA_OPT__`")
    } else {
        Ok(())
    }
}

/// The tokens between a leading `(` and its `)`.
pub fn parenthesised(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.is(symbol::OPEN_PAREN)) - i32::from(token.is(symbol::CLOSE_PAREN));
        depth <= 0
    })?;
    (close > 0).then(|| &tokens[1..close])
}
