//! The words that matter to a reader of declarations. Spellings that mean the same share a keyword.

/// The enum, and the spellings that all languages have. Those without any are for a dialect to spell.
macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident $(= $words:literal)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword { $($(#[$doc])* $name,)* }
        const COMMON: Spellings = &[$($((Keyword::$name, $words),)?)*];
    };
}

keywords! {
    None,
    Kernel,

    Void = "void",
    Bool = "bool _Bool",
    Char = "char",
    Short = "short",
    Int = "int",
    Long = "long",
    Int128 = "__int128",
    Float = "float",
    Double = "double",
    Signed = "signed __signed __signed__",
    Unsigned = "unsigned",
    Auto = "auto __auto_type",
    Complex = "_Complex __complex__",

    Const = "const __const __const__",
    Constexpr,
    Volatile = "volatile __volatile __volatile__",
    Restrict = "__restrict __restrict__",
    Global,
    Constant,
    Local,
    Private,
    Generic,
    ReadOnly,
    WriteOnly,
    ReadWrite,

    Typedef = "typedef",
    Static = "static",
    Extern = "extern",
    /// A specifier that changes neither a type nor a signature, such as `inline`.
    Ignored = "inline __inline __inline__ register _Noreturn __extension__",
    /// An attribute with arguments that changes neither, such as `__maxnreg__(32)`.
    IgnoredCall = "asm __asm __asm__",
    Attribute = "__attribute__ __attribute",
    Declspec,
    Alignas = "_Alignas",
    LaunchBounds,

    Struct = "struct",
    Class,
    Union = "union",
    Enum = "enum",
    Sizeof = "sizeof",
    Alignof = "_Alignof __alignof __alignof__",
    Typeof = "__typeof __typeof__",
    StaticAssert = "_Static_assert",
    Return = "return",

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
