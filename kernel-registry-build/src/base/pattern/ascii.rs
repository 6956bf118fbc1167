//! A pattern matches whole characters, but its `\w`, `\d`, `\s`, `\b` and `(?i)` know only ASCII.
//!
//! `regex` has one flag for both, so each part of the pattern is given its own. That needs none of Unicode's tables.

use regex_syntax::ast::{self, Ast, ClassAsciiKind, ClassPerl, ClassPerlKind, ClassSetItem, Flag, Span, Visitor};

/// The pattern that says so to `regex`, or what is wrong with this one.
pub fn restrict(pattern: &str) -> Result<String, String> {
    let ast = ast::parse::Parser::new().parse(pattern).map_err(|error| error.kind().to_string())?;
    ast::visit(&ast, Rewriter { pattern, copied: 0, text: String::new(), ignores_case: false, outer: Vec::new() })
}

struct Rewriter<'a> {
    pattern: &'a str,
    /// How much of the pattern `text` stands for.
    copied: usize,
    text: String,
    ignores_case: bool,
    /// What `ignores_case` was before each group that is open.
    outer: Vec<bool>,
}

impl Visitor for Rewriter<'_> {
    type Output = String;
    type Err = String;

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), String> {
        let flags = match ast {
            Ast::Group(group) => {
                self.outer.push(self.ignores_case);
                group.flags()
            }
            Ast::Flags(set) => Some(&set.flags),
            _ => None,
        };
        self.ignores_case = flags.and_then(|it| it.flag_state(Flag::CaseInsensitive)).unwrap_or(self.ignores_case);
        match ast {
            Ast::Literal(literal) if !literal.c.is_ascii() => {
                self.replace(ast.span(), &format!("(?u-i:\\x{{{:x}}})", literal.c as u32))
            }
            Ast::Literal(_) | Ast::Assertion(_) => self.replace(ast.span(), &format!("(?-u:{ast})")),
            Ast::Dot(span) => self.replace(span, "(?u-i:.)"),
            Ast::ClassPerl(class) => self.replace(&class.span, &format!("(?u-i:{})", ascii_class(class))),
            Ast::ClassBracketed(class) => self.replace(&Span::splat(class.span.start), "(?u-i:"),
            _ => {}
        }
        Ok(())
    }

    fn visit_post(&mut self, ast: &Ast) -> Result<(), String> {
        match ast {
            Ast::Group(_) => self.ignores_case = self.outer.pop().unwrap_or_default(),
            Ast::ClassBracketed(class) => self.replace(&Span::splat(class.span.end), ")"),
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), String> {
        let range = match item {
            ClassSetItem::Literal(literal) => literal.c..=literal.c,
            ClassSetItem::Range(range) => range.start.c..=range.end.c,
            ClassSetItem::Ascii(class) if matches!(class.kind, ClassAsciiKind::Lower | ClassAsciiKind::Upper) => {
                'A'..='z'
            }
            ClassSetItem::Perl(class) => {
                self.replace(&class.span, &ascii_class(class));
                return Ok(());
            }
            _ => return Ok(()),
        };
        let letters = ('A'..='z').filter(|c| self.ignores_case && c.is_ascii_alphabetic() && range.contains(c));
        let both_cases: String = letters.flat_map(|c| [c.to_ascii_lowercase(), c.to_ascii_uppercase()]).collect();
        if !both_cases.is_empty() {
            self.replace(&Span::splat(item.span().end), &format!("[{both_cases}]"));
        }
        Ok(())
    }

    fn finish(self) -> Result<String, String> {
        Ok(self.text + &self.pattern[self.copied..])
    }
}

impl Rewriter<'_> {
    fn replace(&mut self, span: &Span, new: &str) {
        self.text.extend([&self.pattern[self.copied..span.start.offset], new]);
        self.copied = span.end.offset;
    }
}

fn ascii_class(class: &ClassPerl) -> String {
    let name = match class.kind {
        ClassPerlKind::Digit => "digit",
        ClassPerlKind::Space => "space",
        ClassPerlKind::Word => "word",
    };
    format!("[[:{}{name}:]]", if class.negated { "^" } else { "" })
}
