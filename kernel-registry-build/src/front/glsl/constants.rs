//! The constants that a contract may name. glslc does not tell them, so only those count whose value is beyond doubt.

use super::outline::Outline;
use crate::base::Map;
use crate::front::Define;
use crate::ir::contract::{Constant, integer_literal, words_of};

/// Each name that a define gives an integer and the program never undefines, or that the program defines just once, as
/// an integer: by `#define N 16` or `const uint N = 16;`.
pub fn of(program: &str, defines: &[Define]) -> Vec<Constant> {
    let (mut code, mut at) = (String::new(), 0);
    for (start, end) in Outline::new(program).comments {
        code.extend([&program[at..start as usize], " "]);
        at = end as usize;
    }
    code += &program[at..];
    let (mut values, mut undefined) = (Map::<&str, Option<i128>>::default(), Vec::new());
    for words in code.lines().map(|line| Vec::from_iter(words_of(line))) {
        let mut declare = |name, value: &[&str]| {
            let value = if let [number] | ["(", number, ")"] = value { integer_literal(number) } else { None };
            values.entry(name).and_modify(|known| *known = None).or_insert(value);
        };
        match &words[..] {
            ["#", "define", name, value @ ..] => declare(*name, value),
            ["#", "undef", name] => undefined.push(*name),
            ["const", "int" | "uint", name, "=", value @ .., ";"] => declare(*name, value),
            _ => words.windows(3).filter(|it| it[0] == "const").for_each(|it| declare(it[2], &[])),
        }
    }
    values.extend(defines.iter().map(|define| (&*define.name, integer_literal(&define.value))));
    let is_kept = |(name, _): &(&str, _)| !undefined.contains(name);
    values.into_iter().filter(is_kept).filter_map(|(name, value)| Some(Constant::new(name, value?))).collect()
}
