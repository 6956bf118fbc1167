//! The words that matter to a reader of declarations. Spellings that mean the same share a keyword.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    None,
    Kernel,

    Void,
    Bool,
    Char,
    Short,
    Int,
    Long,
    Int128,
    Float,
    Double,
    Signed,
    Unsigned,
    Auto,
    Complex,

    Const,
    Constexpr,
    Volatile,
    Restrict,
    Global,
    Constant,
    Local,
    Private,
    Generic,
    ReadOnly,
    WriteOnly,
    ReadWrite,

    Typedef,
    Static,
    Extern,
    /// A specifier that changes neither a type nor a signature, such as `inline`.
    Ignored,
    /// An attribute with arguments that changes neither, such as `__maxnreg__(32)`.
    IgnoredCall,
    Attribute,
    Declspec,
    Alignas,
    LaunchBounds,

    Struct,
    Class,
    Union,
    Enum,
    Sizeof,
    Alignof,
    Typeof,
    StaticAssert,
    Return,

    Namespace,
    Using,
    Template,
    Typename,
    Virtual,
    Friend,
    Operator,
    Public,
    /// `private` and `protected`.
    NonPublic,
}

/// Each with its spellings, which spaces separate.
pub type Spellings = &'static [(Keyword, &'static str)];

const COMMON: Spellings = &[
    (Keyword::Void, "void"),
    (Keyword::Bool, "bool _Bool"),
    (Keyword::Char, "char"),
    (Keyword::Short, "short"),
    (Keyword::Int, "int"),
    (Keyword::Long, "long"),
    (Keyword::Int128, "__int128"),
    (Keyword::Float, "float"),
    (Keyword::Double, "double"),
    (Keyword::Signed, "signed __signed __signed__"),
    (Keyword::Unsigned, "unsigned"),
    (Keyword::Auto, "auto __auto_type"),
    (Keyword::Complex, "_Complex __complex__"),
    (Keyword::Const, "const __const __const__"),
    (Keyword::Volatile, "volatile __volatile __volatile__"),
    (Keyword::Restrict, "__restrict __restrict__"),
    (Keyword::Typedef, "typedef"),
    (Keyword::Static, "static"),
    (Keyword::Extern, "extern"),
    (Keyword::Ignored, "inline __inline __inline__ register _Noreturn __extension__"),
    (Keyword::IgnoredCall, "asm __asm __asm__"),
    (Keyword::Attribute, "__attribute__ __attribute"),
    (Keyword::Alignas, "_Alignas"),
    (Keyword::Struct, "struct"),
    (Keyword::Union, "union"),
    (Keyword::Enum, "enum"),
    (Keyword::Sizeof, "sizeof"),
    (Keyword::Alignof, "_Alignof __alignof __alignof__"),
    (Keyword::Typeof, "__typeof __typeof__"),
    (Keyword::StaticAssert, "_Static_assert"),
    (Keyword::Return, "return"),
];

impl Keyword {
    pub fn all(own: Spellings) -> impl Iterator<Item = (&'static str, Keyword)> {
        COMMON.iter().chain(own).flat_map(|&(keyword, words)| words.split(' ').map(move |word| (word, keyword)))
    }

    /// Whether it is one of the words that an arithmetic type, or `void`, is made of.
    pub fn is_type_word(self) -> bool {
        use Keyword::*;
        matches!(self, Void | Bool | Char | Short | Int | Long | Int128 | Float | Double | Signed | Unsigned | Complex)
    }

    pub fn is_qualifier(self) -> bool {
        use Keyword::*;
        matches!(self, Const | Volatile | Restrict | Global | Constant | Local | Private | Generic) || self.is_access()
    }

    pub fn is_access(self) -> bool {
        matches!(self, Self::ReadOnly | Self::WriteOnly | Self::ReadWrite)
    }

    pub fn is_tag(self) -> bool {
        matches!(self, Self::Struct | Self::Class | Self::Union | Self::Enum)
    }

    /// Whether the parentheses after it hold an attribute's arguments, and so are no parameter list.
    pub fn is_attribute(self) -> bool {
        matches!(self, Self::Attribute | Self::Declspec | Self::Alignas | Self::LaunchBounds | Self::IgnoredCall)
    }
}
