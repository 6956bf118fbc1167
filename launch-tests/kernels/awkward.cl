// Sound code that is easily taken for a mismatch, or that makes Rust names meet.
typedef float T;
typedef float row[4];
struct Tag { uint length; };
kernel void early(global T* out, struct Tag tag) {}
#define T double
#define Tag 1
#define early 2
kernel void later(global T* out) {}

kernel void arrays(global float x[static 4], global const float y[restrict], global const float m[][4],
                   global row* rows, constant float c[3], local row r, global float (*p)[2]) {}
kernel void undeclared(global struct Op* op, global const union Any* any, int n) {}

typedef enum { Near, Far } Reach;
typedef struct { Reach Reach; int reach; } Probe;
kernel void probe(Probe probe) {}
kernel void k1(int n) {}

#ifdef SHORT_DATA
#define DATA_T short
#endif
#ifdef DATA_T
kernel void data_type(global DATA_T* data) {}
#endif
