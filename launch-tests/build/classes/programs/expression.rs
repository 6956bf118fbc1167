//! Expressions without side effects. Each carries a bound on its value, so that no signed operation overflows.

use super::Writer;
use super::integer::{ALL, BOOL, INT, Integer, LONG, NUMBERS, UINT, ULONG};
use super::scope::{Access, Function, Parameter, Place, Scope};

pub struct Expression {
    /// It needs no parentheses to be an operand.
    pub text: String,
    pub integer: Integer,
    /// Its magnitude is at most two to this power.
    pub bits: u32,
}

impl Expression {
    fn new(text: String, integer: Integer) -> Self {
        Self { text, integer, bits: integer.bits() }
    }

    /// The bound is that of the exact result, which an unsigned type may not be able to hold.
    fn within(text: String, integer: Integer, bits: u32) -> Self {
        Self { text, integer, bits: if integer.is_signed { bits.min(integer.bits()) } else { integer.bits() } }
    }

    /// With a magnitude of at most 10.
    pub fn small(self) -> Self {
        Self { text: format!("({} % 11)", self.text), integer: self.integer.promoted(), bits: 4 }
    }
}

impl Writer {
    pub fn value(&mut self, scope: &Scope) -> String {
        self.expression(scope, 2).text
    }

    pub fn expression(&mut self, scope: &Scope, depth: usize) -> Expression {
        if depth == 0 {
            return self.leaf(scope);
        }
        let a = self.expression(scope, depth - 1);
        match self.random.below(16) {
            0..=7 => {
                let depth = self.random.below(depth);
                let b = self.expression(scope, depth);
                self.binary(a, b)
            }
            8 => self.unary(a),
            9 | 10 => {
                let to = self.random.pick(&ALL);
                self.cast(a, to)
            }
            11 => {
                let (condition, b) = (self.condition(scope), self.leaf(scope));
                let integer = if a.integer == b.integer { a.integer } else { a.integer.common(b.integer) };
                Expression::within(format!("({condition} ? {} : {})", a.text, b.text), integer, a.bits.max(b.bits))
            }
            12 => {
                let (name, to, b) = (self.random.pick(&["min", "max"]), self.random.pick(NUMBERS), self.leaf(scope));
                Expression::new(format!("std::{name}({}, {})", self.cast(a, to).text, self.cast(b, to).text), to)
            }
            13 => {
                let factor = self.random.pick(&["0.25f", "-1.5f", "0.75", "3.0"]);
                Expression::within(format!("int({factor} * short({}))", a.text), INT, 17)
            }
            14 => Expression::new(format!("{}::kind({})", self.namespace(), a.text), UINT),
            _ => self.pure_call(scope, a),
        }
    }

    pub fn condition(&mut self, scope: &Scope) -> String {
        let a = self.expression(scope, 1).text;
        match self.random.below(4) {
            0 => format!("({a} {} {})", self.random.pick(&["<", "<=", ">", ">="]), self.leaf(scope).text),
            1 => format!("({a} % 3 {} 0)", self.random.pick(&["==", "!="])),
            2 => format!("({a} & {})", 1 << self.random.below(4)),
            _ => format!("({a} % 2 {} !({} & 2))", self.random.pick(&["&&", "||"]), self.leaf(scope).text),
        }
    }

    fn leaf(&mut self, scope: &Scope) -> Expression {
        match self.place(scope, |_| true) {
            Some(place) if !self.random.one_in(6) => Expression::new(place.text, place.integer),
            _ => self.literal(),
        }
    }

    pub fn literal(&mut self) -> Expression {
        let (text, integer, bits) = match self.random.below(10) {
            0 => (self.random.pick(&["true", "false"]).into(), BOOL, 1),
            1 => (self.random.pick(&["0xFFFFFFFF", "0x80000000", "40503u"]).into(), UINT, 32),
            2 => (self.random.pick(&["7L", "4294967296", "(-3000000000)"]).into(), LONG, 32),
            3 => (self.random.pick(&["0x9E3779B97F4A7C15", "5UL"]).into(), ULONG, 64),
            4 => (self.random.pick(&["2147483647", "(-2147483647 - 1)"]).into(), INT, 31),
            5 => (format!("(-{})", self.random.below(256)), INT, 8),
            _ => (self.random.below(256).to_string(), INT, 8),
        };
        Expression { text, integer, bits }
    }

    /// A scalar or an element.
    pub fn place(&mut self, scope: &Scope, fits: impl Fn(&Place) -> bool) -> Option<Place> {
        let scalars = scope.scalars.iter().map(|place| (place, None));
        let elements = scope.arrays.iter().map(|(place, length)| (place, Some(*length)));
        let places = Vec::from_iter(scalars.chain(elements).filter(|(place, _)| fits(place)));
        // The later of two, since what is declared last differs most between threads.
        let at = (!places.is_empty()).then(|| self.random.below(places.len()).max(self.random.below(places.len())))?;
        let (place, Some(length)) = places[at] else { return Some(places[at].0.clone()) };
        let index = match scope.scalars.is_empty() || self.random.one_in(3) {
            true => self.random.below(length).to_string(),
            false => format!("unsigned({}) % {length}", self.random.pick(&scope.scalars).text),
        };
        Some(Place { text: format!("{}[{index}]", place.text), ..place.clone() })
    }

