//! The expressions of a contract: C's operators on integers of any size, and a few functions.

use kernel_registry::__private::contract::Operator::{self, *};
use kernel_registry::__private::contract::{Term, evaluate};

use super::scope::{Scope, Step};
use crate::base::limits;
use crate::ir::contract::{Formula, integer_literal, words_of};

/// The error is the cause.
pub type Outcome<T> = Result<T, String>;

/// In prefix order.
type Terms = Vec<Term>;

pub struct Parser<'t, 's, 'k> {
    pub scope: &'s mut Scope<'k>,
    text: &'t str,
    /// The next is last. There is one too many if the clause is beyond the limit.
    words: Vec<&'t str>,
    is_too_long: bool,
}

/// Those that bind least come first. `&&` and `||` are choices.
const BINARY: [&[(&str, Option<Operator>)]; 10] = [
    &[("||", None)],
    &[("&&", None)],
    &[("|", Some(Or))],
    &[("^", Some(Xor))],
    &[("&", Some(And))],
    &[("==", Some(Equal)), ("!=", Some(Unequal))],
    &[("<", Some(Less)), ("<=", Some(LessOrEqual)), (">", Some(Greater)), (">=", Some(GreaterOrEqual))],
    &[("<<", Some(ShiftLeft)), (">>", Some(ShiftRight))],
    &[("+", Some(Add)), ("-", Some(Subtract))],
    &[("*", Some(Multiply)), ("/", Some(Divide)), ("%", Some(Remainder))],
];

fn apply(operator: Operator, left: &[Term], right: &[Term]) -> Terms {
    [&[Term::Apply(operator)], left, right].concat()
}

fn choose(condition: &[Term], then: &[Term], otherwise: &[Term]) -> Terms {
    [&[Term::Choose], condition, then, otherwise].concat()
}

fn is_comparison(terms: &[Term]) -> bool {
    matches!(terms, [Term::Apply(Less | LessOrEqual | Greater | GreaterOrEqual | Equal | Unequal), ..])
}

impl<'t, 's, 'k> Parser<'t, 's, 'k> {
    pub fn new(text: &'t str, scope: &'s mut Scope<'k>) -> Self {
        let mut words = Vec::from_iter(words_of(text).take(limits::CLAUSE_WORDS + 1));
        words.reverse();
        Self { scope, text, is_too_long: words.len() > limits::CLAUSE_WORDS, words }
    }

    pub fn list<T>(&mut self, item: fn(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.consume(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// One that needs no argument is worked out here.
    pub fn formula(&mut self) -> Outcome<Formula> {
        let start = self.offset();
        let mut terms = self.choice()?;
        let text = Vec::from_iter(self.text[start..self.offset()].split_whitespace()).join(" ");
        if !self.scope.lacks_names && !terms.iter().any(|term| matches!(term, Term::Input(_))) {
            let value = evaluate(&mut &terms[..], &|_| Ok(0)).map_err(|why| format!("`{text}` {why}"))?;
            terms = vec![Term::Number(value)];
        }
        Ok(Formula { text, terms })
    }

    pub fn name(&mut self) -> Outcome<&'t str> {
        let is_name = |word: &mut &str| {
            word.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))
                || word.len() > 2 && word.starts_with("::")
        };
        self.check_length()?;
        self.words.pop_if(is_name).ok_or_else(|| self.expected("a name"))
    }

