//! The words that matter to a reader of declarations. Spellings that mean the same share a keyword.

use kernel_registry::Language;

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

type Spellings = &'static [(Keyword, &'static str)];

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

const OPENCL: Spellings = &[
    (Keyword::Kernel, "kernel __kernel"),
    (Keyword::Restrict, "restrict"),
    (Keyword::Global, "global __global"),
    (Keyword::Constant, "constant __constant"),
    (Keyword::Local, "local __local"),
    (Keyword::Private, "private __private"),
    // Plain `generic` is an ordinary name before OpenCL C 2.0.
    (Keyword::Generic, "__generic"),
    (Keyword::ReadOnly, "read_only __read_only"),
    (Keyword::WriteOnly, "write_only __write_only"),
    (Keyword::ReadWrite, "read_write __read_write"),
];

const CUDA: Spellings = &[
    (Keyword::Kernel, "__global__"),
    (Keyword::Global, "__device__ __managed__"),
    (Keyword::Constant, "__constant__"),
    (Keyword::Local, "__shared__"),
    (Keyword::Constexpr, "constexpr consteval"),
    (Keyword::Ignored, "__host__ __forceinline__ __forceinline __noinline__ __inline_hint__ __grid_constant__"),
    (Keyword::Ignored, "mutable explicit constinit thread_local __cdecl __stdcall"),
    (Keyword::IgnoredCall, "__maxnreg__ __cluster_dims__ __block_size__ noexcept throw"),
    (Keyword::Declspec, "__declspec"),
    (Keyword::Alignas, "alignas"),
    (Keyword::LaunchBounds, "__launch_bounds__"),
    (Keyword::Class, "class"),
    (Keyword::Alignof, "alignof"),
    (Keyword::Typeof, "decltype typeof"),
    (Keyword::StaticAssert, "static_assert"),
    (Keyword::Namespace, "namespace"),
    (Keyword::Using, "using"),
    (Keyword::Template, "template"),
    (Keyword::Typename, "typename"),
    (Keyword::Virtual, "virtual"),
    (Keyword::Friend, "friend"),
    (Keyword::Operator, "operator"),
    (Keyword::Public, "public"),
    (Keyword::NonPublic, "private protected"),
];

impl Keyword {
    pub fn all(language: Language) -> impl Iterator<Item = (&'static str, Keyword)> {
        let own = if language == Language::Cuda { CUDA } else { OPENCL };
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
