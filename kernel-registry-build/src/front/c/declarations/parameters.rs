//! A kernel's parameter list.

use std::sync::Arc;

use kernel_registry::{Access, AddressSpace};

use super::Parser;
use super::ty::Ty;
use crate::base::hash;
use crate::front::c::{Column, Keyword, Kind, Token, flag, symbol};
use crate::ir::{Arg, Indirection, MangledParameter, Passing, Shape, Type, Written};

#[derive(Default)]
pub struct Parameters {
    pub args: Vec<Arc<Arg>>,
    /// What may stand for more arguments.
    pub incomplete: Option<String>,
}

impl Parser<'_> {
    /// Many kernels of a tree may have the same list.
    pub(super) fn parameters(&mut self, list: &[Token]) -> Parameters {
        let key = self.meaning(list);
        if let Some(args) = key.and_then(|key| self.env.parameter_lists.get(&key)) {
            return Parameters { args: args.clone(), incomplete: None };
        }
        let parameters = self.read_parameters(list);
        if let (Some(key), None) = (key, &parameters.incomplete) {
            self.env.parameter_lists.insert(key, parameters.args.clone());
        }
        parameters
    }

    fn read_parameters(&mut self, list: &[Token]) -> Parameters {
        let mut parameters = Parameters::default();
        let Some(items) = self.split_list(list) else {
            return Parameters { incomplete: Some("...".into()), ..parameters };
        };
        for &item in &items {
            let (arg, unknown) = self.remembered_parameter(item);
            match arg {
                Some(arg) if matches!(arg.ty.shape, Shape::Void) && items.len() == 1 && unknown.is_none() => {}
                Some(arg) if !matches!(arg.ty.shape, Shape::Void) => parameters.args.push(arg),
                _ if parameters.incomplete.is_some() => {}
                _ => parameters.incomplete = Some(Token::join(item, self.symbols)),
            }
            if let Some(unknown) = unknown {
                parameters.incomplete.get_or_insert_with(|| unknown.spelling(self.symbols).to_owned());
            }
        }
        parameters
    }

    /// `None` if the tokens are not sure to be one.
    pub(super) fn one_parameter(&mut self, tokens: &[Token]) -> Option<Arc<Arg>> {
        self.on(tokens)?.parameter()
    }

    /// Reads the types that a demangler lists.
    pub fn mangled_parameters(&mut self) -> Vec<MangledParameter> {
        let items = self.split_list(self.tokens).unwrap_or_default();
        let read = |item| MangledParameter {
            ty: self.type_id(item).map(|ty| ty.ty),
            indirections: written(item).indirections,
            arg: self.one_parameter(item),
        };
        items.into_iter().map(read).collect()
    }

    /// The argument, and the first unknown macro beside it. Most parameters of a tree are repeats of a few.
    fn remembered_parameter(&mut self, item: &[Token]) -> (Option<Arc<Arg>>, Option<Token>) {
        let key = self.meaning(item);
        if let Some(key) = &key
            && let Some(arg) = self.env.parameters.get(key)
        {
            return (Some(arg.clone()), None);
        }
        let outcome = self.on(item).map_or((None, None), |mut parser| (parser.parameter(), parser.unknown_macro));
        if let (Some(key), (Some(arg), None)) = (key, &outcome) {
            self.env.parameters.insert(key, arg.clone());
        }
        outcome
    }

    /// A hash of the words and of what each names, if nothing else can bear on how they are read.
    fn meaning(&self, mut tokens: &[Token]) -> Option<u64> {
        if self.scope.0 != symbol::EMPTY.0 || self.state.get(Column::Using, symbol::EMPTY.0) != 0 {
            return None;
        }
        let mut meaning = 0;
        while let [token, rest @ ..] = tokens {
            let entity = match (token.kind, token.keyword) {
                (Kind::Punct, _) if matches!(token.symbol, symbol::STAR | symbol::COMMA) => 0,
                (Kind::Name, Keyword::Struct | Keyword::Class | Keyword::Union | Keyword::Enum) => return None,
                _ if token.has(flag::PASTED) => return None,
                (Kind::Name, _) => self.state.get(Column::Name, token.symbol.0),
                _ => return None,
            };
            if entity != 0 && self.env.is_incomplete(entity) {
                return None;
            }
            (meaning, tokens) = (hash::mix(meaning, (entity as u64) << 32 | token.symbol.0 as u64), rest);
        }
        Some(meaning)
    }

    /// `None` if the tokens are not sure to be one argument.
    fn parameter(&mut self) -> Option<Arc<Arg>> {
        let all = self.tokens;
        if let Some(pipe) = self.pipe() {
            return Some(pipe);
        }
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(specifiers.ty)?;
        let declared = self.since(all);
        match self.peek() {
            Token { kind: Kind::End, .. } | Token { symbol: symbol::ASSIGN, .. } => {}
            unknown @ Token { kind: Kind::Name, .. } if declarator.name.is_some() => {
                self.unknown_macro = self.unknown_macro.or(Some(unknown));
            }
            _ => return None,
        }
        let mut ty = declarator.ty;
        // A lone unknown word is as likely a macro as a type, and `int NAME(x)` is a macro call.
        let is_lone = declarator.name.is_none() && matches!(ty.ty.shape, Shape::Unknown) && self.may_be_macro(declared);
        if is_lone || matches!(ty.ty.shape, Shape::Function) {
            return None;
        }
        let attributes = specifiers.attributes.joined(&declarator.attributes);
        let is_altered = attributes.vector.is_some() || attributes.is_unknown;
        let spelling = match declarator.name {
            Some(_) if declarator.name_from_end == 1 => self.spell_parameter(&declared[..declared.len() - 1]),
            Some(_) => {
                let at = all.len() - declarator.name_from_end;
                self.spell_parameter(&[&declared[..at], &declared[at + 1..]].concat())
            }
            None => self.spell_parameter(declared),
        };
        let is_array = !is_altered && matches!(ty.ty.shape, Shape::Array(..));
        if is_altered {
            ty.ty = Type::unknown(spelling.clone());
        } else if let Shape::Array(element, _) = &ty.ty.shape {
            ty = Ty { ty: element.clone(), ..ty }.pointer(self.target.pointer_size);
            let mut in_brackets = declared.iter().skip_while(|token| !token.is(symbol::OPEN_BRACKET));
            ty.qualifiers.is_restrict = in_brackets.any(|token| token.keyword == Keyword::Restrict);
        } else if ty.align.is_some() && self.target.dialect.has_host_code && matches!(ty.ty.shape, Shape::Record(_)) {
            // nvcc keeps a typedef's alignment for a struct that is passed by value. clang does not.
            ty.ty = ty.ty.reshaped(ty.layout(), ty.ty.shape.clone());
        }
        let name = declarator.name.map_or("", |name| name.spelling(self.symbols)).to_owned();
        let passing = self.passing(&ty);
        let mut arg = Arg::new(name, spelling, ty.ty, passing);
        if self.target.is_cpp() {
            arg.written = written(declared);
            let decayed = Indirection { is_const: arg.points_to_const(), ..Indirection::default() };
            arg.written.indirections.extend(is_array.then_some(decayed));
        }
        Some(Arc::new(arg))
    }

    /// False for a template's parameter, and for a name that is qualified or has qualifiers.
    fn may_be_macro(&self, declared: &[Token]) -> bool {
        let is_declared = self.look_up(Column::Name, declared[0].symbol).is_some();
        self.unknown_macro.is_some() || !self.target.is_cpp() || (declared.len() == 1 && !is_declared)
    }

    fn spell_parameter(&self, tokens: &[Token]) -> String {
        self.spell(tokens, |token| token.keyword.is_access())
    }

    fn passing(&self, ty: &Ty) -> Passing {
        match ty.ty.shape {
            Shape::Image => Passing::Image(ty.qualifiers.access.unwrap_or(Access::ReadOnly)),
            Shape::Sampler => Passing::Sampler,
            Shape::Pointer(_) => {
                let space =
                    if self.target.dialect.has_spaces_in_types { ty.pointee.space } else { Some(AddressSpace::Global) };
                let is_const = ty.pointee.is_const || space == Some(AddressSpace::Constant);
                Passing::Pointer { space, is_const, is_restrict: ty.qualifiers.is_restrict }
            }
            _ => Passing::Value,
        }
    }

    /// `write_only pipe float4 name`. Before OpenCL C 2.0 `pipe` is an ordinary name, so it is no keyword here.
    fn pipe(&mut self) -> Option<Arc<Arg>> {
        let at = self.peek().keyword.is_access() as usize;
        if !self.ahead(at).is(symbol::PIPE_WORD) || !self.target.has_contextual_keyword("pipe") {
            return None;
        }
        let [_, _, .., name] = self.tokens[at..] else { return None };
        let access = if self.peek().keyword == Keyword::WriteOnly { Access::WriteOnly } else { Access::ReadOnly };
        let spelling = self.spell_parameter(&self.tokens[..self.tokens.len() - 1]);
        let ty = Type::new(spelling.clone(), None, Shape::Opaque);
        Some(Arc::new(Arg::new(name.spelling(self.symbols).to_owned(), spelling, ty, Passing::Pipe(access))))
    }
}

pub(super) fn written(declaration: &[Token]) -> Written {
    let (mut written, mut next) = (Written::default(), Indirection::default());
    for token in declaration {
        match (token.keyword, token.symbol) {
            (Keyword::Const, _) => next.is_const = true,
            (Keyword::Volatile, _) => (next.is_volatile, written.has_volatile) = (true, true),
            (Keyword::Typeof, _) => written.has_decltype = true,
            (_, symbol::STAR | symbol::AMPERSAND | symbol::AND) => {
                next.is_reference = !token.is(symbol::STAR);
                written.indirections.push(std::mem::take(&mut next));
            }
            _ => {}
        }
    }
    written
}
