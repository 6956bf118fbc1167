//! Asm4GCN blocks: their heads and bodies as written, since their assembler knows neither our macros nor our typedefs.

use super::{Outcome, Reader};
use crate::base::{Diagnostic, Set, Span, Warning};
use crate::front::c::{Assembly, AssemblyBody, Keyword, Kind, LexedFile, Symbols, Token, lex_fragment, symbol};
use crate::ir::{GcnBlock, GcnParam};

impl Reader<'_> {
    pub(super) fn assembly_block(&mut self, token: Token) {
        self.abandon();
        self.assembly.push((token, self.preprocessor.condition()));
    }

    /// Each block that the module has come to, once. Its first reading counts, or else its first active one.
    pub(super) fn gcn_blocks(&mut self, errors: &mut Vec<Diagnostic>) -> Vec<GcnBlock> {
        let found = std::mem::take(&mut self.assembly);
        let active: Set<_> = found.iter().filter(|(_, when)| when.is_none()).map(|(token, _)| token.position).collect();
        let (mut blocks, mut seen, mut files) = (Vec::new(), Set::default(), Set::default());
        for (token, condition) in found {
            if (condition.is_some() && active.contains(&token.position)) || !seen.insert(token.position) {
                continue;
            }
            let file = self.preprocessor.files.at(token.position).clone();
            if files.insert(file.base) {
                errors.extend(refuse_templates(&file, &mut self.preprocessor.symbols).err());
            }
            let block = self.gcn_block(&file, &file.assembly[token.index()], condition);
            blocks.extend(block.map_err(|error| errors.push(error)));
        }
        blocks
    }

    fn gcn_block(&mut self, file: &LexedFile, block: &Assembly, condition: Option<String>) -> Outcome<GcnBlock> {
        let fault =
            |message: &str| Diagnostic::error(message).at(self.preprocessor.files.span(file.base + block.start));
        let malformed = || fault("an Asm4GCN block must be written `__asm4GCN name(parameters) { assembly }`");
        let [name, open, list @ .., close, brace] = &block.head[..] else { return Err(malformed()) };
        let marks = [open, close, brace].map(|token| token.symbol);
        if name.kind != Kind::Name || marks != [symbol::OPEN_PAREN, symbol::CLOSE_PAREN, symbol::OPEN_BRACE] {
            return Err(malformed());
        }
        let body = block.body.as_ref().ok_or_else(|| fault("this Asm4GCN block is never closed"))?;
        let mut params = Vec::new();
        if !matches!(list, [] | [Token { keyword: Keyword::Void, .. }]) {
            for tokens in list.split(|token| token.is(symbol::COMMA)) {
                params.push(self.gcn_param(tokens, params.len(), *name)?);
            }
        }
        let inside = Span { start: file.token_span(block.start, body.start).end, ..file.span(body.start, body.end) };
        Ok(GcnBlock {
            name: name.spelling(&self.preprocessor.symbols).to_owned(),
            span: file.token_span(block.start, body.block_end),
            params,
            body_line: inside.line(),
            body: file.source.text[inside.start as usize..inside.end as usize].to_owned(),
            code: without_comments(file, body, &inside),
            condition,
        })
    }

    fn gcn_param(&mut self, tokens: &[Token], index: usize, block: Token) -> Result<GcnParam, Diagnostic> {
        let symbols = &self.preprocessor.symbols;
        let (declarator, bounds) =
            tokens.split_at(tokens.iter().position(|token| token.is(symbol::OPEN_BRACKET)).unwrap_or(tokens.len()));
        let is_type = |token: &Token| !token.keyword.is_qualifier() && !token.keyword.is_tag();
        let (ty, name) = match declarator {
            [ty @ .., name] if name.is_identifier() && ty.iter().any(is_type) => (ty, Some(*name)),
            _ => (declarator, None),
        };
        let spelling = Token::join(ty, symbols) + &Token::join(bounds, symbols);
        let words: Vec<_> = ty.iter().filter(|token| is_type(token)).map(|token| token.spelling(symbols)).collect();
        let is_pointer = matches!(&words[..], [_, rest @ ..] if rest.contains(&"*") || !bounds.is_empty());
        let Some(gcn_type) = is_pointer.then_some("s4u").or_else(|| scalar(words)) else {
            let error = Diagnostic::error(format!("`{spelling}` is no type that an Asm4GCN block can take"));
            let help =
                "use a pointer, `char`, `short`, `int` or `long`, signed or unsigned, `float`, `double` or `bool`";
            return Err(error.at(self.preprocessor.span(tokens.first().copied().unwrap_or(block))).help(help));
        };
        let written = name.map(|name| name.spelling(symbols).to_owned());
        if let Some(name) = name {
            let message = "the Asm4GCN assembler ignores the names of parameters";
            self.preprocessor.warn(Warning::GcnParamName, message, self.preprocessor.span(name));
        }
        Ok(GcnParam { name: written.unwrap_or_else(|| format!("auto_gen_var_name_{index}")), spelling, gcn_type })
    }
}

