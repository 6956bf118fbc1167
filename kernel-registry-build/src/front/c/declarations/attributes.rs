//! `__attribute__((…))`, `[[…]]`, `alignas` and their kin.

use super::Parser;
use crate::front::c::{Keyword, Token, symbol};
use crate::ir::LaunchBounds;

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub align: Option<u64>,
    pub is_packed: bool,
    pub vector: Option<Vector>,
    /// Whether something here changes the layout in a way that is not known.
    pub is_unknown: bool,
    pub work_group_size: Option<[u32; 3]>,
    pub launch_bounds: Option<LaunchBounds>,
}

#[derive(Clone, Copy)]
pub enum Vector {
    /// `ext_vector_type(n)`.
    Lanes(u64),
    /// `vector_size(n)`.
    Bytes(u64),
}

/// What `aligned` without a number means to GCC and clang on every target that has a GPU compiler.
const DEFAULT_ALIGN: u64 = 16;

/// The other attributes of GCC, clang and MSVC that may change a size, an alignment or an offset.
const NOT_FOLLOWED: &[&str] = &[
    "arm_sve_vector_bits",
    "copy",
    "empty_bases",
    "gcc_struct",
    "layout_version",
    "matrix_type",
    "mode",
    "ms_struct",
    "neon_polyvector_type",
    "neon_vector_type",
    "no_unique_address",
    "property",
    "randomize_layout",
    "riscv_rvv_vector_bits",
    "scalar_storage_order",
];

impl Attributes {
    pub fn changes_layout(&self) -> bool {
        self.align.is_some() || self.is_packed || self.is_unknown
    }

    pub fn joined(&self, other: &Self) -> Self {
        Self {
            align: self.align.max(other.align),
            is_packed: self.is_packed || other.is_packed,
            vector: self.vector.or(other.vector),
            is_unknown: self.is_unknown || other.is_unknown,
            work_group_size: self.work_group_size.or(other.work_group_size),
            launch_bounds: self.launch_bounds.or(other.launch_bounds),
        }
    }

    fn align_to(&mut self, align: Option<u64>) {
        match align {
            Some(0) => {}
            Some(align) if align.is_power_of_two() && align <= 1 << 29 => self.align = self.align.max(Some(align)),
            _ => self.is_unknown = true,
        }
    }
}

impl Parser<'_> {
    /// Reads any attributes that begin here. False if none does.
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> bool {
        let before = self.tokens.len();
        loop {
            let token = self.peek();
            if token.keyword.is_attribute() {
                self.advance();
                let inside = self.group(symbol::OPEN_PAREN).unwrap_or_default();
                self.keyword_attribute(token.keyword, inside, into);
            } else if token.is(symbol::OPEN_BRACKET)
                && self.ahead(1).is(symbol::OPEN_BRACKET)
                && let Some([_, list @ .., _]) = self.group(symbol::OPEN_BRACKET)
            {
                self.attribute_list(Keyword::None, list, into);
            } else {
                return self.tokens.len() < before;
            }
        }
    }

    fn keyword_attribute(&mut self, keyword: Keyword, inside: &[Token], into: &mut Attributes) {
        match (keyword, inside) {
            (Keyword::Attribute, [_, list @ .., _]) | (Keyword::Declspec, list) => {
                self.attribute_list(keyword, list, into)
            }
            (Keyword::Alignas, _) => {
                let of_type = self.known_type(inside).map(|ty| ty.layout().map(|layout| layout.align));
                into.align_to(of_type.unwrap_or_else(|| self.size(inside)));
            }
            (Keyword::LaunchBounds, _) => self.attribute("launch_bounds", inside, into),
            _ => {}
        }
    }

    /// The keyword is `None` for `[[…]]`.
    fn attribute_list(&mut self, keyword: Keyword, list: &[Token], into: &mut Attributes) {
        let Some(items) = self.split_list(list) else { return into.is_unknown = true };
        for item in items {
            let open = item.iter().position(|token| token.is(symbol::OPEN_PAREN)).unwrap_or(item.len());
            if let Some(name) = item[..open].last() {
                let name = name.spelling(self.symbols).trim_matches('_').to_owned();
                let names_gnu =
                    |tokens: &[Token]| tokens.iter().any(|it| it.spelling(self.symbols).trim_matches('_') == "gnu");
                let is_gnus = keyword == Keyword::Attribute
                    || names_gnu(&item[..open])
                    || list[0].keyword == Keyword::Using && names_gnu(list);
                // A compiler may ignore one in another's syntax.
                into.is_unknown |= match &*name {
                    "align" => keyword != Keyword::Declspec,
                    "aligned" | "packed" | "vector_size" => !is_gnus,
                    _ => false,
                };
                self.attribute(&name, item.get(open + 1..item.len() - 1).unwrap_or_default(), into);
            }
        }
    }

    fn attribute(&mut self, name: &str, arguments: &[Token], into: &mut Attributes) {
        match name {
            "packed" => into.is_packed = true,
            "aligned" | "align" => {
                let align = if arguments.is_empty() { Some(DEFAULT_ALIGN) } else { self.size(arguments) };
                into.is_unknown |= self.lowers_alignment(into.align, align);
                into.align_to(align);
            }
            "ext_vector_type" | "vector_size" => match self.size(arguments) {
                Some(count) => {
                    into.vector = Some(if name == "vector_size" { Vector::Bytes(count) } else { Vector::Lanes(count) })
                }
                None => into.is_unknown = true,
            },

            "reqd_work_group_size" => {
                if let [Some(x), Some(y), Some(z)] = self.counts(arguments)[..] {
                    into.work_group_size = Some([x, y, z]);
                }
            }
            "launch_bounds" => {
                if let [Some(max_threads), ref rest @ ..] = self.counts(arguments)[..] {
                    into.launch_bounds =
                        Some(LaunchBounds { max_threads, min_blocks: rest.first().copied().flatten() });
                }
            }
            _ if NOT_FOLLOWED.contains(&name) => into.is_unknown = true,
            // An unknown macro, which may well be `packed`.
            _ => into.is_unknown |= !name.bytes().any(|byte| byte.is_ascii_lowercase()),
        }
    }

    /// nvcc and GCC give a type the last of its alignments, and clang the greatest.
    pub(super) fn lowers_alignment(&self, earlier: Option<u64>, later: Option<u64>) -> bool {
        self.target.dialect.has_host_code && later.is_some() && later < earlier
    }

    fn counts(&mut self, list: &[Token]) -> Vec<Option<u32>> {
        let items = self.split_list(list).unwrap_or_default();
        items.into_iter().map(|item| self.size(item)?.try_into().ok()).collect()
    }
}
