//! The host's C++ as the preprocessor sees it: with the macros of the standard headers, which are not read.

use kernel_registry::Language;

use crate::front::c::{self, Dialect};
use crate::ir::Syntax;

pub static DIALECT: Dialect = Dialect {
    predefined: |_| MACROS.split(';').map(|line| line.trim().to_owned()).collect(),
    has_header: |name, _| c::is_standard_header(name),
    syntax: Syntax { is_cpp: true, ..Syntax::NONE },
    ..Dialect::bare(Language::Cuda)
};

/// Also those by which code tells its compiler and its system.
const MACROS: &str = "__cplusplus 201703L; __KERNEL_REGISTRY__ 1; assert(...) ((void)0);
    NDEBUG 1; __GNUC__ 12; __linux__ 1; __unix__ 1; __x86_64__ 1; __LP64__ 1; and &&; or ||; not !;
    xor ^; bitand &; bitor |; compl ~; not_eq !=; and_eq &=; or_eq |=; xor_eq ^=;
    M_E 2.718281828459045; M_LN2 0.6931471805599453; M_LN10 2.302585092994046; M_LOG2E 1.4426950408889634;
    M_LOG10E 0.4342944819032518; M_PI 3.141592653589793; M_PI_2 1.5707963267948966; M_PI_4 0.7853981633974483;
    M_1_PI 0.3183098861837907; M_2_PI 0.6366197723675814; M_SQRT2 1.4142135623730951; M_SQRT1_2 0.7071067811865476;
    FLT_MAX 3.40282347e38f; MAXFLOAT FLT_MAX; FLT_MIN 1.17549435e-38f; FLT_EPSILON 1.1920929e-7f;
    DBL_MAX 1.7976931348623157e308; DBL_MIN 2.2250738585072014e-308; DBL_EPSILON 2.220446049250313e-16;
    INFINITY (1.0f / 0.0f); HUGE_VALF INFINITY; HUGE_VAL (1.0 / 0.0); NAN (0.0f / 0.0f);
    INT8_MAX 127; INT8_MIN (-128); UINT8_MAX 255; INT16_MAX 32767; INT16_MIN (-32768); UINT16_MAX 65535;
    INT32_MAX INT_MAX; INT32_MIN INT_MIN; UINT32_MAX UINT_MAX; INT64_MAX 9223372036854775807L;
    INT64_MIN (-INT64_MAX - 1); UINT64_MAX 18446744073709551615UL; SIZE_MAX UINT64_MAX; LLONG_MAX INT64_MAX;
    LLONG_MIN INT64_MIN; ULLONG_MAX UINT64_MAX; LONG_MAX INT64_MAX; LONG_MIN INT64_MIN; ULONG_MAX UINT64_MAX";