    fn binary(&mut self, a: Expression, b: Expression) -> Expression {
        let common = a.integer.common(b.integer);
        match self.random.pick(&["+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "^", "<<", ">>", "<", "!="]) {
            operator @ ("+" | "-" | "*") => self.arithmetic(a, operator, b),
            operator @ ("/" | "%") => {
                let divisor = self.divisor(b);
                Expression::within(format!("({} {operator} {divisor})", a.text), common, a.bits)
            }
            "<<" if a.integer.is_signed => {
                let a = self.cast(a, Integer::unsigned(common.width));
                Expression::new(format!("({} << ({} & {}))", a.text, b.text, common.width - 1), a.integer)
            }
            "<<" => Expression::within(format!("({} << ({} & 7))", a.text, b.text), a.integer.promoted(), a.bits + 7),
            ">>" => Expression::within(format!("({} >> ({} & 15))", a.text, b.text), a.integer.promoted(), a.bits),
            operator @ ("<" | "!=") => Expression::new(format!("({} {operator} {})", a.text, b.text), BOOL),
            operator => {
                Expression::within(format!("({} {operator} {})", a.text, b.text), common, a.bits.max(b.bits) + 1)
            }
        }
    }

    fn arithmetic(&mut self, a: Expression, operator: &str, b: Expression) -> Expression {
        let common = a.integer.common(b.integer);
        let bits = if operator == "*" { a.bits + b.bits } else { a.bits.max(b.bits) + 1 };
        if common.can_compute(bits) {
            Expression::within(format!("({} {operator} {})", a.text, b.text), common, bits)
        } else if self.random.one_in(2) {
            let a = self.cast(a, Integer::unsigned(common.width));
            self.arithmetic(a, operator, b)
        } else if a.bits > b.bits {
            self.arithmetic(a.small(), operator, b)
        } else {
            self.arithmetic(a, operator, b.small())
        }
    }

    /// Neither 0 nor -1, and of the promoted type.
    pub fn divisor(&mut self, from: Expression) -> String {
        if self.random.one_in(3) {
            format!("(-2 - ({} & 7))", from.text)
        } else {
            format!("(({} & 15) + 1)", from.text)
        }
    }

    fn unary(&mut self, a: Expression) -> Expression {
        let promoted = a.integer.promoted();
        match self.random.pick(&["-", "-", "~", "+", "!"]) {
            "!" => Expression::new(format!("(!{})", a.text), BOOL),
            "-" if !promoted.can_compute(a.bits) => self.unary(a.small()),
            operator => Expression::within(format!("({operator}{})", a.text), promoted, a.bits + 1),
        }
    }

    pub fn cast(&mut self, a: Expression, to: Integer) -> Expression {
        // Inside another functional cast, g++ takes `short(a[i])` for the declaration of an array parameter.
        let text = match self.random.below(if a.text.ends_with(']') { 2 } else { 3 }) {
            0 => format!("(({to}){})", a.text),
            1 => format!("static_cast<{to}>({})", a.text),
            _ => format!("{to}({})", a.text),
        };
        Expression::within(text, to, a.bits)
    }

    fn pure_call(&mut self, scope: &Scope, argument: Expression) -> Expression {
        if !scope.pairs.is_empty() && self.random.one_in(2) {
            let pair = self.random.pick(&scope.pairs);
            return Expression::new(format!("{}.mix({})", pair.text, argument.text), pair.integer);
        }
        let functions = Vec::from_iter(scope.functions.iter().filter(|function| function.is_pure()));
        if functions.is_empty() {
            return argument;
        }
        let function = self.random.pick(&functions);
        self.call(scope, function).map_or(argument, |text| Expression::new(text, function.returns))
    }

    /// None if the function being written has made all its calls, or if an argument cannot be had.
    pub fn call(&mut self, scope: &Scope, function: &Function) -> Option<String> {
        self.calls_left = self.calls_left.checked_sub(1)?;
        let count = function.parameters.len() - usize::from(function.has_default && self.random.one_in(2));
        let mut arguments = Vec::new();
        for &parameter in &function.parameters[..count] {
            let writable = |integer| move |place: &Place| place.integer == integer && place.access != Access::Read;
            arguments.push(match parameter {
                Parameter::Value(_) | Parameter::ConstReference(_) => {
                    let depth = self.random.below(2);
                    self.expression(scope, depth).text
                }
                Parameter::Reference(integer) => self.place(scope, writable(integer))?.text,
                Parameter::Pointer(integer) => format!("&{}", self.place(scope, writable(integer))?.text),
            });
        }
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }
}
