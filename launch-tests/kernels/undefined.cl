// Macros that come at run time, and are gone or changed by the end of the module.
#ifndef COUNT_T
#define COUNT_T int
#endif
kernel void gone(global T* x, T by, constant T* table, local volatile T* scratch, COUNT_T count) { x[0] *= by; }
kernel void grid(global const T m[][N]) {}
#undef T
#undef N

kernel void changed(global U* x) {}
#undef U
#define U char
kernel void changed_to(global U* x) {}
