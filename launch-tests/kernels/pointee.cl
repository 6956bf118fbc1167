// For types that cannot be both a pointee and a value.
typedef struct { float x; int n; } Pair;
typedef struct { int n; float x; } Swapped;
typedef enum { Off, On } Switch;
typedef global float* floats;

kernel void by_pointer(global POINTEE* data) {}
kernel void by_value(VALUE value) {}
kernel void known(Pair pair, Swapped swapped, Switch which, float4 f, int4 i) {}
