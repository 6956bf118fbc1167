//! Types as they are written: specifiers and declarators.

use std::sync::Arc;

use kernel_registry::Scalar;

use super::scope::{Entity, LIBRARY};
use super::{Parsed, Parser, library};
use crate::ir::code::Variable;
use crate::ir::{Shape, Type, WordClass};

/// The name of the type that an initialiser is to give.
pub const AUTO: &str = "auto";
const POINTER_SIZE: u64 = 8;

pub fn pointer(pointee: Arc<Type>) -> Arc<Type> {
    Type::pointer(pointee, POINTER_SIZE)
}

/// An array stands for a pointer to its first element.
pub fn decayed(ty: &Arc<Type>) -> Arc<Type> {
    match &ty.shape {
        Shape::Array(element, _) if !ty.is_container() => pointer(element.clone()),
        _ => ty.clone(),
    }
}

fn is_arithmetic_word(text: &str) -> bool {
    matches!(text, "void" | "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned")
}

fn is_storage(text: &str) -> bool {
    matches!(text.trim_matches('_'), "static" | "extern" | "thread_local" | "local" | "shared" | "constant")
}

impl Parser<'_> {
    /// Whether the word at this index qualifies a type or a declaration, and is no type.
    fn is_qualifier(&self, at: usize) -> bool {
        match self.text(at) {
            "" | "struct" | "class" | "union" | "enum" | AUTO => false,
            "const" | "volatile" | "static" | "extern" | "inline" | "register" | "__restrict" | "__restrict__" => true,
            "constexpr" | "virtual" | "explicit" | "mutable" | "friend" | "typename" | "thread_local" => self.is_cpp,
            "__global" | "__inline" | "__inline__" | "__forceinline" | "__forceinline__" | "__host__"
            | "__device__" => true,
            // Code that is shared with ISPC has it, and defines it away for C++.
            "varying" if self.translates => self.text(at + 1).starts_with(char::is_alphabetic),
            _ => matches!(self.words[at].class, WordClass::Type(None)),
        }
    }

    /// Whether a type begins here. A name that is not known counts only if `is_followed` says so of what comes next.
    pub(super) fn begins_type(&mut self, is_followed: impl Fn(&Self) -> bool) -> bool {
        let start = self.at();
        let is_tag = matches!(self.peek(), "struct" | "class" | "union" | "enum" | AUTO) && !self.is_name(start);
        if is_tag || is_arithmetic_word(self.peek()) || self.is_qualifier(start) {
            return true;
        }
        let begins = self.begins_path()
            && match self.path().entity {
                Some(Entity::Type(..)) => true,
                None | Some(Entity::Unknown(_)) => is_followed(self),
                Some(_) => false,
            };
        self.place.rest.start = start;
        begins
    }

    /// Reads what all variables of a declaration share.
    pub(super) fn specifiers(&mut self) -> Parsed<Variable> {
        let (start, mut it, mut named, mut words) = (self.at(), Variable::default(), None, Vec::new());
        let mut is_const = false;
        loop {
            self.skip_attributes();
            let (at, text, lacks_type) = (self.at(), self.peek(), named.is_none() && words.is_empty());
            if self.is_qualifier(at) {
                is_const |= text.trim_matches('_') == "const" || text == "constexpr";
                it.is_static |= is_storage(text);
            } else if is_arithmetic_word(text) {
                words.push(at);
            } else if lacks_type && text == AUTO {
                named = Some(Type::unknown(AUTO.into()));
            } else if lacks_type && matches!(text, "struct" | "class" | "union" | "enum") && !self.is_name(at) {
                named = Some(self.tagged_type()?);
                continue;
            } else if lacks_type && self.begins_path() {
                named = Some(self.named_type(&mut it));
                continue;
            } else {
                break;
            }
            self.advance();
        }
        it.ty = match (named, &words[..]) {
            (Some(ty), []) => ty,
            (None, [_, ..]) => self.arithmetic(&words),
            _ => return Err(self.unexpected()),
        };
        // Beside an alias of a pointer, it is the pointer that is constant.
        it.is_const |= is_const && it.ty.pointee().is_none();
        Ok(Variable { specifiers: start..self.at(), ..it })
    }

    pub(super) fn named_type(&mut self, variable: &mut Variable) -> Arc<Type> {
        let (start, path) = (self.at(), self.path());
        let is_container = path.last == "vector" && path.scope.as_deref().is_none_or(|scope| scope == LIBRARY);
        let ty = match (path.entity, path.arguments) {
            (Some(Entity::Type(ty, is_const)), None) => {
                variable.is_const |= is_const;
                Some(ty)
            }
            (None, Some(element)) if is_container && self.translates => {
                self.over(element, Self::type_name).ok().map(|it| Type::container(it.ty))
            }
            _ => None,
        };
        ty.unwrap_or_else(|| Type::unknown(self.spell(start..self.at())))
    }

    fn arithmetic(&self, words: &[usize]) -> Arc<Type> {
        if let (&[only], false) = (words, self.translates)
            && let WordClass::Type(Some(ty)) = &self.words[only].class
        {
            return ty.clone();
        }
        let has = |word: &str| words.iter().any(|&at| self.words[at].text == word);
        let [signed, unsigned] = match () {
            () if has("void") => return Variable::default().ty,
            () if has("double") && has("long") => return Type::unknown("long double".into()),
            () if has("double") => [Scalar::F64; 2],
            () if has("float") => [Scalar::F32; 2],
            () if has("bool") => [Scalar::Bool; 2],
            () if has("char") => [Scalar::I8, Scalar::U8],
            () if has("short") => [Scalar::I16, Scalar::U16],
            () if has("long") => [Scalar::I64, Scalar::U64],
            () => [Scalar::I32, Scalar::U32],
        };
        library::scalar(if has("unsigned") { unsigned } else { signed })
    }

    /// Reads pointers, a name if there is one, and array bounds.
    pub(super) fn declarator(&mut self, shared: &Variable) -> Parsed<Variable> {
        let (start, mut it) = (self.at(), shared.clone());
        loop {
            self.skip_attributes();
            match self.peek() {
                // `local float* p` is a private pointer.
                "*" => (it.ty, it.is_static) = (pointer(it.ty), it.is_static && self.is_cpp),
                "&" => it.is_reference = true,
                "&&" if self.translates => it.ty = Type::unknown(format!("{}&&", it.ty.name)),
                "&&" => it.is_reference = true,
                _ if self.is_qualifier(self.at()) => {}
                _ => break,
            }
            self.advance();
        }
        if self.is_name(self.at()) {
            it.name = self.advance().into();
        }
        let bounds = Vec::from_iter(std::iter::from_fn(|| {
            self.skip_attributes();
            self.group("[")
        }));
        for bound in bounds.into_iter().rev() {
            let length = self.over(bound.clone(), Self::assignment).ok().and_then(|it| self.integer_constant(&it));
            it.ty = match length.and_then(|length| u64::try_from(length).ok()) {
                None if self.translates && !bound.is_empty() => {
                    Type::unknown(format!("{}[{}]", it.ty.name, self.spell(bound)))
                }
                length => Type::array(it.ty, length, ""),
            };
        }
        Ok(Variable { declarator: start..self.at(), ..it })
    }

    /// Reads a type without a name.
    pub(super) fn type_name(&mut self) -> Parsed<Variable> {
        let shared = self.specifiers()?;
        let it = self.declarator(&shared)?;
        if it.name.is_empty() { Ok(it) } else { Err(format!("`{}` is not understood here", it.name)) }
    }

    /// Reads a `typedef` or a `using`, with its `;`.
    pub(super) fn alias(&mut self) -> Parsed<()> {
        let entity = |it: Variable| match it.is_reference {
            true => Entity::Type(Type::unknown(format!("{}&", it.ty.name)), false),
            false => Entity::Type(it.ty, it.is_const),
        };
        if self.advance() == "typedef" {
            let shared = self.specifiers()?;
            for it in self.list(|parser| parser.declarator(&shared))? {
                self.bind(&it.name.clone(), entity(it));
            }
        } else if self.consume("namespace") {
            match (self.path().entity, self.place.blocks.len()) {
                (Some(Entity::Namespace(used)), 0) if used != LIBRARY => {
                    self.scopes.use_scope(&self.place.scope, &used)
                }
                (Some(Entity::Namespace(used)), depth) if used != LIBRARY => self.place.used.push((depth, used)),
                _ => {}
            }
        } else if self.text(self.at() + 1) == "=" {
            let name = self.advance();
            self.expect("=")?;
            let it = self.type_name()?;
            self.bind(name, entity(it));
        } else {
            let path = self.path();
            let is_library = path.scope.as_deref() == Some(LIBRARY);
            path.entity.filter(|_| !is_library).into_iter().for_each(|entity| self.bind(&path.last, entity));
        }
        self.expect(";")
    }
}
