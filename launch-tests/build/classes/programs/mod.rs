//! Random classes in the translated subset, whose results are exact and defined by C++17 on a host with a 64-bit `long`.
//!
//! All have the same members and methods by name, so that one test fits them, but with other types and bodies.

mod expression;
mod integer;
mod kernel;
mod scope;
mod statement;

use integer::{ALL, Integer, NUMBERS, ULONG};
use scope::{Access, Function, Parameter, Scope};

use crate::random::Random;

pub const INCLUDES: &str =
    "#include <algorithm>\n#include <cstdint>\n#include <utility>\n#include <vector>\n\n#include \"vector_math.h\"\n\n";

/// Those that the test sets or compares.
pub const MEMBERS: [&str; 12] = [
    "m_first",
    "m_second",
    "m_pair",
    "m_sum",
    "m_extreme",
    "m_real",
    "m_lanes",
    "m_hash",
    "m_table",
    "m_cells",
    "m_pairs",
    "m_found",
];

/// The test gives `m_table` at least as many elements.
const TABLE_LENGTH: usize = 7;

/// Whether the class has `Trace` besides `Run`.
pub fn has_stages(seed: u64) -> bool {
    seed % 3 == 2
}

/// The class `Random<seed>`, after the types and functions that it uses.
pub fn class(seed: u64) -> String {
    let mut random = Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let [a, b, cell, sum, extreme] = [(); 5].map(|()| random.pick(NUMBERS));
    let mut writer =
        Writer { random, seed, pair: [a, b], cell, reduced: [sum, extreme], names: 0, calls_left: 0, launches_left: 0 };
    indented(&writer.class())
}

struct Writer {
    random: Random,
    seed: u64,
    /// The types of the struct's fields, of the elements of `m_cells`, and of `m_sum` and `m_extreme`.
    pair: [Integer; 2],
    cell: Integer,
    reduced: [Integer; 2],
    names: usize,
    /// A driver inlines every call, so that a function may make only a few.
    calls_left: usize,
    launches_left: usize,
}

impl Writer {
    fn class(&mut self) -> String {
        let (mut scope, name, pair) = (Scope::default(), format!("Random{}", self.seed), self.pair_type());
        let mut text = self.overloads(&mut scope) + &self.pair(&scope);
        text += &self.function(&mut scope, "inline", false);
        text += &self.function(&mut scope, "static", true);

        let ([first, second, ring], [table, found]) =
            ([(); 3].map(|()| self.random.pick(&ALL)), [(); 2].map(|()| self.random.pick(NUMBERS)));
        let ([sum, extreme], cell) = (self.reduced, self.cell);
        let [a, b, c] = [(); 3].map(|()| self.expression(&scope, 1).text);
        text += &format!(
            "class {name} {{\npublic:\n{name}() : m_second({a}), m_pair({b}) {{ m_ring[1] = 1; }}\n\n\
             {first} m_first = {c};\n{second} m_second;\n{pair} m_pair;\n{ring} m_ring[3] = {{1, 0, 0}};\n\
             {sum} m_sum = 0;\n{extreme} m_extreme = 50;\nfloat m_real = 0;\nuint2 m_lanes;\nuint64_t m_hash = 0;\n\
             std::vector<{table}> m_table;\nstd::vector<{cell}> m_cells;\nstd::vector<{pair}> m_pairs;\n\
             std::vector<{found}> m_found;\n\n"
        );
        scope.add("m_first", first, Access::Read);
        scope.add("m_second", second, Access::Read);
        scope.add_pair("m_pair", self.pair, Access::Read);
        scope.add_array("m_ring", ring, Access::Read, 3);
        scope.add_array("m_table", table, Access::Read, TABLE_LENGTH);
        text += "uint64_t Entry(uint64_t at) const { return m_table.data()[at % m_table.size()]; }\n\n";
        text += &self.function(&mut scope, "", false);
        text += &self.function(&mut scope, "", true);
        text += &self.chain(&scope);
        if has_stages(self.seed) {
            text += &self.stages(&scope);
        }
        text + "};\n\n"
    }

