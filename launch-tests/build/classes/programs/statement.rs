//! Statements. Each has at most one side effect outside a call, so that no result depends on an unspecified order.

use super::Writer;
use super::integer::{ALL, BOOL, INT, NUMBERS, UINT, ULONG};
use super::scope::{Access, Place, Reduction, Role, Scope};

const MAX_NESTING: usize = 2;

impl Writer {
    /// What they declare stays in `scope`.
    pub fn statements(&mut self, scope: &mut Scope, count: usize) -> String {
        let known = scope.scalars.len();
        let mut text = String::from_iter((0..count).map(|_| self.statement(scope)));
        for place in &scope.scalars[known..] {
            text += &format!("{0} = {0} * 31 + {1};\n", scope.hash, place.text);
        }
        text
    }

    fn block(&mut self, scope: &Scope) -> String {
        let count = 1 + self.random.below(3);
        format!("{{\n{}}}\n", self.statements(&mut Scope { nesting: scope.nesting + 1, ..scope.clone() }, count))
    }

    fn statement(&mut self, scope: &mut Scope) -> String {
        let is_control = matches!(scope.role, Role::Control);
        let written = match self.random.below(16) {
            0..=1 => None,
            2..=4 => self.assignment(scope),
            5..=8 if scope.nesting < MAX_NESTING => Some(self.compound(scope)),
            9 if scope.nesting > 0 && !scope.exits.is_empty() => {
                let (a, b) = (self.condition(scope), self.condition(scope));
                Some(format!("if ({a} && {b}) {};\n", self.random.pick(&scope.exits)))
            }
            _ if is_control => self.launch(scope),
            10 | 11 => self.alias(scope),
            12 => Some(self.aggregate(scope)),
            13 | 14 => self.effect(scope),
            _ => match &scope.role {
                Role::Loop(reductions) => {
                    let reduction = self.random.pick(reductions);
                    Some(self.reduce(scope, &reduction))
                }
                _ => self.assignment(scope),
            },
        };
        written.unwrap_or_else(|| self.local(scope))
    }

    fn local(&mut self, scope: &mut Scope) -> String {
        let (name, value, integer) = (self.name("v"), self.expression(scope, 3), self.random.pick(&ALL));
        let (spelled, integer, access) = match self.random.below(5) {
            0 => ("auto".into(), value.integer, Access::Own),
            1 => (format!("const {integer}"), integer, Access::Read),
            _ => (integer.to_string(), integer, Access::Own),
        };
        scope.add(&name, integer, access);
        format!("{spelled} {name} = {};\n", value.text)
    }

    pub fn assignment(&mut self, scope: &Scope) -> Option<String> {
        let (Place { text, integer, .. }, value) = (self.writable(scope)?, self.expression(scope, 2));
        let common = integer.common(value.integer);
        let operator = self.random.pick(&["", "", "+", "-", "*", "/", "%", "^", "|", "&", ">>", "++", "--"]);
        let operand = match operator {
            "++" | "--" if integer == BOOL || !integer.promoted().can_compute(integer.bits() + 1) => return None,
            "++" | "--" => {
                return Some(self.random.pick(&[format!("{text}{operator};\n"), format!("{operator}{text};\n")]));
            }
            "+" | "-" | "*" if !common.can_compute(integer.bits() + value.bits) => self.cast(value, ULONG).text,
            "/" | "%" => self.divisor(value),
            ">>" => format!("{} & 3", value.text),
            _ => value.text,
        };
        Some(format!("{text} {operator}= {operand};\n"))
    }

    fn writable(&mut self, scope: &Scope) -> Option<Place> {
        self.place(scope, |place| place.access != Access::Read)
    }

    pub fn compound(&mut self, scope: &Scope) -> String {
        match self.random.below(6) {
            0 => format!("if ({}) {}", self.condition(scope), self.block(scope)),
            1 => format!("if ({}) {}else {}", self.condition(scope), self.block(scope), self.block(scope)),
            2 => {
                let (on, mut inner) = (self.value(scope), scope.clone());
                inner.exits.push("break");
                let cases = ["case 0", "case 1: case -1", "default", "case 3"].map(|label| {
                    let end = self.random.pick(&["break;\n", "break;\n", ""]);
                    format!("{label}: {}{end}", self.assignment(&inner).unwrap_or_default())
                });
                format!("switch (int({on} % 5)) {{\n{}case 4: {}}}\n", cases.concat(), self.block(&inner))
            }
            _ => self.repetition(scope),
        }
    }

    /// Of at most three rounds.
    pub fn repetition(&mut self, scope: &Scope) -> String {
        let (name, integer, mut inner) = (self.name("k"), self.random.pick(NUMBERS), scope.clone());
        let bound = format!("1 + unsigned({}) % 3", self.expression(scope, 1).text);
        inner.add(&name, integer, Access::Read);
        inner.exits.extend(["break", "continue"]);
        let body = self.block(&inner);
        match self.random.below(4) {
            0 => format!("{{\n{integer} {name} = 0;\nwhile ({name}++ < {bound}) {body}}}\n"),
            1 => format!("{{\n{integer} {name} = 0;\ndo {body}while (++{name} < {bound});\n}}\n"),
            2 => format!("for ({integer} {name} = {bound}; {name} > 0; {name} -= 1) {body}"),
            _ => format!("for ({integer} {name} = 0; {name} < {bound}; {name}++) {body}"),
        }
    }