fn scalar(mut words: Vec<&str>) -> Option<&'static str> {
    let sign = words.iter().position(|word| matches!(*word, "signed" | "unsigned")).map(|at| words.remove(at));
    let [signed, unsigned] = match (&words[..], sign) {
        (["char"], _) => ["s1i", "s1u"],
        (["short"] | ["short", "int"] | ["int", "short"], _) => ["s2i", "s2u"],
        (["int"], _) | ([], Some(_)) => ["s4i", "s4u"],
        (["long"] | ["long", "int"] | ["int", "long"], _) => ["s8i", "s8u"],
        (["uchar"], None) => return Some("s1u"),
        (["ushort"], None) => return Some("s2u"),
        (["uint"], None) => return Some("s4u"),
        (["ulong"], None) => return Some("s8u"),
        (["float"], None) => return Some("s4f"),
        (["double"], None) => return Some("s8f"),
        (["bool"], None) => return Some("s4b"),
        _ => return None,
    };
    Some(if sign == Some("unsigned") { unsigned } else { signed })
}

/// Every line stays where it was, and a comment still parts the words on its two sides.
fn without_comments(file: &LexedFile, body: &AssemblyBody, inside: &Span) -> String {
    let text = &file.source.text;
    let (mut code, mut copied) = (String::new(), inside.start as usize);
    for span in body.comments.iter().map(|&(start, end)| file.span(start, end)) {
        let comment = &text[span.start as usize..span.end as usize];
        code += &text[copied..span.start as usize];
        code.extend(comment.matches('\n').chain((comment.starts_with("/*") && !comment.contains('\n')).then_some(" ")));
        copied = span.end as usize;
    }
    code + &text[copied..inside.end as usize]
}

/// Asm4GCN runs what stands in `[[ ]]` as C#, anywhere in the file. Between blocks, an attribute is let through.
fn refuse_templates(file: &LexedFile, symbols: &mut Symbols) -> Result<(), Diagnostic> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for body in file.assembly.iter().filter_map(|block| block.body.as_ref()) {
        parts.push((start, body.start, body.template));
        start = body.end;
    }
    parts.push((start, file.text().len() as u32, None));
    for (start, end, in_body) in parts {
        let tokens = lex_fragment(&file.text()[start as usize..end as usize], start, false, symbols);
        let opens = |&at: &usize| match &tokens[at..] {
            [first, second, rest @ ..] if first.is(symbol::OPEN_BRACKET) && second.is(symbol::OPEN_BRACKET) => {
                !is_attribute(rest, symbols)
            }
            _ => false,
        };
        if let Some(at) = (0..tokens.len()).find(opens).map(|at| tokens[at].position).or(in_body) {
            let error = Diagnostic::error("a `[[ … ]]` text template of Asm4GCN cannot be expanded here");
            return Err(error.at(file.span(at, at + 2)).help("write out the text that it makes"));
        }
    }
    Ok(())
}

/// Whether the tokens after a `[[` begin like `name]]`, `vendor::name` or `name(…`.
fn is_attribute(tokens: &[Token], symbols: &Symbols) -> bool {
    let [name, next, ..] = tokens else { return false };
    name.is_identifier()
        && !matches!(name.spelling(symbols), "for" | "foreach" | "if" | "while" | "switch")
        && matches!(next.symbol, symbol::CLOSE_BRACKET | symbol::COLON | symbol::OPEN_PAREN | symbol::COMMA)
}
