// Each part can be changed by an option that is given when the program is built.
#ifndef COUNT
#define COUNT 2
#endif
#ifndef INDEX
#define INDEX int
#endif
#ifndef STORAGE
#define STORAGE half
#endif

typedef INDEX index_t;
typedef STORAGE storage_t;
typedef struct {
#ifdef SWAPPED
    float second, first;
#else
    float first, second;
#endif
    int values[COUNT];
} Settings;

kernel void by_macro(REAL factor, global float* out) { out[0] = factor; }
kernel void by_typedef(global index_t* out) { out[0] = 1; }
kernel void by_storage(global storage_t* out) {}
kernel void by_struct(global const Settings* settings, global float* out) { out[0] = settings->first; }

#ifndef WITHOUT_OPTIONAL
typedef struct { int x; } Optional;
kernel void optional(Optional value) {}
#endif

#ifdef WIDE
kernel void twin(long value, global long* out) { out[0] = value; }
#else
kernel void twin(int value, global int* out) { out[0] = value; }
#endif

kernel void by_struct_too(global const Settings* settings) {}
