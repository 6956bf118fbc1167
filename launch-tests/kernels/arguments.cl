kernel void scalars(char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h, float i, double j, global double* out) {
    double all[] = {a, b, c, d, e, f, g, h, i, j};
    for (int at = 0; at < 10; at++) out[at] = all[at];
}

kernel void add(global const int* a, constant int* b, global int* out) {
    size_t i = get_global_id(0);
    out[i] = a[i] + (b ? b[i] : 100);
}

kernel void copy_bytes(global const void* from, global void* to) {
    ((global char*)to)[get_global_id(0)] = ((global const char*)from)[get_global_id(0)];
}

kernel void swap_lanes(global int2* pairs) { pairs[get_global_id(0)] = pairs[get_global_id(0)].yx; }

kernel void reverse_group(global long* data, local long* scratch) {
    scratch[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

__attribute__((reqd_work_group_size(4, 2, 1))) kernel void group_shape(volatile global int out[]) {
    out[0] = get_local_size(0);
    out[1] = get_local_size(1);
}

kernel void fill(int value, global int* out) { out[get_global_id(0)] = value; }

kernel void widen(global const half* in, global float* out) { out[get_global_id(0)] = vload_half(get_global_id(0), in); }

kernel void rust_words(int type, int self, int _, int A, int a, int None, global int* in) {
    in[0] = type + self + _ + A + a + None;
}

kernel void nothing(void) {}
