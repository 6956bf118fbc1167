//! `constexpr` functions of integers whose body is one `return`, and calls to them.

use std::rc::Rc;

use super::Parser;
use super::builtin::integer;
use super::constant::integer_type;
use super::scope::Entity;
use super::template::Parameter;
use super::ty::Ty;
use crate::front::c::{Column, Integer, Keyword, Symbol, Token, symbol};

/// It is kept as tokens, since its types may depend on a template's arguments.
pub struct Function {
    scope: Symbol,
    template_parameters: Vec<Parameter>,
    result: Vec<Token>,
    parameters: Vec<Vec<Token>>,
    expression: Vec<Token>,
}

impl Parser<'_> {
    /// Defines a function, given the tokens before its body and those inside.
    pub fn constexpr_function(&mut self, body: &[Token]) -> Option<()> {
        let is_template = self.peek().keyword == Keyword::Template;
        let template_parameters = if is_template { self.template_parameters()? } else { Vec::new() };
        let result = self.specifiers()?.tokens.to_vec();
        while self.consume(symbol::AMPERSAND) {}
        let name = self.advance();
        let is_function = name.is_identifier() && matches!(self.peek().symbol, symbol::OPEN_PAREN | symbol::LESS);
        is_function.then_some(())?;

        // Which overload or specialisation a call means is not worked out.
        let key = self.key(self.scope, name.symbol);
        let is_overloaded = self.bound(Column::Name, key).is_some();
        self.bind(name.symbol, Entity::Value(None, None));
        let list = self.group(symbol::OPEN_PAREN).filter(|_| !is_overloaded)?;
        let [Token { keyword: Keyword::Return, .. }, expression @ .., _] = body else { return None };
        let parameters = match list {
            [Token { keyword: Keyword::Void, .. }] => Vec::new(),
            _ => self.split_list(list)?.into_iter().map(<[Token]>::to_vec).collect(),
        };
        let function =
            Function { scope: self.scope, template_parameters, result, parameters, expression: expression.to_vec() };
        self.bind(name.symbol, Entity::Function(Rc::new(function)));
        Some(())
    }

    /// Reads the `<…>(…)` or `(…)` after a function's name.
    pub(super) fn call(&mut self, function: &Function) -> Option<Integer> {
        let explicit = self.angles().unwrap_or_default();
        let values = self.call_arguments().filter(|values| values.len() <= function.parameters.len())?;
        let mark = self.state.mark();
        let value = self.evaluate_call(function, explicit, &values);
        self.state.roll_back(mark);
        value
    }

    pub(super) fn call_arguments(&mut self) -> Option<Vec<Integer>> {
        let list = self.group(symbol::OPEN_PAREN)?;
        self.split_list(list)?.into_iter().map(|argument| self.constant(argument)).collect()
    }

    fn evaluate_call(&mut self, function: &Function, explicit: &[Token], values: &[Integer]) -> Option<Integer> {
        let scope = self.hidden_scope(function.scope, &format!("(call {})", self.depth));
        let deduced = self.deduce_from_values(function, values);
        self.bind_arguments(&function.template_parameters, scope, explicit, &deduced)?;
        for (index, parameter) in function.parameters.iter().enumerate() {
            let mut parser = self.within(scope, parameter)?;
            let ty = parser.specifiers()?.ty;
            let declarator = parser.declarator(ty)?;
            let value = match values.get(index) {
                Some(&value) => value,
                None if parser.consume(symbol::ASSIGN) => parser.constant(parser.tokens)?,
                None => return None,
            };
            let value = value.convert(integer_type(&declarator.ty.without_reference().ty)?);
            parser.bind(declarator.name?.symbol, Entity::Value(None, Some(value)));
        }
        let mut parser = self.within(scope, &function.result)?;
        let result = parser.specifiers()?.ty.ty;
        let value = parser.constant(&function.expression)?;
        if result.name == "auto" { Some(value) } else { Some(value.convert(integer_type(&result)?)) }
    }

    /// For each parameter that begins `T` or `const T`: that name, and the type of the value given for it.
    fn deduce_from_values(&self, function: &Function, values: &[Integer]) -> Vec<(String, Ty)> {
        let deduce = |(parameter, value): (&Vec<Token>, &Integer)| {
            let word = parameter.iter().find(|token| token.keyword != Keyword::Const)?;
            Some((word.spelling(self.symbols).to_owned(), Ty::new(integer(value.ty))))
        };
        function.parameters.iter().zip(values).filter_map(deduce).collect()
    }
}
