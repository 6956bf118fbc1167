//! The standard headers that kernels include and NVRTC does not have. The longer ones are files in `include`.

use core::ffi::CStr;

macro_rules! header {
    ($file:literal) => {
        match CStr::from_bytes_with_nul(concat!(include_str!(concat!("include/", $file)), "\0").as_bytes()) {
            Ok(text) => text,
            Err(_) => panic!("a header has a NUL character"),
        }
    };
}

/// A name and a text. Each C++ spelling includes the C one, so that `#pragma once` covers both.
pub const STANDARD: &[(&CStr, &CStr)] = &[
    (c"stdint.h", header!("stdint.h")),
    (c"cstdint", c"#include <stdint.h>\n"),
    (c"stddef.h", header!("stddef.h")),
    (c"cstddef", c"#include <stddef.h>\n"),
    (c"stdlib.h", header!("stdlib.h")),
    (c"cstdlib", c"#include <stdlib.h>\n"),
    (c"limits.h", header!("limits.h")),
    (c"climits", c"#include <limits.h>\n"),
    (c"float.h", header!("float.h")),
    (c"cfloat", c"#include <float.h>\n"),
    (c"math.h", header!("math.h")),
    (c"cmath", c"#include <math.h>\n"),
    (c"assert.h", c""),
    (c"cassert", c""),
    (c"stdio.h", c"namespace std { using ::printf; }\n"),
    (c"cstdio", c"#include <stdio.h>\n"),
    (c"string.h", c"namespace std { using ::memcpy; using ::memset; }\n"),
    (c"cstring", c"#include <string.h>\n"),
    (c"type_traits", header!("type_traits.h")),
    (c"kernel_registry/own_traits.h", header!("own_traits.h")),
];