    pub fn expect(&mut self, word: &str) -> Outcome<()> {
        if self.consume(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn end(&self) -> Outcome<()> {
        if self.words.is_empty() { Ok(()) } else { Err(self.expected("the end of the clause")) }
    }

    fn choice(&mut self) -> Outcome<Terms> {
        self.check_length()?;
        let condition = self.binary(0)?;
        if !self.consume("?") {
            return Ok(condition);
        }
        let then = self.choice()?;
        self.expect(":")?;
        Ok(choose(&condition, &then, &self.choice()?))
    }

    fn binary(&mut self, level: usize) -> Outcome<Terms> {
        let Some(operators) = BINARY.get(level) else { return self.unary() };
        let (mut left, mut is_first) = (self.binary(level + 1)?, true);
        while let Some(&(word, operator)) = operators.iter().find(|(word, _)| self.consume(word)) {
            let right = self.binary(level + 1)?;
            let truth = || apply(Unequal, &right, &[Term::Number(0)]);
            left = match operator {
                Some(operator) => apply(operator, &left, &right),
                None if word == "&&" => choose(&left, &truth(), &[Term::Number(0)]),
                None => choose(&left, &[Term::Number(1)], &truth()),
            };
            // In C, `0 < n < 8` always holds.
            if !std::mem::take(&mut is_first) && is_comparison(&left) {
                return Err("comparisons cannot be chained; join them with `&&`".into());
            }
        }
        Ok(left)
    }

    fn unary(&mut self) -> Outcome<Terms> {
        for (word, operator, number) in [("-", Subtract, 0), ("+", Add, 0), ("!", Equal, 0), ("~", Subtract, -1)] {
            if self.consume(word) {
                return Ok(apply(operator, &[Term::Number(number)], &self.unary()?));
            }
        }
        if self.consume("(") {
            let inside = self.choice()?;
            return self.expect(")").map(|()| inside);
        }
        if let Some(word) = self.words.pop_if(|word| word.starts_with(|c: char| c.is_ascii_digit())) {
            let number = integer_literal(word).filter(|_| self.words.last() != Some(&"."));
            return Ok(vec![Term::Number(number.ok_or_else(|| format!("`{word}` does not begin an integer"))?)]);
        }
        let start = self.offset();
        let name = self.name().map_err(|_| self.expected("a number or a name"))?;
        if self.consume("(") {
            let call = self.call(name)?;
            return self.expect(")").map(|()| call);
        }
        let steps = self.steps()?;
        Ok(vec![self.scope.value(name, &steps, self.text[start..self.offset()].trim_end())?])
    }

    fn call(&mut self, function: &str) -> Outcome<Terms> {
        let operator = match function {
            "min" => Min,
            "max" => Max,
            "ceil_div" => DivideUp,
            "length" | "width" | "height" | "depth" => {
                let name = self.name()?;
                return Ok(vec![self.scope.measure(function, name)?]);
            }
            _ => return Err(format!("`{function}` is none of min, max, ceil_div, length, width, height and depth")),
        };
        let left = self.choice()?;
        self.expect(",")?;
        Ok(apply(operator, &left, &self.choice()?))
    }

    /// The members and subscripts after a name.
    fn steps(&mut self) -> Outcome<Vec<Step<'t>>> {
        let mut steps = Vec::new();
        loop {
            if self.consume(".") {
                steps.push(Step::Member(self.name()?));
            } else if self.consume("[") {
                let Formula { text, terms } = self.formula()?;
                steps.push(match terms[..] {
                    [Term::Number(index)] => Step::Element(index),
                    _ if self.scope.lacks_names => Step::Element(0),
                    _ => return Err(format!("the subscript `{text}` is no constant")),
                });
                self.expect("]")?;
            } else {
                return Ok(steps);
            }
        }
    }

    fn check_length(&self) -> Outcome<()> {
        if self.is_too_long { Err(format!("a clause has more than {} words", limits::CLAUSE_WORDS)) } else { Ok(()) }
    }

    fn consume(&mut self, word: &str) -> bool {
        self.words.pop_if(|next| *next == word).is_some()
    }

    /// That of the next word in the text.
    fn offset(&self) -> usize {
        self.words.last().map_or(self.text.len(), |word| word.as_ptr().addr() - self.text.as_ptr().addr())
    }

    fn expected(&self, what: &str) -> String {
        match self.words.last() {
            Some(word) => format!("expected {what}, found `{word}`"),
            None => format!("expected {what} at the end of the clause"),
        }
    }
}