    /// A reference or a pointer.
    fn alias(&mut self, scope: &mut Scope) -> Option<String> {
        let name = self.name("r");
        let qualifier = |place: &Place| if place.access == Access::Read { "const " } else { "" };
        if !scope.arrays.is_empty() && self.random.one_in(3) {
            let (array, length) = self.random.pick(&scope.arrays);
            let offset = self.random.below(length);
            scope.add_array(&name, array.integer, array.access, length - offset);
            return Some(format!("{}{}* {name} = &{}[{offset}];\n", qualifier(&array), array.integer, array.text));
        }
        // What can only be read may be no lvalue.
        let place = self.writable(scope)?;
        let Place { text, integer, access } = &place;
        let (declaration, alias) = match self.random.below(5) {
            0 => (format!("{integer}& {name} = {text}"), name),
            1 => (format!("auto& {name} = {text}"), name),
            2 => {
                scope.add(&name, *integer, Access::Read);
                return Some(format!("const {integer}& {name} = {text};\n"));
            }
            // One pointer cannot point into two address spaces.
            3 if *access == Access::Own => {
                let other = self.place(scope, |other| (other.integer, other.access) == (*integer, Access::Own))?.text;
                (format!("{integer}* {name} = {} ? &{text} : &{other}", self.condition(scope)), format!("(*{name})"))
            }
            _ => (format!("{integer}* {name} = &{text}"), format!("(*{name})")),
        };
        scope.add(alias, *integer, *access);
        Some(declaration + ";\n")
    }

    /// A local array or struct.
    fn aggregate(&mut self, scope: &mut Scope) -> String {
        let (name, pair, a) = (self.name("s"), self.pair_type(), self.expression(scope, 2));
        if self.random.one_in(2) {
            let (integer, length) = (self.random.pick(&ALL), 2 + self.random.below(3));
            let b = self.expression(scope, 1);
            scope.add_array(&name, integer, Access::Own, length);
            scope.add(format!("{name}[1]"), integer, Access::Own);
            return format!(
                "{integer} {name}[{length}] = {{{}, {}}};\n",
                self.cast(a, integer).text,
                self.cast(b, integer).text
            );
        }
        // A declaration whose arguments are all functional casts could be read as that of a function.
        let initialiser = match self.random.below(4) {
            0 => String::new(),
            1 => format!("(+{}, {})", a.text, self.value(scope)),
            2 if !scope.pairs.is_empty() => format!(" = {} + {pair}({})", self.random.pick(&scope.pairs).text, a.text),
            _ => format!(" = {pair}({})", a.text),
        };
        scope.add_pair(&name, self.pair, Access::Own);
        format!("{pair} {name}{initialiser};\n")
    }

    /// A call that writes through its arguments or to its object.
    fn effect(&mut self, scope: &mut Scope) -> Option<String> {
        let pairs = Vec::from_iter(scope.pairs.iter().filter(|pair| pair.access != Access::Read));
        let functions = Vec::from_iter(scope.functions.iter().filter(|function| !function.is_pure()));
        let call = match self.random.below(6) {
            0 if !pairs.is_empty() => {
                return Some(format!("{}.stir({});\n", self.random.pick(&pairs).text, self.value(scope)));
            }
            1 => {
                let a = self.writable(scope)?;
                let b = self.place(scope, |b| b.integer == a.integer && b.access != Access::Read)?;
                return Some(format!("std::swap({}, {});\n", a.text, b.text));
            }
            2 => {
                format!("{}++", self.place(scope, |place| place.integer == UINT && place.access != Access::Read)?.text)
            }
            _ if functions.is_empty() => return None,
            _ => {
                let function = self.random.pick(&functions);
                self.call(scope, function)?
            }
        };
        let value = match self.random.below(5) {
            0 => format!("{} && {call}", self.condition(scope)),
            1 => format!("{} ? {call} : 1", self.condition(scope)),
            _ => call,
        };
        let (name, integer) = (self.name("v"), self.random.pick(&ALL));
        scope.add(&name, integer, Access::Own);
        Some(format!("{integer} {name} = {value};\n"))
    }

    pub fn reduce(&mut self, scope: &Scope, reduction: &Reduction) -> String {
        let value = self.expression(scope, 2);
        match reduction {
            Reduction::Sum(Place { text, integer, .. }) => {
                let term = match *integer {
                    UINT | ULONG => self.cast(value, *integer).text,
                    _ => format!("int{}", value.small().text),
                };
                let forms =
                    [format!("{text} += {term}"), format!("{text} -= {term}"), format!("{text} = {text} + {term}")];
                let form = if self.random.one_in(5) { format!("{text}++") } else { self.random.pick(&forms) };
                form + ";\n"
            }
            Reduction::Min(Place { text, integer, .. }) | Reduction::Max(Place { text, integer, .. }) => {
                let (function, sign) = if matches!(reduction, Reduction::Min(_)) { ("min", "<") } else { ("max", ">") };
                if self.random.one_in(2) {
                    return format!("{text} = std::{function}({text}, {});\n", self.cast(value, *integer).text);
                }
                let name = self.name("x");
                format!("const {integer} {name} = {};\nif ({name} {sign} {text}) {text} = {name};\n", value.text)
            }
            Reduction::Real => format!("m_real += float{};\n", value.small().text),
            Reduction::Lanes => {
                let (x, y) = (self.cast(value, UINT).text, self.expression(scope, 0).small());
                format!("m_lanes += uint2({x}, unsigned({}));\n", self.cast(y, INT).text)
            }
        }
    }
}