    /// A table, and functions that tell which type an argument has. Each promoted type has one, so no call is ambiguous.
    fn overloads(&mut self, scope: &mut Scope) -> String {
        let (namespace, element) = (self.namespace(), self.random.pick(NUMBERS));
        let values = [(); 4].map(|()| self.random.below(128).to_string()).join(", ");
        let mut text = format!("namespace {namespace} {{\nconst {element} TABLE[4] = {{{values}}};\n");
        scope.add_array(format!("{namespace}::TABLE"), element, Access::Read, 4);
        for (number, integer) in ALL.into_iter().enumerate() {
            if integer == integer.promoted() || self.random.one_in(2) {
                text += &format!("inline unsigned kind({integer} x) {{ return unsigned(x) * 16 + {number}; }}\n");
            }
        }
        text + "}\n\n"
    }

    fn pair(&mut self, globals: &Scope) -> String {
        let (name, [a, b], mut scope) = (self.pair_type(), self.pair, globals.clone());
        scope.add("x", ULONG, Access::Read);
        let (start, first) = (self.literal().text, self.value(&scope));
        scope.add("a", a, Access::Write);
        scope.add("this->b", b, Access::Write);
        let (mix, stir) = (self.value(&scope), self.assignment(&scope).unwrap_or_default());
        format!(
            "struct {name} {{\n{a} a = {start};\n{b} b;\n{name}() : b(7) {{}}\n\
             explicit {name}(uint64_t x, int y = -9) : a(x ^ {first}), b(y) {{}}\n\
             {a} mix(uint64_t x) const {{ return {mix} ^ x; }}\nvoid stir(uint64_t x) {{\n{stir}b ^= x;\n}}\n\
             {name} operator+(const {name}& other) const {{ return {name}(a ^ other.b, b | other.a); }}\n}};\n\n"
        )
    }

    /// A free function with this specifier, or else a method, which is then added to `scope`.
    fn function(&mut self, scope: &mut Scope, specifier: &str, writes: bool) -> String {
        let (name, returns) = (format!("{}_{}", self.name("f"), self.seed), self.random.pick(&ALL));
        let [x, y] = [(); 2].map(|()| self.random.pick(&ALL));
        // Types of which there are places in every address space.
        let [a, b] = [(); 2].map(|()| self.random.pick(&[self.cell, self.pair[0], self.pair[1]]));
        let mut parameters = vec![Parameter::ConstReference(x), Parameter::Value(y)];
        if writes {
            parameters
                .splice(0..0, [Parameter::Reference(a), Parameter::Pointer(b)].into_iter().skip(self.random.below(2)));
        }
        let mut inner = Scope { exits: vec!["return h"], ..self.enter(scope) };
        let list = Vec::from_iter(parameters.iter().map(|parameter| {
            let (declaration, text, integer, access) = match *parameter {
                Parameter::Reference(integer) => ("& a", "a", integer, Access::Write),
                Parameter::Pointer(integer) => ("* b", "(*b)", integer, Access::Write),
                Parameter::ConstReference(integer) => (" const& x", "x", integer, Access::Read),
                Parameter::Value(integer) => (" y", "y", integer, Access::Own),
            };
            inner.add(text, integer, access);
            format!("{integer}{declaration}")
        }));
        let has_default = self.random.one_in(2);
        let default = if has_default { format!(" = {}", self.literal().text) } else { String::new() };
        let (start, qualifier) = if specifier.is_empty() { ("Entry(y)", " const") } else { ("y", "") };
        let (body, write) = (self.statements(&mut inner, 3), if writes { "*b ^= h;\n" } else { "" });
        let head = format!("{specifier} {returns} {name}({}{default}){qualifier}", list.join(", "));
        scope.functions.push(Function { name, returns, parameters, has_default });
        format!("{head} {{\nuint64_t h = {start};\n{body}{write}return h + x;\n}}\n\n")
    }

    /// The scope at the start of a function, which declares `h`.
    fn enter(&mut self, outer: &Scope) -> Scope {
        self.calls_left = 2;
        Scope { hash: "h".into(), ..outer.clone() }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn namespace(&self) -> String {
        format!("space{}", self.seed)
    }

    fn pair_type(&self) -> String {
        format!("Pair{}", self.seed)
    }
}

fn indented(text: &str) -> String {
    let (mut lines, mut depth) = (String::new(), 0);
    for line in text.lines().map(str::trim) {
        depth -= usize::from(line.starts_with('}'));
        lines += format!("{}{line}", "    ".repeat(depth)).trim_end();
        lines.push('\n');
        depth += usize::from(line.ends_with('{'));
    }
    lines
}
