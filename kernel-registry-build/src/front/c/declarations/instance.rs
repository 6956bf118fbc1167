//! Instances of kernel templates whose arguments cannot all be worked out, and what people call the arguments.
//!
//! A function, a constant from an unread header or a trait of the library seldom bears on a kernel's parameters. So what
//! is not understood is bound to nothing known, and the types that then stay unknown are taken from another source.

use std::sync::Arc;

use super::arguments::{Argument, Deduced};
use super::kernel::Head;
use super::parameters::written;
use super::scope::Entity;
use super::template::{Form, Parameter, Template};
use super::ty::Ty;
use super::{Parser, tokens};
use crate::front::c::{Integer, IntegerType, Kind, Symbol, Token, symbol};
use crate::ir::{self, Arg, Name, Segment, Shape, TemplateArgument};

/// The parameters of an instance as its own declaration or its symbol has them, if it has either.
pub type Actual<'a> = Option<&'a [Option<Arc<Arg>>]>;

impl Parser<'_> {
    /// The head has the template's name. `None` if the template cannot be meant.
    pub(super) fn approximate(
        &mut self,
        template: &Template,
        list: &[Token],
        deduced: &Deduced,
        actual: Actual<'_>,
    ) -> Option<Head> {
        let mark = self.state.mark();
        let head = self.approximate_in_scope(template, list, deduced, actual);
        self.state.roll_back(mark);
        head
    }

    fn approximate_in_scope(
        &mut self,
        template: &Template,
        list: &[Token],
        deduced: &Deduced,
        actual: Actual<'_>,
    ) -> Option<Head> {
        let Form::Kernel(generic) = &template.form else { return None };
        let (scope, given) = (self.hidden_scope(template.scope, "(instance)"), self.split_list(list)?);
        let pack = template.parameters.iter().position(|parameter| parameter.is_pack);
        (pack.is_some() || given.len() <= template.parameters.len()).then_some(())?;
        let (mut arguments, mut elements) = (Vec::new(), Vec::new());
        for (index, parameter) in template.parameters.iter().enumerate() {
            // A pack takes all that is left of the list.
            let own = given.get(index..).filter(|_| pack.is_none_or(|pack| index <= pack)).unwrap_or_default();
            if parameter.is_pack {
                for tokens in own {
                    elements.push(self.argument(parameter, tokens, self.scope, scope));
                    arguments.push(self.describe_argument(parameter, elements.last()?.as_ref(), tokens, scope));
                }
                self.bind_loosely(parameter, None, scope);
                continue;
            }
            let tokens = own.first().copied();
            let argument = self.choose_argument(parameter, tokens, deduced, scope);
            arguments.push(self.describe_argument(parameter, argument.as_ref(), tokens.unwrap_or_default(), scope));
            self.bind_loosely(parameter, argument.as_ref(), scope);
        }
        let mut parser = self.within(scope, &template.tokens)?;
        let parts = parser.parts()?;
        let mut head = parser.head(&parts, &generic.body);
        if let Some(pack) = pack.map(|at| &template.parameters[at]).filter(|_| head.incomplete.is_some()) {
            let expanded = parser.expand_pack(parts.parameters, pack, &elements, actual.map(<[_]>::len));
            if let Some(args) = expanded {
                (head.args, head.incomplete) = (args, None);
            }
        }
        if let Some(actual) = actual.filter(|_| head.incomplete.is_none()) {
            (actual.len() == head.args.len()).then_some(())?;
            for (arg, actual) in head.args.iter_mut().zip(actual).filter(|(arg, _)| arg.payload().lacks_size()) {
                actual.iter().for_each(|actual| *arg = actual.with_name(&arg.name));
            }
        }
        let name = self.within(template.scope, &[])?.qualified_name(template.name);
        Some(Head {
            name,
            template: Some(ir::Template::Instance(arguments)),
            dynamic_shared: generic.dynamic_shared,
            ..head
        })
    }

    /// Whether a name with these arguments means this instance. `k<2>` is not `k<2L>` if the parameter is `auto`, and
    /// `k<int>` is not `k<volatile int>`.
    pub(super) fn are_told_by_name(&mut self, template: &Template, list: &[Token], arguments: &[Argument]) -> bool {
        let given = self.split_list(list).unwrap_or_default();
        template.parameters.iter().zip(arguments).enumerate().all(|(at, (parameter, argument))| {
            let tokens = given.get(at).copied().or(parameter.default.as_deref()).unwrap_or_default();
            match argument {
                Argument::Type(_) => !written(tokens).has_more(),
                Argument::Value(_) if !parameter.is_auto() => true,
                // The value of an enumerator has the type of a number.
                Argument::Value(value) => {
                    let is_word = |it: &Token| it.is_identifier() && !matches!(it.symbol, symbol::TRUE | symbol::FALSE);
                    let is_number = |it: Ty| matches!(it.ty.shape, Shape::Scalar(_));
                    (value.ty == IntegerType::signed(32) || value.ty.bits == 1)
                        && (!tokens.iter().any(is_word) || self.operand_type(tokens).is_some_and(is_number))
                }
            }
        })
    }

    fn bind_loosely(&mut self, parameter: &Parameter, argument: Option<&Argument>, scope: Symbol) -> Option<()> {
        match argument {
            Some(argument) => self.bind_argument(parameter, argument, scope),
            None => self.within(scope, &[])?.bind_unknown(std::slice::from_ref(parameter)),
        }
        Some(())
    }

    /// The parameters with `rest_0`, `rest_1` and so on for `T... rest`. `count` is how many there are in all.
    fn expand_pack(
        &mut self,
        list: &[Token],
        pack: &Parameter,
        elements: &[Option<Argument>],
        count: Option<usize>,
    ) -> Option<Vec<Arc<Arg>>> {
        let (items, mut args) = (self.split_list(list)?, Vec::new());
        let repeats = count.map_or(Some(elements.len()), |count| (count + 1).checked_sub(items.len()))?;
        for item in items {
            let Some(dots) = tokens::top_level(item).find(|&at| item[at].is(symbol::ELLIPSIS)) else {
                args.push(self.one_parameter(item)?);
                continue;
            };
            for index in 0..repeats {
                self.bind_loosely(pack, elements.get(index).and_then(Option::as_ref), self.scope);
                let arg = self.one_parameter(&[&item[..dots], &item[dots + 1..]].concat())?;
                args.push(if arg.name.is_empty() { arg } else { arg.with_name(&format!("{}_{index}", arg.name)) });
            }
        }
        Some(args)
    }

    /// `tokens` is how it was written, if it was. `scope` has the earlier arguments.
    pub(super) fn describe_argument(
        &mut self,
        parameter: &Parameter,
        argument: Option<&Argument>,
        tokens: &[Token],
        scope: Symbol,
    ) -> TemplateArgument {
        let Some(resolved) = argument.map(Argument::resolved) else { return self.describe_tokens(tokens) };
        let ty = match &parameter.value_type {
            _ if parameter.is_auto() => self.operand_type(tokens),
            ty => ty.as_ref().and_then(|ty| self.within(scope, &[])?.type_id(ty)),
        };
        let Some(&Argument::Value(Integer { value, .. })) = argument else { return resolved };
        let name = match ty.as_ref().map(|Ty { ty, .. }| &ty.shape) {
            Some(Shape::Enum(_, all)) => all.iter().find(|it| it.value == Some(value)).map(|it| it.name.clone()),
            None if parameter.is_auto() => self.enumerator(tokens),
            _ => None,
        };
        name.map_or(resolved, |name| TemplateArgument::Enumerator(name, value))
    }

    /// The last word of tokens that name an enumerator, which is a value without a type.
    fn enumerator(&mut self, tokens: &[Token]) -> Option<String> {
        let mut parser = self.on(tokens)?;
        (matches!(parser.name()?, Entity::Value(None, Some(_))) && parser.tokens.is_empty()).then_some(())?;
        Some(tokens.last()?.spelling(parser.symbols).to_owned())
    }

    /// Makes out a type, a number or the name of something, in a source's spelling or a demangler's.
    fn describe_tokens(&mut self, tokens: &[Token]) -> TemplateArgument {
        let known = self.type_argument(tokens).or_else(|| self.constant(tokens).map(Argument::Value));
        let named = match tokens {
            // A demangler gives a function's address as `&f<float>(float*)`.
            [Token { symbol: symbol::AMPERSAND, .. }, .., Token { symbol: symbol::CLOSE_PAREN, .. }] => {
                &tokens[..tokens::top_level(tokens).last().unwrap_or(0)]
            }
            _ => tokens,
        };
        let spelling = tokens::spell(tokens, self.symbols, |_| false);
        // `(Mode)1`
        let number = spelling.strip_prefix('(').and_then(|rest| rest.rsplit_once(')')?.1.trim().parse().ok());
        (known.as_ref().map(Argument::resolved))
            .or(number.map(TemplateArgument::Integer))
            .or_else(|| self.written_name(named).map(TemplateArgument::Named))
            .unwrap_or(TemplateArgument::Spelled(spelling))
    }

    /// The `n::f<float>` of tokens that are a qualified name, and have no operator.
    fn written_name(&mut self, tokens: &[Token]) -> Option<Name> {
        let (mut parser, mut path) = (self.on(tokens)?, Vec::new());
        while !parser.tokens.is_empty() {
            let token = parser.advance();
            if token.is_identifier() {
                let items = parser.angles().and_then(|list| parser.split_list(list));
                let arguments = items.map(|items| items.into_iter().map(|item| parser.describe_tokens(item)).collect());
                path.push(Segment { identifier: token.spelling(parser.symbols).to_owned(), arguments });
            } else if token.kind != Kind::Name
                && !matches!(token.symbol, symbol::SCOPE | symbol::AMPERSAND | symbol::STAR)
            {
                return None;
            }
        }
        (!path.is_empty()).then(|| Name::new(path))
    }
}
