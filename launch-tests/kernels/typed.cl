kernel void plus(global ELEMENT* x, ELEMENT by) { x[get_global_id(0)] += by; }
kernel void multiply(global ELEMENT* x, ELEMENT by) { x[get_global_id(0)] *= by; }
kernel void widen_u8(global const uchar* x, global ELEMENT* y) { y[0] = x[0]; }
kernel void widen_i8(global const char* x, global ELEMENT* y) { y[0] = x[0]; }
