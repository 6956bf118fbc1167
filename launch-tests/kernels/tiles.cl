#ifndef OWN
#define OWN 1
#endif

// The index is known only at run time, which keeps the compiler from shrinking the array.
kernel void two_tiles(local uchar* given, global int* out) {
    volatile local uchar own[OWN];
    own[out[0]] = 1;
    given[0] = 2;
    out[0] = own[0] + given[0];
}
